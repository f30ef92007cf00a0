"""Conditions on the brokers and their logs."""

from kafka_lab.history.events import NO_LEADER, PartitionState, Produced, Removed
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.partitions import Partition
from kafka_lab.runner.snapshot import Snapshot, WaitStart
from kafka_lab.runtime.waiting import Met, NotYet

SOON_MS = 10_000
"""A step waits for a topic's own timer only if it runs out within this time."""


def replicated(snapshot: Snapshot) -> Met:
    for partition in snapshot.ledger.partitions(None):
        if not snapshot.up(partition.leader):
            continue
        end = partition.end(partition.leader)
        for broker in partition.replicas:
            if snapshot.can_follow(partition, broker) and partition.end(broker) < end:
                return NotYet(f"broker {broker} is at offset {partition.end(broker)} of {end}")
        if partition.high < end and not snapshot.watermark_stuck(partition):
            return NotYet(f"the high watermark is at {partition.high} of {end}")
    return True


def have_leaders(snapshot: Snapshot) -> Met:
    unclean = snapshot.setup["topic.unclean.leader.election.enable"] == "true"
    for partition in snapshot.ledger.partitions(None) if snapshot.controller_up else ():
        candidates = any(map(snapshot.in_touch, partition.replicas))
        if partition.leader == NO_LEADER:
            if unclean and candidates:
                return NotYet(f"partition {partition.number} has no leader")
        elif not snapshot.in_touch(partition.leader) and candidates:
            return NotYet(f"the controller still has broker {partition.leader} as the leader")
    return True


def no_election_under_way(snapshot: Snapshot) -> Met:
    """On a busy machine a healthy broker can be fenced for a moment, and a fault aimed at the leader must not miss."""
    first = snapshot.written[0]
    healthy = all(map(snapshot.in_touch, first.replicas))
    return first.leader != NO_LEADER or not healthy or NotYet("the partition has none")


def in_sync(snapshot: Snapshot) -> Met:
    for partition in snapshot.ledger.partitions(None):
        for broker in partition.replicas:
            if snapshot.ledger.node_state(broker) == "starting" and snapshot.controller_up:
                return NotYet(f"broker {broker} is starting")
            able = snapshot.can_follow(partition, broker) and all(map(snapshot.in_touch, (broker, partition.leader)))
            if able and broker not in partition.isr:
                return NotYet(f"broker {broker} is not in sync")
    return have_leaders(snapshot)


def may_have_read_what_is_gone(ledger: Ledger) -> bool:
    """A consumer reads up to the high watermark. Only an unclean election or damage removes records below that."""
    read = (message for message in ledger.messages.values() if message.received)
    if not any(copy.gone and copy.record.offset >= copy.partition.start for each in read for copy in each.copies):
        return False
    isrs: dict[tuple[str, int], tuple[int, ...]] = {}
    for state in ledger.events_of(PartitionState):
        if state.leader not in (NO_LEADER, *isrs.get((state.topic, state.partition), state.isr)):
            return True
        isrs[state.topic, state.partition] = state.isr
    return any(removal.cause != "truncated" for removal in ledger.events_of(Removed))


def isr_at_most(most: int, snapshot: Snapshot) -> Met:
    """A partition to which nothing is written keeps its ISR, so only one with a follower behind is waited for."""
    for partition in snapshot.ledger.partitions():
        end = partition.end(partition.leader) if snapshot.up(partition.leader) else 0
        leaving = any(not snapshot.in_touch(broker) or partition.end(broker) < end for broker in partition.isr)
        if len(partition.isr) > most and (leaving or snapshot.ledger.started.free_play):
            return NotYet(f"brokers {list(partition.isr)} are in sync")
    return True


def flushed(snapshot: Snapshot) -> Met:
    soon = snapshot.setup.number("topic.flush.ms") <= SOON_MS
    return snapshot.flushed or not soon or NotYet("a replica has records that are not on disk")


def expired(snapshot: Snapshot) -> Met:
    retention = snapshot.setup.number("topic.retention.ms")
    if "delete" in snapshot.setup["topic.cleanup.policy"] and retention >= 0:
        for partition in snapshot.ledger.partitions():
            holds_some = snapshot.up(partition.leader) and partition.start < partition.end(partition.leader)
            if holds_some and retention - _least_age_ms(partition, snapshot) <= SOON_MS:
                return NotYet(f"partition {partition.number} starts at offset {partition.start}")
    return True


def _least_age_ms(partition: Partition, snapshot: Snapshot) -> int:
    """How old the timestamps were that apps gave to the records of a partition. A segment is as old as its newest."""
    if snapshot.setup["topic.message.timestamp.type"] != "CreateTime":
        return 0
    stored = {record.id for record in partition.logs[partition.leader].values()}
    sends = snapshot.ledger.events_of(Produced)
    return min((send.age_ms for send in sends if send.id in stored or not stored), default=0)


def compacted(snapshot: Snapshot, since: WaitStart) -> Met:
    """The latest `send` is in the open segment, which the cleaner leaves alone."""
    if "compact" in snapshot.setup["topic.cleanup.policy"] and snapshot.setup.number("topic.segment.ms") <= SOON_MS:
        messages = snapshot.ledger.messages
        for partition in snapshot.ledger.partitions():
            records = [record for record in partition.logs.get(partition.leader, {}).values() if record.id in messages]
            keys = [record.key for record in records if record.id is not None and record.id < since.last_send]
            if len(keys) < len(records) and len(keys) > len(set(keys)):
                return NotYet(f"partition {partition.number} has {len(keys)} messages for {len(set(keys))} keys")
    return True
