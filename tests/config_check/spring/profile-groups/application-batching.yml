spring.kafka:
  producer.properties.linger.ms: 100
  consumer.max-poll-records: 1000
