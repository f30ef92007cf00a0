"""The consumer that an app is given: confluent-kafka's methods, on either client, with what it hands out recorded."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

from confluent_kafka import OFFSET_INVALID, OFFSET_STORED, KafkaError, KafkaException, TopicPartition

from kafka_lab.clients.context import Context
from kafka_lab.clients.handler import describe
from kafka_lab.clients.locking import Locked
from kafka_lab.clients.subscriptions import check_subscription
from kafka_lab.clients.timeouts import seconds, slices
from kafka_lab.history.events import (
    Assigned,
    ClientNotice,
    Closing,
    CommitCalled,
    NoticeKind,
    Received,
    SeekCalled,
)
from kafka_lab.phrases import position_in_words, several

Listener = Callable[[Any, list[TopicPartition]], object]

LONGEST_POLL = 0.5
MOST_MESSAGES = 1_000_000


class Consumer:
    """It joins its group on the first poll, so an app can still `subscribe` again to add rebalance callbacks.

    Only real records reach the app. What the client sends as error messages is recorded, or raised if it is final.
    """

    def __init__(self, context: Context, real: Any) -> None:
        self.joined = False
        self.idle = False
        self._context, self._real = context, Locked(real)
        self._listeners: dict[str, Listener | None] = {}
        self._joins_on_poll = True
        self._subscribed = self._closed = False
        self._rebalancing_thread: threading.Thread | None = None
        self._held: set[int] = set()
        self._positions: dict[int, int] = {}
        self._uncommitted: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exc_type: object, exc_value: object, exc_traceback: object) -> None:
        self.close()

    @property
    def positions(self) -> list[tuple[int, int]]:
        return [(partition, offset) for partition, offset in list(self._positions.items()) if partition in self._held]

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
            if self._held and not self._subscribed:
                self.unassign()
            self._join()

    def unsubscribe(self) -> None:
        """Partitions that the app took with `assign` are no subscription, and stay."""
        self._check_open()
        if self._subscribed:
            self._pass_on("unsubscribe")
        if self._subscribed or self._joins_on_poll:
            self._subscribed = self._joins_on_poll = self.joined = False
            self._context.channel.emit(
                ClientNotice, kind="unsubscribed", text="unsubscribed, and gave up its partitions"
            )
            self._hold(set())  # Not as a manual assignment of none, which would leave a run nothing to wait for.

    def poll(self, timeout: float | None = -1) -> Any:
        return next(iter(self.consume(1, timeout)), None)

    def consume(self, num_messages: int = 1, timeout: float | None = -1) -> list[Any]:
        if not 0 <= num_messages <= MOST_MESSAGES:
            raise ValueError(f"num_messages must be between 0 and {MOST_MESSAGES}")
        for wait in slices(timeout if num_messages else 0, LONGEST_POLL):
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
                self._context.channel.notice("commit-failed", f"could not commit ({exception.args[0].str()})")
                raise
        if message is not None:
            offsets = [TopicPartition(message.topic(), message.partition(), message.offset() + 1)]
        self._context.holding.commits_asynchronously |= bool(asynchronous)
        self._committed(result or offsets, bool(asynchronous))
        return result

    def store_offsets(self, message: Any = None, offsets: Any = None) -> None:
        self._pass_on("store_offsets", message, offsets)

    def assign(self, partitions: list[TopicPartition]) -> None:
        settings = self._context.job.consumer
        gradual = "cooperative-sticky" in settings.values() or settings.get("group.protocol") == "consumer"
        if self._rebalancing and gradual:
            self.incremental_assign(partitions)
        else:
            self._pass_on("assign", partitions)
            self._assigned(self._numbers(partitions), partitions)

    def incremental_assign(self, partitions: list[TopicPartition]) -> None:
        self._pass_on("incremental_assign", partitions)
        self._assigned(self._held | self._numbers(partitions), partitions)

    def unassign(self) -> None:
        self._pass_on("unassign")
        if not self._rebalancing:
            self._keep(set())

    def incremental_unassign(self, partitions: list[TopicPartition]) -> None:
        self._pass_on("incremental_unassign", partitions)
        if not self._rebalancing:
            self._keep(self._held - self._numbers(partitions))

    def seek(self, partition: TopicPartition) -> None:
        self._real.seek(partition)
        self._moved(partition, "seek")

    def pause(self, partitions: list[TopicPartition]) -> None:
        self._real.pause(partitions)
        self._notice_partitions("paused", partitions)

    def resume(self, partitions: list[TopicPartition]) -> None:
        self._real.resume(partitions)
        self._notice_partitions("resumed", partitions)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._context.channel.emit(Closing, asked=self._context.activity.asked_to_stop)
            with self._context.activity.inside("close()"):
                self._real.close()

    def assignment(self) -> Any:
        return self._pass_on("assignment")

    def position(self, partitions: list[TopicPartition]) -> Any:
        return self._pass_on("position", partitions)

    def committed(self, partitions: list[TopicPartition], timeout: float | None = -1) -> Any:
        return self._pass_on("committed", partitions, seconds(timeout))

    def offsets_for_times(self, partitions: list[TopicPartition], timeout: float | None = -1) -> Any:
        return self._pass_on("offsets_for_times", partitions, seconds(timeout))

    def get_watermark_offsets(self, partition: TopicPartition, timeout: float | None = -1, cached: bool = False) -> Any:
        return self._pass_on("get_watermark_offsets", partition, seconds(timeout), cached)

    def consumer_group_metadata(self) -> Any:
        return self._pass_on("consumer_group_metadata")

    def memberid(self) -> Any:
        return self._pass_on("memberid")

    def list_topics(self, topic: str | None = None, timeout: float | None = -1) -> Any:
        return self._pass_on("list_topics", topic, seconds(timeout))

    def cluster_id(self, timeout: float | None = -1) -> Any:
        return self._pass_on("cluster_id", seconds(timeout))

    def set_sasl_credentials(self, username: str, password: str) -> None:
        self._pass_on("set_sasl_credentials", username, password)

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

    def _pass_on(self, method: str, *arguments: Any) -> Any:
        with self._context.activity.inside(f"{method}()"):
            return getattr(self._real, method)(*arguments)

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("Consumer closed")

    def _join(self) -> None:
        self._joins_on_poll, self._subscribed = False, True
        topics = [self._context.job.reads]
        self._real.subscribe(topics, on_assign=self._gain, on_revoke=self._give_up, on_lost=self._lose)

    def _numbers(self, partitions: list[TopicPartition]) -> set[int]:
        return {partition.partition for partition in partitions if partition.topic == self._context.job.reads}

    def _assigned(self, held: set[int], partitions: list[TopicPartition]) -> None:
        self._joins_on_poll, self.joined = False, True
        if not self._rebalancing or not held.issuperset(self._held):
            self._hold(held, manual=not self._rebalancing)
        for partition in partitions:
            if partition.topic == self._context.job.reads:
                self._moved(partition, "assign")

    def _keep(self, partitions: set[int]) -> None:
        """With none left it has not come to the end of the log, so a run waits for it to take some again."""
        self.joined = bool(partitions)
        self._hold(partitions, manual=True)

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
            if record := describe(message):
                context.channel.emit(Received, **record)
                context.holding.keep(record, message)
                ids.append(record["id"])
        self._uncommitted.update(ids)
        context.faults.see_batch(ids)
        return messages

    def _notice(self, error: KafkaError) -> bool:
        """Returns whether the consumer cannot go on."""
        channel = self._context.channel
        if error.code() == KafkaError._AUTO_OFFSET_RESET:
            channel.notice("no-offset", "has no offset that is in the log, and may not pick one")
            return True
        if error.code() == KafkaError._MAX_POLL_EXCEEDED:
            channel.notice("evicted", "left the group: it had not polled for max.poll.interval.ms")
        else:
            channel.notice("error", f"got an error ({error.str()[:200]})")
        return error.fatal() or error.code() == KafkaError._FATAL

    def _notice_partitions(self, kind: NoticeKind, partitions: list[TopicPartition]) -> None:
        if numbers := tuple(sorted(self._numbers(partitions))):
            text = f"{kind} {several('partition', numbers)}"
            self._context.channel.emit(ClientNotice, kind=kind, text=text, partitions=numbers)

    def _committed(self, offsets: list[TopicPartition] | None, asynchronous: bool) -> None:
        emit = partial(self._context.channel.emit, CommitCalled, asynchronous=asynchronous)
        if offsets is None:
            emit()
        for each in offsets or ():
            if each.offset >= 0 and not each.error:
                emit(partition=each.partition, offset=each.offset)

    def _moved(self, partition: TopicPartition, call: str) -> None:
        number, offset = partition.partition, partition.offset
        self.idle = False
        self._positions.pop(number, None)
        if offset >= 0:
            self._positions[number] = offset
        if call == "seek" or offset not in (
            OFFSET_INVALID,
            OFFSET_STORED,
        ):  # With those, assign leaves it to the group.
            self._context.channel.emit(SeekCalled, partition=number, offset=offset, call=call)
            self._context.channel.notice("seek", f"moved to {position_in_words(number, offset)}")

    def _gain(self, _: Any, partitions: list[TopicPartition]) -> None:
        self.idle = False
        for partition in partitions:
            self._positions.pop(partition.partition, None)
        self._hold(self._held | {partition.partition for partition in partitions})
        self.joined = True
        self._tell("assign", partitions)

    def _give_up(self, _: Any, partitions: list[TopicPartition], listener: str = "revoke") -> None:
        self._tell(listener, partitions)
        self._hold(self._held - {partition.partition for partition in partitions})

    def _lose(self, real: Any, partitions: list[TopicPartition]) -> None:
        self._context.channel.notice("evicted", "found that it was no longer in the group")
        self._give_up(real, partitions, "lost")

    def _hold(self, partitions: set[int], manual: bool = False) -> None:
        self._held, topic = partitions, self._context.job.reads
        self._context.channel.emit(Assigned, topic=topic, partitions=tuple(sorted(partitions)), manual=manual)

    def _tell(self, name: str, partitions: list[TopicPartition]) -> None:
        if listener := self._listeners.get(name):
            self._rebalancing_thread = threading.current_thread()
            try:
                listener(self, partitions)
            finally:
                self._rebalancing_thread = None
