# A KafkaJS consumer with the defaults, which charges again after a restart and is blocked by a payment that fails.
run: [npm, start]  # Run `npm ci` first.
env:
  KAFKA_BROKERS: ${bootstrap_servers}
  BILLING_LEDGER: ${scratch}/charged.txt
input:
  topic: payments.requested
  key: customer-${key}
  value: '{"paymentId": "${uuid}", "cents": 100}'
failing: '{"paymentId": "${uuid}", "cents": -1}'
effects:
  charged: {file: "${scratch}/charged.txt"}
