"""What was done in a run of free play, and the state of the cluster at each moment, read from its history."""

from bisect import bisect_left
from dataclasses import dataclass, field
from math import inf

from pydantic import TypeAdapter, ValidationError

from kafka_lab.errors import BadInput
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.scenarios.setup import Setup, resolve
from kafka_lab.scenarios.steps import Heal, Set, Step, Steps, SwitchClient
from kafka_lab.scenarios.values import clean_client
from kafka_lab.views.saved_scenario.harm import kinds_of

_STEPS = TypeAdapter[tuple[Step, ...]](Steps)


@dataclass
class Played:
    step: Step
    t: float
    until: float = inf


@dataclass
class Click:
    """A fault button, a broker's button or Heal everything, with those of its steps that began."""

    label: str
    t: float
    config: int
    """Which of the recording's `setups` was in force at its end."""
    steps: list[Played] = field(default_factory=list)
    until: float = inf
    """When the next thing was done."""


@dataclass
class Switch:
    """New settings. The first is the run's start."""

    t: float
    config: int
    until: float = inf


class Recording:
    def __init__(self, ledger: Ledger) -> None:
        """Raises BadInput for a run that no scenario file can hold."""
        _check(ledger)
        self.ledger = ledger
        self.setups = [_setup(config, ledger.started.client) for config in ledger.configs]
        self.end = next((event.t for event in ledger.events_of(ev.Settling)), ledger.t)
        self.moves = _moves(ledger, self.end)
        self._messages = sorted(ledger.messages.values(), key=lambda message: message.sent.t)

    def sent(self, t: float, until: float) -> list[MessageRecord]:
        first, last = (bisect_left(self._messages, each, key=lambda message: message.sent.t) for each in (t, until))
        return self._messages[first:last]

    def harmed(self, t: float, until: float) -> list[MessageRecord]:
        """Of the messages that were sent in that time."""
        return [message for message in self.sent(t, until) if kinds_of(message)]

    def partitions(self, t: float) -> list[ev.PartitionState]:
        states = (each for each in self.ledger.events_of(ev.PartitionState) if each.topic == self.ledger.topic)
        return list({each.partition: each for each in states if each.t <= t}.values())

    def leaders(self, t: float) -> list[int]:
        return [each.leader for each in self.partitions(t)]

    def nodes_out(self, t: float) -> dict[int, ev.NodeChanged]:
        last = {each.node: each for each in self.ledger.events_of(ev.NodeChanged) if each.t < t}
        return {node: each for node, each in last.items() if each.state != "up"}

    def has_faults(self, t: float) -> bool:
        """On a link or in a handler."""
        return any({each.name: each.active for each in self.ledger.events_of(ev.FaultChanged) if each.t < t}.values())

    def healthy(self, t: float) -> bool:
        return not self.nodes_out(t) and not self.has_faults(t)


def _check(ledger: Ledger) -> None:
    if ledger.started.service:
        raise BadInput(
            "This run used your own service, and a scenario file cannot start one. "
            "`kafka-lab try` puts a service through the same faults each time."
        )
    if not ledger.started.free_play:
        raise BadInput(
            f"This is a run of the scenario {ledger.started.scenario}, which has its steps already. "
            "Only free play, from `kl.playground()`, can be saved as a scenario."
        )
    for role in ("producer", "consumer"):
        if ledger.settings.effective.get(f"app.{role}") == "your own":
            raise BadInput(
                f"This run used your own {role}_app, and a scenario file holds no code. Play it with one of the lab's "
                f"apps, save that, and then give your app to `kl.run(FILE, {role}_app=...)`."
            )
    if not ledger.configs or not ledger.messages:
        raise BadInput("This run has sent no message, so there is nothing to save.")
    if not ledger.events_of(ev.StepBegan):
        if any(isinstance(event, ev.Pressed | ev.FaultChanged | ev.NodeChanged) for event in ledger.events):
            raise BadInput(
                "This history does not record the steps behind its faults. An earlier kafka-lab wrote it, or the "
                "faults came from outside the playground. Play the run again with the playground's buttons."
            )
        if not any(map(kinds_of, ledger.messages.values())):
            raise BadInput("This run has no fault and no harm, so there is nothing to save. Cause a fault first.")


def _setup(config: ev.Configured, first_client: str) -> Setup:
    try:
        return resolve(config.chosen, clean_client(config.effective.get("client", first_client)))
    except BadInput as error:
        raise BadInput(f"The history has settings that no scenario can have. {error}") from None


def _moves(ledger: Ledger, end: float) -> list[Click | Switch]:
    moves: list[Click | Switch] = []
    config, last = -1, None
    for event in ledger.events:
        ends_a_step = isinstance(event, ev.StepBegan | ev.Configured) or (
            type(event) is ev.Pressed and not event.active
        )
        if ends_a_step and last and last.until == inf:
            last.until = event.t
            if isinstance(event, ev.Configured) and isinstance(last.step, Set | SwitchClient):
                moves[-1].config = config = config + 1
                continue
        if isinstance(event, ev.Configured):
            moves.append(Switch(event.t, config := config + 1))
        elif isinstance(event, ev.StepBegan) and moves:
            last, click = Played(_step(event), event.t), moves[-1]
            if not (event.number and isinstance(click, Click)):
                unnamed = "Heal everything" if last.step == Heal(what="all") else last.step.describe()
                moves.append(click := Click(event.button or unnamed, event.t, config))
            click.steps.append(last)
    for move, until in zip(moves, [*(each.t for each in moves[1:]), end], strict=True):
        move.until = until
    if last:
        last.until = min(last.until, end)
    return moves


def _step(event: ev.StepBegan) -> Step:
    try:
        return _STEPS.validate_python([event.step])[0]
    except ValidationError:
        raise BadInput(
            f"The history has a step that this kafka-lab does not know, at {event.t:.1f} s. "
            "It is damaged, or a later kafka-lab wrote it."
        ) from None
