"""The settings and steps that replay a run of free play.

Free play's steady traffic becomes fixed sends, and the cluster comes to rest before each fault. Where the run's harm
came from a race, a fault on a link makes the same thing happen every time.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from kafka_lab.history import events as ev
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.runner.context import CUSTOMERS
from kafka_lab.scenarios import steps
from kafka_lab.scenarios.conditions import Count, Counted, State, keyword_of
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.values import DEFAULT
from kafka_lab.scenarios.writing import typed, written
from kafka_lab.views.saved_scenario.clicks import Click, Played, Recording, Switch
from kafka_lab.views.saved_scenario.harm import FATES, kinds_of

Line = dict[str, Any] | str
"""A step, or a comment on the steps after it."""

TRAFFIC, IN_FLIGHT = 20, 5
"""How many messages stand for the traffic between two faults, and for those that a fault caught on their way."""
IN_FLIGHT_S = 0.3
MOST_REPEATS = 2
LONGEST_WAIT_MS, PATIENT_S = 60_000, 25
SOON_MS = 10_000
"""A replay waits for auto-commit before a crash only if its interval is at most this."""
_ENDS_A_BROKER = (steps.Kill, steps.Stop, steps.Isolate, steps.DiskFault)
_CAUGHT = (
    ("produce", "answered-or-blocked", "had not reached the leader"),
    ("replication", "stored", "had reached only the leader"),
    ("fetch", "stored", "were stored, but not yet read"),
    ("acks", "replicated", "were replicated, but not yet acknowledged"),
)


@dataclass
class Script:
    client: str
    settings: dict[str, str]
    lines: list[Line] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """The labels of the clicks."""
    notes: list[str] = field(default_factory=list)
    """Sentences on where it departs from the run."""
    by_hand: bool = False
    """A fault outlasts its click, so the run's timing has more of a say than with the fault buttons."""


def script_of(run: Recording) -> Script:
    moves, left_out = _worth_replaying(run)
    writer = _Writer(run, moves[0].config)
    for move in moves:
        if isinstance(move, Click):
            writer.click(move)
        else:
            writer.switch(move)
    script = writer.script
    if left_out:
        script.notes.append(f"Presses that only repeated an earlier one are left out: {left_out}.")
    return script


def commit_interval_ms(setup: Setup) -> int:
    """0 for an app that commits by itself."""
    return setup.number("consumer.auto.commit.interval.ms") if setup["consumer.enable.auto.commit"] == "true" else 0


def _worth_replaying(run: Recording) -> tuple[list[Click | Switch], int]:
    """Without the third and later presses that came to the same, and the settings under which nothing happened."""
    numbered = [each.t for each in run.moves if isinstance(each, Click) and _names_a_broker(each)]
    moves: list[Click | Switch] = []
    seen: Counter[object] = Counter()
    for move in run.moves:
        if isinstance(move, Click) and run.healthy(move.t) and run.healthy(move.until):
            harm = frozenset(kind for each in run.harmed(move.t, move.until) for kind in kinds_of(each))
            setup = run.setups[move.config]
            case = move.label, harm, setup.client, frozenset(setup.effective.items())
            seen[case] += 1
            moves_a_leader = run.leaders(move.t) != run.leaders(move.until) and move.t <= max(numbered, default=-1)
            sets = any(isinstance(each.step, steps.Set | steps.SwitchClient) for each in move.steps)
            if seen[case] > MOST_REPEATS and not moves_a_leader and not sets:
                continue
        moves.append(move)
    harmful = {message.counted_in for message in run.ledger.messages.values() if kinds_of(message)}
    pressed = {move.config for move in run.moves if isinstance(move, Click)}

    def matters(switch: Switch, following: Click | Switch | None) -> bool:
        """A switch can do harm by itself, and then the settings before it matter too."""
        by_itself = {switch.config, switch.config + 1} & (harmful - pressed)
        return isinstance(following, Click) or bool(by_itself) or not run.healthy(switch.t)

    pairs = zip(moves, [*moves[1:], None], strict=True)
    kept = [move for move, following in pairs if isinstance(move, Click) or matters(move, following)]
    return kept or moves[:1], len(run.moves) - len(moves)


def _names_a_broker(click: Click) -> bool:
    return any(node.startswith("broker-") for each in click.steps for node in each.step.nodes)


