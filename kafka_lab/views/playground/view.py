"""The playground in a notebook: it joins the switches and the canvas to one run after another."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
from IPython.core.getipython import get_ipython
from IPython.display import display

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import BROKERS
from kafka_lab.history.events import RunStarted
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.scenarios import validation
from kafka_lab.scenarios.conditions import Count, Counted, State
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.steps import STEPS, Heal, Hold, Kill, Step, Wait
from kafka_lab.views.labels import differences, name_of, value_of
from kafka_lab.views.playground.canvas import Canvas, CanvasUpdater
from kafka_lab.views.playground.choices import CLIENT, Choices
from kafka_lab.views.playground.player import Player
from kafka_lab.views.playground.replay import static_form
from kafka_lab.views.playground.snapshot import harm_in_words, snapshot
from kafka_lab.views.playground.switches import Switches

RUNS_KEPT = 6
MAX_CHARS = 32
MESSAGES_BEHIND = 25
_closers: dict[str, list[Callable[[], None]]] = {}
"""By cell id, what closes the playgrounds that the cell shows."""


class Playground:
    """What `playground()` returns. Displaying it starts it."""

    def __init__(self, choices: Choices, controls: Sequence[str]) -> None:
        self._choices, self._plan = choices, choices.plan()
        self._scenario, self._played = choices.scenario, self._plan.setup
        self._question = self._scenario.question or self._scenario.name
        self._player: Player | None = None
        self._last_player: Player | None = None
        self._updater: CanvasUpdater | None = None
        self._runs: list[tuple[dict[str, str], str, int]] = []
        self._static: Any = None
        self._closed = False
        self._lock = threading.RLock()
        """Clicks and the drawing thread both change the widgets."""

        self._canvas = Canvas(self._clicked)
        self._switches = Switches(controls, self._scenario.clients, _suggested(self._scenario), self._flip)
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
            [header, self._switches.row, self._switches.more, self._notice, self._canvas.view, self._printed],
            _dom_classes=["kl-lab", "kl-playground"],
        )
        self._switches.show(self._plan.setup)
        self._clear()
        self._refresh()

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
        ledger = self._player.run.ledger if self._player and self._player.over.is_set() else None
        return static_form(self._question, ledger, self._canvas.steps, self._canvas.story)

    # Clicks

    def _start(self) -> None:
        with self._lock:
            old, self._player, self._updater = self._player, Player(self._plan, self._draw, self._ended), None
            self._played = self._plan.setup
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
        elif self._scenario.free_play and player.run.phase == "playing":
            player.run.finish()
        else:
            player.run.cancel()
        self._refresh()

    def _toggle_pause(self) -> None:
        if self._player:
            self._player.run.pause(not self._player.run.paused)
        self._refresh()

    def _flip(self, key: str, value: str) -> None:
        with self._lock:
            try:
                choices = self._choices.flipped(key, value)
                plan = choices.plan()
            except BadInput as error:
                self._notify(f"You cannot have {name_of(key)}={value_of(value)} here: {error}")
            else:
                self._choices, self._plan = choices, plan
                self._notify(" ".join(plan.setup.implied.values()))
                self._apply(key)
            self._switches.show(self._plan.setup)
            self._refresh()

    def _apply(self, key: str) -> None:
        """In free play a switch acts at once. A scenario takes it with its next run."""
        player = self._player
        if player is None or player.over.is_set() or not self._scenario.free_play or player.run.phase == "settling":
            return
        settings = {} if key == CLIENT else {key: self._choices.settings[key]}
        if player.run.phase != "playing":
            return self._start()
        try:
            validation.change(player.run.setup, {key: self._plan.setup[key] for key in settings if _is_fixed(key)})
        except BadInput:
            self._start()
            self._notify(f"A running topic or group cannot take this change to {name_of(key)}, so a new run begins.")
        else:
            client = self._choices.client if key == CLIENT else None
            player.do(f"Changing {name_of(key)}", partial(player.run.change, settings, client))

    def _clicked(self, action: str, value: int) -> None:
        if action == "select":
            if self._updater:
                self._updater.select(value)
        elif action == "press":
            self._act(self._scenario.buttons[value].label, self._scenario.buttons[value].steps, traffic=True)
        elif action == "heal":
            self._act("Healing", [Heal(what="all")])
        else:
            lanes = self._canvas.live["picture"]["lanes"]
            leads = any(lane["leader"] == value and len(lane["isr"]) > 1 for lane in lanes)
            steps = _broker_steps(action, value, leads)
            self._act(f"Broker {value}: {action.replace('-', ' ')}", steps, traffic=len(steps) > 1)

    def _act(self, label: str, steps: Sequence[Step], traffic: bool = False) -> None:
        """A fault that waits for messages ends a pause."""
        if player := self._player:
            if traffic:
                player.run.pause(False)
            self._notify("")
            player.do(label, partial(player.run.act, steps))
            self._refresh()

    # The drawing thread

    def _draw(self, player: Player) -> None:
        with self._lock:
            if player is not self._player:
                return
            if self._updater is None and player.run.ledger is not None:
                self._updater = CanvasUpdater(self._canvas, player.run.ledger, player.run.lock)
            if self._updater:
                self._updater.update()
            if player.problem:
                self._notify(player.problem)
                player.problem = ""
            self._refresh()

    def _ended(self, player: Player) -> None:
        with self._lock:
            self._draw(player)
            if player is not self._player:
                return
            if self._updater and (ledger := player.run.ledger):
                self._updater.finish()
                self._remember(ledger)
            self._refresh()
            if self._static:
                self._static.update(self._in_words(), raw=True)

    def _remember(self, ledger: Ledger) -> None:
        """A scenario's runs stand side by side, each under the settings that set it apart."""
        if self._scenario.free_play or not ledger.settled:
            return
        settings, counts = ledger.configs[0].effective, ledger.counts()
        others = [run for run in self._runs if run[0] != settings]
        self._runs = [*others, (settings, harm_in_words(counts), counts.sent)][-RUNS_KEPT:]
        labels = differences([run[0] for run in self._runs])
        self._canvas.runs = [
            {"label": label, "harm": found, "sent": sent}
            for label, (_, found, sent) in zip(labels, self._runs, strict=True)
            if label
        ]

    # Widgets

    def _clear(self) -> None:
        broker = BROKERS[self._scenario.broker]
        blank = Ledger(RunStarted(scenario="", broker=broker.name, cluster=broker.cluster, topics={"main": ""}))
        with self._canvas.hold_sync():
            self._canvas.live = {"picture": snapshot(blank), "caption": [None, self._scenario.happens]}
            self._canvas.steps, self._canvas.story, self._canvas.timeline = [], None, None

    def _notify(self, text: str) -> None:
        tag = "pre" if "\n" in text else "p"
        self._notice.value = f'<{tag} role="alert">{escape(text)}</{tag}>' if text else ""
        self._notice.layout.display = None if text else "none"

    def _refresh(self) -> None:
        with self._lock:
            player, free = self._player, self._scenario.free_play
            running = player is not None and not player.over.is_set()
            live = free and running and player is not None and player.run.phase == "playing"
            done = player.done if player else 0
            busy = next(iter(player.queued.copy()), "") if player and live else ""
            buttons = [{"label": button.label, "help": button.help} for button in self._scenario.buttons if free]
            self._canvas.controls = {"live": live, "busy": busy, "done": done, "buttons": buttons}
            self._status.value = escape(f"{busy}…" if busy else self._state())
            self._pause.layout.display = None if live else "none"
            self._pause.description = "Resume" if player and player.run.paused else "Pause"
            self._pause.disabled = bool(busy)
            self._main.description = "Finish and count" if live else "Stop" if running else self._start_label()
            printed = player.run.printed if player else ""
            self._printed.value = f"<b>Your app printed</b><pre>{escape(printed)}</pre>" if printed else ""
            self._printed.layout.display = None if printed else "none"

    def _start_label(self) -> str:
        """After a flip, the button says what the next run will do differently."""
        if self._scenario.free_play or self._player is None:
            return "Start"
        change = differences([each.effective | {CLIENT: each.client} for each in (self._played, self._plan.setup)])[1]
        change = change if len(change) <= MAX_CHARS else "these settings"
        return f"Run again with {change}" if change else "Run again"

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


def _is_fixed(key: str) -> bool:
    return key in (*validation.FIXED_FOR_A_RUN, "topic.partitions")


def _suggested(scenario: Scenario) -> dict[str, set[str]]:
    """For each setting, the values that the scenario's claims try, beside its own."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for claim in scenario.claims:
        for settings in (claim.with_, *(claim.on(client).with_ for client in KAFKA_CLIENTS)):
            for key, value in settings.items():
                values[key].add(value)
    for key in values.keys() & scenario.settings.keys():
        values[key].add(scenario.settings[key])
    return values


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


def _broker_steps(action: str, broker: int, leads: bool) -> list[Step]:
    """On a quiet machine followers are hardly ever behind, so a leader's Kill lets them fall behind first."""
    step = (Kill if action == "kill-now" else STEPS[action]).model_validate(f"broker-{broker}")
    if action != "kill" or not leads:
        return [step]
    behind = (Wait(conditions=(each,)) for each in (Counted(Count.SENT, MESSAGES_BEHIND), State.ANSWERED_OR_BLOCKED))
    return [Hold(link="replication"), *behind, step, Heal(what="links")]
