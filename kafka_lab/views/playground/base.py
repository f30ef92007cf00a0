"""What every playground has: a header, the canvas, and one run after another."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from html import escape
from typing import Any, Generic

import ipywidgets as w
from IPython.core.getipython import get_ipython
from IPython.display import display

from kafka_lab.history.brokers import Broker
from kafka_lab.history.events import RunStarted
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.playground.canvas import Canvas, CanvasUpdater
from kafka_lab.views.playground.player import Player, R
from kafka_lab.views.playground.replay import static_form
from kafka_lab.views.playground.snapshot import snapshot

_closers: dict[str, list[Callable[[], None]]] = {}
"""By cell id, what closes the playgrounds that the cell shows."""


class RunView(ABC, Generic[R]):
    """Displaying it starts it."""

    _PRINTED = "Your app printed"

    def __init__(self, question: str, happens: str, free_play: bool, broker: Broker, rows: Sequence[w.Widget]) -> None:
        """`rows` stand between the header and the picture."""
        self._question, self._happens, self._free_play, self._broker = question, happens, free_play, broker
        self._player: Player[R] | None = None
        self._last_player: Player[R] | None = None
        self._updater: CanvasUpdater | None = None
        self._static: Any = None
        self._closed = False
        self._lock = threading.RLock()
        """Clicks and the drawing thread both change the widgets."""

        self._canvas = Canvas(self._clicked)
        self._status = w.HTML(_dom_classes=["kl-status"])
        self._notice = w.HTML(_dom_classes=["kl-notice"], layout={"display": "none"})
        self._printed = w.HTML(_dom_classes=["kl-printed"], layout={"display": "none"})
        self._pause = w.Button(description="Pause", tooltip="Stops the traffic. Kafka's own clocks go on.")
        self._main = w.Button(description="Start", _dom_classes=["kl-main"])
        self._pause.on_click(lambda _: self._toggle_pause())
        self._main.on_click(lambda _: self._start_or_finish())
        title = w.HTML(f"<b>{escape(self._question)}</b>", _dom_classes=["kl-question"])
        header = w.HBox([title, self._status, self._pause, self._main], _dom_classes=["kl-header"])
        self._widget = w.VBox(
            [header, *rows, self._notice, self._canvas.view, self._printed], _dom_classes=["kl-lab", "kl-playground"]
        )
        self._clear()
        self._refresh()

    @abstractmethod
    def _new_run(self) -> R: ...

    @abstractmethod
    def _buttons(self) -> list[dict[str, str]]:
        """The `label` and the `help` of each."""

    @abstractmethod
    def _break(self, run: R, action: str, value: int) -> None:
        """`press` with a button's number, `heal`, or a fault with its broker."""

    def _ledger_of(self, run: R) -> Ledger | None:
        return run.ledger

    def _remember(self, ledger: Ledger) -> None:
        """Is called when a run has ended."""

    def _start_label(self) -> str:
        return "Start"

    def wait(self, timeout: float | None = None) -> bool:
        """Blocks until the run has ended and its picture is final. False if the time ran out first."""
        player = self._player or self._last_player
        return player is None or player.join(timeout)

    def close(self) -> None:
        """Ends the run at once, and takes the view away."""
        with self._lock:
            self._last_player, self._player, self._closed = self._player or self._last_player, None, True
        if self._last_player:
            self._last_player.run.cancel()
        _close(self._widget)
        self._canvas.close()

    def __repr__(self) -> str:
        return self._in_words()["text/plain"]

    def _ipython_display_(self) -> None:
        if not self._closed:
            bundle = self._widget._repr_mimebundle_() | {"text/plain": ""}
            display(bundle, raw=True)  # type: ignore[no-untyped-call]
        self._static = display(self._in_words(), raw=True, display_id=True)  # type: ignore[no-untyped-call]
        if self._player is None and not self._closed:
            _close_on_rerun(self.close)
            self._start()

    def _in_words(self) -> dict[str, str]:
        ledger = self._ledger_of(self._player.run) if self._player and self._player.over.is_set() else None
        return static_form(self._question, ledger, self._canvas.steps, self._canvas.story)

    # Clicks

    def _start(self) -> None:
        with self._lock:
            old, self._player, self._updater = self._player, Player(self._new_run(), self._draw, self._ended), None
            if old:
                old.run.cancel()
            self._notify("")
            self._clear()
            self._player.start()
            self._refresh()

    def _start_or_finish(self) -> None:
        player = self._player
        if player is None or player.over.is_set():
            self._start()
        elif self._free_play and player.run.phase == "playing":
            player.run.finish()
        else:
            player.run.cancel()
        self._refresh()

    def _toggle_pause(self) -> None:
        if self._player:
            self._player.run.pause(not self._player.run.paused)
        self._refresh()

    def _clicked(self, action: str, value: int) -> None:
        if action == "select":
            if self._updater:
                self._updater.select(value)
        elif self._player:
            self._break(self._player.run, action, value)

    def _act(self, label: str, action: Callable[[], None], traffic: bool = False) -> None:
        """A fault that waits for messages ends a pause."""
        if player := self._player:
            if traffic:
                player.run.pause(False)
            self._notify("")
            player.do(label, action)
            self._refresh()

    # The drawing thread

    def _draw(self, player: Player[R]) -> None:
        with self._lock:
            if player is not self._player:
                return
            if self._updater is None and (ledger := self._ledger_of(player.run)):
                self._updater = CanvasUpdater(self._canvas, ledger, player.run.lock)
            if self._updater:
                self._updater.update()
            if player.problem:
                self._notify(player.problem)
                player.problem = ""
            self._refresh()

    def _ended(self, player: Player[R]) -> None:
        with self._lock:
            self._draw(player)
            if player is not self._player:
                return
            if self._updater and (ledger := self._ledger_of(player.run)):
                self._updater.finish()
                self._remember(ledger)
            self._refresh()
            if self._static:
                self._static.update(self._in_words(), raw=True)

    # Widgets

    def _clear(self) -> None:
        broker = self._broker
        blank = Ledger(RunStarted(scenario="", broker=broker.name, cluster=broker.cluster, topics={"main": ""}))
        with self._canvas.hold_sync():
            self._canvas.live = {"picture": snapshot(blank), "caption": [None, self._happens]}
            self._canvas.steps, self._canvas.story, self._canvas.timeline = [], None, None

    def _notify(self, text: str) -> None:
        tag = "pre" if "\n" in text else "p"
        self._notice.value = f'<{tag} role="alert">{escape(text)}</{tag}>' if text else ""
        self._notice.layout.display = None if text else "none"

    def _refresh(self) -> None:
        with self._lock:
            player, free = self._player, self._free_play
            running = player is not None and not player.over.is_set()
            live = free and running and player is not None and player.run.phase == "playing"
            done = player.done if player else 0
            busy = next(iter(player.queued.copy()), "") if player and live else ""
            self._canvas.controls = {"live": live, "busy": busy, "done": done, "buttons": self._buttons()}
            self._status.value = escape(f"{busy}…" if busy else self._state())
            self._pause.layout.display = None if live else "none"
            self._pause.description = "Resume" if player and player.run.paused else "Pause"
            self._pause.disabled = bool(busy)
            self._main.description = "Finish and count" if live else "Stop" if running else self._start_label()
            printed = player.run.printed if player else ""
            self._printed.value = f"<b>{self._PRINTED}</b><pre>{escape(printed)}</pre>" if printed else ""
            self._printed.layout.display = None if printed else "none"

    def _state(self) -> str:
        if self._player is None:
            return ""
        run, ledger = self._player.run, self._player.run.ledger
        if not self._player.over.is_set():
            if run.phase == "playing" and ledger:
                return "paused" if run.paused else f"running {ledger.t:.0f} s"
            return run.status or run.phase
        if ledger is None or ledger.ended is None:
            return "stopped"
        return f"settled after {ledger.t:.1f} s" if ledger.settled else "ended without settling"


def _close(widget: Any) -> None:
    for child in getattr(widget, "children", ()):
        _close(child)
    for part in (getattr(widget, "style", None), widget.layout, widget):
        if part is not None:
            part.close()


def _close_on_rerun(close: Callable[[], None]) -> None:
    """Calls `close` when the running cell starts again, since that drops its output and tells nobody."""
    shell: Any = get_ipython()
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    if cell := request.get("metadata", {}).get("cellId"):
        if _before_cell not in shell.events.callbacks["pre_run_cell"]:
            shell.events.register("pre_run_cell", _before_cell)
        _closers.setdefault(cell, []).append(close)


def _before_cell(info: Any) -> None:
    for close in _closers.pop(info.cell_id, ()):
        close()
