spring.kafka:
  producer.acks: all
  consumer:
    isolation-level: read_committed
    max-poll-records: 10
