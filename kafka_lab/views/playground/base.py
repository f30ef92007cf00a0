"""What every playground has: the canvas, its controls, and one run after another."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic

from IPython.core.getipython import get_ipython

from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import Broker
from kafka_lab.history.events import RunStarted
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.cell_needs import running_request
from kafka_lab.views.playground.canvas import Canvas, CanvasUpdater
from kafka_lab.views.playground.player import Player, R
from kafka_lab.views.playground.protocol import Button, Controls, Phase, Switches, Tally
from kafka_lab.views.playground.result import result_html, result_text
from kafka_lab.views.playground.saver import Saver
from kafka_lab.views.playground.snapshot import snapshot

SAVE_SECONDS, SAVE_HARM_SECONDS = 5, 1
"""How old the notebook's own copy of the result may get, and how old once it lacks some harm."""
BROKER_BUTTONS = {
    "kill": "Kill broker {}",
    "kill-now": "Kill broker {}",
    "stop": "Stop broker {}",
    "freeze": "Freeze broker {}",
    "isolate": "Cut off broker {}",
    "cut-power": "Cut the power of broker {}",
    "lose-disk": "Lose the disk of broker {}",
    "start": "Start broker {}",
}
HEAL = "Heal everything"

_closers: dict[str, list[Callable[[], None]]] = {}
"""By cell id, what closes the playgrounds that the cell shows."""


