"""The widget that carries snapshots to the browser, where frontend/playground.js draws them."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import traitlets

from kafka_lab.explain.captions import Captioner
from kafka_lab.history.events import Pressed
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views import glossary, scripts, series
from kafka_lab.views.live import Live
from kafka_lab.views.playground import replay
from kafka_lab.views.playground.protocol import Controls, Runs, Step, Story, Switches
from kafka_lab.views.playground.snapshot import snapshot
from kafka_lab.views.series import Timeline

DETAIL_SECONDS = 0.7
"""The story and the plots cost more than the picture, and are made at most this often."""
QUIET_SECONDS = 2.0
"""With no new harm or fault, little but the time axis changes."""
RECENT_SECONDS = 2.5
"""Changes can come faster than anyone reads, so a live caption keeps the few before it for this long."""


def _trait(default: object) -> Any:
    return traitlets.Any(default).tag(sync=True)


class Canvas(Live, module="playground.js", style=scripts.style("picture.css", "controls.css")):
    """Its traits are those of `protocol.PlaygroundState`."""

    definitions: dict[str, str] = _trait(glossary.definitions())
    live: Step = _trait(None)
    steps: list[Step] = _trait([])
    """Empty until the run has ended. Back and Next then need no kernel."""
    story: Story | None = _trait(None)
    timeline: Timeline | None = _trait(None)
    runs: Runs = _trait({"earlier": [], "label": ""})
    controls: Controls = _trait(None)
    switches: Switches = _trait(None)

    def __init__(self, clicked: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self._clicked = clicked

    def received(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        self._clicked(message)


class CanvasUpdater:
    """Keeps a canvas in step with one run's ledger, and sends only what changed."""

    def __init__(self, canvas: Canvas, ledger: Ledger, lock: AbstractContextManager[object]) -> None:
        self._canvas, self._ledger, self._lock = canvas, ledger, lock
        self._captioner = Captioner()
        self._captions: list[tuple[float, str]] = []
        self._seen = self._changes = 0
        self._selected: int | None = None
        self._detailed_at, self._detailed = 0.0, (0, 0, 0)

    def update(self) -> None:
        self._draw()
        state, waited = (self._changes, len(self._ledger.timeline), self._seen), time.monotonic() - self._detailed_at
        if state != self._detailed and waited > (QUIET_SECONDS if state[:2] == self._detailed[:2] else DETAIL_SECONDS):
            self._detailed_at, self._detailed = time.monotonic(), state
            self._detail(replay.newest_harmed(self._canvas.live["picture"]))

    def finish(self) -> None:
        self._draw()
        self._detail(replay.default_message(self._ledger, self._canvas.live["picture"]))
        self._canvas.steps = replay.steps(self._ledger)

    def select(self, id: int) -> None:
        self._selected = id
        self._show_story(id)

    def _draw(self) -> None:
        with self._lock:
            events = self._ledger.events[self._seen :]
            if not events:
                return
            picture = snapshot(self._ledger)
        self._seen += len(events)
        for event in events:
            if text := self._captioner.caption(event):
                recent = [caption for caption in self._captions[-2:] if event.t - caption[0] < RECENT_SECONDS]
                self._captions = [*recent, (event.t, text)]
                self._changes += 1
            elif isinstance(event, Pressed):
                self._changes += 1
        caption = " ".join(text for _, text in self._captions)
        self._canvas.live = {"t": round(self._captions[-1][0], 2), "text": caption, "picture": picture}

    def _detail(self, default: int | None) -> None:
        """The story is that of the `default` message, until the learner picks one."""
        self._show_story(default if self._selected is None else self._selected)
        with self._lock:
            plots = series.plots(self._ledger)
        self._canvas.timeline = plots

    def _show_story(self, id: int | None) -> None:
        with self._lock:
            story = replay.story(self._ledger, id) if id in self._ledger.messages else None
        self._canvas.story = story
