"""Every topic and group of the cluster, whoever made it, for a view that only looks.

The questions go past the proxy, so they neither meet its faults nor count as use of the cluster.
"""

import asyncio
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from kafka.protocol.admin import DescribeGroupsRequest, ListGroupsRequest
from kafka.protocol.consumer import OffsetFetchRequest
from kafka.protocol.consumer.metadata import ConsumerProtocolSubscription, ConsumerProtocolType

from kafka_lab.brokers.kafka.client import Unreachable
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import EARLIEST, LATEST, Partition, ask_offsets, coordinator_of
from kafka_lab.history.events import NO_LEADER, PartitionState

_TIMEOUT_S = 2


async def survey(cluster: KafkaCluster, runs: Sequence[Collection[str]]) -> dict[str, object]:
    """`runs` has the topics of each run, oldest first. `groups` is None while their coordinator cannot answer."""
    cluster.metadata.read()
    topics = {name: list(partitions.values()) for name, partitions in reversed(cluster.metadata.topics.items())}
    # The commits come first: one that is newer than the log's end would make the lag negative.
    found = await groups(cluster, _TIMEOUT_S)
    subscribed, starts, ends = await asyncio.gather(
        _subscriptions(cluster, [group for group, _ in found or ()]),
        offsets(cluster, topics, EARLIEST, _TIMEOUT_S),
        offsets(cluster, topics, LATEST, _TIMEOUT_S),
    )

    def describe(group: Any, commits: dict[Partition, int]) -> dict[str, object]:
        read = sorted(topics.keys() & {*subscribed.get(group.group_id, ()), *(topic for topic, _ in commits)})
        partitions = [(topic, state.partition) for topic in read for state in topics[topic]]
        lags = [lag(partition, commits, starts, ends) for partition in partitions]
        return {
            "name": group.group_id,
            "type": group.group_type.lower(),
            "state": group.group_state,
            "topics": read,
            "lag": sum(filter(None, lags)) if lags and None not in lags else None,
            "without_commit": sum(partition not in commits for partition in partitions),
        }

    return {
        "topics": [
            {"name": name, "origin": origin(name, runs), "partitions": [_partition(state, ends) for state in states]}
            for name, states in topics.items()
        ],
        "groups": None if found is None else [describe(group, commits) for group, commits in found],
    }


def origin(topic: str, runs: Sequence[Collection[str]]) -> str:
    if topic.startswith("__"):
        return "kafka"
    if runs and topic in runs[-1]:
        return "run"
    return "earlier-run" if any(topic in topics for topics in runs) else "learner"


def _partition(state: PartitionState, ends: dict[Partition, int]) -> dict[str, object]:
    return {
        "partition": state.partition,
        "leader": None if state.leader == NO_LEADER else state.leader,
        "replicas": state.replicas,
        "isr": state.isr,
        "end": ends.get((state.topic, state.partition)),
    }


def lag(
    partition: Partition,
    commits: Mapping[Partition, int],
    starts: Mapping[Partition, int],
    ends: Mapping[Partition, int],
) -> int | None:
    """From a group's commit, or with none from the log's start. None while the partition's leader does not answer.

    After a truncation a commit can lie past the end. The lag is then negative, as in Kafka's own tool.
    """
    position = commits.get(partition, starts.get(partition))
    return ends[partition] - position if partition in ends and position is not None else None


async def _subscriptions(cluster: KafkaCluster, listed: Sequence[Any]) -> dict[str, set[str]]:
    """By group, the topics that its members ask for. Only a classic group answers this request."""
    names = [
        group.group_id
        for group in listed
        if group.protocol_type == ConsumerProtocolType and group.group_state != "Empty"
    ]
    if not names:
        return {}
    try:
        answer = await _ask_coordinator(cluster, DescribeGroupsRequest(version=5, groups=names), _TIMEOUT_S)
    except Unreachable:
        return {}
    subscribed: dict[str, set[str]] = {name: set() for name in names}
    for group in answer.groups:
        for member in group.members:
            # The broker passes on whatever bytes the client gave it, and none during a rebalance.
            with suppress(ValueError, struct.error):
                subscribed[group.group_id].update(ConsumerProtocolSubscription.decode(member.member_metadata).topics)
    return subscribed


async def offsets(cluster: KafkaCluster, topics: Iterable[str], which: int, timeout: float) -> dict[Partition, int]:
    """The EARLIEST or LATEST of each partition whose leader answers."""
    partitions = [state for topic in topics for state in cluster.metadata.topics.get(topic, {}).values()]

    async def ask(leader: int) -> dict[Partition, int]:
        its_own = [state for state in partitions if state.leader == leader]
        try:
            return await ask_offsets(cluster.client, leader, its_own, which, timeout)
        except Unreachable:
            return {}

    answers = await asyncio.gather(*map(ask, {state.leader for state in partitions} - {NO_LEADER}))
    return {partition: offset for answer in answers for partition, offset in answer.items()}


async def list_groups(cluster: KafkaCluster, timeout: float) -> list[Any] | None:
    """None while their coordinator cannot answer."""
    try:
        listed = await _ask_coordinator(cluster, ListGroupsRequest(version=5), timeout)
    except Unreachable:
        return None
    return None if listed.error_code else sorted(listed.groups, key=lambda group: group.group_id)


async def groups(cluster: KafkaCluster, timeout: float) -> list[tuple[Any, dict[Partition, int]]] | None:
    """Each with its commits."""
    if not (listed := await list_groups(cluster, timeout)):
        return listed
    wanted = [OffsetFetchRequest.OffsetFetchRequestGroup(group_id=group.group_id, topics=None) for group in listed]
    try:
        fetched = await _ask_coordinator(cluster, OffsetFetchRequest(version=8, groups=wanted), timeout)
    except Unreachable:
        return None
    commits = {
        group.group_id: {
            (topic.name, partition.partition_index): partition.committed_offset
            for topic in group.topics
            for partition in topic.partitions
            if not partition.error_code and partition.committed_offset >= 0
        }
        for group in fetched.groups
    }
    return [(group, commits[group.group_id]) for group in listed]


async def _ask_coordinator(cluster: KafkaCluster, request: Any, timeout: float) -> Any:
    """The offsets topic has one partition, so one broker coordinates all groups."""
    coordinator = coordinator_of(cluster.metadata)
    if coordinator == NO_LEADER:
        raise Unreachable("no broker coordinates the groups")
    return await cluster.client.ask(coordinator, request, timeout)
