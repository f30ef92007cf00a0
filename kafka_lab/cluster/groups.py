"""Removes dead consumers from their groups, so that nobody waits for a session to time out, and deletes groups."""

from contextlib import suppress

from kafka.protocol.admin import DeleteGroupsRequest, DescribeGroupsRequest
from kafka.protocol.consumer import LeaveGroupRequest

from kafka_lab.cluster.cluster import Cluster
from kafka_lab.cluster.frames import worker_of
from kafka_lab.cluster.questions import NoAnswer
from kafka_lab.cluster.watch import coordinator_of
from kafka_lab.ledger.events import NO_LEADER


async def remove_member(cluster: Cluster, group: str, worker: str | None) -> None:
    """Does what an operator's `removeMembersFromConsumerGroup` does, to one worker or to all.

    If it fails, the timeout does the same later.
    """
    coordinator = coordinator_of(cluster.metadata)
    if coordinator == NO_LEADER:
        return
    with suppress(NoAnswer):
        answer = await cluster.questions.ask(coordinator, DescribeGroupsRequest(version=5, groups=[group]))
        members = [member for member in answer.groups[0].members if worker in (None, worker_of(member.client_id))]
        leaving = [LeaveGroupRequest.MemberIdentity(member_id=member.member_id) for member in members]
        if leaving:
            await cluster.questions.ask(coordinator, LeaveGroupRequest(version=4, group_id=group, members=leaving))


async def delete(cluster: Cluster, groups: list[str]) -> None:
    """For groups whose consumers have all ended. If it fails, Kafka lets them expire."""
    for group in groups:
        await remove_member(cluster, group, None)
    if (coordinator := coordinator_of(cluster.metadata)) != NO_LEADER:
        with suppress(NoAnswer):
            await cluster.questions.ask(coordinator, DeleteGroupsRequest(version=2, groups_names=groups))
