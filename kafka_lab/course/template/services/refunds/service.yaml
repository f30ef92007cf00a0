# Try it on its own: kafka-lab try services/refunds/service.yaml
run: ["${python}", refunds.py]
env:
  KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
  REFUNDS_DATABASE: ${scratch}/refunds.db
input:
  topic: refunds.requested
  value: '{"refundId": "${uuid}", "cents": 100}'
effects:
  paid: {sqlite: {file: "${scratch}/refunds.db", query: SELECT refund_id FROM paid}}
