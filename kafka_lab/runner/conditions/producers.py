"""Conditions on the producers."""

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.runner.snapshot import Snapshot

UNANSWERED_SECONDS = 1.0
"""A producer that gets no answers sends only so many requests. It has sent the last when this long brings no more."""
UNTRACED_SECONDS = 2.0
"""With acks=0 nothing tells that a message will never be stored, except that it has not been for this long."""


class Sending:
    """Follows the messages with an id below `limit`. Each look goes over only those that are still open."""

    def __init__(self, limit: int, flowing: bool) -> None:
        self._limit, self._flowing = limit, flowing
        self._unanswered: range | list[int] = range(limit)
        self._unstored: range | list[int] = range(limit)
        self._last_stored = (-1, 0.0)

    def answered(self, snapshot: Snapshot) -> str:
        waiting = self._waiting_for_answers(snapshot)
        return _describe(snapshot, [worker for worker in waiting if not snapshot.lingers(worker)], "unanswered")

    def answered_or_blocked(self, snapshot: Snapshot) -> str:
        waiting = self._waiting_for_answers(snapshot)
        return _describe(
            snapshot, [worker for worker in waiting if not snapshot.cannot_be_answered(worker)], "unanswered"
        )

    def stored(self, snapshot: Snapshot) -> str:
        messages = snapshot.ledger.messages
        self._unstored = [id for id in self._unstored if id not in messages or _on_its_way(messages[id], snapshot)]
        if len(self._unstored) != self._last_stored[0]:
            self._last_stored = (len(self._unstored), snapshot.now)
        at_a_standstill = snapshot.now - self._last_stored[1] > UNANSWERED_SECONDS
        senders = {messages[id].sender for id in self._unstored if id in messages}
        able = [
            worker
            for worker in snapshot.working("producer")
            if (worker.name in senders or self._busy(worker, snapshot))
            and not snapshot.cannot_send(worker)
            and not (at_a_standstill and snapshot.cannot_be_answered(worker))
        ]
        return f"{len(self._unstored)} messages are not stored" if able else ""

    def more(self, count: int, snapshot: Snapshot) -> str:
        sent, producers = len(snapshot.ledger.messages) - self._limit, snapshot.working("producer")
        if sent >= count or not self._flowing or all(is_blocked(worker, snapshot) for worker in producers):
            return ""
        return f"{sent} were sent"

    def _waiting_for_answers(self, snapshot: Snapshot) -> list[WorkerProcess]:
        messages, alive = snapshot.ledger.messages, snapshot.ledger.alive
        if self._flowing:
            self._unanswered = [
                id
                for id in self._unanswered
                if id not in messages or (messages[id].unanswered > 0 and messages[id].sender in alive)
            ]
            senders = {messages[id].sender for id in self._unanswered if id in messages}
        else:
            senders = set(+snapshot.ledger.unanswered)
        return [
            worker for worker in snapshot.working("producer") if worker.name in senders or self._busy(worker, snapshot)
        ]

    def _busy(self, worker: WorkerProcess, snapshot: Snapshot) -> bool:
        if not self._flowing:
            return not snapshot.status(worker).drained and not worker.frozen
        return any(order.id < self._limit for order in worker.untaken.copy())


def is_blocked(worker: WorkerProcess, snapshot: Snapshot) -> bool:
    """Its app takes no more messages for now."""
    return snapshot.halted(worker) or (bool(snapshot.status(worker).inside) and snapshot.cannot_be_answered(worker))


def _on_its_way(message: MessageRecord, snapshot: Snapshot) -> bool:
    if message.copies:
        return False
    if message.unanswered > 0:
        return True
    report = message.report
    return report is not None and not report.error and snapshot.now - report.t < UNTRACED_SECONDS


def _describe(snapshot: Snapshot, workers: list[WorkerProcess], state: str) -> str:
    for worker in workers:
        return f"{worker.name} has {snapshot.ledger.unanswered[worker.name] + len(worker.untaken)} messages {state}"
    return ""
