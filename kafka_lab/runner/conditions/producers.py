"""Conditions on the producers."""

from collections.abc import Callable
from itertools import takewhile

from kafka_lab.ledger.message import MessageRecord
from kafka_lab.runner.snapshot import Snapshot, WaitStart, WorkerSnapshot
from kafka_lab.runtime.waiting import Met, NotYet

UNANSWERED_SECONDS = 1.0
"""A producer that gets no answers sends only so many requests. It has sent the last when this long brings no more."""
UNTRACED_SECONDS = 2.0
"""With acks=0 nothing tells that a message will never be stored, except that it has not been for this long."""


def answered(snapshot: Snapshot, since: WaitStart) -> Met:
    return _answered_unless(snapshot.lingers, snapshot, since)


def answered_or_blocked(snapshot: Snapshot, since: WaitStart) -> Met:
    return _answered_unless(snapshot.cannot_be_answered, snapshot, since)


def stored(snapshot: Snapshot, since: WaitStart) -> Met:
    messages = snapshot.ledger.messages
    unstored = (message for message in messages.values() if not message.copies and message.id < since.messages)
    coming = [message for message in unstored if _on_its_way(message, snapshot)]
    senders = {message.sender for message in coming}
    for worker in snapshot.working("producer"):
        able = (worker.id in senders or _has_more_to_take(worker, snapshot, since)) and not snapshot.cannot_send(worker)
        if able and not (snapshot.cannot_be_answered(worker) and _at_a_standstill(snapshot, since)):
            return NotYet(f"{len(coming) + max(since.messages - len(messages), 0)} messages are not stored")
    return True


def sent_more(number: int, snapshot: Snapshot, since: WaitStart) -> Met:
    sent = len(snapshot.ledger.messages) - since.messages
    flowing = snapshot.ledger.started.free_play and not all(map(snapshot.is_blocked, snapshot.working("producer")))
    return sent >= number or not flowing or NotYet(f"{sent} were sent")


def _answered_unless(excused: Callable[[WorkerSnapshot], bool], snapshot: Snapshot, since: WaitStart) -> Met:
    for worker in snapshot.working("producer"):
        if (_has_more_to_take(worker, snapshot, since) or _awaits(worker, snapshot, since)) and not excused(worker):
            return NotYet(
                f"{worker.id} has {snapshot.ledger.unanswered[worker.id] + worker.untaken} messages unanswered"
            )
    return True


def _awaits(worker: WorkerSnapshot, snapshot: Snapshot, since: WaitStart) -> bool:
    ledger = snapshot.ledger
    newest_first = reversed(ledger.messages.values()) if ledger.started.free_play else ()
    later = takewhile(lambda message: message.id >= since.messages, newest_first)
    return ledger.unanswered[worker.id] > sum(message.unanswered for message in later if message.sender == worker.id)


def _has_more_to_take(worker: WorkerSnapshot, snapshot: Snapshot, since: WaitStart) -> bool:
    if snapshot.ledger.started.free_play:
        return worker.next_id is not None and worker.next_id < since.messages
    return not worker.status.drained and not worker.frozen


def _on_its_way(message: MessageRecord, snapshot: Snapshot) -> bool:
    report = message.report
    untraced = report is not None and not report.error and snapshot.now - report.t < UNTRACED_SECONDS
    return message.unanswered > 0 or untraced


def _at_a_standstill(snapshot: Snapshot, since: WaitStart) -> bool:
    """For UNANSWERED_SECONDS no message has been stored for the first time, or been given up."""
    quiet_from = snapshot.now - UNANSWERED_SECONDS
    earlier = (message for message in reversed(snapshot.ledger.messages.values()) if message.id < since.messages)
    return since.t < quiet_from and all(_left_at(message) < quiet_from for message in earlier)


def _left_at(message: MessageRecord) -> float:
    if message.copies:
        return message.copies[0].stored_at
    return message.report.t if message.report and not message.unanswered else 0.0
