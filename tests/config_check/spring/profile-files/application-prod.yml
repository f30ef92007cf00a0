spring:
  kafka:
    producer:
      acks: all
      retries: 20
      properties:
        linger.ms: 50
    consumer:
      max-poll-records: 200
