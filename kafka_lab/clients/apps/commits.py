"""Consumers that differ in when they commit."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from confluent_kafka import KafkaException, TopicPartition

from kafka_lab.clients.apps.types import Consumer, Message, Process


def auto_commit(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        for message in consumer.consume(batch, timeout=0.1):
            process(message)


def commit_before_work(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        messages = consumer.consume(batch, timeout=0.1)
        if messages:
            consumer.commit(asynchronous=False)
        for message in messages:
            process(message)


def commit_after_work(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        messages = consumer.consume(batch, timeout=0.1)
        for message in messages:
            process(message)
        if messages:
            consumer.commit(asynchronous=False)


def commit_and_carry_on(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        messages = consumer.consume(batch, timeout=0.1)
        for message in messages:
            process(message)
        if messages:
            with suppress(KafkaException):  # The partition has a new owner. The next poll rejoins.
                consumer.commit(asynchronous=False)


def commit_asynchronously(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        messages = consumer.consume(batch, timeout=0.1)
        for message in messages:
            process(message)
        if messages:
            consumer.commit(asynchronous=True)


def store_after_work(consumer: Consumer, process: Process, batch: int = 20) -> None:
    while True:
        for message in consumer.consume(batch, timeout=0.1):
            process(message)
            consumer.store_offsets(message)


def commit_now_and_then(consumer: Consumer, process: Process, batch: int = 20) -> None:
    uncommitted = 0
    while True:
        for message in consumer.consume(batch, timeout=0.1):
            process(message)
            uncommitted += 1
        if uncommitted >= 100:
            consumer.commit(asynchronous=False)
            uncommitted = 0


def commit_on_revoke(consumer: Consumer, process: Process, topic: str, batch: int = 20) -> None:
    finished: dict[int, int] = {}

    def commit(*_: object) -> None:
        if finished:
            offsets = [TopicPartition(topic, partition, offset) for partition, offset in finished.items()]
            consumer.commit(offsets=offsets, asynchronous=False)
            finished.clear()

    consumer.subscribe([topic], on_revoke=commit, on_lost=lambda *_: finished.clear())
    uncommitted = 0
    while True:
        for message in consumer.consume(batch, timeout=0.1):
            process(message)
            finished[message.partition()] = message.offset() + 1
            uncommitted += 1
        if uncommitted >= 100:
            commit()
            uncommitted = 0


def pool_commits_highest(consumer: Consumer, process: Process, batch: int = 20) -> None:
    pool = ThreadPoolExecutor(4)
    running: list[tuple[Message, Future[None]]] = []
    highest: dict[int, int] = {}
    while True:
        running += [(message, pool.submit(process, message)) for message in consumer.consume(batch, timeout=0.1)]
        finished = [work for work in running if work[1].done()]
        running = [work for work in running if work not in finished]
        for message, _ in reversed(finished):
            if message.offset() > highest.get(message.partition(), -1):
                highest[message.partition()] = message.offset()
                consumer.commit(message, asynchronous=False)


def pool_commits_prefix(consumer: Consumer, process: Process, batch: int = 20) -> None:
    pool = ThreadPoolExecutor(4)
    running: list[tuple[Message, Future[None]]] = []
    while True:
        running += [(message, pool.submit(process, message)) for message in consumer.consume(batch, timeout=0.1)]
        last: dict[int, Message] = {}
        while running and running[0][1].done():
            message, result = running.pop(0)
            result.result()
            last[message.partition()] = message
        for message in last.values():
            consumer.commit(message, asynchronous=False)
