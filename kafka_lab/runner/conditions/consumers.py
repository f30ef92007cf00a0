"""Conditions on the consumers, and on a stage, which is one too."""

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.history.events import Acknowledged, role_of
from kafka_lab.ledger.partitions import Partition
from kafka_lab.runner.jobs import READS
from kafka_lab.runner.snapshot import Snapshot

SHARE_ATTEMPTS = 5
"""Kafka's group.share.delivery.count.limit: a record that is released this often is not delivered again."""


def assigned(snapshot: Snapshot) -> str:
    for role, purpose in READS.items():
        members = _members(snapshot, role)
        sharing = role == "consumer" and snapshot.setup["app.group"] == "share"
        # Under the new protocol, a member that gets no partition is not told so.
        told = sharing or snapshot.setup["consumer.group.protocol"] == "classic"
        for worker in members:
            if not (snapshot.status(worker).joined if told else snapshot.status(worker).ready):
                return f"{worker.name} has not joined its group"
        given = [each for each in snapshot.ledger.assignments.values() if role_of(each.worker) == role]
        by_hand = any(each.manual and each.partitions for each in given)
        if members and not sharing and not by_hand:
            held = [_held(snapshot, worker) for worker in members]
            every = [partition.number for partition in snapshot.ledger.partitions(purpose)]
            if sorted(number for each in held for number in each) != every or _uneven(held):
                return f"the {role}s hold the partitions {held}"
    return ""


def caught_up(snapshot: Snapshot) -> str:
    """A stage is looked at first, since what it has finished is then in the log that the consumers read."""
    return assigned(snapshot) or _behind(snapshot, final=False)


def at_the_end(snapshot: Snapshot) -> str:
    return assigned(snapshot) or _behind(snapshot, final=True)


def stalled(snapshot: Snapshot) -> bool:
    return any(snapshot.status(worker).stalled for worker in snapshot.workers)


def committed(snapshot: Snapshot) -> str:
    ledger = snapshot.ledger
    if not snapshot.working("consumer"):
        return ""
    stalls = [ledger.workers[worker.name] for worker in snapshot.workers if snapshot.status(worker).stalled]
    for stall in stalls:
        if stall.id in ledger.messages and role_of(stall.worker) in READS:
            partitions = ledger.partitions(READS[role_of(stall.worker)])
            copies = [copy for copy in ledger.messages[stall.id].copies if copy.partition in partitions]
            covered = any((copy.partition.committed or 0) > copy.record.offset for copy in copies)
            return "" if covered else f"no commit covers message {stall.id}"
    for partition in ledger.partitions():
        records = reversed(partition.logs.get(partition.leader, {}).values())
        last = next((record.offset for record in records if record.id is not None), -1)
        if (partition.committed or 0) <= last:
            return f"the commit of partition {partition.number} is at {partition.committed}"
    return ""


def _members(snapshot: Snapshot, role: str) -> list[WorkerProcess]:
    """Those that their group can hear."""
    return [
        worker
        for worker in snapshot.working(role)
        if not worker.frozen and not any(not fault.nodes for fault in snapshot.barriers("client", worker=worker.name))
    ]


def _held(snapshot: Snapshot, worker: WorkerProcess) -> list[int]:
    assignment = snapshot.ledger.assignments.get(worker.name)
    return list(assignment.partitions) if assignment else []


def _uneven(held: list[list[int]]) -> bool:
    return max(map(len, held)) - min(map(len, held)) > 1


def _behind(snapshot: Snapshot, final: bool) -> str:
    for role, purpose in READS.items():
        members = [worker for worker in _members(snapshot, role) if not snapshot.halted(worker)]
        if members and role == "consumer" and snapshot.setup["app.group"] == "share":
            return _unanswered(snapshot)
        for worker in members:
            status = snapshot.status(worker)
            for partition in snapshot.ledger.partitions(purpose):
                if partition.number not in _held(snapshot, worker) or not _reaches(snapshot, worker, partition):
                    continue
                at, end = dict(status.positions).get(partition.number), _end(snapshot, partition, final)
                if at is None or at < end or (final and at > end):
                    place = "has no place in" if at is None else f"is at offset {at} of {end} in"
                    return f"{worker.name} {place} partition {partition.number}"
            if _held(snapshot, worker) and (not status.idle or status.inside):
                return f"{worker.name} is in {status.inside or 'the middle of a batch'}"
    return ""


def _reaches(snapshot: Snapshot, worker: WorkerProcess, partition: Partition) -> bool:
    barred = snapshot.barriers("fetch", "client", worker=worker.name, node=partition.leader)
    return snapshot.up(partition.leader) and not barred


def _end(snapshot: Snapshot, partition: Partition, final: bool) -> int:
    """How far a consumer can read."""
    end = partition.end(partition.leader)
    if final:
        return end
    if snapshot.watermark_stuck(partition) or snapshot.ledger.started.free_play:
        end = partition.high
    if snapshot.setup["consumer.isolation.level"] == "read_committed":
        end = min([end, *partition.open_transactions()])
    return end


def _unanswered(snapshot: Snapshot) -> str:
    """A share group has no position. It is done when it has given its last word on every record."""
    waiting = 0
    for message in snapshot.ledger.messages.values():
        answers = [event.answer for event in message.events if isinstance(event, Acknowledged)]
        finished = sum(answer != "release" for answer in answers) + answers.count("release") // SHARE_ATTEMPTS
        readable = [copy for copy in message.copies if copy.partition.topic == snapshot.ledger.topic and not copy.gone]
        waiting += finished < len(readable)
    return f"the share group has {waiting} messages to acknowledge" if waiting else ""
