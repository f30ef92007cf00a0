"""A run at one moment, as plain data: its ledger, what each worker says of itself, and who can get on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kafka_lab.clients.protocol import WorkerStatus
from kafka_lab.history import events as ev
from kafka_lab.history.message_ids import value_of
from kafka_lab.history.participants import ANYONE, ParticipantId, Role
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.partitions import Partition
from kafka_lab.scenarios.setup import Setup

LONG_LINGER_MS = 2000
_WRITES = ("Produce", "Publish", "Commit", "Confirm")


class WaitStart(NamedTuple):
    """In free play the traffic goes on, so a condition is about the messages that there were when its wait began."""

    t: float
    messages: int
    last_send: int = 0
    """The first id of the latest `send`."""


@dataclass(frozen=True)
class WorkerSnapshot:
    id: ParticipantId
    status: WorkerStatus = field(default_factory=WorkerStatus)
    """A worker that gave no answer just now counts as not ready."""
    frozen: bool = False
    stopping: bool = False
    untaken: int = 0
    """How many messages its source has yet to hand to its app."""
    next_id: int | None = None
    """The first of those."""

    @property
    def halted(self) -> bool:
        return self.frozen or self.status.stalled


@dataclass(frozen=True)
class Snapshot:
    ledger: Ledger
    setup: Setup
    now: float
    workers: Sequence[WorkerSnapshot] = ()
    """The living ones."""
    in_flight: Mapping[ParticipantId, int] = field(default_factory=dict)
    """See `protocol.Observe`."""
    flushed: bool = False
    """See `protocol.Flushed`. It is asked only while a step waits for it."""

    @property
    def written(self) -> list[Partition]:
        """The partitions that the producers write."""
        return self.ledger.partitions("input") or self.ledger.partitions()

    @property
    def any_broker_up(self) -> bool:
        return any(map(self.up, self.ledger.cluster.brokers))

    @property
    def controller_up(self) -> bool:
        return self.ledger.cluster.controller is not None and self.up(self.ledger.cluster.controller)

    def working(self, role: Role) -> list[WorkerSnapshot]:
        return [worker for worker in self.workers if worker.id.role == role]

    def barriers(
        self, *links: ev.LinkName, worker: ParticipantId = ANYONE, node: int | None = None
    ) -> list[ev.FaultChanged]:
        """The faults that let nothing through on these links, narrowed to those that touch a worker or a node."""
        return [
            fault
            for fault in self.ledger.faults.values()
            if fault.link in links
            and fault.action != "delay"
            and (not worker or fault.worker.includes(worker))
            and (node is None or not fault.nodes or node in fault.nodes)
        ]

    def up(self, node: int) -> bool:
        return node != ev.NO_LEADER and self.ledger.node_state(node) == "up"

    def in_touch(self, broker: int) -> bool:
        return self.up(broker) and self.controller_up and not self.barriers("controller", "cluster", node=broker)

    def can_follow(self, partition: Partition, broker: int) -> bool:
        ends = (broker, partition.leader)
        barred = any(self.barriers("replication", "cluster", node=end) for end in ends)
        return all(map(self.up, ends)) and (broker == partition.leader or not barred)

    def too_few_in_sync(self, partition: Partition) -> bool:
        return len(partition.isr) < min(self.setup.number("topic.min.insync.replicas"), len(partition.replicas))

    def watermark_stuck(self, partition: Partition) -> bool:
        return self.too_few_in_sync(partition) or not all(self.can_follow(partition, each) for each in partition.isr)

    def cannot_send(self, worker: WorkerSnapshot) -> bool:
        """There is evidence that what this producer has in hand does not reach a log for now."""
        return (
            worker.halted
            or not self.any_broker_up
            or any(not self.up(partition.leader) for partition in self.written)
            or any(self._stops(fault, worker.id) for fault in self.barriers("produce", worker=worker.id))
            or bool(self.barriers("client", worker=worker.id))
            or (self._waits_for_all(self.too_few_in_sync) and has_happened("writes-refused", self.ledger))
            or self.lingers(worker)
        )

    def cannot_be_answered(self, worker: WorkerSnapshot) -> bool:
        return (
            self.cannot_send(worker)
            or any(self._stops(fault, worker.id) for fault in self.barriers("acks", worker=worker.id))
            or (self.in_flight.get(worker.id, 0) > 0 and self._waits_for_all(self.watermark_stuck))
        )

    def is_blocked(self, worker: WorkerSnapshot) -> bool:
        """Its app takes no more messages for now."""
        return worker.halted or (bool(worker.status.inside) and self.cannot_be_answered(worker))

    def lingers(self, worker: WorkerSnapshot) -> bool:
        """All that is left is less than a batch, which waits to be filled."""
        setup = self.setup
        if setup.number("producer.linger.ms") <= LONG_LINGER_MS or not worker.status.drained or worker.stopping:
            return False
        buffered = self.ledger.unanswered[worker.id] * len(value_of(0, setup.number("app.message.bytes")))
        room = setup.number("producer.batch.size") * len(self.written)
        return not self.in_flight.get(worker.id) and buffered <= room

    def _stops(self, fault: ev.FaultChanged, worker: ParticipantId) -> bool:
        writes = (each for each in reversed(self.ledger.events_of(ev.Intercepted)) if each.request in _WRITES)
        return fault.action == "cut" or any((each.fault, each.worker) == (fault.name, worker) for each in writes)

    def _waits_for_all(self, is_so: Callable[[Partition], bool]) -> bool:
        return self.setup["producer.acks"] == "all" and any(map(is_so, self.written))


def has_happened(event: str, ledger: Ledger) -> bool:
    """By its name in `scenarios.conditions.EVENTS`."""
    match event:
        case "writes-refused":
            return any(each.error.startswith("NOT_ENOUGH_REPLICAS") for each in ledger.events_of(ev.ProduceRefused))
        case "redelivered":
            return any(each.redelivered for each in ledger.events_of(ev.Dispatched))
        case "no-leader":
            return any(each.leader == ev.NO_LEADER for each in ledger.events_of(ev.PartitionState))
        case "truncated":
            return any(each.cause == "truncated" for each in ledger.events_of(ev.Removed))
        case "crashed":
            return any(each.state == "crashed" for each in ledger.events_of(ev.WorkerChanged))
    return any(each.kind == event for each in ledger.events_of(ev.ClientNotice))
