"""Removes dead consumers from their groups, so that nobody waits for a session to time out, and deletes groups."""

from contextlib import suppress

from kafka.protocol.admin import DeleteGroupsRequest, DescribeGroupsRequest
from kafka.protocol.consumer import LeaveGroupRequest

from kafka_lab.brokers.kafka.client import Unreachable
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import coordinator_of
from kafka_lab.history.events import NO_LEADER
from kafka_lab.proxy.kafka_frames import worker_of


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
