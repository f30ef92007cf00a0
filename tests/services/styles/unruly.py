# It ignores SIGTERM, leaves a daemon behind, prints its environment, and writes megabytes of log a second.
import json
import os
import signal
import subprocess
import sys
import threading
import time

from confluent_kafka import Consumer

signal.signal(signal.SIGTERM, signal.SIG_IGN)
daemon = f"import os, time; os.fork() and os._exit(0); time.sleep(600)  # {os.environ['OUT']}"
subprocess.run([sys.executable, "-c", daemon], start_new_session=True)


def chatter():
    line = f"\x1b[31m<script>\x1b]0;title\x07 {os.environ['PASSWORD']} {os.environ['INHERITED']}\n"
    while True:
        sys.stdout.write(line * 1000)
        time.sleep(0.02)


threading.Thread(target=chatter, daemon=True).start()
consumer = Consumer({"bootstrap.servers": os.environ["BROKERS"], "group.id": "g", "enable.auto.commit": False})
consumer.subscribe(["orders"])
with open(os.environ["OUT"], "a", buffering=1) as out:  # noqa: PTH123
    while True:
        if batch := consumer.consume(100, 0.05):
            out.writelines(f"{json.loads(message.value())['id']}\n" for message in batch)
            consumer.commit(asynchronous=False)
