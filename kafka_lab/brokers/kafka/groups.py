"""Consumer groups: listing them, their commits and their lag, removing dead members, and deleting them."""

import asyncio
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from kafka.protocol.admin import DeleteGroupsRequest, DescribeGroupsRequest, ListGroupsRequest
from kafka.protocol.consumer import LeaveGroupRequest, OffsetFetchRequest
from kafka.protocol.consumer.metadata import ConsumerProtocolSubscription, ConsumerProtocolType

from kafka_lab.brokers.kafka.client import Unreachable
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import Partition, ask_offsets, coordinator_of
from kafka_lab.brokers.server import START_TIMEOUT_S
from kafka_lab.history.events import NO_LEADER
from kafka_lab.proxy.kafka_frames import worker_of
from kafka_lab.runtime.waiting import Met, NotYet, async_wait_until


async def remove_member(cluster: KafkaCluster, group: str, worker: str | None) -> None:
    """Does what an operator's `removeMembersFromConsumerGroup` does, to one worker or to all.

    If it fails, the timeout does the same later.
    """
    coordinator = coordinator_of(cluster.metadata)
    if coordinator == NO_LEADER:
        return
    with suppress(Unreachable):
        answer = await cluster.client.ask(coordinator, DescribeGroupsRequest(version=5, groups=[group]))
        members = [member for member in answer.groups[0].members if worker in (None, worker_of(member.client_id))]
        leaving = [LeaveGroupRequest.MemberIdentity(member_id=member.member_id) for member in members]
        if leaving:
            await cluster.client.ask(coordinator, LeaveGroupRequest(version=4, group_id=group, members=leaving))


async def delete(cluster: KafkaCluster, groups: list[str]) -> None:
    """For groups whose consumers have all ended. If it fails, Kafka lets them expire."""
    for group in groups:
        await remove_member(cluster, group, None)
    if (coordinator := coordinator_of(cluster.metadata)) != NO_LEADER:
        with suppress(Unreachable):
            await cluster.client.ask(coordinator, DeleteGroupsRequest(version=2, groups_names=groups))


def origin(topic: str, runs: Sequence[Collection[str]]) -> Literal["kafka", "run", "earlier-run", "learner"]:
    if topic.startswith("__"):
        return "kafka"
    if runs and topic in runs[-1]:
        return "run"
    return "earlier-run" if any(topic in topics for topics in runs) else "learner"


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


async def subscriptions(cluster: KafkaCluster, listed: Sequence[Any], timeout: float) -> dict[str, set[str]]:
    """By group, the topics that its members ask for. Only a classic group answers this request."""
    names = [
        group.group_id
        for group in listed
        if group.protocol_type == ConsumerProtocolType and group.group_state != "Empty"
    ]
    if not names:
        return {}
    try:
        answer = await _ask_coordinator(cluster, DescribeGroupsRequest(version=5, groups=names), timeout)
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


async def names(cluster: KafkaCluster) -> set[str]:
    """Of all groups. It waits for their coordinator."""
    found: set[str] = set()

    async def answered() -> Met:
        cluster.metadata.read()
        listed = await list_groups(cluster, timeout=10)
        found.update(group.group_id for group in listed or ())
        return listed is not None or NotYet("their coordinator does not answer")

    await async_wait_until("the list of groups", answered, START_TIMEOUT_S)
    return found


async def with_commits(cluster: KafkaCluster, timeout: float) -> list[tuple[Any, dict[Partition, int]]] | None:
    """Each group, with its commits."""
    if not (listed := await list_groups(cluster, timeout)):
        return listed
    commits = await commits_of(cluster, [group.group_id for group in listed], timeout)
    return None if commits is None else [(group, commits[group.group_id]) for group in listed]


async def commits_of(
    cluster: KafkaCluster, groups: Sequence[str], timeout: float
) -> dict[str, dict[Partition, int]] | None:
    wanted = [OffsetFetchRequest.OffsetFetchRequestGroup(group_id=group, topics=None) for group in groups]
    try:
        fetched = await _ask_coordinator(cluster, OffsetFetchRequest(version=8, groups=wanted), timeout)
    except Unreachable:
        return None
    return {
        group.group_id: {
            (topic.name, partition.partition_index): partition.committed_offset
            for topic in group.topics
            for partition in topic.partitions
            if not partition.error_code and partition.committed_offset >= 0
        }
        for group in fetched.groups
    }


async def _ask_coordinator(cluster: KafkaCluster, request: Any, timeout: float) -> Any:
    """The offsets topic has one partition, so one broker coordinates all groups."""
    coordinator = coordinator_of(cluster.metadata)
    if coordinator == NO_LEADER:
        raise Unreachable("no broker coordinates the groups")
    return await cluster.client.ask(coordinator, request, timeout)
