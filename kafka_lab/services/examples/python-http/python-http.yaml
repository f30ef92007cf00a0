# A Python HTTP service with a dual write: it stores a row, answers 201, and then produces without waiting for Kafka.
run: ["${python}", orders.py]
env:
  KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
  ORDERS_DATABASE: ${scratch}/orders.db
  PORT: ${port}
input:
  http: {url: "http://127.0.0.1:${port}/orders", body: '{"orderId": "${uuid}", "cents": 100}'}
effects:
  stored: {sqlite: {file: "${scratch}/orders.db", query: SELECT order_id FROM orders}}
  announced: {topic: orders.placed}
