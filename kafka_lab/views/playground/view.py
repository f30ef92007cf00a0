"""The playground of a scenario, or of free play with the lab's own apps: its switches and its buttons."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import BROKERS
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.run import Run
from kafka_lab.scenarios import validation
from kafka_lab.scenarios.conditions import Count, Counted, State
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.steps import STEPS, Heal, Hold, Kill, Step, Wait
from kafka_lab.views.labels import differences, name_of, value_of
from kafka_lab.views.playground import tallies
from kafka_lab.views.playground.base import BROKER_BUTTONS, HEAL, RunView
from kafka_lab.views.playground.choices import CLIENT, Choices, switch_values
from kafka_lab.views.playground.protocol import Button, Switches, Tally
from kafka_lab.views.playground.switches import Switchboard, typed_value

RUNS_KEPT = 6
MAX_CHARS = 32
MESSAGES_BEHIND = 25


class Playground(RunView[Run]):
    """What `playground()` returns. Displaying it starts it."""

    def __init__(self, choices: Choices, controls: Sequence[str]) -> None:
        self._choices, self._plan = choices, choices.plan()
        self._scenario, self._played = choices.scenario, self._plan.setup
        self._runs: list[tuple[dict[str, str], Tally]] = []
        scenario = self._scenario
        self._switchboard = Switchboard(controls, scenario.clients, _suggested(scenario))
        question = scenario.question or scenario.name
        super().__init__(question, scenario.happens, scenario.free_play, BROKERS[scenario.broker])

    def _new_run(self) -> Run:
        """A scenario's runs stand side by side, each under the settings that set it apart."""
        self._played = self._plan.setup
        self._runs = [run for run in self._runs if run[0] != switch_values(self._played)][1 - RUNS_KEPT :]
        *labels, label = differences([*(settings for settings, _ in self._runs), switch_values(self._played)])
        earlier: list[Tally] = [{**tally, "label": its} for its, (_, tally) in zip(labels, self._runs, strict=True)]
        self._canvas.runs = {"earlier": earlier, "label": label}
        return Run(self._plan)

    def _buttons(self) -> list[Button]:
        return [{"label": button.label, "help": button.help} for button in self._scenario.buttons if self._free_play]

    def _switches(self) -> Switches:
        return self._switchboard.at(self._plan.setup)

    def _break(self, run: Run, action: str, value: int) -> None:
        if action == "press":
            button = self._scenario.buttons[value]
            self._act(button.label, partial(run.act, button.steps, button.label), traffic=True)
        elif action == "heal":
            self._act(HEAL, partial(run.act, [Heal(what="all")]))
        else:
            lanes = self._canvas.live["picture"]["lanes"]
            leads = any(lane["leader"] == value and len(lane["isr"]) > 1 for lane in lanes)
            steps, label = _broker_steps(action, value, leads), BROKER_BUTTONS[action].format(value)
            self._act(label, partial(run.act, steps, "" if action == "start" else label), traffic=len(steps) > 1)

    def _flip(self, key: str, value: str) -> None:
        value = typed_value(key, value)
        try:
            choices = self._choices.flipped(key, value)
            plan = choices.plan()
        except BadInput as error:
            refused = "" if str(error).startswith(key) else f"You cannot set {name_of(key)}={value_of(value)} here: "
            self._notice = f"{refused}{error}"
        else:
            known = self._plan.setup.implied.values()
            self._choices, self._plan = choices, plan
            self._notice = " ".join(text for text in plan.setup.implied.values() if text not in known)
            self._apply(key)

    def _apply(self, key: str) -> None:
        """In free play a switch acts at once. A scenario takes it with its next run."""
        player = self._player
        if player is None or not self._scenario.free_play or self._phase() in ("idle", "counting", "saving"):
            return
        settings = {} if key == CLIENT else {key: self._choices.settings[key]}
        if player.run.phase != "playing":
            return self._start()
        try:
            validation.change(player.run.setup, {key: self._plan.setup[key] for key in settings if _is_fixed(key)})
        except BadInput:
            self._start()
            self._notice = f"This change to {name_of(key)} is not possible during a run, so a new run begins."
        else:
            client = self._choices.client if key == CLIENT else None
            player.do(f"Changing {name_of(key)}", partial(player.run.change, settings, client))

    def _remember(self, ledger: Ledger) -> None:
        if ledger.settled and not self._scenario.free_play:
            self._runs.append((switch_values(self._played), tallies.total(ledger)))

    def _start_label(self) -> str:
        """After a flip, the button says what the next run will do differently."""
        if self._scenario.free_play or self._player is None:
            return "Start"
        change = differences([switch_values(self._played), switch_values(self._plan.setup)])[1]
        change = change if len(change) <= MAX_CHARS else "these settings"
        return f"Run again with {change}" if change else "Run again"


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


def _broker_steps(action: str, broker: int, leads: bool) -> list[Step]:
    """On a quiet machine followers are hardly ever behind, so a leader's Kill lets them fall behind first."""
    step = (Kill if action == "kill-now" else STEPS[action]).model_validate(f"broker-{broker}")
    if action != "kill" or not leads:
        return [step]
    behind = (Wait(conditions=(each,)) for each in (Counted(Count.SENT, MESSAGES_BEHIND), State.ANSWERED_OR_BLOCKED))
    return [Hold(link="replication"), *behind, step, Heal(what="links")]
