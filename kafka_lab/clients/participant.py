"""A process that acts in a run, and that the run's faults can strike."""

import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from kafka_lab.history.events import Event, WorkerChanged, WorkerState
from kafka_lab.history.participants import ANYONE, ParticipantId


class Participant(ABC):
    """It records each change of its state. A subclass sets `ended` once it has recorded its end."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.id = ANYONE
        self.frozen = self.stopping = self.killed = False
        self.ended = threading.Event()
        self._record: Callable[[Event], None] = lambda event: None

    @property
    def alive(self) -> bool:
        return not self.ended.is_set()

    def start(self, id: ParticipantId, app: str, record: Callable[[Event], None]) -> None:
        self.id, self._record = id, record
        record(WorkerChanged(t=time.monotonic(), worker=id, state="started", app=app, client=self.client))
        self._run()

    def stop(self) -> None:
        """Asks it to end, and does not wait for that."""
        self.stopping = True
        self._ask_to_stop()

    def freeze(self, frozen: bool) -> None:
        if self.frozen != frozen and self.alive:
            self.frozen = frozen
            self._signal(signal.SIGSTOP if frozen else signal.SIGCONT)
            self._changed("frozen" if frozen else "thawed")

    def kill(self, quietly: bool = False) -> None:
        """Returns when every event that it wrote has been recorded. A quiet end leaves no event of its own."""
        if quietly:
            self._record = lambda event: None
        self.killed = True
        self._signal(signal.SIGKILL)
        self.ended.wait(10)

    def _changed(self, state: WorkerState, detail: str = "", at: str = "") -> None:
        self._record(WorkerChanged(t=time.monotonic(), worker=self.id, state=state, detail=detail, at=at))

    @abstractmethod
    def _run(self) -> None: ...

    @abstractmethod
    def _ask_to_stop(self) -> None: ...

    @abstractmethod
    def _signal(self, number: signal.Signals) -> None: ...
