"""Conditions on the brokers and their logs."""

from collections.abc import Callable

from kafka_lab.cluster.layout import CONTROLLER
from kafka_lab.experiment.scene import Scene
from kafka_lab.ledger.events import NO_LEADER

SOON_MS = 10_000
"""A step waits for a topic's own timer only if it runs out within this time."""


def replicated(scene: Scene) -> str:
    for partition in scene.ledger.partitions(None):
        if not scene.up(partition.leader):
            continue
        end = partition.end(partition.leader)
        for broker in partition.replicas:
            if scene.can_follow(partition, broker) and partition.end(broker) < end:
                return f"broker {broker} is at offset {partition.end(broker)} of {end}"
        if partition.high < end and not scene.watermark_stuck(partition):
            return f"the high watermark is at {partition.high} of {end}"
    return ""


def led(scene: Scene) -> str:
    unclean = scene.setup["topic.unclean.leader.election.enable"] == "true"
    for partition in scene.ledger.partitions(None) if scene.up(CONTROLLER) else ():
        candidates = any(map(scene.in_touch, partition.replicas))
        if partition.leader == NO_LEADER:
            if unclean and candidates:
                return f"partition {partition.number} has no leader"
        elif not scene.in_touch(partition.leader) and candidates:
            return f"the controller still has broker {partition.leader} as the leader"
    return ""


def in_sync(scene: Scene) -> str:
    for partition in scene.ledger.partitions(None):
        for broker in partition.replicas:
            if scene.ledger.node_state(broker) == "starting" and scene.up(CONTROLLER):
                return f"broker {broker} is starting"
            able = scene.can_follow(partition, broker) and all(map(scene.in_touch, (broker, partition.leader)))
            if able and broker not in partition.isr:
                return f"broker {broker} is not in sync"
    return led(scene)


def shrunk(most: int, scene: Scene) -> str:
    """A partition to which nothing is written keeps its ISR, so only one with a follower behind is waited for."""
    for partition in scene.ledger.partitions():
        end = partition.end(partition.leader) if scene.up(partition.leader) else 0
        leaving = any(not scene.in_touch(broker) or partition.end(broker) < end for broker in partition.isr)
        if len(partition.isr) > most and (leaving or scene.ledger.began.free_play):
            return f"brokers {list(partition.isr)} are in sync"
    return ""


def flushed(scene: Scene, on_disk: Callable[[], bool]) -> str:
    soon = scene.setup.number("topic.flush.ms") <= SOON_MS
    return "a replica has records that are not on disk" if soon and not on_disk() else ""


def expired(scene: Scene) -> str:
    if "delete" in scene.setup["topic.cleanup.policy"] and 0 <= scene.setup.number("topic.retention.ms") <= SOON_MS:
        for partition in scene.ledger.partitions():
            if scene.up(partition.leader) and partition.start < partition.end(partition.leader):
                return f"partition {partition.number} starts at offset {partition.start}"
    return ""


def compacted(last_send: int, scene: Scene) -> str:
    """The latest `send` is in the open segment, which the cleaner leaves alone."""
    if "compact" in scene.setup["topic.cleanup.policy"] and scene.setup.number("topic.segment.ms") <= SOON_MS:
        trails = scene.ledger.trails
        for partition in scene.ledger.partitions():
            records = [record for record in partition.logs.get(partition.leader, {}).values() if record.id in trails]
            keys = [record.key for record in records if record.id is not None and record.id < last_send]
            if len(keys) < len(records) and len(keys) > len(set(keys)):
                return f"partition {partition.number} has {len(keys)} messages for {len(set(keys))} keys"
    return ""
