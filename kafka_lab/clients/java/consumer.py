"""KafkaConsumer behind the methods of confluent-kafka's Consumer."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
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
from kafka_lab.clients.java import jvm, metadata
from kafka_lab.clients.java.jvm import duration, java_list, java_map, kafka, lacks, translated, within
from kafka_lab.clients.java.records import message_of

P = ParamSpec("P")
T = TypeVar("T")
Listener = Callable[[Any, list[TopicPartition]], None]
Place = tuple[str, int]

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


class JavaConsumer:
    """The client is made on the first poll, with the batch size that the app asks for as its `max.poll.records`.

    Keeping a surplus here for later would let a commit cover records that the app has not seen.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._client: Any = None
        self._subscription: tuple[list[str], Any] | None = None
        self._subscribed = self._closed = False
        self._gaining: set[Place] | None = None
        self._rebalancing = False
        self._next: dict[Place, int] = {}
        self._raised: list[BaseException] = []

    @_checked
    def subscribe(self, /, topics: list[str], **listeners: Listener) -> None:
        names = {"on_assign": "Assigned", "on_revoke": "Revoked", "on_lost": "Lost"}
        methods = {
            f"onPartitions{names[name]}": partial(self._tell, listener, name == "on_assign")
            for name, listener in listeners.items()
        }
        self._subscription = (topics, jpype.JProxy(kafka("clients.consumer.ConsumerRebalanceListener"), dict=methods))
        self._subscribed = True

    def unsubscribe(self) -> None:
        self._with_callbacks(self._unsubscribe)

    def consume(self, most: int, timeout: float) -> list[Message]:
        """With no records, it tells how far each partition has been read, as librdkafka's end-of-partition does."""
        messages = self._with_callbacks(partial(self._poll, most, timeout))
        if messages is None:
            time.sleep(timeout)
        return messages or []

    def commit(self, message: Any = None, offsets: Any = None, asynchronous: bool = True) -> Any:
        if message is not None:
            if not callable(getattr(message, "offset", None)):
                raise TypeError(f"commit() takes one message, or offsets=[...], not {type(message).__name__}.")
            if error := message.error():
                text = f"Cannot commit offsets for message with error: {error.str()!r}"
                raise KafkaException(KafkaError(KafkaError._INVALID_ARG, text))
            offsets = [TopicPartition(message.topic(), message.partition(), message.offset() + 1)]
        return self._commit(None if offsets is None else list(offsets), asynchronous)

    def store_offsets(self, message: Any, offsets: Any) -> None:
        raise lacks("store_offsets()")

    @_checked
    def assign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._hold(_places(partitions), "assign()")
        elif self._gaining is not None and _places(partitions) != self._gaining:
            raise lacks("assign() of other partitions than on_assign was given")
        self._start(partitions)

    @_checked
    def incremental_assign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._hold(self._held() | _places(partitions), "incremental_assign()")
        self._start(partitions)

    @_checked
    def unassign(self) -> None:
        if not self._rebalancing:  # In a rebalance, Java gives partitions up by itself.
            self._hold(set(), "unassign()")

    @_checked
    def incremental_unassign(self, partitions: list[TopicPartition]) -> None:
        if not self._rebalancing:
            self._hold(self._held() - _places(partitions), "incremental_unassign()")

    @_checked
    def seek(self, partition: TopicPartition) -> None:
        client, place, offset = self._real(), (partition.topic, partition.partition), partition.offset
        if offset == OFFSET_STORED:
            offset = self.committed([partition], -1)[0].offset
        if offset == OFFSET_INVALID:
            offset = self._reset_offset()
        if offset >= 0:
            client.seek(_partition(*place), offset)
        elif offset in (OFFSET_BEGINNING, OFFSET_END):
            (client.seekToEnd if offset == OFFSET_END else client.seekToBeginning)(_partitions([place]))
        else:
            raise lacks(f"seek() to the logical offset {offset}")
        self._next[place] = offset if offset >= 0 else OFFSET_INVALID

    @_checked
    def pause(self, partitions: list[TopicPartition]) -> None:
        if held := _places(partitions) & self._held():
            self._client.pause(_partitions(held))

    @_checked
    def resume(self, partitions: list[TopicPartition]) -> None:
        if held := _places(partitions) & self._held():
            self._client.resume(_partitions(held))

    @_checked
    def assignment(self) -> list[TopicPartition]:
        return [TopicPartition(*place) for place in sorted(self._held())]

    @_checked
    def position(self, partitions: list[TopicPartition]) -> list[TopicPartition]:
        held, positions = self._held(), []
        for place in ((partition.topic, partition.partition) for partition in partitions):
            offset = int(self._client.position(_partition(*place))) if place in held else OFFSET_INVALID
            positions.append(TopicPartition(*place, offset))
        return positions

    @_checked
    def committed(self, partitions: list[TopicPartition], timeout: float) -> list[TopicPartition]:
        asked = jpype.JClass("java.util.HashSet")(_partitions(_places(partitions)))
        found, commits = self._real().committed(asked, *within(timeout)), []
        for place in ((partition.topic, partition.partition) for partition in partitions):
            commit = found.get(_partition(*place))
            if commit is None:
                commits.append(TopicPartition(*place, OFFSET_INVALID))
            else:
                note: list[Any] = [str(commit.metadata())] if str(commit.metadata()) else []
                commits.append(TopicPartition(*place, int(commit.offset()), *note))
        return commits

    @_checked
    def offsets_for_times(self, partitions: list[TopicPartition], timeout: float) -> list[TopicPartition]:
        offsets = []
        times = {_partition(each.topic, each.partition): jpype.JLong(max(each.offset, 0)) for each in partitions}
        found = self._real().offsetsForTimes(java_map(times), *within(timeout))
        for each in partitions:
            first = found.get(_partition(each.topic, each.partition))
            offset = OFFSET_END if first is None else int(first.offset())
            if each.offset == OFFSET_END:
                offset = self.get_watermark_offsets(each, timeout, False)[1]
            offsets.append(TopicPartition(each.topic, each.partition, offset))
        return offsets

    @_checked
    def get_watermark_offsets(self, partition: TopicPartition, timeout: float, cached: bool) -> tuple[int, int]:
        """Java caches only the lag. librdkafka too has no cached low offset unless it keeps statistics."""
        place = (partition.topic, partition.partition)
        if cached:
            known = self._known(place) if place in self._held() else None
            return OFFSET_INVALID, OFFSET_INVALID if known is None else sum(known)
        one, client = _partitions([place]), self._real()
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

    def list_topics(self, topic: str | None, timeout: float) -> Any:
        return metadata.list_topics(self._context, topic, timeout)

    def cluster_id(self, timeout: float) -> str:
        return metadata.cluster_id(self._context, timeout)

    def set_sasl_credentials(self, username: str, password: str) -> None:
        raise lacks("set_sasl_credentials()")

    def close(self) -> None:
        self._with_callbacks(self._close)

    @_checked
    def _with_callbacks(self, call: Callable[[], T]) -> T:
        """Makes a call in which Java may run rebalance callbacks, and raises what they raised."""
        try:
            return call()
        finally:
            if self._raised:
                raise self._raised.pop()

    def _poll(self, most: int, timeout: float) -> list[Message] | None:
        """None when there is nothing to read from, which Java would take for a mistake."""
        if not most or not (self._subscribed or self._held()):
            return None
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
    def _commit(self, offsets: list[TopicPartition] | None, asynchronous: bool) -> list[TopicPartition] | None:
        which = () if offsets is None else (offsets_map(offsets),)
        if asynchronous:
            self._real().commitAsync(*which, self._on_commit)
            return None
        self._real().commitSync(*which)
        if offsets is None:
            return [TopicPartition(*place, self._next.get(place, OFFSET_INVALID)) for place in sorted(self._held())]
        return offsets

    def _unsubscribe(self) -> None:
        self._subscription, self._subscribed = None, False
        if self._client:
            self._client.unsubscribe()

    def _close(self) -> None:
        try:
            if self._client:
                self._client.close()
        finally:
            self._closed = True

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
            self._client = kafka("clients.consumer.KafkaConsumer")(
                jvm.properties(self._context, settings), raw(), raw()
            )
        return self._client

    def _held(self) -> set[Place]:
        return _from_java(self._client.assignment()) if self._client else set()

    def _hold(self, places: set[Place], call: str) -> None:
        if places == self._held():
            return
        if self._subscribed:
            raise lacks(f"{call} that changes the partitions of a subscribed consumer", "Call unsubscribe() first.")
        self._real().assign(_partitions(places))
        self._next = {place: offset for place, offset in self._next.items() if place in places}

    def _start(self, partitions: list[TopicPartition]) -> None:
        for partition in partitions:
            if partition.offset != OFFSET_INVALID:
                self.seek(partition)

    def _reset_offset(self) -> int:
        policy = self._context.job.consumer.get("auto.offset.reset", "latest")
        if policy not in ("earliest", "latest"):
            raise KafkaException(KafkaError(KafkaError._AUTO_OFFSET_RESET))
        return OFFSET_BEGINNING if policy == "earliest" else OFFSET_END

    def _known(self, place: Place) -> tuple[int, int] | None:
        """The position and the lag. Asking for a position whose lag is unknown would poll the network for the app."""
        with suppress(KafkaException), translated():
            lag = self._client.currentLag(_partition(*place))
            if lag.isPresent():
                return int(self._client.position(_partition(*place), duration(0.05))), int(lag.getAsLong())
        return None

    def _ends(self) -> list[Message]:
        positions = {place: known[0] for place in self._held() if (known := self._known(place))}
        self._next.update(positions)
        end = KafkaError(KafkaError._PARTITION_EOF)
        return [Message(topic, number, offset, error=end) for (topic, number), offset in positions.items()]

    def _tell(self, listener: Listener, gaining: bool, partitions: Any) -> None:
        places = _from_java(partitions)
        self._rebalancing, self._gaining = True, places if gaining else None
        try:
            listener(self, [TopicPartition(*place) for place in sorted(places)])
        except BaseException as exception:  # Java would wrap it, and the app's traceback would be lost.
            self._raised = [exception]
        finally:
            self._rebalancing = False
            for place in () if gaining else places:
                self._next.pop(place, None)

    def _on_commit(self, _: Any, exception: Any) -> None:
        if exception is not None:
            self._context.channel.notice("commit-failed", f"could not commit ({jvm.error_of(exception).str()[:200]})")


def offsets_map(offsets: Iterable[TopicPartition]) -> Any:
    commit = kafka("clients.consumer.OffsetAndMetadata")
    return java_map(
        {
            _partition(each.topic, each.partition): commit(each.offset, each.metadata or "")
            for each in offsets
            if each.offset >= 0
        }
    )


def _partition(topic: str, number: int) -> Any:
    return kafka("common.TopicPartition")(topic, number)


def _partitions(places: Iterable[Place]) -> Any:
    return java_list([_partition(*place) for place in places])


def _places(partitions: Iterable[TopicPartition]) -> set[Place]:
    return {(partition.topic, partition.partition) for partition in partitions}


def _from_java(partitions: Any) -> set[Place]:
    return {(str(partition.topic()), int(partition.partition())) for partition in partitions}
