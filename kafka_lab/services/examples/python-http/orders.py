"""Takes orders over HTTP, stores them in SQLite, and announces them in Kafka."""

import json
import os
import sqlite3
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from confluent_kafka import Producer

DATABASE = os.environ["ORDERS_DATABASE"]
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS orders (order_id TEXT PRIMARY KEY, cents INTEGER);
"""
producer = Producer({"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]})


class Orders(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            order = json.loads(body)
            order_id, cents = str(order["orderId"]), int(order["cents"])
        except (ValueError, TypeError, KeyError):
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        with closing(sqlite3.connect(DATABASE)) as database, database:
            is_new = database.execute("INSERT OR IGNORE INTO orders VALUES (?, ?)", (order_id, cents)).rowcount
        self.send_response(HTTPStatus.CREATED if is_new else HTTPStatus.OK)
        self.send_header("Content-Length", "0")
        self.end_headers()
        if is_new:
            producer.produce("orders.placed", key=order_id, value=body)
            producer.poll(0)


def main() -> None:
    with closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(SCHEMA)
    with ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Orders) as server:
        server.serve_forever()


if __name__ == "__main__":
    main()
