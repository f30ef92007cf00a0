spring.kafka:
  producer.acks: 1
  consumer.auto-offset-reset: earliest
