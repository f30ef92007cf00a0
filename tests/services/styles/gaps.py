"""Four services that commit after their work, and still come to harm in a crash or a failover."""

import json
import os
import sys
import time

from confluent_kafka import Consumer, Producer, TopicPartition

FLAW = sys.argv[1]
servers = {"bootstrap.servers": os.environ["BROKERS"]}
extra = {"outside-the-transaction": {"transactional.id": "shipper"}, "weak-middle": {"acks": 1}}.get(FLAW, {})
producer = Producer(servers | extra)
consumer = Consumer(servers | {"group.id": "shipping", "enable.auto.commit": False})
notes = f"{os.environ['OUT']}.notes"


def noted():
    with open(notes, "a+") as file:  # noqa: PTH123
        file.seek(0)
        return file.read().split()


def append(path, word):
    with open(path, "a") as file:  # noqa: PTH123
        print(word, file=file)


def handle(message):
    id = json.loads(message.value())["id"]
    match FLAW:
        case "own-offsets":
            append(notes, message.offset())
            time.sleep(0.2)
            return append(os.environ["OUT"], id)
        case "marks-it-first" if id not in noted():
            append(notes, id)
            producer.produce("shipments", id)
        case "outside-the-transaction":
            producer.begin_transaction()
            producer.produce("shipments", id)
            producer.commit_transaction()
        case "weak-middle" if message.topic() == "orders":
            producer.produce("middle", message.value())
        case "weak-middle":
            append(os.environ["OUT"], id)
    producer.flush()
    consumer.commit(message, asynchronous=False)


if FLAW == "own-offsets":
    consumer.assign([TopicPartition("orders", 0, len(noted()))])
else:
    consumer.subscribe(["orders", "middle"] if FLAW == "weak-middle" else ["orders"])
if "transactional.id" in extra:
    producer.init_transactions()
while True:
    if (message := consumer.poll(0.05)) and not message.error():
        handle(message)
