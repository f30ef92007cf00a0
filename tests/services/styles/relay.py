# From topic to topic, as fast as it can. It waits for each batch's answers, and commits whatever they were.
import os
import sys

from confluent_kafka import Consumer, Producer

servers = {"bootstrap.servers": os.environ["BROKERS"]}
producer = Producer(servers | dict(each.split("=") for each in sys.argv[1:]))
consumer = Consumer(servers | {"group.id": "relay", "enable.auto.commit": False, "client.id": "producer-1"})
consumer.subscribe(["orders"])
while True:
    if batch := consumer.consume(100, 0.05):
        for message in batch:
            producer.produce("shipments", b"\x00\x00\x00\x00\x07" + message.value().upper().replace(b"-", b""))
        producer.flush()
        consumer.commit(asynchronous=False)
