spring:
  profiles:
    group:
      prod: [durable, batching]
      local: fast
  kafka:
    bootstrap-servers: broker.invalid:9092
    consumer:
      group-id: billing
---
spring.config.activate.on-profile: fast
spring.kafka.producer.acks: 0
