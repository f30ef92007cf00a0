"""KafkaProducer behind the methods of confluent-kafka's Producer."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any

import jpype
from confluent_kafka import TIMESTAMP_CREATE_TIME, TIMESTAMP_NOT_AVAILABLE, KafkaError, KafkaException, Message

from kafka_lab.clients.context import Context
from kafka_lab.clients.java.client import JavaClient, bytes_of, record_of
from kafka_lab.clients.java.consumer import offsets_map
from kafka_lab.clients.java.jvm import error_of, kafka, lacks, properties, translated
from kafka_lab.clients.message_tracker import LAB_THREAD
from kafka_lab.clients.producer import Callback


class JavaProducer(JavaClient):
    def __init__(self, context: Context, settings: dict[str, str]) -> None:
        raw = kafka("common.serialization.ByteArraySerializer")
        with translated():
            self._real = kafka("clients.producer.KafkaProducer")(properties(context, settings), raw(), raw())
        self._context = context
        self._in_flight: set[object] = set()
        self._reported = threading.Event()
        self._closed = False
        self._unfinished: tuple[str, Future[None]] | None = None
        prefetch = _in_background(partial(self._fetch_metadata, context.job.writes or context.job.reads))
        wait([prefetch], 2)  # During an outage it starts cold, as any producer would.

    def __len__(self) -> int:
        return len(self._in_flight)

    def produce(
        self, topic: str, value: Any, key: Any, partition: int, on_delivery: Callback, timestamp: int, headers: Any
    ) -> None:
        with translated():
            record = record_of(topic, value, key, partition, timestamp, headers)
        self._send(record, topic, value, key, on_delivery)

    def produce_batch(self, topic: str, messages: list[dict[str, Any]], partition: int) -> int:
        """Java has no such call, and batches what it is sent one by one."""
        records, queued = [], 0
        for each in messages:
            number = partition if each.get("partition") is None else each["partition"]
            with translated():
                fields = (each.get("value"), each.get("key"), number, each.get("timestamp") or 0, each.get("headers"))
                records.append(record_of(topic, *fields))
        for each, record in zip(messages, records, strict=True):
            try:
                self._send(record, topic, each.get("value"), each.get("key"), each["callback"])
                queued += 1
            except KafkaException as exception:
                each["_error"] = exception.args[0]
        return queued

    def poll(self, timeout: float) -> None:
        self._check_open()
        if timeout and self._reported.wait(None if timeout < 0 else timeout):
            self._reported.clear()

    def flush(self, timeout: float) -> None:
        self._check_open()
        if timeout < 0:
            with translated():
                self._real.flush()
        elif self._in_flight:
            wait([_in_background(self._real.flush)], timeout)

    def counters(self) -> dict[str, int]:
        names = {"record-error-total": "errors", "record-retry-total": "retries"}
        metrics = ((str(name.name()), name, metric) for name, metric in self._real.metrics().items())
        return {
            names[title]: int(metric.metricValue())
            for title, name, metric in metrics
            if title in names and name.group() == "producer-metrics"
        }

    def purge(self, in_queue: bool = True, in_flight: bool = True, blocking: bool = True) -> None:
        raise lacks("purge()")

    def close(self) -> None:
        self._closed = True
        with translated():
            self._real.close()

    def init_transactions(self, timeout: float) -> None:
        self._transact("init_transactions", self._real.initTransactions, timeout)

    def begin_transaction(self) -> None:
        self._transact("begin_transaction", self._real.beginTransaction, -1)

    def send_offsets_to_transaction(self, positions: Any, group_metadata: Any, timeout: float) -> None:
        if isinstance(group_metadata, bytes):
            raise lacks("send_offsets_to_transaction() for the group_metadata of a librdkafka consumer")
        call = partial(self._real.sendOffsetsToTransaction, offsets_map(positions), group_metadata)
        self._transact("send_offsets_to_transaction", call, timeout)

    def commit_transaction(self, timeout: float) -> None:
        self._transact("commit_transaction", self._real.commitTransaction, timeout)

    def abort_transaction(self, timeout: float) -> None:
        self._transact("abort_transaction", self._real.abortTransaction, timeout)

    def _send(self, record: Any, topic: str, value: Any, key: Any, on_delivery: Callback) -> None:
        token, began = object(), time.monotonic()
        report: Any = partial(Message, topic, key=bytes_of(key), value=bytes_of(value))

        def on_completion(stored: Any, exception: Any) -> None:
            error = None if exception is None else error_of(exception, KafkaError._MSG_TIMED_OUT)
            place = (-1, -1) if stored is None else (int(stored.partition()), int(stored.offset()))
            stamp = -1 if stored is None else int(stored.timestamp())
            timestamp = (TIMESTAMP_NOT_AVAILABLE if stamp < 0 else TIMESTAMP_CREATE_TIME, stamp)
            on_delivery(error, report(*place, error=error, timestamp=timestamp, latency=time.monotonic() - began))
            self._in_flight.discard(token)
            self._reported.set()

        self._in_flight.add(token)
        try:
            with translated():
                self._real.send(record, on_completion)
        except KafkaException:
            self._in_flight.discard(token)
            raise

    def _transact(self, name: str, call: Callable[[], object], timeout: float) -> None:
        """Java's calls take no timeout. So one that outlasts the app's goes on, and a retry waits for it again."""
        self._check_open()
        if self._unfinished and self._unfinished[0] not in (name, "send_offsets_to_transaction"):
            text = f"{self._unfinished[0]}() has timed out, and must be called again before {name}()"
            raise KafkaException(KafkaError(KafkaError._CONFLICT, text))
        if self._unfinished and self._unfinished[0] == "send_offsets_to_transaction":
            self._finish(timeout)  # A retry of this one may bring other offsets, so they are sent as well.
        if timeout < 0 and not self._unfinished:
            return _transactional(call)
        self._unfinished = self._unfinished or (name, _in_background(partial(_transactional, call)))
        self._finish(timeout)

    def _finish(self, timeout: float) -> None:
        assert self._unfinished
        name, outcome = self._unfinished
        if not wait([outcome], None if timeout < 0 else timeout).done:
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT, f"{name}() timed out", retriable=True))
        self._unfinished = None
        outcome.result()

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("Producer has been closed")

    def _fetch_metadata(self, topic: str) -> None:
        with suppress(jpype.JException):
            self._real.partitionsFor(topic)


def _transactional(call: Callable[[], object]) -> None:
    """Java's rule: call again after a timeout, give up when fenced, and abort after any other error from Kafka."""
    try:
        call()
    except jpype.JException as exception:
        error = error_of(exception)
        again = isinstance(exception, kafka("common.errors.TimeoutException"))
        abort = isinstance(exception, kafka("common.KafkaException")) and not again and not error.fatal()
        flags = {"fatal": error.fatal(), "retriable": again, "txn_requires_abort": abort}
        raise KafkaException(KafkaError(error.code(), error.str(), **flags)) from None


def _in_background(call: Callable[[], None]) -> Future[None]:
    """Each call has a thread of its own, which ends with it."""
    return ThreadPoolExecutor(1, f"{LAB_THREAD} Java producer").submit(call)
