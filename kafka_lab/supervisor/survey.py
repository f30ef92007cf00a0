"""Every topic and group of the cluster, whoever made it, for a view that only looks.

The requests go past the proxy, so they neither meet its faults nor count as use of the cluster.
"""

import asyncio
from collections.abc import Collection, Sequence
from typing import Any

from kafka_lab.brokers.kafka import groups
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import EARLIEST, LATEST, Partition
from kafka_lab.history.events import NO_LEADER, PartitionState
from kafka_lab.supervisor.protocol import GroupSurvey, PartitionSurvey, Survey

_TIMEOUT_S = 2


async def survey(cluster: KafkaCluster, runs: Sequence[Collection[str]]) -> Survey:
    """`runs` has the topics of each run, oldest first."""
    cluster.metadata.read()
    topics = {name: list(partitions.values()) for name, partitions in reversed(cluster.metadata.topics.items())}
    # The commits come first: one that is newer than the log's end would make the lag negative.
    found = await groups.with_commits(cluster, _TIMEOUT_S)
    subscribed, starts, ends = await asyncio.gather(
        groups.subscriptions(cluster, [group for group, _ in found or ()], _TIMEOUT_S),
        groups.offsets(cluster, topics, EARLIEST, _TIMEOUT_S),
        groups.offsets(cluster, topics, LATEST, _TIMEOUT_S),
    )

    def describe(group: Any, commits: dict[Partition, int]) -> GroupSurvey:
        read = sorted(topics.keys() & {*subscribed.get(group.group_id, ()), *(topic for topic, _ in commits)})
        partitions = [(topic, state.partition) for topic in read for state in topics[topic]]
        lags = [groups.lag(partition, commits, starts, ends) for partition in partitions]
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
            {
                "name": name,
                "origin": groups.origin(name, runs),
                "partitions": [_partition(state, ends) for state in states],
            }
            for name, states in topics.items()
        ],
        "groups": None if found is None else [describe(group, commits) for group, commits in found],
    }


def _partition(state: PartitionState, ends: dict[Partition, int]) -> PartitionSurvey:
    return {
        "partition": state.partition,
        "leader": None if state.leader == NO_LEADER else state.leader,
        "replicas": list(state.replicas),
        "isr": list(state.isr),
        "end": ends.get((state.topic, state.partition)),
    }