class _Writer:
    def __init__(self, run: Recording, config: int) -> None:
        self._run, self._setup = run, run.setups[config]
        self._rested = 0.0
        """When the previous click's steps ended."""
        self.script = Script(self._setup.client, dict(self._setup.chosen))
        partitions = max(each.number("topic.partitions") for each in run.setups)
        if partitions > 1 and not any("app.keys" in each.chosen for each in run.setups):
            self.script.settings["app.keys"] = str(len(CUSTOMERS) if partitions <= 3 else TRAFFIC)
            self.script.notes.append("The messages have keys here, so that each always goes to the same partition.")

    def switch(self, switch: Switch) -> None:
        before, self._setup = self._setup, self._run.setups[switch.config]
        changes: list[Line] = [] if self._setup.client == before.client else [{"switch-client": self._setup.client}]
        old = {key: value for key, value in before.chosen.items() if key in self._setup.effective}
        new = self._setup.chosen
        if changed := {key: new.get(key, DEFAULT) for key in old | new if old.get(key) != new.get(key)}:
            changes.append({"set": typed(changed)})
        if changes or not self.script.lines:
            self._add(*(["A change of settings"] if changes else []), *changes, *self._traffic(switch.t, switch.until))

    def click(self, click: Click) -> None:
        self.script.faults.append(click.label)
        self.script.by_hand |= not self._run.healthy(click.until)
        self._add(click.label + self._role(click))
        if any(isinstance(each.step, steps.Kill) and each.step.workers for each in click.steps):
            self._add(*self._committed(click))
        for played in click.steps:
            self._add(*self._step(played, click))
        self._setup = self._run.setups[click.config]
        last = click.steps[-1]
        if self._starts_a_node(last):
            self._add({"wait": "in-sync"})
        began = next((each.t for each in reversed(click.steps) if each.step.nodes), last.t)
        self._add(*self._traffic(began, click.until))
        self._rested = last.until if last.until < click.until else last.t

    def _add(self, *lines: Line) -> None:
        for line in lines:
            waits_for_a_state = isinstance(line, dict) and isinstance(line.get("wait"), str)
            if not (waits_for_a_state and [line] == self.script.lines[-1:]):
                self.script.lines.append(line)

    def _role(self, click: Click) -> str:
        named = {node for each in click.steps for node in each.step.nodes if not isinstance(each.step, steps.Start)}
        leaders = self._run.leaders(click.t)
        return " (the leader)" if len(leaders) == 1 and named == {f"broker-{leaders[0]}"} else ""

    # The steps of a click

    def _step(self, played: Played, click: Click) -> Iterator[Line]:
        step = played.step
        if isinstance(step, steps.Wait):
            yield from self._wait(step, played)
        elif isinstance(step, _ENDS_A_BROKER) and step.nodes and (held := list(self._in_flight(played, click))):
            yield from (*held, written(step))
            if played is click.steps[-1]:
                yield {"heal": "links"}
        else:
            yield from self._stale_leader(played) if self._starts_a_node(played) else ()
            yield written(step)

    def _wait(self, wait: steps.Wait, played: Played) -> Iterator[Line]:
        keywords = {keyword_of(each): each for each in wait.conditions}
        if isinstance(sent := keywords.get(Count.SENT), Counted):
            yield {"send": max(sent.number, 1)}
            if self._setup["producer.acks"] == "0":
                yield {"wait": "stored"}
            return
        if Count.ISR in keywords:  # A follower leaves the ISR only once it lacks something.
            yield from ({"send": TRAFFIC}, {"wait": "stored"})
        elif State.NEW_LEADER in keywords and _failed_by(self._run.harmed(played.t, played.until), played.until):
            yield from self._send(played.t, played.until)
        elapsed, interval = keywords.get(Count.ELAPSED), commit_interval_ms(self._setup)
        if State.COMMITTED in keywords and isinstance(elapsed, Counted) and elapsed.number < interval + 1000:
            # Whether auto-commit came within this wait was luck. The replay does as the run did.
            if played.until - played.t < elapsed.number / 1000:
                yield {"wait": ["committed", {"elapsed": min(interval + 2000, LONGEST_WAIT_MS)}]}
        else:
            yield written(wait)

    def _committed(self, click: Click) -> Iterator[Line]:
        """What a crash repeats must not depend on when the last commit was."""
        if (interval := commit_interval_ms(self._setup)) <= SOON_MS and self._run.healthy(click.t):
            yield {"wait": ["committed", {"elapsed": interval + 2000}]}

    def _in_flight(self, played: Played, click: Click) -> Iterator[Line]:
        """The harm that a broker's end did to the messages that happened to be on their way."""
        run = self._run
        since = max(played.t - IN_FLIGHT_S, self._rested)
        ended = next((each.t for each in run.ledger.events_of(ev.NodeChanged) if each.t >= played.t), played.t)
        leaders = {*run.leaders(played.t)} - run.nodes_out(played.t).keys()
        if not leaders or not {"leader", "brokers", *(f"broker-{each}" for each in leaders)} & {*played.step.nodes}:
            return
        caught = run.harmed(since, ended)
        if run.has_faults(played.t):  # The click's own steps have harmed those that were stored.
            shown = {kind for each in run.harmed(click.t, played.t) if each.copies for kind in kinds_of(each)}
            caught = [each for each in caught if not each.copies and kinds_of(each) - shown]
        elif not run.healthy(played.t):  # The outage so far has done the same to earlier messages.
            caught = [each for each in caught if kinds_of(each) - _fates(run.harmed(self._rested, since))]
        links = {_caught_on(message, ended) for message in caught}
        if "replication" in links and _largest_isr(run, played.t) == 1:  # A consumer can read those at once.
            links = links - {"replication"} | {"fetch"}
        for link, condition, where in reversed(_CAUGHT):
            if link in links:
                yield f"In the run, some messages {where} at this moment."
                yield from ({"hold": link}, {"send": IN_FLIGHT}, {"wait": condition})

    def _starts_a_node(self, played: Played) -> bool:
        step = played.step
        return step == steps.Heal(what="all") or (isinstance(step, steps.StartStep) and bool(step.nodes))

    def _stale_leader(self, played: Played) -> Iterator[Line]:
        """A frozen leader that wakes accepts writes until it hears from the controller, which is a race."""
        run = self._run
        for node, change in self._frozen_leaders(played.t).items():
            woken = isinstance(played.step, steps.Heal) or {f"broker-{node}", "stopped"} & {*played.step.nodes}
            lost = any("lost.broker" in kinds_of(each) for each in run.harmed(change.t - IN_FLIGHT_S, played.t))
            if woken and lost and node not in run.leaders(played.t):
                yield f"In the run, broker {node} accepted writes before it learned that it was no longer the leader."
                yield {"cut": {"link": "controller", "broker": node}}
                yield from ({"start": f"broker-{node}"}, {"wait": "stored"}, {"wait": "answered"}, {"heal": "links"})

    def _frozen_leaders(self, t: float) -> dict[int, ev.NodeChanged]:
        out = self._run.nodes_out(t).items()
        return {node: each for node, each in out if each.state == "frozen" and node in self._run.leaders(each.t)}

    # The traffic between clicks

    def _traffic(self, t: float, until: float) -> Iterator[Line]:
        run = self._run
        if run.healthy(until):
            reading = self._setup.number("app.consumers")
            yield from ({"send": TRAFFIC}, {"wait": "caught-up" if reading else "replicated"})
            return
        changes = [each.t for each in run.ledger.events_of(ev.PartitionState) if t < each.t < until]
        noticed, frozen = changes[-1] if changes else t, self._frozen_leaders(until)
        # What is sent before the controller has noticed a fault races with it, so that is left out where it can be.
        if frozen:
            since, early = t, _fates(run.harmed(t - IN_FLIGHT_S, until))
        else:
            since = next((each.t for each in run.ledger.events_of(ev.NodeChanged) if t <= each.t < until), t)
            healed = next((each.t for each in run.moves if each.t > until and run.healthy(each.t)), run.end)
            split = noticed if changes else until
            early = _fates(run.harmed(since, split)) - _fates(run.harmed(split, healed))
        if early:
            yield from self._send(since, until)
        if changes:
            yield from self._noticed(t, until)
        partitions, out = run.partitions(until), run.nodes_out(until).keys()
        unnoticed = any(each.leader != ev.NO_LEADER and out & {*each.isr} for each in partitions)
        if run.sent(noticed, until) and not frozen and not unnoticed:
            yield from self._send(noticed, until, "replicated")
            if any(each.leader != ev.NO_LEADER for each in partitions):
                yield {"wait": ["caught-up", {"elapsed": 3000}]}

    def _noticed(self, t: float, until: float) -> Iterator[Line]:
        """Waits for what the controller had decided by the next click."""
        run = self._run
        if run.leaders(t) != run.leaders(until):
            yield {"wait": "new-leader"}
        elif (most := _largest_isr(run, until)) < _largest_isr(run, t):
            yield {"wait": {"isr": most}}

    def _send(self, t: float, until: float, condition: str = "stored") -> Iterator[Line]:
        """While a fault is active. If messages of that time failed before its end, these get the time to fail too."""
        yield {"send": TRAFFIC}
        took = _failed_by(self._run.harmed(t, until), until)
        if took > PATIENT_S:
            long_wait = {"wait": ["answered", {"elapsed": LONGEST_WAIT_MS}]}
            yield from [long_wait] * ceil((took + PATIENT_S) * 1000 / LONGEST_WAIT_MS)
        else:
            yield {"wait": "answered" if took else condition}


def _fates(messages: list[MessageRecord]) -> set[str]:
    return {kind for each in messages for kind in kinds_of(each) if kind in FATES}


def _largest_isr(run: Recording, t: float) -> int:
    return max((len(each.isr) for each in run.partitions(t)), default=0)


def _failed_by(messages: list[MessageRecord], t: float) -> float:
    """The longest that one of them took to fail, of those that had failed by then."""
    reports = ((each.sent, each.report) for each in messages)
    return max((report.t - sent.t for sent, report in reports if report and report.error and report.t < t), default=0)


def _caught_on(message: MessageRecord, ended: float) -> str:
    """The link on which a harmed message was when its broker ended, if that explains its harm."""
    kinds = kinds_of(message)
    if not message.copies:
        at_once = message.report is not None and message.report.t < ended + IN_FLIGHT_S
        return "produce" if at_once else ""
    if message.copies[0].stored_at > ended + IN_FLIGHT_S:
        return ""
    if kinds & {"duplicated.producer", "failed_but_delivered"}:
        return "acks" if message.report and message.report.t > ended - IN_FLIGHT_S else ""
    return "replication" if kinds & {"lost.broker", "failed"} else ""
