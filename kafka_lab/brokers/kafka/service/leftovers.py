"""Ends what a dead instance left at the brokers. Timeouts would do the same, after as much as a minute."""

from collections.abc import Collection
from contextlib import suppress

from kafka.protocol.admin import DescribeGroupsRequest
from kafka.protocol.consumer import LeaveGroupRequest
from kafka.protocol.producer import InitProducerIdRequest

from kafka_lab.brokers.kafka.client import Unreachable
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import coordinator_of
from kafka_lab.history.events import NO_LEADER
from kafka_lab.proxy.service import Instance

_TIMEOUT_S = 2


async def remove_members(cluster: KafkaCluster, dead: Instance, shared: Collection[str]) -> None:
    """In the `shared` groups somebody else may be a member, so only those go whose ids the instance has sent."""
    if (coordinator := coordinator_of(cluster.metadata)) == NO_LEADER:
        return
    sent = b"".join(dead.group_requests.values())
    for group in sorted(dead.groups):
        with suppress(Unreachable):
            answer = await cluster.client.ask(coordinator, DescribeGroupsRequest(version=5, groups=[group]), _TIMEOUT_S)
            ids = [each.member_id for each in answer.groups[0].members]
            ids = [id for id in ids if group not in shared or id.encode() in sent]
            ids += [id for its_group, id in dead.members if its_group == group and id]
            if leaving := [LeaveGroupRequest.MemberIdentity(member_id=id) for id in ids]:
                request = LeaveGroupRequest(version=4, group_id=group, members=leaving)
                await cluster.client.ask(coordinator, request, _TIMEOUT_S)


async def abort_transactions(cluster: KafkaCluster, transactional_ids: Collection[str]) -> None:
    """Does what an operator's `fenceProducers` does."""
    coordinator = cluster.metadata.topics["__transaction_state"][0].leader
    for id in transactional_ids if coordinator != NO_LEADER else ():
        request = InitProducerIdRequest(version=1, transactional_id=id, transaction_timeout_ms=10_000)
        with suppress(Unreachable):
            await cluster.client.ask(coordinator, request, _TIMEOUT_S)
