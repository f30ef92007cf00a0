"""Whether a learner's app still has work in hand, although it has read or taken all that there is."""

from kafka_lab.history.events import Produced
from kafka_lab.history.participants import Role
from kafka_lab.runner.snapshot import Snapshot, WorkerSnapshot
from kafka_lab.runtime.waiting import Met, NotYet
from kafka_lab.text import listing


def finished(role: Role, snapshot: Snapshot) -> Met:
    """The lab's own apps hold nothing once they are idle."""
    for worker in snapshot.working(role) if role in snapshot.setup.own_apps else ():
        if worker.halted:
            continue
        if held := _held(snapshot, worker):
            return NotYet(
                f"{worker.id} still has message{'s' if len(held) > 1 else ''} {listing(sorted(held), most=3)}"
            )
        if worker.status.in_transaction and role == "consumer":
            return NotYet(f"{worker.id} has yet to commit its database transaction")
        if role == "consumer" and _sending(snapshot, worker):
            return NotYet(f"{worker.id} is sending a message")
    return True


def _held(snapshot: Snapshot, worker: WorkerSnapshot) -> set[int]:
    status, messages = worker.status, snapshot.ledger.messages
    held = set(status.held)
    if status.in_loop_variable:  # It is a repeat that the app has filtered out, or it may yet be processed.
        held = {id for id in held if id not in messages or not messages[id].processed}
    held = {id for id in held if id not in messages or messages[id].verdict.fate != "discarded"}
    if worker.id.role == "consumer" and snapshot.setup["consumer.enable.auto.commit"] == "false":
        held |= {read.id for read in snapshot.ledger.uncommitted() if read.worker == worker.id}  # It may seek back.
    return held


def _sending(snapshot: Snapshot, worker: WorkerSnapshot) -> bool:
    """An app that never polls its producer gets no reports, so this goes by the logs."""
    for message in snapshot.ledger.messages.values() if snapshot.ledger.unanswered[worker.id] else ():
        sends = [event for event in message.events if isinstance(event, Produced) and event.worker == worker.id]
        if sends and not any(copy.stored_at >= sends[-1].t for copy in message.copies):
            return True
    return False
