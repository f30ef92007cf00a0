# The Python HTTP service repaired with an outbox, which loses no event, though a crash can make it send one twice.
run: ["${python}", orders_outbox.py]
env:
  KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
  ORDERS_DATABASE: ${scratch}/orders.db
  PORT: ${port}
input:
  http: {url: "http://127.0.0.1:${port}/orders", body: '{"orderId": "${uuid}", "cents": 100}'}
effects:
  stored: {sqlite: {file: "${scratch}/orders.db", query: SELECT order_id FROM orders}}
  announced: {topic: orders.placed}
