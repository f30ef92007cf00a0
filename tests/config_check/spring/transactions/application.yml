spring:
  kafka:
    bootstrap-servers: broker.invalid:9092
    producer:
      transaction-id-prefix: billing-tx-
      properties:
        transaction.timeout.ms: 30000
    consumer:
      group-id: billing
      isolation-level: read_committed
