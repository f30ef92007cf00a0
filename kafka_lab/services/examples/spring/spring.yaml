# A Spring Boot listener with the default error handler, which drops a payment that fails and is blocked by bad JSON.
run: ["${spring}", Billing.java]
env:
  SPRING_KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
  BILLING_LEDGER: ${scratch}/charged.txt
input:
  topic: payments.requested
  key: customer-${key}
  value: '{"paymentId": "${uuid}", "cents": 100}'
failing: '{"paymentId": "${uuid}", "cents": -1}'
effects:
  charged: {file: "${scratch}/charged.txt"}
