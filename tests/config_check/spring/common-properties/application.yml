spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    properties:
      acks: 1
      retries: 4
      request.timeout.ms: 20000
      session.timeout.ms: 30000
      auto.offset.reset: earliest
      enable.auto.commit: true
      max.poll.records: 25
      isolation.level: read_committed  # The default of consumer.isolation-level overrides it.
    consumer:
      group-id: billing
