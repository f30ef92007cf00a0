spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      batch-size: 64KB
      buffer-memory: 16MB
    consumer:
      group-id: billing
      auto-commit-interval: 1S
      heartbeat-interval: PT2.5S
      max-poll-interval: 10m
