"""The consumer that an app is given: confluent-kafka's methods, on either client, with what it hands out recorded."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from confluent_kafka import OFFSET_INVALID, OFFSET_STORED, KafkaError, KafkaException, TopicPartition

from kafka_lab.clients.context import Context
from kafka_lab.clients.handler import event_fields
from kafka_lab.clients.source import is_poison
from kafka_lab.clients.wrapper import ClientWrapper, check_subscription, seconds, slices
from kafka_lab.history.events import (
    Assigned,
    ClientNotice,
    Closing,
    CommitCalled,
    NoticeKind,
    Received,
    SeekCalled,
)
from kafka_lab.text import position_in_words, several

Listener = Callable[[Any, list[TopicPartition]], object]

POLL_SLICE_S = 0.5
MAX_MESSAGES = 1_000_000


class Locked:
    """An object's methods behind a lock that is fair, and that a rebalance callback can take again.

    Neither client lets two threads in at once. KafkaConsumer refuses the second. confluent-kafka makes it wait, but in
    no order, so a loop that polls without a break can keep another thread's commit waiting for ever.
    """

    def __init__(self, real: Any) -> None:
        self._real = real
        self._lock, self._next_in_line = threading.Lock(), threading.Lock()
        self._owner: threading.Thread | None = None

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, getattr(self._real, name))

    def _call(self, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if self._owner is threading.current_thread():
            return method(*arguments, **options)
        with self._next_in_line:  # The thread that had the last turn cannot pass one that waits here.
            self._lock.acquire()
        self._owner = threading.current_thread()
        try:
            return method(*arguments, **options)
        finally:
            self._owner = None
            self._lock.release()


class Consumer(ClientWrapper):
    """It joins its group on the first poll, so an app can still `subscribe` again to add rebalance callbacks.

    Only real records reach the app. What the client sends as error messages is recorded, or raised if it is final.
    """

    def __init__(self, context: Context, real: Any) -> None:
        super().__init__(context, Locked(real))
        self.joined = self.idle = False
        self._listeners: dict[str, Listener | None] = {}
        self._joins_on_poll = True
        self._subscribed = False
        self._rebalancing_thread: threading.Thread | None = None
        self._assignment: set[int] = set()
        self._positions: dict[int, int] = {}
        self._uncommitted: set[int] = set()

    @property
    def positions(self) -> list[tuple[int, int]]:
        return [
            (partition, offset) for partition, offset in list(self._positions.items()) if partition in self._assignment
        ]

    def subscribe(
        self,
        topics: list[str],
        on_assign: Listener | None = None,
        on_revoke: Listener | None = None,
        on_lost: Listener | None = None,
    ) -> None:
        self._check_open()
        check_subscription(self._context.job, topics)
        for name, listener in {"on_assign": on_assign, "on_revoke": on_revoke, "on_lost": on_lost}.items():
            if listener is not None and not callable(listener):
                raise TypeError(f"{name} expects a callable")
        self._listeners = {"assign": on_assign, "revoke": on_revoke, "lost": on_lost or on_revoke}
        if not self._joins_on_poll:
            if self._assignment and not self._subscribed:
                self.unassign()
            self._join()

    def unsubscribe(self) -> None:
        """Partitions that the app took with `assign` are no subscription, and stay."""
        self._check_open()
        if self._subscribed:
            self._forward("unsubscribe")
        if self._subscribed or self._joins_on_poll:
            self._subscribed = self._joins_on_poll = self.joined = False
            self._context.emit(ClientNotice, kind="unsubscribed", text="unsubscribed, and gave up its partitions")
            self._set_assignment(set())  # A manual assignment of none would leave a run nothing to wait for.

    def poll(self, timeout: float | None = -1) -> Any:
        return next(iter(self.consume(1, timeout)), None)

    def consume(self, num_messages: int = 1, timeout: float | None = -1) -> list[Any]:
        if not 0 <= num_messages <= MAX_MESSAGES:
            raise ValueError(f"num_messages must be between 0 and {MAX_MESSAGES}")
        for wait in slices(timeout if num_messages else 0, POLL_SLICE_S):
            if messages := self._consume(num_messages, wait):
                return messages
        return []

    def commit(self, message: Any = None, offsets: Any = None, asynchronous: bool = True) -> Any:
        if message is not None and offsets is not None:
            raise ValueError("message and offsets are mutually exclusive")
        self._context.faults.reach("before-commit", self._uncommitted)
        self._uncommitted = set()
        what = {"message": message} if message is not None else {"offsets": offsets} if offsets is not None else {}
        with self._context.activity.inside("commit()"):
            try:
                result = self._real.commit(**what, asynchronous=asynchronous)
            except KafkaException as exception:
                self._context.notice("commit-failed", f"could not commit ({exception.args[0].str()})")
                raise
        if message is not None:
            offsets = [TopicPartition(message.topic(), message.partition(), message.offset() + 1)]
        self._context.tracker.commits_asynchronously |= bool(asynchronous)
        self._record_commit(result or offsets, bool(asynchronous))
        return result

    def store_offsets(self, message: Any = None, offsets: Any = None) -> None:
        self._forward("store_offsets", message, offsets)

    def assign(self, partitions: list[TopicPartition]) -> None:
        settings = self._context.job.consumer
        cooperative = "cooperative-sticky" in settings.values() or settings.get("group.protocol") == "consumer"
        if self._rebalancing and cooperative:
            self.incremental_assign(partitions)
        else:
            self._forward("assign", partitions)
            self._record_assign(self._numbers(partitions), partitions)

    def incremental_assign(self, partitions: list[TopicPartition]) -> None:
        self._forward("incremental_assign", partitions)
        self._record_assign(self._assignment | self._numbers(partitions), partitions)

    def unassign(self) -> None:
        self._forward("unassign")
        if not self._rebalancing:
            self._record_unassign(set())

    def incremental_unassign(self, partitions: list[TopicPartition]) -> None:
        self._forward("incremental_unassign", partitions)
        if not self._rebalancing:
            self._record_unassign(self._assignment - self._numbers(partitions))

    def seek(self, partition: TopicPartition) -> None:
        self._real.seek(partition)
        self._record_seek(partition, "seek")

    def pause(self, partitions: list[TopicPartition]) -> None:
        self._real.pause(partitions)
        self._notice_partitions("paused", partitions)

    def resume(self, partitions: list[TopicPartition]) -> None:
        self._real.resume(partitions)
        self._notice_partitions("resumed", partitions)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._context.emit(Closing, asked=self._context.activity.asked_to_stop)
            self._forward("close")

    def assignment(self) -> Any:
        return self._forward("assignment")

    def position(self, partitions: list[TopicPartition]) -> Any:
        return self._forward("position", partitions)

    def committed(self, partitions: list[TopicPartition], timeout: float | None = -1) -> Any:
        return self._forward("committed", partitions, seconds(timeout))

    def offsets_for_times(self, partitions: list[TopicPartition], timeout: float | None = -1) -> Any:
        return self._forward("offsets_for_times", partitions, seconds(timeout))

    def get_watermark_offsets(self, partition: TopicPartition, timeout: float | None = -1, cached: bool = False) -> Any:
        return self._forward("get_watermark_offsets", partition, seconds(timeout), cached)

    def consumer_group_metadata(self) -> Any:
        return self._forward("consumer_group_metadata")

    def memberid(self) -> Any:
        return self._forward("memberid")

    def list_topics(self, topic: str | None = None, timeout: float | None = -1) -> Any:
        return self._forward("list_topics", topic, seconds(timeout))

    def cluster_id(self, timeout: float | None = -1) -> Any:
        return self._forward("cluster_id", seconds(timeout))

    def finish_commits(self, auto: bool) -> None:
        """For a crash map. A commit with no offsets is the call that librdkafka's auto-commit timer makes."""
        with suppress(KafkaException, RuntimeError):  # There is nothing to commit, or the consumer is closed.
            if auto:
                self._real.commit(asynchronous=False)
        with suppress(KafkaException, RuntimeError):
            self._real.committed(self._real.assignment(), 5)  # The answer comes after those to earlier commits.

    @property
    def _rebalancing(self) -> bool:
        """Whether the caller is inside one of the app's rebalance callbacks."""
        return self._rebalancing_thread is threading.current_thread()

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("Consumer closed")

    def _join(self) -> None:
        self._joins_on_poll, self._subscribed = False, True
        topics = [self._context.job.reads]
        self._real.subscribe(topics, on_assign=self._on_assign, on_revoke=self._on_revoke, on_lost=self._on_lost)

    def _numbers(self, partitions: list[TopicPartition]) -> set[int]:
        return {partition.partition for partition in partitions if partition.topic == self._context.job.reads}

    def _record_assign(self, numbers: set[int], partitions: list[TopicPartition]) -> None:
        self._joins_on_poll, self.joined = False, True
        if not self._rebalancing or not numbers.issuperset(self._assignment):
            self._set_assignment(numbers, manual=not self._rebalancing)
        for partition in partitions:
            if partition.topic == self._context.job.reads:
                self._record_seek(partition, "assign")

    def _record_unassign(self, partitions: set[int]) -> None:
        """With none left it has not come to the end of the log, so a run waits for it to take some again."""
        self.joined = bool(partitions)
        self._set_assignment(partitions, manual=True)

    def _consume(self, most: int, timeout: float) -> list[Any]:
        context = self._context
        context.activity.before_poll()
        with context.activity.inside():
            if self._joins_on_poll:
                self._join()
            try:
                polled = self._real.consume(most, timeout)
            except KafkaException as exception:
                self._notice(exception.args[0])
                raise
        self.idle = all(message.error() for message in polled)
        messages, ids = [], []
        for message in polled:
            if error := message.error():
                if error.code() == KafkaError._PARTITION_EOF:
                    self._positions[message.partition()] = message.offset()
                elif self._notice(error):
                    raise KafkaException(error)
                continue
            self._positions[message.partition()] = message.offset() + 1
            messages.append(message)
            context.tracker.read_poison |= is_poison(message.value())
            if record := event_fields(message):
                context.emit(Received, **record)
                context.tracker.keep(record, message)
                ids.append(record["id"])
        self._uncommitted.update(ids)
        context.faults.note_batch(ids)
        return messages

    def _notice(self, error: KafkaError) -> bool:
        """Returns whether the consumer cannot go on."""
        context = self._context
        if error.code() == KafkaError._AUTO_OFFSET_RESET:
            context.notice("no-offset", "has no offset that is in the log, and may not pick one")
            return True
        if error.code() == KafkaError._MAX_POLL_EXCEEDED:
            context.notice("evicted", "left the group: it had not polled for max.poll.interval.ms")
        else:
            context.notice("error", f"got an error ({error.str()[:200]})")
        return error.fatal() or error.code() == KafkaError._FATAL

    def _notice_partitions(self, kind: NoticeKind, partitions: list[TopicPartition]) -> None:
        if numbers := tuple(sorted(self._numbers(partitions))):
            text = f"{kind} {several('partition', numbers)}"
            self._context.emit(ClientNotice, kind=kind, text=text, partitions=numbers)

    def _record_commit(self, offsets: list[TopicPartition] | None, asynchronous: bool) -> None:
        emit = partial(self._context.emit, CommitCalled, asynchronous=asynchronous)
        if offsets is None:
            emit()
        for each in offsets or ():
            if each.offset >= 0 and not each.error:
                emit(partition=each.partition, offset=each.offset)

    def _record_seek(self, partition: TopicPartition, call: str) -> None:
        number, offset = partition.partition, partition.offset
        self.idle = False
        self._positions.pop(number, None)
        if offset >= 0:
            self._positions[number] = offset
        left_to_group = call == "assign" and offset in (OFFSET_INVALID, OFFSET_STORED)
        if not left_to_group:
            self._context.emit(SeekCalled, partition=number, offset=offset, call=call)
            self._context.notice("seek", f"moved to {position_in_words(number, offset)}")

    def _on_assign(self, _: Any, partitions: list[TopicPartition]) -> None:
        self.idle = False
        for partition in partitions:
            self._positions.pop(partition.partition, None)
        self._set_assignment(self._assignment | {partition.partition for partition in partitions})
        self.joined = True
        self._call_listener("assign", partitions)

    def _on_revoke(self, _: Any, partitions: list[TopicPartition], listener: str = "revoke") -> None:
        self._call_listener(listener, partitions)
        self._set_assignment(self._assignment - {partition.partition for partition in partitions})

    def _on_lost(self, real: Any, partitions: list[TopicPartition]) -> None:
        self._context.notice("evicted", "found that it was no longer in the group")
        self._on_revoke(real, partitions, "lost")

    def _set_assignment(self, partitions: set[int], manual: bool = False) -> None:
        self._assignment, topic = partitions, self._context.job.reads
        self._context.emit(Assigned, topic=topic, partitions=tuple(sorted(partitions)), manual=manual)

    def _call_listener(self, name: str, partitions: list[TopicPartition]) -> None:
        if listener := self._listeners.get(name):
            self._rebalancing_thread = threading.current_thread()
            try:
                listener(self, partitions)
            finally:
                self._rebalancing_thread = None
