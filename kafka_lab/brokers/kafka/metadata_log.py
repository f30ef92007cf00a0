"""Who leads what, read from the controller's own log.

A broker's answer can be stale, and when all brokers are down there is none. The log holds every decision in order.
"""

import struct
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kafka_lab.brokers.kafka.segments import whole_batches
from kafka_lab.history.events import PartitionState
from kafka_lab.proxy.kafka_frames import read_tags, read_varint

# Record types, from the schemas in Kafka's `metadata` module.
_REGISTER_BROKER, _TOPIC, _PARTITION, _PARTITION_CHANGE, _REMOVE_TOPIC, _FEATURE, _BROKER_CHANGE = 0, 2, 3, 5, 9, 12, 17
_ISR_TAG, _LEADER_TAG, _REPLICAS_TAG, _FENCED_TAG = 0, 1, 2, 0


class MetadataLog:
    def __init__(
        self,
        controller_data: Path,
        on_change: Callable[[PartitionState], None],
        on_fenced: Callable[[int], None] = lambda broker: None,
    ) -> None:
        self.topics: dict[str, dict[int, PartitionState]] = {}
        self.unfenced: set[int] = set()
        self.features: dict[str, int] = {}
        self.on_deleted: Callable[[str], None] = lambda topic: None
        self._on_change, self._on_fenced = on_change, on_fenced
        self._changes: list[PartitionState] = []
        self._folder = controller_data / "__cluster_metadata-0"
        self._names: dict[bytes, str] = {}
        self._base = self._position = self._next_offset = 0

    def name_of(self, topic_id: bytes) -> str:
        """Empty for a topic that does not exist."""
        if topic_id not in self._names:
            self.read()
        return self._names.get(topic_id, "")

    def read(self) -> None:
        """Catches up with the controller."""
        while True:
            try:
                with (self._folder / f"{self._base:020}.log").open("rb") as file:
                    for position, batch in whole_batches(file, self._position):
                        self._position, self._next_offset = position + batch.size_in_bytes, batch.next_offset
                        if not batch.is_control_batch:
                            for record in batch:
                                self._apply(_Fields(record.value))
                        # A batch has a fencing after the elections that it causes. They are told cause first.
                        changes, self._changes = self._changes, []
                        for state in changes:
                            self._on_change(state)
            except FileNotFoundError:
                return
            if self._next_offset == self._base or not (self._folder / f"{self._next_offset:020}.log").exists():
                return
            self._base, self._position = self._next_offset, 0

    def _apply(self, fields: "_Fields") -> None:
        _, kind, _ = fields.varint(), fields.varint(), fields.varint()
        if kind == _TOPIC:
            name = fields.string()
            self._names[fields.take(16)] = name
            self.topics[name] = {}
        elif kind == _REMOVE_TOPIC:
            name = self._names.pop(fields.take(16))
            del self.topics[name]
            self.on_deleted(name)
        elif kind == _PARTITION:
            partition, topic = fields.integer(), self._names[fields.take(16)]
            replicas, isr, _, _ = (fields.integers() for _ in range(4))
            leader, epoch = fields.integer(), fields.integer()
            self._set(
                PartitionState(topic=topic, partition=partition, leader=leader, epoch=epoch, isr=isr, replicas=replicas)
            )
        elif kind == _PARTITION_CHANGE:
            partition, topic = fields.integer(), self._names[fields.take(16)]
            self._set(_changed(self.topics[topic][partition], fields.tags()))
        elif kind == _FEATURE:
            name = fields.string()
            self.features[name] = int.from_bytes(fields.take(2))
        elif kind == _REGISTER_BROKER:
            self.unfenced.discard(fields.integer())
        elif kind == _BROKER_CHANGE:
            broker, _ = fields.integer(), fields.take(8)
            fenced = fields.tags().get(_FENCED_TAG)
            if fenced == b"\x01" and broker in self.unfenced:  # After a shutdown, a broker is fenced twice.
                self.unfenced.remove(broker)
                self._on_fenced(broker)
            elif fenced == b"\xff":
                self.unfenced.add(broker)

    def _set(self, state: PartitionState) -> None:
        state = replace(state, isr=tuple(sorted(state.isr)))
        if self.topics[state.topic].get(state.partition) != state:
            self.topics[state.topic][state.partition] = state
            self._changes.append(state)


def _changed(state: PartitionState, tags: dict[int, bytes]) -> PartitionState:
    if _ISR_TAG in tags:
        state = replace(state, isr=_Fields(tags[_ISR_TAG]).integers())
    if _REPLICAS_TAG in tags:
        state = replace(state, replicas=_Fields(tags[_REPLICAS_TAG]).integers())
    if _LEADER_TAG in tags:
        state = replace(state, leader=_Fields(tags[_LEADER_TAG]).integer(), epoch=state.epoch + 1)
    return state


class _Fields:
    """A cursor over one record."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    def take(self, size: int) -> bytes:
        self._position += size
        return self._data[self._position - size : self._position]

    def varint(self) -> int:
        value, self._position = read_varint(self._data, self._position)
        return value

    def integer(self) -> int:
        return int(struct.unpack(">i", self.take(4))[0])

    def integers(self) -> tuple[int, ...]:
        return tuple(self.integer() for _ in range(self.varint() - 1))

    def string(self) -> str:
        return self.take(self.varint() - 1).decode()

    def tags(self) -> dict[int, bytes]:
        return read_tags(self._data, self._position)[0]