class RunView(ABC, Generic[R]):
    """Displaying it starts it."""

    _PRINTED = "Your app printed"

    def __init__(self, question: str, happens: str, free_play: bool, broker: Broker) -> None:
        self._question, self._happens, self._free_play, self._broker = question, happens, free_play, broker
        self._player: Player[R] | None = None
        self._last_player: Player[R] | None = None
        self._updater: CanvasUpdater | None = None
        self._saver: Saver | None = None
        self._notice = ""
        self._saved = (0.0, 0)
        self._closed = False
        self._lock = threading.RLock()
        """Clicks and the drawing thread both change the canvas."""
        self._canvas = Canvas(self._clicked)
        self._canvas.switches = self._switches()
        self._clear()
        self._refresh()
        self._save_result()

    @abstractmethod
    def _new_run(self) -> R: ...

    @abstractmethod
    def _buttons(self) -> list[Button]: ...

    @abstractmethod
    def _switches(self) -> Switches: ...

    @abstractmethod
    def _flip(self, key: str, value: str) -> None: ...

    @abstractmethod
    def _break(self, run: R, action: str, value: int) -> None:
        """`press` with a button's number, `heal`, or one of `BROKER_BUTTONS` with its broker."""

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
        """Ends the run at once, and leaves its last result in the place of the view."""
        with self._lock:
            if not self._closed:
                self._save_result()
            self._last_player, self._player, self._closed = self._player or self._last_player, None, True
            if self._saver:
                self._saver.cancel()
        if self._last_player:
            self._last_player.run.cancel()
        self._canvas.close()

    def __repr__(self) -> str:
        with self._lock:
            return self._result()[1]

    def _ipython_display_(self) -> None:
        self._canvas._ipython_display_()
        if self._player is None and not self._closed:
            _close_on_rerun(self.close)
            self._start()

    # Clicks

    def _clicked(self, message: dict[str, Any]) -> None:
        """Each action names what it wants, so one that arrives twice or too late does nothing else."""
        with self._lock:
            action, value, phase = message["action"], message.get("value", 0), self._phase()
            if action == "flip":
                self._flip(message["key"], value)
                self._canvas.switches = self._switches()
            elif action == "select" and self._updater:
                self._updater.select(value)
            elif action == "run" and phase == "idle":
                self._start()
            elif action == "cancel" and self._player:
                if self._saver:
                    self._saver.cancel()
                self._player.run.cancel()
            elif action == "save" and self._player and self._savable():
                self._save_scenario(self._player)
            elif phase == "live" and self._player:
                self._steer(self._player.run, action, value)
            self._refresh()

    def _steer(self, run: R, action: str, value: int) -> None:
        if action == "finish":
            run.finish()
        elif action in ("pause", "resume"):
            run.pause(action == "pause")
        elif action in ("press", "heal", *BROKER_BUTTONS):
            self._break(run, action, value)

    def _savable(self) -> bool:
        """A click that is still at work would be cut short."""
        player = self._player
        ready = self._free_play and self._phase() in ("live", "idle")
        return bool(ready and player and player.run.ledger and (player.over.is_set() or not player.queued))

    def _save_scenario(self, player: Player[R]) -> None:
        try:
            self._saver, self._notice = Saver(player, self._saver_changed), ""
        except BadInput as error:
            self._notice = str(error)
        else:
            self._saver.thread.start()

    def _saver_changed(self) -> None:
        with self._lock:
            if self._saver and self._saver.result:
                self._notice, self._saver = self._saver.result, None
            if not self._closed:
                self._refresh()

    def _start(self) -> None:
        with self._lock:
            old, self._player, self._updater = self._player, Player(self._new_run(), self._draw, self._ended), None
            if old:
                old.run.cancel()
            self._notice = ""
            self._clear()
            self._player.start()
            self._refresh()

    def _act(self, label: str, action: Callable[[], None], traffic: bool = False) -> None:
        """A fault that waits for messages ends a pause. An action that is already last in line is not added."""
        if (player := self._player) and [label] != list(player.queued.copy())[-1:]:
            if traffic:
                player.run.pause(False)
            self._notice = ""
            player.do(label, action)

    # The drawing thread

    def _draw(self, player: Player[R]) -> None:
        with self._lock:
            if player is not self._player:
                return
            ledger = self._ledger_of(player.run)
            if self._updater is None and ledger:
                self._updater = CanvasUpdater(self._canvas, ledger, player.run.lock)
            if self._updater:
                self._updater.update()
            if player.problem:
                self._notice, player.problem = player.problem, ""
            self._refresh()
            if ledger and ledger.messages:
                saved_at, changes = self._saved
                allowed = SAVE_SECONDS if changes == len(ledger.timeline) else SAVE_HARM_SECONDS
                if time.monotonic() - saved_at > allowed:
                    self._saved = time.monotonic(), len(ledger.timeline)
                    self._save_result()

    def _ended(self, player: Player[R]) -> None:
        with self._lock:
            self._draw(player)
            if player is not self._player:
                return
            if self._updater and (ledger := self._ledger_of(player.run)):
                self._updater.finish()
                self._remember(ledger)
                self._save_result()
            self._refresh()

    # What is shown

    def _clear(self) -> None:
        broker = self._broker
        blank = Ledger(RunStarted(scenario="", broker=broker.name, cluster=broker.cluster, topics={"main": ""}))
        with self._canvas.hold_sync():
            self._canvas.live = {"t": None, "text": self._happens, "picture": snapshot(blank)}
            self._canvas.steps, self._canvas.story, self._canvas.timeline = [], None, None

    def _save_result(self) -> None:
        self._canvas.save_result(*self._result())

    def _result(self) -> tuple[str, str]:
        canvas, player = self._canvas, self._player or self._last_player
        picture, runs = canvas.live["picture"], canvas.runs
        present: Tally = {**picture["total"], "label": runs["label"]}
        rows = [*runs["earlier"], present] if runs["earlier"] else picture["configs"]
        with player.run.lock if player else self._lock:
            ledger = self._ledger_of(player.run) if player else None
            return (
                result_html(self._question, ledger, rows, canvas.story, canvas.steps),
                result_text(self._question, ledger, canvas.story, canvas.steps),
            )

    def _phase(self) -> Phase:
        if self._saver:
            return "saving"
        if self._player is None or self._player.over.is_set():
            return "idle"
        run = self._player.run
        if self._free_play and run.ledger and run.finishing:
            return "counting"
        return "live" if self._free_play and run.phase == "playing" else "running"

    def _refresh(self) -> None:
        player, phase = self._player, self._phase()
        queued = list(player.queued.copy()) if player and phase == "live" else []
        printed = player.run.printed if player else ""
        controls: Controls = {
            "question": self._question,
            "status": self._status(),
            "phase": phase,
            "start": self._start_label(),
            "paused": bool(player and player.run.paused),
            "savable": self._savable(),
            "buttons": self._buttons(),
            "busy": next(iter(queued), ""),
            "waiting": self._waiting(player.run, queued) if player and phase != "idle" else "",
            "done": player.done if player else 0,
            "notice": self._notice,
            "printed": (self._PRINTED, printed) if printed else None,
        }
        self._canvas.controls = controls

    def _waiting(self, run: R, queued: list[str]) -> str:
        if self._saver:
            return run.status or self._saver.status
        if not queued:
            return "" if self._phase() == "live" else run.status or "Starting"
        doing = f"{queued[0]}: {run.status[0].lower()}{run.status[1:]}" if run.status else queued[0]
        return f"{doing}. Next: {', '.join(queued[1:])}" if queued[1:] else doing

    def _status(self) -> str:
        if self._player is None:
            return ""
        run, ledger = self._player.run, self._player.run.ledger
        if not self._player.over.is_set():
            if run.phase == "playing" and ledger:
                return "paused" if run.paused else f"running {ledger.t:.0f} s"
            return run.phase
        if ledger is None or ledger.ended is None:
            return "stopped"
        return f"settled after {ledger.t:.1f} s" if ledger.settled else "ended without settling"


def _close_on_rerun(close: Callable[[], None]) -> None:
    """Calls `close` when the running cell starts again, since that drops its output and tells nobody."""
    shell: Any = get_ipython()
    if cell := running_request().get("metadata", {}).get("cellId"):
        if _before_cell not in shell.events.callbacks["pre_run_cell"]:
            shell.events.register("pre_run_cell", _before_cell)
        _closers.setdefault(cell, []).append(close)


def _before_cell(info: Any) -> None:
    for close in _closers.pop(info.cell_id, ()):
        close()
