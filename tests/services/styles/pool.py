# kafka-python, with a queue of workers behind auto-commit. It writes CSV, with the id as a number among others.
import csv
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

from kafka import KafkaConsumer

out = open(os.environ["OUT"], "a", buffering=1)  # noqa: PTH123, SIM115


def ship(order):
    time.sleep(0.02)
    csv.writer(out).writerow([time.time(), order["id"], 1999, time.time_ns()])


consumer = KafkaConsumer(
    "orders", bootstrap_servers=os.environ["BROKERS"].split(","), group_id="shipping", auto_commit_interval_ms=100
)
with ThreadPoolExecutor(2) as pool:
    for record in consumer:
        pool.submit(ship, json.loads(record.value))
