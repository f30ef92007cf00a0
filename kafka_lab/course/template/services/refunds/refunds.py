"""Pays each requested refund, by adding a row to a table."""

import json
import os
import sqlite3
import time

from confluent_kafka import Consumer

database = sqlite3.connect(os.environ["REFUNDS_DATABASE"])
database.execute("PRAGMA journal_mode = WAL")
database.execute("CREATE TABLE IF NOT EXISTS paid (refund_id TEXT, cents INTEGER)")


def pay(refund: dict[str, object]) -> None:
    time.sleep(0.005)  # Stands for a remote call, such as a fraud check.
    with database:
        database.execute("INSERT INTO paid VALUES (:refundId, :cents)", refund)


kafka = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
consumer = Consumer(kafka | {"group.id": "refunds", "auto.offset.reset": "earliest", "enable.auto.commit": False})
consumer.subscribe(["refunds.requested"])
while True:
    batch = [message for message in consumer.consume(20, timeout=0.2) if not message.error()]
    if batch:
        consumer.commit(asynchronous=False)
    for message in batch:
        pay(json.loads(message.value()))
