spring.kafka.consumer:
  isolation-level: read_committed
  max-poll-records: 200
