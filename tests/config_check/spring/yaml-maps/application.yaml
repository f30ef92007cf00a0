spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      properties:
        "[enable.idempotence]": false
        delivery.timeout.ms: 45000
        linger:
          ms: 15
        request:
          timeout.ms: 10000
    consumer:
      group-id: billing
      properties:
        session.timeout.ms: 20000
        max:
          poll:
            interval:
              ms: 600000
        partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
        spring.json.trusted.packages: "*"
