"""Copies invoices from the intake topic to the billing topic."""

import logging
import os
import socket

from confluent_kafka import Consumer, Producer

log = logging.getLogger("relay")


def on_error(err):
    log.error("kafka: %s", err)


producer_conf = {
    "bootstrap.servers": os.environ["KAFKA_BROKERS"],
    "sasl.username": "billing",
    "sasl.password": os.environ.get("KAFKA_PASSWORD", "fake-secret-11"),
    "client.id": socket.gethostname(),
    "acks": 1,
    "retries": int(os.environ["KAFKA_RETRIES"]),
    "message.timeout.ms": 2 * 60 * 1000 + 500,
    "error_cb": on_error,
}

consumer_conf = {
    "bootstrap.servers": os.environ["KAFKA_BROKERS"],
    "group.id": f"relay-{os.getenv('STAGE', 'dev')}",
    "auto.offset.reset": "earliest",
    "enable.auto.offset.store": False,
    "max.poll.interval.ms": 10 * 60 * 1000,
}


def main():
    producer = Producer(producer_conf)
    consumer = Consumer(consumer_conf)
    consumer.subscribe(["invoices.intake"])
    while True:
        msg = consumer.poll(1.0)
        if msg is None or msg.error():
            continue
        producer.produce("invoices.billing", msg.value(), msg.key())
        producer.flush()
        consumer.store_offsets(msg)


if __name__ == "__main__":
    main()
