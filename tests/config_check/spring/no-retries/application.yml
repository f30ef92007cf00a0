spring.kafka:
  bootstrap-servers: broker.invalid:9092
  producer: {acks: -1, retries: 0}
  consumer: {group-id: billing, auto-offset-reset: none}
