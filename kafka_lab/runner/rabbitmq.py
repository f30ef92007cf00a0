"""Conditions on a RabbitMQ queue and its one consumer."""

from collections.abc import Callable
from math import inf

from kafka_lab.history.events import RABBITMQ
from kafka_lab.ledger.rabbitmq import Queue
from kafka_lab.runner.conditions import consumers
from kafka_lab.runner.conditions.producers import UNTRACED_SECONDS
from kafka_lab.runner.snapshot import Snapshot

MARKER_SECONDS = 1.0
"""With automatic acks a marker can be lost with a connection, so one that has not arrived by then is sent again."""


def stored(snapshot: Snapshot) -> str:
    """Each message is in the queue or past it, or has no way to get there for now."""
    queue = _queue(snapshot)
    producers = [worker for worker in snapshot.working("producer") if not snapshot.cannot_send(worker)]
    if any(not snapshot.status(worker).drained and not snapshot.cannot_be_answered(worker) for worker in producers):
        return "the producer has messages to take"
    names = {worker.name for worker in producers}
    coming = sum(
        message.sender in names
        and message.id not in queue.queued
        and (message.report is None or message.report.topic == queue.name)
        and (message.unanswered > 0 or snapshot.now - message.events[-1].t < UNTRACED_SECONDS)
        for message in snapshot.ledger.messages.values()
    )
    return f"{coming} messages are not in the queue" if coming else ""


def pushed(snapshot: Snapshot) -> str:
    queue = _queue(snapshot)
    if not snapshot.up(RABBITMQ) or snapshot.barriers("fetch", "commits", "client"):
        return ""
    for worker in snapshot.working("consumer"):
        unacknowledged = queue.held[worker.name] - queue.finished
        if any(0 < queue.dispatched[id].prefetch <= len(unacknowledged) for id in unacknowledged):
            return ""
        if queue.consumers != 1:
            return f"the queue has {queue.consumers} consumers"
        if waiting := max(queue.ready, sum(id in queue.queued for id in queue.arrived)):
            return f"{waiting} messages wait in the queue"
    return ""


def caught_up(snapshot: Snapshot) -> str:
    if not snapshot.up(RABBITMQ):
        return ""
    if saw := consumers.assigned(snapshot) or pushed(snapshot):
        return saw
    queue, messages = _queue(snapshot), snapshot.ledger.messages
    for worker in snapshot.working("consumer"):
        unread = sum(not messages[id].received for id in queue.held[worker.name])
        barred = snapshot.barriers("fetch", "client", worker=worker.name)
        if not snapshot.halted(worker) and not barred and (unread or not snapshot.status(worker).idle):
            return f"{worker.name} has {unread} messages to read"
    return ""


class AtTheEnd:
    """A queue's depth leaves out what is on its way to the consumer. A marker comes out behind all of that."""

    def __init__(self, mark_end: Callable[[], None]) -> None:
        self._mark_end, self._marked_at = mark_end, -inf

    def __call__(self, snapshot: Snapshot) -> str:
        queue, (worker, *_) = _queue(snapshot), snapshot.working("consumer")
        status = snapshot.status(worker)
        if not status.joined or queue.consumers != 1:  # The broker has then taken back what a dead one held.
            return f"{worker.name} is not the queue's one consumer"
        if status.positions and status.idle and not queue.ready:
            return ""
        if status.idle and not status.positions and snapshot.now - self._marked_at > MARKER_SECONDS:
            self._marked_at = snapshot.now
            self._mark_end()
        counts = snapshot.ledger.counts()
        return f"{worker.name} has processed {counts.delivered + counts.duplicated} messages, and not come to the end"


def _queue(snapshot: Snapshot) -> Queue:
    assert snapshot.ledger.queue
    return snapshot.ledger.queue
