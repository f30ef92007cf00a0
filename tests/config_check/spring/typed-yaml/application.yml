server:
  port: 8080
spring:
  application:
    name: billing
  kafka:
    bootstrap-servers:
      - broker-1.invalid:9092
      - broker-2.invalid:9092
    producer:
      acks: all
      retries: 10
      compression-type: lz4
      key-serializer: org.apache.kafka.common.serialization.StringSerializer
    consumer:
      group-id: ${spring.application.name}
      auto-offset-reset: earliest  # A new group starts at the beginning.
      enable-auto-commit: false
      isolation-level: read_committed
      max-poll-records: 50
    listener:
      ack-mode: manual_immediate
