"""The producer that an app is given: confluent-kafka's methods, on either client, with every outcome recorded."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from confluent_kafka import KafkaError, KafkaException

from kafka_lab.clients.context import Context
from kafka_lab.clients.run_ids import ids_of_run, known_id, with_id_header
from kafka_lab.clients.wrapper import ClientWrapper, seconds, slices
from kafka_lab.history.events import DeliveryReport, Produced, TransactionEnded
from kafka_lab.history.message_ids import id_of, key_text

Callback = Callable[[KafkaError | None, Any], object]

POLL_SLICE_S = 0.1
"""One thread's `produce` can take in a report while another waits in `poll`, so that one looks up this often."""


class Producer(ClientWrapper):
    """Reports are recorded as they come, but the app's callbacks run only in `poll` and `flush`, as on librdkafka."""

    def __init__(self, context: Context, make: Callable[[], Any], settings: dict[str, str]) -> None:
        super().__init__(context, make())
        self._make = make
        self._ids = ids_of_run(context)
        self._acks = settings.get("acks") != "0"
        self._transactional = "transactional.id" in settings
        self._callbacks: deque[tuple[Callback, KafkaError | None, Any]] = deque()
        self._callback_lock = threading.RLock()
        self._without_callback = 0
        self._errors: dict[int, str] = {}
        self._in_transaction: dict[int, None] = {}

    def __len__(self) -> int:
        return len(self._real) + len(self._callbacks)

    def __bool__(self) -> bool:
        return True

    @property
    def needs_poll(self) -> bool:
        return len(self) > 0

    def error_of(self, id: int) -> str:
        return self._errors.get(id, "")

    def send_buffered(self) -> None:
        """For a crash map: what the client would do by itself, given time. None of the app's callbacks runs."""
        with suppress(KafkaException):
            self._real.flush(5)

    def counters(self) -> dict[str, int]:
        """Records that failed, and records sent again, as far as a service could know them."""
        return dict(self._real.counters())

    def produce(
        self,
        topic: str,
        value: str | bytes | None = None,
        key: str | bytes | None = None,
        partition: int = -1,
        callback: Callback | None = None,
        on_delivery: Callback | None = None,
        timestamp: int = 0,
        headers: Any = None,
    ) -> None:
        self._check(topic)
        id, headers = self._identify(topic, value, "produce()"), with_id_header(value, headers)
        report = self._record_send(id, topic, key, partition, timestamp, callback or on_delivery)
        with self._sending("produce()", topic, [id]):
            self._real.produce(topic, value, key, partition, on_delivery=report, timestamp=timestamp, headers=headers)

    def produce_batch(
        self,
        topic: str,
        messages: list[dict[str, Any]],
        partition: int = -1,
        callback: Callback | None = None,
        on_delivery: Callback | None = None,
    ) -> int:
        self._check(topic)
        if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
            raise TypeError("produce_batch() takes a list of dicts, such as [{'value': message.value}].")
        ids: list[int | None] = []
        copies: list[dict[str, Any]] = []
        for message in messages:
            own = message.get("callback") or callback or on_delivery
            id = self._identify(topic, message.get("value"), "produce_batch()")
            if id is not None and id != id_of(message["value"]):  # It would take a header, and a batch has none.
                self._ids.refuse(message["value"], "produce_batch()")
            report = self._record_send(id, topic, message.get("key"), message.get("partition", partition), 0, own)
            ids.append(id)
            copies.append(message | {"callback": report, "_error": None})
        with self._sending("produce_batch()", topic, ids):
            queued: int = self._real.produce_batch(topic, copies, partition)
        for id, message, copy in zip(ids, messages, copies, strict=True):
            if (error := copy["_error"]) is not None:
                message["_error"] = error
                self._record_report(id, topic, error.str(), None)
                if error.code() == KafkaError._QUEUE_FULL:
                    self._context.notice("buffer-full", "found its buffer full")
                self._notice(error)
        return queued

    def poll(self, timeout: float | None = -1) -> int:
        for wait in slices(timeout, POLL_SLICE_S):
            with self._calling(""):
                self._real.poll(0 if self._callbacks or self._without_callback else wait)
            if served := self._run_callbacks(wait):
                return served
        return 0

    def flush(self, timeout: float | None = -1) -> int:
        for wait in slices(timeout):
            with self._calling("flush()"):
                self._real.flush(wait)
            self._run_callbacks(wait)
            if not self.needs_poll:
                break
        return len(self)

    def purge(self, in_queue: bool = True, in_flight: bool = True, blocking: bool = True) -> None:
        self._real.purge(in_queue, in_flight, blocking)

    def close(self) -> bool:
        if not self._closed:
            self.flush()
            self._closed = True
            with self._calling("close()"):
                self._real.close()
        return True

    def list_topics(self, topic: str | None = None, timeout: float | None = -1) -> Any:
        return self._forward("list_topics", topic, seconds(timeout))

    def cluster_id(self, timeout: float | None = -1) -> Any:
        return self._forward("cluster_id", seconds(timeout))

    def init_transactions(self, timeout: float | None = -1) -> None:
        with self._calling("init_transactions()"):
            self._real.init_transactions(seconds(timeout))

    def begin_transaction(self) -> None:
        with self._calling(""):
            self._real.begin_transaction()
        self._in_transaction = {}

    def send_offsets_to_transaction(self, positions: Any, group_metadata: Any, timeout: float | None = -1) -> None:
        self._context.faults.reach("before-commit", self._in_transaction)
        with self._calling("send_offsets_to_transaction()"):
            self._real.send_offsets_to_transaction(positions, group_metadata, seconds(timeout))

    def commit_transaction(self, timeout: float | None = -1) -> None:
        if not self._context.job.reads:
            self._context.faults.reach("before-commit", self._in_transaction)
        self._end_transaction(True, timeout)

    def abort_transaction(self, timeout: float | None = -1) -> None:
        self._end_transaction(False, timeout)

    def _end_transaction(self, commit: bool, timeout: float | None) -> None:
        method = "commit_transaction" if commit else "abort_transaction"
        with self._calling(f"{method}()"):
            getattr(self._real, method)(seconds(timeout))
        self._context.emit(TransactionEnded, committed=commit, ids=tuple(self._in_transaction))
        self._run_callbacks()

    def _check(self, topic: str) -> None:
        if self._closed:
            raise RuntimeError("Producer has been closed")
        if topic not in self._context.job.topics.values():
            raise ValueError(f"This run has no topic {topic!r}. Send to message.topic.")

    def _identify(self, topic: str, value: str | bytes | None, call: str) -> int | None:
        """None for a tombstone, a type that the client will refuse, and an app's own note in the audit topic."""
        if not isinstance(value, str | bytes):
            return None
        if topic == self._context.job.topics.get("audit"):
            id = known_id(value)
            return id if id is not None and id in self._ids else None
        return self._ids.identify(value, call)

    def _record_send(
        self, id: int | None, topic: str, key: object, partition: int, timestamp: int, callback: Callback | None
    ) -> Callback:
        """Records that the app sends a record. Returns the delivery callback to give to the client."""
        context = self._context

        def report(error: KafkaError | None, message: Any) -> None:
            self._record_report(id, topic, error.str() if error else "", message)
            if callback:
                self._callbacks.append((callback, error, message))
            else:
                self._without_callback += 1

        if id is not None:
            context.faults.reach("before-send", (id,))
            age_ms = max(int(time.time() * 1000) - timestamp, 0) if type(timestamp) is int and timestamp > 0 else 0
            chosen = partition if type(partition) is int else -1
            context.emit(Produced, id=id, topic=topic, key=key_text(key), partition=chosen, age_ms=age_ms)
            if self._transactional:
                self._in_transaction[id] = None
        return report

    @contextmanager
    def _sending(self, call: str, topic: str, ids: list[int | None]) -> Iterator[None]:
        """A call that raises has queued nothing, and no report will come for its records."""
        try:
            with self._calling(call):
                self._real.poll(0)
            with self._context.activity.inside(call):
                yield
        except Exception as exception:
            error = exception.args[0] if isinstance(exception, KafkaException) else None
            reason = error.str() if error else f"{type(exception).__name__}: {exception}"
            if isinstance(exception, BufferError):
                self._context.notice("buffer-full", "found its buffer full")
                reason = "BufferError: the buffer is full"
            for id in ids:
                self._record_report(id, topic, reason, None)
            if error:
                self._notice(error)
            raise

    def _run_callbacks(self, timeout: float = -1) -> int:
        """Returns how many reports it served. The timeout is for a callback that another thread is running."""
        if not self._callback_lock.acquire(timeout=timeout):
            return 0
        try:
            count, self._without_callback = self._without_callback, 0
            while self._callbacks:
                callback, error, message = self._callbacks.popleft()
                callback(error, message)
                count += 1
            return count
        finally:
            self._callback_lock.release()

    def _record_report(self, id: int | None, topic: str, error: str, message: Any) -> None:
        if id is None:
            return
        error = error.removeprefix("Local: ").removeprefix("Broker: ")[:200]
        if error:
            self._errors[id] = error
        if error.startswith("BufferExhausted"):
            self._context.notice("buffer-full", "found its buffer full, and blocked until max.block.ms")
        partition, offset = (None, None) if message is None else (message.partition(), message.offset())
        self._context.emit(
            DeliveryReport,
            id=id,
            topic=topic,
            partition=-1 if partition is None else max(partition, -1),
            offset=-1 if offset is None or error else max(offset, -1),
            acked=self._acks and not error,
            error=error,
        )

    @contextmanager
    def _calling(self, call: str) -> Iterator[None]:
        with self._context.activity.inside(call):
            try:
                yield
            except KafkaException as exception:
                if not self._notice(exception.args[0]):
                    raise

    def _notice(self, error: KafkaError) -> bool:
        """Returns whether the client was replaced, which is all that can be done with a dead idempotent producer."""
        context = self._context
        if is_fenced(error):
            context.notice("fenced", "was fenced: a newer producer has its transactional.id")
        elif error.fatal() or error.code() == KafkaError._FATAL:
            context.notice("fatal", f"hit a fatal error ({error.str()})")
            if not self._transactional:
                dead, self._real = self._real, self._make()
                with suppress(KafkaException):
                    dead.purge()
                with suppress(KafkaException):
                    dead.flush(1)
                context.notice("replaced", "went on with a new client")
                return True
        return False


def is_fenced(error: KafkaError) -> bool:
    return error.code() in (KafkaError._FENCED, KafkaError.PRODUCER_FENCED) or "fenced" in error.str().lower()
