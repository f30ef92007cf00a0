"""Conditions on the consumers, and on a stage, which is one too."""

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.experiment.jobs import READS
from kafka_lab.experiment.scene import Scene
from kafka_lab.ledger.events import Answered, role_of
from kafka_lab.ledger.logs import Partition

SHARE_ATTEMPTS = 5
"""Kafka's group.share.delivery.count.limit: a record that is released this often is not delivered again."""


def assigned(scene: Scene) -> str:
    for role, purpose in READS.items():
        members = _members(scene, role)
        sharing = role == "consumer" and scene.setup["app.group"] == "share"
        # Under the new protocol, a member that gets no partition is not told so.
        told = sharing or scene.setup["consumer.group.protocol"] == "classic"
        for worker in members:
            if not (scene.status(worker).joined if told else scene.status(worker).ready):
                return f"{worker.name} has not joined its group"
        given = [each for each in scene.ledger.assignments.values() if role_of(each.worker) == role]
        by_hand = any(each.manual and each.partitions for each in given)
        if members and not sharing and not by_hand:
            held = [_held(scene, worker) for worker in members]
            every = [partition.number for partition in scene.ledger.partitions(purpose)]
            if sorted(number for each in held for number in each) != every or _uneven(held):
                return f"the {role}s hold the partitions {held}"
    return ""


def caught_up(scene: Scene) -> str:
    """A stage is looked at first, since what it has finished is then in the log that the consumers read."""
    return assigned(scene) or _behind(scene, final=False)


def at_the_end(scene: Scene) -> str:
    return assigned(scene) or _behind(scene, final=True)


def stalled(scene: Scene) -> bool:
    return any(scene.status(worker).stalled for worker in scene.workers)


def committed(scene: Scene) -> str:
    ledger = scene.ledger
    if not scene.working("consumer"):
        return ""
    stalls = [ledger.workers[worker.name] for worker in scene.workers if scene.status(worker).stalled]
    for stall in stalls:
        if stall.id in ledger.trails and role_of(stall.worker) in READS:
            partitions = ledger.partitions(READS[role_of(stall.worker)])
            copies = [copy for copy in ledger.trails[stall.id].copies if copy.partition in partitions]
            covered = any((copy.partition.committed or 0) > copy.record.offset for copy in copies)
            return "" if covered else f"no commit covers message {stall.id}"
    for partition in ledger.partitions():
        records = reversed(partition.logs.get(partition.leader, {}).values())
        last = next((record.offset for record in records if record.id is not None), -1)
        if (partition.committed or 0) <= last:
            return f"the commit of partition {partition.number} is at {partition.committed}"
    return ""


def _members(scene: Scene, role: str) -> list[WorkerProcess]:
    """Those that their group can hear."""
    return [
        worker
        for worker in scene.working(role)
        if not worker.frozen and not any(not fault.nodes for fault in scene.barriers("client", worker=worker.name))
    ]


def _held(scene: Scene, worker: WorkerProcess) -> list[int]:
    assignment = scene.ledger.assignments.get(worker.name)
    return list(assignment.partitions) if assignment else []


def _uneven(held: list[list[int]]) -> bool:
    return max(map(len, held)) - min(map(len, held)) > 1


def _behind(scene: Scene, final: bool) -> str:
    for role, purpose in READS.items():
        members = [worker for worker in _members(scene, role) if not scene.halted(worker)]
        if members and role == "consumer" and scene.setup["app.group"] == "share":
            return _unanswered(scene)
        for worker in members:
            status = scene.status(worker)
            for partition in scene.ledger.partitions(purpose):
                if partition.number not in _held(scene, worker) or not _reaches(scene, worker, partition):
                    continue
                at, end = dict(status.positions).get(partition.number), _end(scene, partition, final)
                if at is None or at < end or (final and at > end):
                    place = "has no place in" if at is None else f"is at offset {at} of {end} in"
                    return f"{worker.name} {place} partition {partition.number}"
            if _held(scene, worker) and (not status.idle or status.inside):
                return f"{worker.name} is in {status.inside or 'the middle of a batch'}"
    return ""


def _reaches(scene: Scene, worker: WorkerProcess, partition: Partition) -> bool:
    barred = scene.barriers("fetch", "client", worker=worker.name, node=partition.leader)
    return scene.up(partition.leader) and not barred


def _end(scene: Scene, partition: Partition, final: bool) -> int:
    """How far a consumer can read."""
    end = partition.end(partition.leader)
    if final:
        return end
    if scene.watermark_stuck(partition) or scene.ledger.began.free_play:
        end = partition.high
    if scene.setup["consumer.isolation.level"] == "read_committed":
        end = min([end, *partition.open_transactions()])
    return end


def _unanswered(scene: Scene) -> str:
    """A share group has no position. It is done when it has given its last word on every record."""
    waiting = 0
    for trail in scene.ledger.trails.values():
        answers = [event.answer for event in trail.events if isinstance(event, Answered)]
        finished = sum(answer != "release" for answer in answers) + answers.count("release") // SHARE_ATTEMPTS
        readable = [copy for copy in trail.copies if copy.partition.topic == scene.ledger.topic and not copy.gone]
        waiting += finished < len(readable)
    return f"the share group has {waiting} messages to acknowledge" if waiting else ""
