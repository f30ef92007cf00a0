billing:
  batch: 40
  linger-ms: ${LINGER_MS:25}
spring:
  kafka:
    bootstrap-servers: ${KAFKA_BROKERS:broker.invalid:9092}
    producer:
      acks: ${KAFKA_ACKS:1}
      retries: ${PRODUCER_RETRIES:${DEFAULT_RETRIES:3}}
      properties:
        linger.ms: ${billing.linger-ms}
    consumer:
      group-id: ${GROUP:billing}
      auto-offset-reset: "${OFFSET_RESET:earliest}"
      max-poll-records: ${billing.batch:500}
      max-poll-interval: ${POLL_MINUTES:2}m
