spring.kafka.consumer.enable-auto-commit: true
