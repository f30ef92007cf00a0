"""Whether a learner's app still has work in hand, although it has read or taken all that there is."""

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.experiment.scene import Scene
from kafka_lab.ledger.events import Produced, role_of
from kafka_lab.phrases import listing


def finished(role: str, scene: Scene) -> str:
    """The lab's own apps hold nothing once they are idle."""
    for worker in scene.working(role) if role in scene.setup.own_apps else ():
        if scene.halted(worker):
            continue
        if held := _held(scene, worker):
            return f"{worker.name} still has message{'s' if len(held) > 1 else ''} {listing(sorted(held), most=3)}"
        if scene.status(worker).in_transaction and role == "consumer":
            return f"{worker.name} has yet to commit its database transaction"
        if role == "consumer" and _sending(scene, worker):
            return f"{worker.name} is sending a message"
    return ""


def _held(scene: Scene, worker: WorkerProcess) -> set[int]:
    status, trails = scene.status(worker), scene.ledger.trails
    held = set(status.held)
    if status.in_loop_variable:  # It is a repeat that the app has filtered out, or it may yet be processed.
        held = {id for id in held if id not in trails or not trails[id].processed}
    held = {id for id in held if id not in trails or trails[id].verdict.fate != "discarded"}
    if role_of(worker.name) == "consumer" and scene.setup["consumer.enable.auto.commit"] == "false":
        held |= {read.id for read in scene.ledger.uncommitted() if read.worker == worker.name}  # It may seek back.
    return held


def _sending(scene: Scene, worker: WorkerProcess) -> bool:
    """An app that never polls its producer gets no reports, so this goes by the logs."""
    for trail in scene.ledger.trails.values() if scene.ledger.unanswered[worker.name] else ():
        sends = [event for event in trail.events if isinstance(event, Produced) and event.worker == worker.name]
        if sends and not any(copy.stored_at >= sends[-1].t for copy in trail.copies):
            return True
    return False
