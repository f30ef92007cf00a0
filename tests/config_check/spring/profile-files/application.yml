spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      acks: 0
      properties:
        linger.ms: 10
        request.timeout.ms: 15000
    consumer:
      group-id: billing
      max-poll-records: 100
