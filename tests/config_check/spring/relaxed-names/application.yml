spring:
  kafka:
    bootstrapServers: broker.invalid:9092
    producer:
      ACKS: 1
      batchSize: 65536
      compression_type: gzip
    consumer:
      groupId: billing
      autoOffsetReset: earliest
      enable_auto_commit: yes
      maxPollRecords: 20
      isolationLevel: READ-COMMITTED
