"""The topics and groups that a cluster has at one moment, so that those made since can be deleted."""

from dataclasses import dataclass

from kafka_lab.brokers.kafka import groups
from kafka_lab.brokers.kafka.cluster import KafkaCluster


@dataclass(frozen=True)
class Inventory:
    topics: frozenset[str]
    groups: frozenset[str]


async def take(cluster: KafkaCluster) -> Inventory:
    """Waits for the groups' coordinator."""
    found = await groups.names(cluster)
    cluster.metadata.read()
    return Inventory(frozenset(cluster.metadata.topics), frozenset(found))


async def delete_since(cluster: KafkaCluster, before: Inventory) -> None:
    now = await take(cluster)
    if new_groups := now.groups - before.groups:
        await groups.delete(cluster, sorted(new_groups))
    if new_topics := now.topics - before.topics:
        await cluster.admin.delete(sorted(new_topics))
        await cluster.admin.applied()
