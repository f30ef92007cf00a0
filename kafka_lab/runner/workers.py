"""A run's workers: who sits where, who replaces whom, and the faults that a newcomer inherits."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from kafka_lab.clients.job import SourceMessage
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.errors import AppError, BadInput
from kafka_lab.history.events import Event, role_of, seat_of
from kafka_lab.runner.jobs import Workplace
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.warm_pool import WarmPool
from kafka_lab.scenarios.settings import Client
from kafka_lab.scenarios.setup import Setup

RESTARTS = 3
"""How often a crashed worker is started again, as a service's supervisor would, before it is left down."""
ABSENT_SECONDS = 8


class Unsettled(Exception):
    """The run cannot come to a true count. The message is a sentence that says why."""


@dataclass
class WorkerSlot:
    """`consumer-2`, with the processes that have held that name one after the other."""

    name: str
    workers: list[WorkerProcess] = field(default_factory=list)
    client: Client | None = None
    settings: dict[str, str] = field(default_factory=dict)
    restarts: int = RESTARTS

    @property
    def worker(self) -> WorkerProcess:
        return self.workers[-1]

    @property
    def taken(self) -> bool:
        return bool(self.workers) and self.worker.alive and not self.worker.stopping


def is_meant(target: str, worker: str) -> bool:
    return target in (role_of(worker), seat_of(worker), worker)


class Workers:
    def __init__(self, plan: Plan, workplace: Workplace, pool: WarmPool, record: Callable[[Event], None]) -> None:
        self.setup = plan.setup
        self.slots: dict[str, WorkerSlot] = {}
        self._plan, self._workplace, self._pool, self._record = plan, workplace, pool, record
        self._faults: list[tuple[str, str, dict[str, Any]]] = []
        self._lock = threading.RLock()
        self._dismissed = False
        self._members: dict[WorkerProcess, str] = {}
        self._counted: dict[WorkerProcess, tuple[int, int]] = {}

    def everyone(self) -> list[WorkerProcess]:
        with self._lock:
            return [worker for slot in self.slots.values() for worker in slot.workers]

    def living(self, *targets: str) -> list[WorkerProcess]:
        """Those that the targets name, or with none given, all."""
        alive = [worker for worker in self.everyone() if worker.alive]
        return [worker for worker in alive if not targets or any(is_meant(each, worker.name) for each in targets)]

    def slot(self, target: str) -> WorkerSlot:
        """A role alone means its first seat."""
        name = target if "-" in target else f"{target}-1"
        with self._lock:
            return self.slots.setdefault(name, WorkerSlot(name))

    def fill(self, slot: WorkerSlot, again: Iterable[SourceMessage] = ()) -> WorkerProcess:
        """A producer's source hands out `again`, and then what a dead predecessor had not yet taken."""
        with self._lock:
            if self._dismissed:
                raise Unsettled("The run has ended.")
            if slot.taken:
                return slot.worker
            setup = self.setup.changed(slot.settings, slot.client)
            app = self._plan.app(role_of(slot.name), setup)
            name = f"{slot.name}.{len(slot.workers) + 1}" if slot.workers else slot.name
            worker = self._pool.take(setup.client)
            faults = [(do, arguments) for target, do, arguments in self._faults if is_meant(target, name)]
            if not slot.workers and role_of(name) in self._plan.traced:
                faults.append(("trace", asdict(self._plan.kill) if self._plan.kill else {}))
            job = self._workplace.job(name, app, setup)
            worker.start(job, app.name, self._record, faults)
            if job.group and "consumer.session.timeout.ms" in setup.lab:
                self._members[worker] = job.group
            orders = list(again)
            for gone in (each for each in slot.workers if not each.alive):
                orders += gone.untaken
                gone.untaken.clear()
            if orders:
                worker.feed(orders)
            slot.workers.append(worker)
            if self._plan.scenario.free_play:
                self._pool.stock(setup.client, 1)
            return worker

    def feed(self, slot: WorkerSlot, orders: list[SourceMessage]) -> None:
        """Those for a dead producer wait for its replacement."""
        with self._lock:
            slot.worker.feed(orders)

    def expect(self, client: Client, workers: int) -> None:
        with self._lock:
            self._pool.stock(client, workers)

    def check_topics(self, setup: Setup) -> None:
        if missing := self._plan.extra_topics(setup) - set(self._workplace.begun.topics):
            raise BadInput(
                f"That app needs a topic for {missing.pop()}, which this run lacks. Start a new run with it."
            )

    def arm(self, target: str, do: str, **arguments: Any) -> None:
        with self._lock:
            self._faults.append((target, do, arguments))
            for worker in self.living(target):
                worker.tell(do, **arguments)

    def heal(self, restarts: int = RESTARTS) -> None:
        with self._lock:
            self._faults.clear()
            for worker in self.living():
                worker.freeze(False)
                worker.tell("heal")
            for slot in self.slots.values():
                slot.restarts = restarts

    def supervise(self) -> list[WorkerProcess]:
        """Restarts what has crashed. Raises for an app that the learner has to mend.

        Returns the living, among them any that died too late to be restarted now, so that no seat looks empty.
        """
        with self._lock:
            living = self.living()
            self._spend_stalls()
            for slot in [slot for slot in self.slots.values() if slot.workers]:
                if role_of(slot.name) in self.setup.own_apps:
                    _check_own_app(slot.worker)
                if has_crashed(slot.worker) and slot.restarts:
                    slot.restarts -= 1
                    living.append(self.fill(slot))
            return living

    def dead_members(self) -> list[tuple[str, str]]:
        """Group and name, once for each. One whose session timeout the user chose is left to that timeout."""
        with self._lock:
            dead = [worker for worker in self._members if not worker.alive]
            return [(self._members.pop(worker), worker.name) for worker in dead]

    def new_counts(self) -> list[tuple[str, int, int]]:
        """The client, errors and retries of each producer whose own counts have risen since the last call."""
        rises = []
        with self._lock:
            for worker in self.everyone():
                errors, retries = self._counted.get(worker, (0, 0))
                now = self._counted[worker] = max(worker.status.errors, errors), max(worker.status.retries, retries)
                if now != (errors, retries):
                    rises.append((worker.client, now[0] - errors, now[1] - retries))
        return rises

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            for worker in self.living():
                worker.kill(quietly=True)

    def _spend_stalls(self) -> None:
        """A stall happens once, to the first worker that gets there."""
        for hazard in [hazard for hazard in self._faults if hazard[1] == "stall"]:
            meant = self.living(hazard[0])
            if any(worker.status.stalled and worker.answering for worker in meant):
                self._faults.remove(hazard)
                for worker in meant:
                    worker.tell("disarm")


