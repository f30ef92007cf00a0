"""Merges the events of the workers and the supervisor into one history, one file and one ledger."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kafka_lab.clients.database import Effects
from kafka_lab.errors import LabError
from kafka_lab.history.events import Event, Pressed, RunStarted
from kafka_lab.history.file import HistoryWriter
from kafka_lab.ledger.ledger import Ledger, effects_of

FLUSH_SECONDS = 0.05


class Recorder:
    """Any thread may put events in the inbox. They reach the ledger under `lock`, on a flush."""

    def __init__(
        self, started: RunStarted, inbox: deque[Event], lock: threading.RLock, path: Path, database: Path | None = None
    ) -> None:
        """`database` is where the lab's own apps put their effects."""
        self.ledgers = {effect: Ledger(started, effect) for effect in effects_of(started)}
        self.ledger = next(iter(self.ledgers.values()))
        self.lock = lock
        self._inbox, self._path = inbox, path
        self._origin = time.monotonic()
        self._effects = Effects(database) if database else None
        self._closed = threading.Event()
        self._error = ""
        with self._writing():
            self._writer = HistoryWriter(path)
            self._writer.append(started)
        self._raise_error()
        threading.Thread(target=self._merge_regularly, name="kafka-lab recorder", daemon=True).start()

    @property
    def now(self) -> float:
        """On the ledger's clock."""
        return time.monotonic() - self._origin

    def record(self, event: Event) -> None:
        self._inbox.append(event if event.t else replace(event, t=time.monotonic()))

    @contextmanager
    def pressed(self, label: str) -> Iterator[None]:
        """Marks what happens inside as the work of a button. With no label, it marks nothing."""
        if label:
            self.record(Pressed(label=label, active=True))
        try:
            yield
        finally:
            if label:
                self.record(Pressed(label=label, active=False))

    def flush(self) -> None:
        self._merge()
        self._raise_error()

    def close(self, last: Event) -> None:
        with self.lock, self._writing():
            self._merge()
            self._closed.set()
            self._add([replace(last, t=time.monotonic())])
            if self._effects:
                self._effects.close()
            self._writer.close()

    def _merge_regularly(self) -> None:
        """The picture keeps moving while the run waits for a broker to start."""
        while not self._closed.wait(FLUSH_SECONDS):
            self._merge()

    def _merge(self) -> None:
        with self.lock:
            if not self._closed.is_set():
                # Rows first: whatever led to a row was written to a pipe before it.
                events: list[Event] = [*self._effects.new()] if self._effects else []
                events += [self._inbox.popleft() for _ in range(len(self._inbox))]
                self._add(sorted(events, key=lambda event: event.t))

    def _add(self, events: list[Event]) -> None:
        events = [replace(event, t=round(max(event.t - self._origin, 0), 5)) for event in events]
        for event in events:
            for ledger in self.ledgers.values():
                ledger.add(event)
        with self._writing():
            for event in events:
                self._writer.append(event)
            self._writer.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._error = f"Cannot write the history {self._path}: {error.strerror}. Make room there, and run again."

    def _raise_error(self) -> None:
        if self._error:
            raise LabError(self._error)
