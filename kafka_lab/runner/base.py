"""What every run has, of a scenario or of a user's service: its turn on the cluster, its phases and its ending."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from kafka_lab.errors import LabError
from kafka_lab.history.events import Caption, Event, RunEnded
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.recorder import Recorder
from kafka_lab.runner.workers import Unsettled
from kafka_lab.runtime import directories
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.waiting import TimedOut
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

Phase = Literal["starting", "queued", "playing", "settling", "ended"]
STOPPED = "The run was stopped before it had settled."
LEAST_SECONDS = 1.0
"""How long free play's traffic flows, at least, before it gives way."""


class BaseRun(ABC):
    """One thread calls `play`. Any other may read the ledger under `lock`, act, and end the run."""

    def __init__(self, progress: Progress | None) -> None:
        self.lock = threading.RLock()
        self.ledger: Ledger | None = None
        """None until the run has its turn on the cluster."""
        self.history = Path()
        self.phase: Phase = "starting"
        self.status = ""
        self.paused = False
        self._progress, self._fraction = progress, 0.0
        self._inbox: deque[Event] = deque()
        self._supervisor: supervisor.SupervisorClient | None = None
        self._acting = threading.Lock()
        self._opened, self._opened_at = threading.Event(), 0.0
        self._finishing = threading.Event()
        self._cancelled = False

    @property
    @abstractmethod
    def printed(self) -> str: ...

    @abstractmethod
    def _open(self, cleanup: ExitStack) -> Recorder:
        """Gets the cluster, and makes what the run needs on it."""

    @abstractmethod
    def _play(self) -> RunEnded: ...

    @property
    def busy(self) -> bool:
        return self._acting.locked()

    @property
    def finishing(self) -> bool:
        return self._finishing.is_set()

    def play(self) -> Ledger:
        """Returns when the run has ended. One that could not settle is no error: its ledger has the reason."""
        ending = RunEnded(settled=False, reason=STOPPED)
        try:
            with ExitStack() as cleanup:
                recorder = self._open(cleanup)
                cleanup.callback(lambda: recorder.close(ending))
                try:
                    with _reporting_a_full_disk():
                        ending = self._play()
                except (Unsettled, TimedOut) as why:
                    ending = RunEnded(settled=False, reason=str(why))
                except LabError as error:
                    if not self._cancelled:
                        ending = RunEnded(settled=False, reason=str(error))
                        raise
                return recorder.ledger
        finally:
            self._finishing.set()
            self._opened.set()
            self.phase, self.status = "ended", ""

    def pause(self, paused: bool) -> None:
        """In free play. Traffic still flows while a button's steps need it."""
        self.paused = paused

    def finish(self) -> None:
        """Skips what is left, and settles."""
        self._finishing.set()
        if self.ledger is None:
            self.cancel()

    def cancel(self) -> None:
        """Ends at once, unsettled."""
        self._cancelled = True
        self._finishing.set()
        if self._supervisor:
            self._supervisor.close()

    def _connect(self, cleanup: ExitStack) -> supervisor.SupervisorClient:
        connection = self._supervisor = cleanup.enter_context(supervisor.connect(self._show))
        if self._cancelled:
            raise supervisor.ConnectionLost(STOPPED)
        connection.on_notice, connection.on_event = self._on_notice, self._inbox.append
        return connection

    def _hold(self, connection: supervisor.SupervisorClient, hold: protocol.HoldCluster) -> None:
        self._show("Getting the cluster ready", None)
        connection.call(hold)
        self.phase = "starting"

    def _begin_playing(self) -> None:
        self.phase, self.status, self._opened_at = "playing", "", time.monotonic()
        self._opened.set()

    def _on_notice(self, notice: protocol.Notice, text: str) -> None:
        if notice == "queued":
            self.phase = "queued"
            self._show(text, None)
        elif notice == "give-way":
            threading.Thread(target=self._give_way, args=[text], name="kafka-lab-give-way", daemon=True).start()

    def _give_way(self, why: str) -> None:
        """Under Run All the next run is there at once, and free play would end with nothing to show."""
        self._opened.wait()
        if self.ledger and not self._finishing.wait(self._opened_at + LEAST_SECONDS - time.monotonic()):
            self._inbox.append(Caption(text=why, t=time.monotonic()))
            self._finishing.set()

    def _announce(self, text: str) -> None:
        self._show(text, self._fraction)

    def _show(self, text: str, fraction: float | None) -> None:
        self.status = text
        if self._progress:
            self._progress(text, fraction)


@contextmanager
def _reporting_a_full_disk() -> Iterator[None]:
    try:
        yield
    except (LabError, Unsettled):
        directories.check_room()
        raise
