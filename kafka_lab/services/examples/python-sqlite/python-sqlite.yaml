# A Python consumer with SQLite that commits offsets before the work, and only logs a payment that fails.
run: ["${python}", billing.py]
env:
  KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
  BILLING_DATABASE: ${scratch}/billing.db
input:
  topic: payments.requested
  key: customer-${key}
  value: '{"paymentId": "${uuid}", "cents": 100}'
failing: '{"paymentId": "${uuid}", "cents": -1}'
effects:
  charged: {sqlite: {file: "${scratch}/billing.db", query: SELECT payment_id FROM charges}}