def has_crashed(worker: WorkerProcess) -> bool:
    """A fenced worker has a successor already, and one that was on its way out needs none unless it has work left."""
    if not worker.alive and worker.killed_at:
        return True
    if worker.alive or not worker.raised or worker.raised.kind == "fenced":
        return False
    return not worker.stopping or bool(worker.untaken)


def app_error(worker: WorkerProcess) -> AppError:
    assert worker.raised
    return AppError(f"Your {role_of(worker.name)}_app raised an exception.\n{worker.raised.traceback}")


def _check_own_app(worker: WorkerProcess) -> None:
    role = role_of(worker.name)
    if worker.raised and worker.raised.kind == "bug":
        raise app_error(worker)
    if worker.alive and not worker.frozen and worker.status.absent_for > ABSENT_SECONDS:
        duty = "taken a message from its source" if role == "producer" else "polled its consumer"
        raise Unsettled(f"Your {role}_app has not {duty} for {ABSENT_SECONDS} s. It is at {worker.status.at}.")
    if not (worker.alive or worker.raised or worker.killed or worker.killed_at):
        if role == "consumer" and not worker.stopping:
            raise Unsettled("Your consumer_app returned. Let it poll for ever: the lab ends it when the run is over.")
        if worker.untaken:
            raise Unsettled(f"Your producer_app returned with {len(worker.untaken)} messages still in its source.")
