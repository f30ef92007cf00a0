"""What a run works with once it holds the cluster, and the one way in which it waits."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import TypeVar

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.recorder import Recorder
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.runner.traffic import Traffic
from kafka_lab.runner.workers import Workers
from kafka_lab.runtime.waiting import TimedOut, wait_until
from kafka_lab.supervisor.client import SupervisorClient

STALL_TIMEOUT_S = 30
"""Seconds that a wait lasts after it last saw anything new, on top of the consumers' session timeout."""
ANSWER_SECONDS = 0.5
LOOK_SECONDS, SHARED_LOOK_SECONDS = 0.02, 0.08
"""Runs that go side by side are bound by CPU, and each look costs some."""

T = TypeVar("T")
Obstacle = Callable[[Snapshot], str]
"""Returns "" once a condition holds, and until then a clause that says what it sees."""


class Interrupted(Exception):
    """The run was told to finish, so the step under way is dropped."""


@dataclass
class RunContext:
    remote: SupervisorClient
    recorder: Recorder
    workers: Workers
    free_play: bool
    finishing: threading.Event
    announce: Callable[[str], None]
    shared: bool = False
    """Other runs go on beside this one, and none of them breaks the cluster."""
    traffic: Traffic = field(default_factory=Traffic)

    def see(self, read: Callable[[Snapshot], T]) -> T:
        """Asks every worker and then the cluster, so that the scene holds all that happened before the call."""
        asked = [worker for worker in self.workers.living() if not worker.frozen]
        for worker in asked:
            worker.tell("status")
        statuses = {worker.name: worker.status for worker in asked if worker.await_answer(ANSWER_SECONDS)}
        in_flight = self.remote.observe()
        workers = self._supervise()
        with self.recorder.lock:
            self.recorder.flush()
            recorder = self.recorder
            return read(
                Snapshot(
                    recorder.ledger, recorder.tally, self.workers.setup, workers, statuses, in_flight, recorder.now
                )
            )

    def look(self, read: Callable[[Ledger], T]) -> T:
        """Like `see`, but it asks no worker, and restarts none."""
        self.remote.observe()
        with self.recorder.lock:
            self.recorder.flush()
            return read(self.recorder.ledger)

    def keep_watch(self) -> None:
        """Raises what a look would, without waiting for any worker."""
        for worker in self.workers.living():
            if worker.answering:
                worker.tell("status")
        self.remote.status()
        self._supervise()
        self.recorder.flush()

    def _supervise(self) -> list[WorkerProcess]:
        for group, worker in self.workers.dead_members():
            self.remote.remove_member(group, worker)
        living = self.workers.supervise()
        for client, errors, retries in self.workers.new_counts():
            self.remote.count(client, errors, retries)
        return living

    def wait(self, what: str, obstacle: Obstacle, patience: float = STALL_TIMEOUT_S) -> None:
        """Raises TimedOut when nothing new is seen for a long time. A slow machine still shows progress."""
        patience += int(self.workers.setup.effective.get("consumer.session.timeout.ms", 0)) // 1000
        seen: set[str] = set()
        news = time.monotonic()

        def look() -> str:
            nonlocal news
            if self.finishing.is_set() and not self.recorder.ledger.settling:
                raise Interrupted
            saw = self.see(obstacle)
            if saw not in seen:
                seen.add(saw)
                news = time.monotonic()
            elif time.monotonic() - news > patience:
                raise TimedOut(what, saw, patience)
            return saw

        wait_until(what, look, timeout=inf, interval=SHARED_LOOK_SECONDS if self.shared else LOOK_SECONDS)
