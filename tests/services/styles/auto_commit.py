# librdkafka's defaults: an offset is stored as soon as poll() returns, and a timer commits it.
import json
import os
import sys
import time

from confluent_kafka import Consumer

work, extra = float(sys.argv[1]), dict(each.split("=") for each in sys.argv[2:])
c = Consumer({"bootstrap.servers": os.environ["BROKERS"], "group.id": "shipping", **extra})
c.subscribe(["orders"])
while True:
    msg = c.poll(1.0)
    if msg is None or msg.error():
        continue
    order = json.loads(msg.value())
    time.sleep(work)
    with open(os.environ["OUT"], "a") as out:  # noqa: PTH123
        print(order["id"], file=out)
    if extra.get("enable.auto.offset.store") == "false":
        c.store_offsets(msg)
