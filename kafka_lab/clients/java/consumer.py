"""KafkaConsumer behind the methods of confluent-kafka's Consumer."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import jpype
from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_END,
    OFFSET_INVALID,
    OFFSET_STORED,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)

from kafka_lab.clients.context import Context
from kafka_lab.clients.java import jvm
from kafka_lab.clients.java.client import JavaClient, message_of
from kafka_lab.clients.java.jvm import duration, java_list, java_map, kafka, lacks, translated, within

P = ParamSpec("P")
T = TypeVar("T")
Listener = Callable[[Any, list[TopicPartition]], None]
PartitionKey = tuple[str, int]

_ASSIGNORS = {"range": "Range", "roundrobin": "RoundRobin", "cooperative-sticky": "CooperativeSticky"}


def _checked(method: Callable[Concatenate["JavaConsumer", P], T]) -> Callable[Concatenate["JavaConsumer", P], T]:
    """Raises what confluent-kafka does: RuntimeError once the consumer is closed, and KafkaException for Java's."""

    @wraps(method)
    def call(self: "JavaConsumer", /, *arguments: P.args, **options: P.kwargs) -> T:
        if self._closed:
            raise RuntimeError("Consumer closed")
        with translated():
            return method(self, *arguments, **options)

    return call


class JavaConsumer(JavaClient):
    """The client is made on the first poll, with the batch size that the app asks for as its `max.poll.records`.

    Keeping a surplus here for later would let a commit cover records that the app has not seen.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._client: Any = None
        self._subscription: tuple[list[str], Any] | None = None
        self._subscribed = self._closed = False
        self._being_assigned: set[PartitionKey] | None = None
        self._rebalancing = False
        self._next: dict[PartitionKey, int] = {}
        self._raised: list[BaseException] = []

    @_checked
    def subscribe(self, /, topics: list[str], **listeners: Listener) -> None:
        names = {"on_assign": "Assigned", "on_revoke": "Revoked", "on_lost": "Lost"}
        methods = {
            f"onPartitions{names[name]}": partial(self._call_listener, listener, name == "on_assign")
            for name, listener in listeners.items()
        }
        self._subscription = (topics, jpype.JProxy(kafka("clients.consumer.ConsumerRebalanceListener"), dict=methods))
        self._subscribed = True

    @_checked
    def unsubscribe(self) -> None:
        self._subscription, self._subscribed = None, False
        if self._client:
            with self._listener_errors():
                self._client.unsubscribe()

    @_checked
    def consume(self, most: int, timeout: float) -> list[Message]:
        """With no records, it tells how far each partition has been read, as librdkafka's end-of-partition does."""
        if not most or not (self._subscribed or self._assigned()):  # Java would take a poll of nothing for a mistake.
            time.sleep(timeout)
            return []
        with self._listener_errors():
            client = self._real(most)
            if self._subscription:
                (topics, listener), self._subscription = self._subscription, None
                client.subscribe(java_list(topics), listener)
            messages: list[Any] = [message_of(record) for record in client.poll(duration(timeout))]
            for surplus in reversed(messages[most:]):
                client.seek(_partition(surplus.topic(), surplus.partition()), surplus.offset())
            self._next.update(((each.topic(), each.partition()), each.offset() + 1) for each in messages[:most])
            return messages[:most] or self._ends()

    @_checked
    def commit(self, message: Any = None, offsets: Any = None, asynchronous: bool = True) -> Any:
        if message is not None:
            if not callable(getattr(message, "offset", None)):
                raise TypeError(f"commit() takes one message, or offsets=[...], not {type(message).__name__}.")
            if error := message.error():
                text = f"Cannot commit offsets for message with error: {error.str()!r}"
                raise KafkaException(KafkaError(KafkaError._INVALID_ARG, text))
            offsets = [TopicPartition(message.topic(), message.partition(), message.offset() + 1)]
        offsets = None if offsets is None else list(offsets)
        which = () if offsets is None else (offsets_map(offsets),)
        if asynchronous:
            self._real().commitAsync(*which, self._on_commit)
            return None
        self._real().commitSync(*which)
        if offsets is None:
            return [TopicPartition(*key, self._next.get(key, OFFSET_INVALID)) for key in sorted(self._assigned())]
        return offsets

    def store_offsets(self, message: Any, offsets: Any) -> None:
        raise lacks("store_offsets()")

    @_checked
    def assign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._reassign(_keys(partitions), "assign()")
        elif self._being_assigned is not None and _keys(partitions) != self._being_assigned:
            raise lacks("assign() of other partitions than on_assign was given")
        self._start(partitions)

    @_checked
    def incremental_assign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._reassign(self._assigned() | _keys(partitions), "incremental_assign()")
        self._start(partitions)

    @_checked
    def unassign(self) -> None:
        if not self._rebalancing:  # In a rebalance, Java gives partitions up by itself.
            self._reassign(set(), "unassign()")

    @_checked
    def incremental_unassign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._reassign(self._assigned() - _keys(partitions), "incremental_unassign()")

    @_checked
    def seek(self, partition: TopicPartition) -> None:
        client, key, offset = self._real(), _key(partition), partition.offset
        if offset == OFFSET_STORED:
            offset = self.committed([partition], -1)[0].offset
        if offset == OFFSET_INVALID:
            offset = self._reset_offset()
        if offset >= 0:
            client.seek(_partition(*key), offset)
        elif offset in (OFFSET_BEGINNING, OFFSET_END):
            (client.seekToEnd if offset == OFFSET_END else client.seekToBeginning)(_partitions([key]))
        else:
            raise lacks(f"seek() to the logical offset {offset}")
        self._next[key] = offset if offset >= 0 else OFFSET_INVALID

    @_checked
    def pause(self, partitions: list[TopicPartition]) -> None:
        if assigned := _keys(partitions) & self._assigned():
            self._client.pause(_partitions(assigned))

    @_checked
    def resume(self, partitions: list[TopicPartition]) -> None:
        if assigned := _keys(partitions) & self._assigned():
            self._client.resume(_partitions(assigned))

    @_checked
    def assignment(self) -> list[TopicPartition]:
        return [TopicPartition(*key) for key in sorted(self._assigned())]

    @_checked
    def position(self, partitions: list[TopicPartition]) -> list[TopicPartition]:
        assigned, positions = self._assigned(), []
        for key in map(_key, partitions):
            offset = int(self._client.position(_partition(*key))) if key in assigned else OFFSET_INVALID
            positions.append(TopicPartition(*key, offset))
        return positions

    @_checked
    def committed(self, partitions: list[TopicPartition], timeout: float) -> list[TopicPartition]:
        asked = jpype.JClass("java.util.HashSet")(_partitions(_keys(partitions)))
        found, commits = self._real().committed(asked, *within(timeout)), []
        for key in map(_key, partitions):
            commit = found.get(_partition(*key))
            if commit is None:
                commits.append(TopicPartition(*key, OFFSET_INVALID))
            else:
                note: list[Any] = [str(commit.metadata())] if str(commit.metadata()) else []
                commits.append(TopicPartition(*key, int(commit.offset()), *note))
        return commits

    @_checked
    def offsets_for_times(self, partitions: list[TopicPartition], timeout: float) -> list[TopicPartition]:
        offsets = []
        times = {_partition(*_key(each)): jpype.JLong(max(each.offset, 0)) for each in partitions}
        found = self._real().offsetsForTimes(java_map(times), *within(timeout))
        for each in partitions:
            first = found.get(_partition(*_key(each)))
            offset = OFFSET_END if first is None else int(first.offset())
            if each.offset == OFFSET_END:
                offset = self.get_watermark_offsets(each, timeout, False)[1]
            offsets.append(TopicPartition(each.topic, each.partition, offset))
        return offsets

    @_checked
    def get_watermark_offsets(self, partition: TopicPartition, timeout: float, cached: bool) -> tuple[int, int]:
        """Java caches only the lag. librdkafka too has no cached low offset unless it keeps statistics."""
        key = _key(partition)
        if cached:
            known = self._position_and_lag(key) if key in self._assigned() else None
            return OFFSET_INVALID, OFFSET_INVALID if known is None else sum(known)
        one, client = _partitions([key]), self._real()
        low, high = client.beginningOffsets(one, *within(timeout)), client.endOffsets(one, *within(timeout))
        if low.get(one[0]) is None or high.get(one[0]) is None:  # Java's answer to a timeout of 0.
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
        return int(low[one[0]]), int(high[one[0]])

    @_checked
    def consumer_group_metadata(self) -> Any:
        return self._real().groupMetadata()

    @_checked
    def memberid(self) -> str | None:
        return (str(self._client.groupMetadata().memberId()) or None) if self._client else None

    @_checked
    def close(self) -> None:
        try:
            if self._client:
                with self._listener_errors():
                    self._client.close()
        finally:
            self._closed = True

    @contextmanager
    def _listener_errors(self) -> Iterator[None]:
        """Around a call in which Java may run rebalance callbacks. Raises what they raised."""
        try:
            yield
        finally:
            if self._raised:
                raise self._raised.pop()

    def _real(self, batch: int = 0) -> Any:
        if self._client is None:
            job = self._context.job
            settings = {"group.id": job.group, "max.poll.records": str(batch or job.batch), **job.consumer}
            if settings.get("auto.offset.reset") == "error":
                settings["auto.offset.reset"] = "none"
            if strategy := settings.get("partition.assignment.strategy"):
                assignor = f"org.apache.kafka.clients.consumer.{_ASSIGNORS[strategy]}Assignor"
                settings["partition.assignment.strategy"] = assignor
            raw = kafka("common.serialization.ByteArrayDeserializer")
            properties = jvm.properties(self._context, settings)
            self._client = kafka("clients.consumer.KafkaConsumer")(properties, raw(), raw())
        return self._client

    def _assigned(self) -> set[PartitionKey]:
        return _from_java(self._client.assignment()) if self._client else set()

    def _reassign(self, keys: set[PartitionKey], call: str) -> None:
        if keys == self._assigned():
            return
        if self._subscribed:
            raise lacks(f"{call} that changes the partitions of a subscribed consumer", "Call unsubscribe() first.")
        self._real().assign(_partitions(keys))
        self._next = {key: offset for key, offset in self._next.items() if key in keys}

    def _start(self, partitions: list[TopicPartition]) -> None:
        for partition in partitions:
            if partition.offset != OFFSET_INVALID:
                self.seek(partition)

    def _reset_offset(self) -> int:
        policy = self._context.job.consumer.get("auto.offset.reset", "latest")
        if policy not in ("earliest", "latest"):
            raise KafkaException(KafkaError(KafkaError._AUTO_OFFSET_RESET))
        return OFFSET_BEGINNING if policy == "earliest" else OFFSET_END

    def _position_and_lag(self, key: PartitionKey) -> tuple[int, int] | None:
        """The position and the lag. Asking for a position whose lag is unknown would poll the network for the app."""
        with suppress(KafkaException), translated():
            lag = self._client.currentLag(_partition(*key))
            if lag.isPresent():
                return int(self._client.position(_partition(*key), duration(0.05))), int(lag.getAsLong())
        return None

    def _ends(self) -> list[Message]:
        positions = {key: known[0] for key in self._assigned() if (known := self._position_and_lag(key))}
        self._next.update(positions)
        end = KafkaError(KafkaError._PARTITION_EOF)
        return [Message(topic, number, offset, error=end) for (topic, number), offset in positions.items()]

    def _call_listener(self, listener: Listener, assigning: bool, partitions: Any) -> None:
        keys = _from_java(partitions)
        self._rebalancing, self._being_assigned = True, keys if assigning else None
        try:
            listener(self, [TopicPartition(*key) for key in sorted(keys)])
        except BaseException as exception:  # Java would wrap it, and the app's traceback would be lost.
            self._raised = [exception]
        finally:
            self._rebalancing = False
            for key in () if assigning else keys:
                self._next.pop(key, None)

    def _on_commit(self, _: Any, exception: Any) -> None:
        if exception is not None:
            self._context.notice("commit-failed", f"could not commit ({jvm.error_of(exception).str()[:200]})")


def offsets_map(offsets: Iterable[TopicPartition]) -> Any:
    commit = kafka("clients.consumer.OffsetAndMetadata")
    valid = (each for each in offsets if each.offset >= 0)
    return java_map({_partition(*_key(each)): commit(each.offset, each.metadata or "") for each in valid})


def _key(partition: TopicPartition) -> PartitionKey:
    return partition.topic, partition.partition


def _partition(topic: str, number: int) -> Any:
    return kafka("common.TopicPartition")(topic, number)


def _partitions(keys: Iterable[PartitionKey]) -> Any:
    return java_list([_partition(*key) for key in keys])


def _keys(partitions: Iterable[TopicPartition]) -> set[PartitionKey]:
    return set(map(_key, partitions))


def _from_java(partitions: Any) -> set[PartitionKey]:
    return {(str(partition.topic()), int(partition.partition())) for partition in partitions}
