"""What is known of a RabbitMQ queue. It has no log to read, so this comes from confirms, deliveries and its depth."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.counts import Fate, Place
from kafka_lab.ledger.fates import RunState, Storage
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord


class Queue(Storage):
    def __init__(self, run: RunState) -> None:
        super().__init__(run)
        self.name = run.topics["main"]
        self.ready = 0
        self.consumers = 0
        self.arrived: dict[int, None] = {}
        """Messages for this queue that reached the broker since it last started and have not left it, oldest first."""
        self.queued: dict[int, float] = {}
        """Since when the queue is known to have held each message."""
        self.gone: set[int] = set()
        """Those that it held when the broker went down, and had lost when it came back."""
        self.dispatched: dict[int, ev.Dispatched] = {}
        """The last delivery of each message."""
        self.held: defaultdict[ParticipantId, set[int]] = defaultdict(set)
        """By consumer, what it was sent and has yet to acknowledge, or with automatic acks, to hand to its app."""
        self.finished: set[int] = set()
        """Those that the broker may forget: acknowledged, or sent to a consumer with automatic acks."""
        self.newest_id = -1
        self._unpublished: set[int] = set()
        self._restarted = False

    def add(self, event: ev.Event) -> Iterable[int]:
        match event:
            case ev.MessageEvent():
                return self._add_to_message(event)
            case ev.NodeChanged(state="down"):
                self.arrived.clear()
                self.held.clear()
                self._restarted = True
            case ev.QueueDepth():
                return self._add_depth(event)
        return ()

    def stored_at(self, message: MessageRecord) -> float | None:
        return self.queued.get(message.id)

    def _add_to_message(self, event: ev.MessageEvent) -> Iterable[int]:
        id = event.id
        match event:
            case ev.Produced():
                self._unpublished.add(id)
            case ev.Published():
                self._unpublished.discard(id)
                self.newest_id = max(self.newest_id, id)
                if event.routing_key == self.name:
                    self.arrived[id] = None
                    self.gone.discard(id)
                overtaken = [other for other in self._unpublished if other < id]
                self._unpublished.difference_update(overtaken)
                return overtaken
            case ev.DeliveryReport(acked=True, error="") if event.topic == self.name:
                self.queued.setdefault(id, event.t)
            case ev.Dispatched():
                self.queued.setdefault(id, event.t)
                self.arrived.pop(id, None)
                self.gone.discard(id)
                self.dispatched[id] = event
                self.held[event.worker].add(id)
                if event.auto_ack:
                    self.finished.add(id)
            case ev.Received() if id in self.finished:
                self.held[event.worker].discard(id)
            case ev.Acknowledged():
                self.held[event.worker].discard(id)
                if event.answer != "release":
                    self.finished.add(id)
        return ()

    def _add_depth(self, depth: ev.QueueDepth) -> Iterable[int]:
        """A quorum queue reads 0 until it has recovered."""
        self.ready, self.consumers = depth.ready, depth.consumers
        for id in islice(self.arrived, depth.ready):
            self.queued.setdefault(id, depth.t)
        restarted, self._restarted = self._restarted, False
        if restarted and not depth.ready and self._run.settings.get("queue.type") != "quorum":
            self.gone |= self.queued.keys() - self.finished
            return self.gone
        return ()

    def judge(self, message: MessageRecord) -> tuple[Fate, Place]:
        alive, settled = self._run.alive, self._run.stage == "settled"
        id, delivery = message.id, self.dispatched.get(message.id)
        if message.rejected:
            return "discarded", ""
        if self._run.being_sent(message):
            return "pending", ""
        if message.error:
            return "failed", ""
        if delivery and id in self.finished and (settled or delivery.worker not in alive):
            return "lost", "consumer"
        if delivery and id in self.held[delivery.worker] and id not in self.gone:
            return "pending", ""  # With no ack, the broker delivers it again when its consumer is restarted.
        if id in self.queued:
            return ("lost", "broker") if settled or id in self.gone else ("pending", "")
        given_up = message.report is not None and not message.report.error and id not in self.arrived
        return ("lost", "producer") if settled or (given_up and self.newest_id > id) else ("pending", "")


def queue_of(ledger: Ledger) -> Queue:
    assert isinstance(ledger.storage, Queue)
    return ledger.storage
