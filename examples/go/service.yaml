# A Go consumer with franz-go that queues records for a goroutine, so it commits, and loses, what is still queued.
run: [./bin/billing]  # Run `go build -o bin/ ./...` first.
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
