"""Follows one run's topics, and turns what the logs and the brokers show into events."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kafka.protocol.consumer import ListOffsetsRequest, OffsetFetchRequest

from kafka_lab.brokers.kafka import damage
from kafka_lab.brokers.kafka.client import BrokerClient, Unreachable
from kafka_lab.brokers.kafka.metadata_log import MetadataLog
from kafka_lab.brokers.kafka.segments import FindIds, Parsed, ReplicaLog, lab_id
from kafka_lab.history.events import (
    NO_LEADER,
    Appended,
    Committed,
    Event,
    OffsetDeleted,
    PartitionState,
    RemovalCause,
    Removed,
    Watermark,
)
from kafka_lab.runtime.waiting import Met, NotYet

INTERVAL = 0.05
OFFSETS_TOPIC = "__consumer_offsets"
LATEST, EARLIEST = -1, -2
_RECORDS_AN_EVENT = 5000

Partition = tuple[str, int]


def coordinator_of(metadata: MetadataLog) -> int:
    """The broker that coordinates every group, since the offsets topic has one partition. It can be `NO_LEADER`."""
    return metadata.topics[OFFSETS_TOPIC][0].leader


class Observer:
    def __init__(
        self,
        topics: list[str],
        groups: Mapping[str, str],
        data: Mapping[int, Path],
        metadata: MetadataLog,
        client: BrokerClient,
        emit: Callable[[Event], None],
        find_ids: FindIds = lab_id,
    ) -> None:
        """`groups` has, by topic, the group that reads it, and `data` each broker's directory."""
        self.topics = topics
        self._groups = groups
        self._data = data
        self._metadata = metadata
        self._client = client
        self.emit = emit
        self._find_ids = find_ids
        self._logs: dict[tuple[str, int, int], ReplicaLog] = {}
        self._parsed: Parsed = {}
        self._watermarks: dict[Partition, Watermark] = {}
        self._final_for: dict[Partition, tuple[int, int, int]] = {}
        self._commits: dict[Partition, int] = {}
        self._reading = asyncio.Lock()
        self._asking = asyncio.Lock()
        self._observed = 0.0

    def close(self) -> None:
        """A read that is still under way must not reach the next run."""
        self.emit = lambda event: None

    def partitions(self) -> Iterator[PartitionState]:
        for topic in self.topics:
            yield from self._metadata.topics.get(topic, {}).values()

    async def follow(self, interval: float) -> None:
        while True:
            await asyncio.sleep(max(self._observed + interval - time.monotonic(), interval / 5))
            if self._asking.locked():
                await self.read_logs()
            elif time.monotonic() >= self._observed + interval:
                await self.observe()

    async def observe(self) -> None:
        """Emits the events for all that happened before the call. No event speaks of a record before its Appended."""
        called = time.monotonic()
        async with self._asking:
            if self._observed > called:
                return
            self._observed = time.monotonic()
            await self.read_logs()
            unsure = [state for state in self.partitions() if self._watermark_may_have_moved(state)]
            answers = await asyncio.gather(
                self._ask_commits(),
                *(
                    self._ask_watermarks(leader, [state for state in unsure if state.leader == leader])
                    for leader in {state.leader for state in unsure}
                ),
            )
            if news := [event for answer in answers for event in answer]:
                await self.read_logs()
            for event in reversed(news):
                self.emit(event)

    async def read_logs(self) -> None:
        async with self._reading:
            await self._read()

    async def damage(self, broker: int, cause: RemovalCause) -> None:
        """Damages a dead broker's files, with no other read in between that could mistake the cause."""
        async with self._reading:
            await self._read()
            folders = [f"{state.topic}-{state.partition}" for state in self.partitions()]
            await asyncio.to_thread(damage.inflict, cause, self._data[broker], folders)
            await self._read({broker: cause})

    async def _read(self, causes: Mapping[int, RemovalCause] | None = None) -> None:
        self._metadata.read()
        for state in self.partitions():
            for broker in state.replicas:
                if (state.topic, state.partition, broker) not in self._logs:
                    folder = self._data[broker] / f"{state.topic}-{state.partition}"
                    self._logs[state.topic, state.partition, broker] = ReplicaLog(folder, self._parsed, self._find_ids)
        # In a thread, because a long read must not keep the brokers' heartbeats waiting in the proxy.
        for event in await asyncio.to_thread(self._changes, causes or {}):
            self.emit(event)

    def _changes(self, causes: Mapping[int, RemovalCause]) -> list[Event]:
        events: list[Event] = []
        for (topic, partition, broker), log in self._logs.items():
            change = log.read(causes.get(broker))
            for cause, offsets in change.removed.items():
                events.append(
                    Removed(topic=topic, partition=partition, broker=broker, offsets=tuple(offsets), cause=cause)
                )
            for first in range(0, len(change.appended), _RECORDS_AN_EVENT):
                records = tuple(change.appended[first : first + _RECORDS_AN_EVENT])
                events.append(Appended(topic=topic, partition=partition, broker=broker, records=records))
        return events

    def _leader_log(self, state: PartitionState) -> tuple[int, int, int]:
        log = self._logs.get((state.topic, state.partition, state.leader))
        return (state.epoch, log.start, log.end) if log else (state.epoch, 0, 0)

    def _watermark_may_have_moved(self, state: PartitionState) -> bool:
        """A high watermark at the end of the leader's log stays there until that log or its leader changes."""
        return state.leader != NO_LEADER and self._final_for.get((state.topic, state.partition)) != self._leader_log(
            state
        )

    async def _ask_watermarks(self, leader: int, partitions: list[PartitionState]) -> list[Event]:
        logs = {(state.topic, state.partition): self._leader_log(state) for state in partitions}
        try:
            starts = await ask_offsets(self._client, leader, partitions, EARLIEST)
            highs = await ask_offsets(self._client, leader, partitions, LATEST)
        except Unreachable:
            return []
        news: list[Event] = []
        for key in sorted(highs.keys() & starts.keys()):
            watermark = Watermark(topic=key[0], partition=key[1], high=highs[key], start=starts[key])
            self._final_for.pop(key, None)
            if watermark.high == logs[key][2]:
                self._final_for[key] = logs[key]
            if self._watermarks.get(key) != watermark:
                self._watermarks[key] = watermark
                news.append(watermark)
        return news

    async def _ask_commits(self) -> list[Event]:
        coordinator = coordinator_of(self._metadata)
        if coordinator == NO_LEADER:
            return []
        group_spec = OffsetFetchRequest.OffsetFetchRequestGroup
        request = OffsetFetchRequest(
            version=8, groups=[group_spec(group_id=group, topics=None) for group in self._groups.values()]
        )
        news: list[Event] = []
        with suppress(Unreachable):
            for group in (await self._client.ask(coordinator, request)).groups:
                for topic in group.topics:
                    for partition in topic.partitions if self._groups.get(topic.name) == group.group_id else ():
                        key, offset = (topic.name, partition.partition_index), partition.committed_offset
                        if not partition.error_code and offset >= 0 and self._commits.get(key) != offset:
                            self._commits[key] = offset
                            news.append(Committed(topic=key[0], partition=key[1], offset=offset))
                news += self._deleted_offsets(group)
        return news

    def _deleted_offsets(self, group: Any) -> list[Event]:
        """Only an answer without an error shows that: a coordinator that is still loading has no offsets either."""
        found = {(topic.name, each.partition_index): each for topic in group.topics for each in topic.partitions}
        if group.error_code or any(each.error_code for each in found.values()):
            return []
        known = [key for key in self._commits if self._groups[key[0]] == group.group_id]
        deleted = [key for key in known if key not in found or found[key].committed_offset < 0]
        for key in deleted:
            del self._commits[key]
        return [OffsetDeleted(topic=topic, partition=partition) for topic, partition in deleted]

    def in_sync(self) -> Met:
        """By the last observation."""
        for state in self.partitions():
            name = f"partition {state.partition} of {state.topic}"
            if state.leader == NO_LEADER:
                return NotYet(f"{name} has no leader")
            if behind := sorted(set(state.replicas) - set(state.isr)):
                return NotYet(f"broker {behind[0]} is not in sync for {name}")
            logs = {broker: self._logs.get((state.topic, state.partition, broker)) for broker in state.replicas}
            leaders = logs[state.leader]
            for broker, log in logs.items():
                if not log or not leaders:
                    return NotYet(f"{name} is new")
                if log.end != leaders.end:
                    return NotYet(
                        f"{name} ends at offset {log.end} on broker {broker} and at {leaders.end} on its leader"
                    )
                if log.diverges_from(leaders):
                    return NotYet(f"{name} ends with other records on broker {broker} than on its leader")
            if self._watermark_may_have_moved(state):
                return NotYet(f"the high watermark of {name} has not reached the end of the log")
        return True

    def flushed(self, brokers: list[int]) -> bool:
        points = {broker: damage.recovery_points(self._data[broker]) for broker in brokers}
        return all(
            points[broker].get(log.folder.name, 0) >= log.end
            for (_, _, broker), log in self._logs.items()
            if broker in points
        )


async def ask_offsets(
    client: BrokerClient, leader: int, partitions: list[PartitionState], which: int, timeout: float = 10
) -> dict[Partition, int]:
    """With the epoch in the request, a broker that wrongly believes that it leads gives no answer."""
    topic_spec = ListOffsetsRequest.ListOffsetsTopic
    topics = [
        topic_spec(
            name=topic, partitions=[_partition_spec(state, which) for state in partitions if state.topic == topic]
        )
        for topic in {state.topic for state in partitions}
    ]
    answer = await client.ask(leader, ListOffsetsRequest(version=5, replica_id=-1, topics=topics), timeout)
    return {
        (topic.name, partition.partition_index): partition.offset
        for topic in answer.topics
        for partition in topic.partitions
        if not partition.error_code
    }


def _partition_spec(state: PartitionState, which: int) -> object:
    spec = ListOffsetsRequest.ListOffsetsTopic.ListOffsetsPartition
    return spec(partition_index=state.partition, current_leader_epoch=state.epoch, timestamp=which)
