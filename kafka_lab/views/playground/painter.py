"""Keeps a canvas in step with one run's ledger, and sends only what changed."""

import time
from contextlib import AbstractContextManager

from kafka_lab.explain.captions import Narrator
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.playground import replay, timeline
from kafka_lab.views.playground.canvas import Canvas
from kafka_lab.views.playground.snapshot import snapshot

DETAIL_SECONDS = 0.7
"""The story and the plots cost more than the picture, and are made at most this often."""
QUIET_SECONDS = 2.0
"""With no new harm or fault, little but the time axis changes."""
RECENT_SECONDS = 2.5
"""Changes can come faster than anyone reads, so a live caption keeps the few before it for this long."""


class Painter:
    def __init__(self, canvas: Canvas, ledger: Ledger, lock: AbstractContextManager[object]) -> None:
        self._canvas, self._ledger, self._lock = canvas, ledger, lock
        self._narrator = Narrator()
        self._captions: list[tuple[float, str]] = []
        self._seen = self._changes = 0
        self._selected: int | None = None
        self._detailed_at, self._detailed = 0.0, (0, 0, 0)

    def paint(self) -> None:
        self._draw()
        state, waited = (self._changes, len(self._ledger.timeline), self._seen), time.monotonic() - self._detailed_at
        if state != self._detailed and waited > (QUIET_SECONDS if state[:2] == self._detailed[:2] else DETAIL_SECONDS):
            self._detailed_at, self._detailed = time.monotonic(), state
            self._detail(replay.newest_harmed(self._canvas.live["picture"]))

    def finish(self) -> None:
        self._draw()
        self._detail(replay.most_telling(self._ledger, self._canvas.live["picture"]))
        self._canvas.steps = replay.steps(self._ledger)

    def select(self, id: int) -> None:
        self._selected = id
        self._tell(id)

    def _draw(self) -> None:
        with self._lock:
            events = self._ledger.events[self._seen :]
            if not events:
                return
            picture = snapshot(self._ledger)
        self._seen += len(events)
        for event in events:
            if text := self._narrator.caption(event):
                recent = [caption for caption in self._captions[-2:] if event.t - caption[0] < RECENT_SECONDS]
                self._captions = [*recent, (event.t, text)]
                self._changes += 1
        said = " ".join(text for _, text in self._captions)
        self._canvas.live = {"picture": picture, "caption": [round(self._captions[-1][0], 2), said]}

    def _detail(self, telling: int | None) -> None:
        """The story is that of the `telling` message, until the learner picks one."""
        self._tell(telling if self._selected is None else self._selected)
        with self._lock:
            plots = timeline.plots(self._ledger)
        self._canvas.timeline = plots

    def _tell(self, id: int | None) -> None:
        with self._lock:
            story = replay.story(self._ledger, id) if id in self._ledger.messages else None
        self._canvas.story = story
