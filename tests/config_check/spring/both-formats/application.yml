spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      acks: all
      retries: 6
    consumer:
      group-id: billing
      auto-offset-reset: earliest
