"""One look at a run: the ledger, what each worker says of itself, and what that implies about who can get on."""

from collections.abc import Callable
from dataclasses import dataclass

from kafka_lab.clients.job import WorkerStatus
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.history.events import NO_LEADER, RABBITMQ, FaultChanged, role_of
from kafka_lab.history.message_ids import value_of
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.partitions import Partition
from kafka_lab.runner.tally import Tally
from kafka_lab.runner.workers import is_meant
from kafka_lab.runtime.layout import CONTROLLER
from kafka_lab.scenarios.setup import Setup

LONG_LINGER_MS = 2000


@dataclass(frozen=True)
class Snapshot:
    ledger: Ledger
    tally: Tally
    setup: Setup
    workers: list[WorkerProcess]
    """The living ones."""
    statuses: dict[str, WorkerStatus]
    """Of those that answered just now."""
    in_flight: dict[str, int]
    """See `Remote.observe`."""
    now: float

    def working(self, role: str) -> list[WorkerProcess]:
        return [worker for worker in self.workers if role_of(worker.name) == role]

    def status(self, worker: WorkerProcess) -> WorkerStatus:
        """A worker that gave no answer counts as not ready."""
        return self.statuses.get(worker.name, WorkerStatus())

    def halted(self, worker: WorkerProcess) -> bool:
        return worker.frozen or self.status(worker).stalled

    def barriers(self, *links: str, worker: str = "", node: int | None = None) -> list[FaultChanged]:
        """The faults that let nothing through on these links, narrowed to those that touch a worker or a node."""
        return [
            fault
            for fault in self.ledger.faults.values()
            if fault.link in links
            and fault.action != "delay"
            and (not worker or not fault.worker or is_meant(fault.worker, worker))
            and (node is None or not fault.nodes or node in fault.nodes)
        ]

    def up(self, node: int) -> bool:
        return node != NO_LEADER and self.ledger.node_state(node) == "up"

    def in_touch(self, broker: int) -> bool:
        return self.up(broker) and self.up(CONTROLLER) and not self.barriers("controller", "cluster", node=broker)

    def can_follow(self, partition: Partition, broker: int) -> bool:
        ends = (broker, partition.leader)
        barred = any(self.barriers("replication", "cluster", node=end) for end in ends)
        return all(map(self.up, ends)) and (broker == partition.leader or not barred)

    def too_few_in_sync(self, partition: Partition) -> bool:
        return len(partition.isr) < min(self.setup.number("topic.min.insync.replicas"), len(partition.replicas))

    def watermark_stuck(self, partition: Partition) -> bool:
        return self.too_few_in_sync(partition) or not all(self.can_follow(partition, each) for each in partition.isr)

    @property
    def written(self) -> list[Partition]:
        """The partitions that the producers write."""
        return self.ledger.partitions("input") or self.ledger.partitions()

    def cannot_send(self, worker: WorkerProcess) -> bool:
        """There is evidence that what this producer has in hand does not reach a log for now."""
        name = worker.name
        return (
            self.halted(worker)
            or any(not self.up(partition.leader) for partition in self.written)
            or (self.ledger.queue is not None and not self.up(RABBITMQ))
            or any(self._stops(fault, name) for fault in self.barriers("produce", worker=name))
            or bool(self.barriers("client", worker=name))
            or ("writes-refused" in self.tally.happened and self._waits_for_all(self.too_few_in_sync))
            or self.lingers(worker)
        )

    def cannot_be_answered(self, worker: WorkerProcess) -> bool:
        name = worker.name
        return (
            self.cannot_send(worker)
            or any(self._stops(fault, name) for fault in self.barriers("acks", worker=name))
            or (self.in_flight.get(name, 0) > 0 and self._waits_for_all(self.watermark_stuck))
        )

    def _stops(self, fault: FaultChanged, worker: str) -> bool:
        return fault.action == "cut" or (fault.name, worker) in self.tally.produce_caught

    def _waits_for_all(self, trouble: Callable[[Partition], bool]) -> bool:
        return self.setup["producer.acks"] == "all" and any(map(trouble, self.written))

    def lingers(self, worker: WorkerProcess) -> bool:
        """All that is left is less than a batch, which waits for company."""
        status, setup = self.status(worker), self.setup
        if setup.number("producer.linger.ms") <= LONG_LINGER_MS or not status.drained or worker.stopping:
            return False
        buffered = self.ledger.unanswered[worker.name] * len(value_of(0, setup.number("app.message.bytes")))
        room = setup.number("producer.batch.size") * len(self.written)
        return not self.in_flight.get(worker.name) and buffered <= room
