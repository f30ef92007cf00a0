"""A run on RabbitMQ, with the conditions on its queue and its one consumer."""

from math import inf

from kafka_lab.brokers.server import RunResources
from kafka_lab.history.events import Received
from kafka_lab.ledger.rabbitmq import queue_of
from kafka_lab.runner.conditions import consumers
from kafka_lab.runner.conditions.producers import UNTRACED_SECONDS
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.snapshot import Snapshot, WaitStart
from kafka_lab.runtime import servers
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.waiting import Met, NotYet
from kafka_lab.supervisor import protocol

MARKER_SECONDS = 1.0
"""With automatic acks a marker can be lost with a connection, so one that has not arrived by then is sent again."""


class RabbitMQDriver(BrokerDriver):
    _marked_at = -inf

    def begin(self, plan: Plan, progress: Progress) -> RunResources:
        progress("Getting RabbitMQ ready", None)
        broker, queue = plan.setup.broker, {key: plan.setup[f"queue.{key}"] for key in ("type", "durable")}
        program = str(servers.find(str(broker.program)))
        return self._supervisor.call(protocol.Begin(plan.scenario.name, queue, program=program, broker=broker.name))

    def read_to_the_end(self, snapshot: Snapshot) -> Met:
        """A queue's depth leaves out what is on its way to the consumer. A marker comes out behind all of that."""
        queue, (worker, *_) = queue_of(snapshot.ledger), snapshot.working("consumer")
        status = worker.status
        if not status.joined or queue.consumers != 1:  # The broker has then taken back what a dead one held.
            return NotYet(f"{worker.id} is not the queue's one consumer")
        if status.positions and status.idle and not queue.ready:
            return True
        if status.idle and not status.positions and snapshot.now - self._marked_at > MARKER_SECONDS:
            self._marked_at = snapshot.now
            self._supervisor.call(protocol.MarkEnd())
        return NotYet(f"{worker.id} has processed {snapshot.ledger.processed} messages, and not come to the end")

    @staticmethod
    def stored(snapshot: Snapshot, since: WaitStart) -> Met:
        queue = queue_of(snapshot.ledger)
        able = [worker for worker in snapshot.working("producer") if not snapshot.cannot_send(worker)]
        if any(not worker.status.drained and not snapshot.cannot_be_answered(worker) for worker in able):
            return NotYet("the producer has messages to take")
        senders = {worker.id for worker in able}
        coming = sum(
            message.sender in senders
            and message.id not in queue.queued
            and (message.report is None or message.report.topic == queue.name)
            and (message.unanswered > 0 or snapshot.now - message.events[-1].t < UNTRACED_SECONDS)
            for message in snapshot.ledger.messages.values()
        )
        return not coming or NotYet(f"{coming} messages are not in the queue")

    @staticmethod
    def pushed(snapshot: Snapshot) -> Met:
        queue = queue_of(snapshot.ledger)
        if not snapshot.any_broker_up or snapshot.barriers("fetch", "commits", "client"):
            return True
        for worker in snapshot.working("consumer"):
            unacknowledged = queue.held[worker.id] - queue.finished
            if any(0 < queue.dispatched[id].prefetch <= len(unacknowledged) for id in unacknowledged):
                return True
            if queue.consumers != 1:
                return NotYet(f"the queue has {queue.consumers} consumers")
            if waiting := max(queue.ready, sum(id in queue.queued for id in queue.arrived)):
                return NotYet(f"{waiting} messages wait in the queue")
        return True

    @staticmethod
    def caught_up(snapshot: Snapshot) -> Met:
        if not snapshot.any_broker_up:
            return True
        return consumers.assigned(snapshot) and RabbitMQDriver.pushed(snapshot) and _has_read_its_buffer(snapshot)


def _has_read_its_buffer(snapshot: Snapshot) -> Met:
    for worker in snapshot.working("consumer"):
        unread = sum(not snapshot.ledger.messages[id].received for id in queue_of(snapshot.ledger).held[worker.id])
        barred = snapshot.barriers("fetch", "client", worker=worker.id)
        received = sum(event.worker == worker.id for event in snapshot.ledger.events_of(Received))
        idle = worker.status.idle and (worker.status.handed is None or worker.status.handed >= received)
        if not worker.halted and not barred and (unread or not idle):
            return NotYet(f"{worker.id} has {unread} messages to read")
    return True
