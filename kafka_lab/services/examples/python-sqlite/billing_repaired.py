"""Charges each requested payment once, and records the charge in SQLite."""

import json
import logging
import os
import signal
import sqlite3
import threading
import time

from confluent_kafka import Consumer, KafkaException, Message, Producer

log = logging.getLogger("billing")


def charge(database: sqlite3.Connection, message: Message) -> None:
    payment = json.loads(message.value())
    if payment["cents"] <= 0:
        raise ValueError(f"Cannot charge {payment['cents']} cents")
    time.sleep(0.005)  # Stands for a remote call, such as a fraud check.
    with database:
        # A payment may come again, and the primary key makes that harmless.
        database.execute("INSERT INTO charges VALUES (:paymentId, :cents) ON CONFLICT DO NOTHING", payment)


def dead_letter(producer: Producer, message: Message, cause: Exception) -> None:
    """Returns only once Kafka has the copy, since the original's offset is committed next."""
    errors = []
    producer.produce(
        "payments.requested-dlt",
        key=message.key(),
        value=message.value(),
        headers={"error": repr(cause)},
        on_delivery=lambda error, _: errors.append(error),
    )
    producer.flush()
    if errors[0]:
        raise KafkaException(errors[0])


def commit(consumer: Consumer) -> None:
    try:
        consumer.commit(asynchronous=False)
    except KafkaException as error:
        log.warning("The commit failed: %s", error)


def main() -> None:
    logging.basicConfig(level=logging.INFO)
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())

    database = sqlite3.connect(os.environ["BILLING_DATABASE"])
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("CREATE TABLE IF NOT EXISTS charges (payment_id TEXT PRIMARY KEY, cents INTEGER)")

    kafka = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
    producer = Producer(kafka | {"acks": "all", "enable.idempotence": True})
    consumer = Consumer(kafka | {"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False})
    consumer.subscribe(["payments.requested"])
    try:
        while not stopping.is_set():
            batch = consumer.consume(num_messages=50, timeout=0.2)
            for message in batch:
                if message.error():
                    log.warning("Kafka reports: %s", message.error())
                    continue
                try:
                    charge(database, message)
                except (ValueError, TypeError, KeyError) as error:
                    # The message is at fault. Any other error ends the program, and the batch is read again.
                    log.exception("Could not charge the payment at offset %s", message.offset())
                    dead_letter(producer, message, error)
            if batch:
                commit(consumer)
    finally:
        consumer.close()


if __name__ == "__main__":
    main()
