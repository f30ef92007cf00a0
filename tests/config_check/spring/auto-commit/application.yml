spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    consumer:
      group-id: billing
      enable-auto-commit: true
      auto-commit-interval: 1000
      auto-offset-reset: latest
    producer:
      acks: "0"
