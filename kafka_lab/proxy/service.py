"""What the proxy learns of a user's service: whose each connection is, and what its requests show.

A client id does not tell who calls, so a connection is traced to the process that has its other end. Little is decoded,
and none of it bears on a count: what is stored and what is committed come from the brokers.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil
from kafka.protocol.admin import CreateTopicsRequest
from kafka.protocol.consumer import FetchRequest
from kafka.protocol.metadata import FindCoordinatorRequest, MetadataRequest

from kafka_lab.history.events import Event, Fetched, ServiceSeen, WireFact
from kafka_lab.history.participants import ANYONE, ParticipantId
from kafka_lab.proxy import kafka_frames
from kafka_lab.runtime import process_tree

_DECODED = {
    "CreateTopics": CreateTopicsRequest,
    "Fetch": FetchRequest,
    "FindCoordinator": FindCoordinatorRequest,
    "Metadata": MetadataRequest,
}
_LARGEST_DECODED = 64 << 10
_WITH_OWN_MEMBER_ID = ("JoinGroup", "Heartbeat", "OffsetCommit")
_GROUP, _TRANSACTION = 0, 1


@dataclass(eq=False)
class Instance:
    worker: ParticipantId
    root: psutil.Process
    """The process that all of the instance's own are under."""
    alive: bool = True
    groups: set[str] = field(default_factory=set)
    transactional_ids: set[str] = field(default_factory=set)
    members: set[tuple[str, str]] = field(default_factory=set)
    """Its groups and member ids in the consumer protocol."""
    group_requests: dict[object, bytes] = field(default_factory=dict)
    """The latest of each kind on each connection. Its member ids in the classic protocol stand in them."""
    seen: set[tuple[str, str]] = field(default_factory=set)
    positions: dict[tuple[str, int], int] = field(default_factory=dict)


class ServiceWire:
    def __init__(self, emit: Callable[[Event], None], topic_name: Callable[[bytes], str]) -> None:
        self.instances: dict[ParticipantId, Instance] = {}
        self.topics: set[str] = set()
        """Those that the service has asked about or made."""
        self.on_frame: Callable[[ParticipantId, str, bool], None] = lambda worker, api, is_response: None
        self._emit, self._topic_name = emit, topic_name

    def owner(self, port: int) -> ParticipantId:
        """Who has the socket with this port. It takes milliseconds, so call it in a thread."""
        living = [instance for instance in list(self.instances.values()) if instance.alive]
        return next((each.worker for each in living if process_tree.has_socket(each.root, port)), ANYONE)

    def note(self, worker: ParticipantId, connection: int, request: kafka_frames.RequestHeader, data: bytes) -> None:
        self.on_frame(worker, request.api, False)
        instance = self.instances[worker]
        facts: list[tuple[WireFact, str]] = [("request", request.api)]
        if request.api in _WITH_OWN_MEMBER_ID:
            instance.group_requests[connection, request.api] = data
        with suppress(ValueError, LookupError, struct.error):  # The broker judges a request that cannot be decoded.
            facts += self._read(instance, request, data)
        for fact, value in facts:
            if (fact, value) not in instance.seen:
                instance.seen.add((fact, value))
                self._emit(ServiceSeen(worker=worker, fact=fact, value=value))

    def _read(
        self, instance: Instance, request: kafka_frames.RequestHeader, data: bytes
    ) -> Iterator[tuple[WireFact, str]]:
        if request.api == "Produce":
            acks = kafka_frames.acks_of(data)
            yield "acks", "all" if acks == -1 else str(acks)
        elif request.api == "ConsumerGroupHeartbeat":
            instance.members.add(kafka_frames.first_two_strings(data))
        elif request.api == "ApiVersions" and request.version >= 3:
            yield "client", " ".join(kafka_frames.first_two_strings(data))[:100]
        kind = _DECODED.get(request.api)
        if kind is None or request.version > kind.max_version or len(data) > _LARGEST_DECODED:
            return
        body = kind.decode(data, version=request.version, header=True, framed=True)
        if request.api == "Fetch":
            yield "isolation", "read_committed" if body.isolation_level else "read_uncommitted"
            self._note_positions(instance, body)
        elif request.api == "FindCoordinator":
            keys = body.coordinator_keys if request.version >= 4 else [body.key]
            if body.key_type == _GROUP:
                instance.groups.update(keys)
                yield from (("group", key) for key in keys)
            elif body.key_type == _TRANSACTION:
                instance.transactional_ids.update(keys)
        else:
            named = [topic.name for topic in body.topics or () if topic.name]
            self.topics.update(named)
            yield from (("topic", name) for name in named)

    def _note_positions(self, instance: Instance, fetch: Any) -> None:
        for asked in fetch.topics:
            topic = asked.topic or self._topic_name(asked.topic_id.bytes)
            for each in asked.partitions if topic else ():
                if instance.positions.get((topic, each.partition)) != each.fetch_offset:
                    instance.positions[topic, each.partition] = offset = each.fetch_offset
                    self._emit(Fetched(worker=instance.worker, topic=topic, partition=each.partition, offset=offset))
