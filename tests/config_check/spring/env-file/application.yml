spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      acks: all
      retries: ${BILLING_RETRIES:3}
      properties:
        linger.ms: 10
    consumer:
      group-id: billing
      auto-offset-reset: latest
