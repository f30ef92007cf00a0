spring:
  profiles:
    active: dev
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      acks: 1
      retries: 3
    consumer:
      group-id: billing
      max-poll-records: 100
---
spring:
  config:
    activate:
      on-profile: prod | staging
  kafka:
    producer:
      acks: all
    consumer:
      auto-offset-reset: earliest
---
spring.config.activate.on-profile: dev
spring.kafka.producer.acks: 0
spring.kafka.consumer.max-poll-records: 1
---
spring.config.activate.on-profile: "!prod"
spring.kafka.consumer.enable-auto-commit: true
