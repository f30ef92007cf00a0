"""What a lesson asks of the cluster: a scenario's claim to show, or a fault that an answer has to survive."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import Field, model_validator

from kafka_lab.clients.registry import PROFILES, clients_of
from kafka_lab.clients.serialization import App
from kafka_lab.course.shortfalls import shortfall, unwanted
from kafka_lab.errors import BadInput
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner import claims
from kafka_lab.runner.crashes import crash_plan, no_scenario
from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.runner.snapshot import has_happened
from kafka_lab.scenarios import library
from kafka_lab.scenarios.conditions import Events
from kafka_lab.scenarios.fields import Model, Settings
from kafka_lab.scenarios.model import PLACES, Claim, Expectations, Scenario, Span
from kafka_lab.scenarios.steps import Send, Step, Steps
from kafka_lab.scenarios.values import clean_client
from kafka_lab.text import counted
from kafka_lab.views.crash_map import CrashMap, Line
from kafka_lab.views.page import MEASURES

_HARMS = ("lost", "duplicated", "failed", "discarded", "pending", "aborted_but_processed", "effects_repeated")


@dataclass(frozen=True)
class Answer:
    """What a learner hands in."""

    settings: Mapping[str, str] = field(default_factory=dict)
    apps: Mapping[str, App] = field(default_factory=dict)
    """Under `producer_app` and `consumer_app`."""


@dataclass(frozen=True)
class CitedClaim:
    scenario: Scenario
    claim: Claim
    client: str

    def plan(self) -> Plan:
        return make_plan(self.scenario, settings={}, client=self.client, claim=self.claim)

    def problems(self, ledger: Ledger) -> list[str]:
        return list(claims.problems(self.claim, ledger, self.client))

    def measured(self, ledger: Ledger) -> list[tuple[str, float]]:
        """The measures that the claim rests on, each with its label. The counts do not show them."""
        seen, expected = claims.figures(ledger), self.claim.expect | self.claim.on(self.client).expect
        return [(MEASURES[name], value) for name in expected if name in MEASURES and (value := seen[name]) is not None]

    @property
    def happens(self) -> str:
        """The scenario's own description, unless the claim plays other steps."""
        return self.scenario.happens if self.scenario.steps_of(self.claim) == self.scenario.steps else ""

    @property
    def client_title(self) -> str:
        """Empty for its broker's default client."""
        profile = PROFILES[self.client]
        return "" if self.client == clients_of(profile.broker)[0] else profile.title

    @property
    def python(self) -> str:
        client = f', client="{self.client}"' if self.client != self.scenario.clients[0] else ""
        return f'kl.run("{self.scenario.name}", claim="{self.claim.name}"{client})'


def cite(reference: str) -> CitedClaim:
    """`leader-dies/harm`, or `leader-dies/harm on java`. With no client, the first that the claim is about."""
    match = re.fullmatch(r"([\w.-]+)/([\w-]+)(?: on (\w+))?", str(reference).strip())
    if not match:
        raise BadInput(f"A claim is cited as leader-dies/harm or as leader-dies/harm on java, not as {reference!r}.")
    scenario = library.load(match[1])
    claim = scenario.claim(match[2])
    client = clean_client(match[3] or next(each for each in scenario.clients if each in claim.clients), tuple(PROFILES))
    if client not in claim.clients:
        raise BadInput(f"{match[1]}/{match[2]} is not about the {client} client.")
    return CitedClaim(scenario, claim, client)


class Outcome(Model):
    """Something that a run may come to, in the terms of a claim."""

    expect: Expectations = Field(default={})
    events: Events = ()
    never: Events = ()
    settles: bool = True

    def problems(self, ledger: Ledger) -> list[str]:
        claim = Claim.model_construct(says="", events=self.events, settles=self.settles)
        seen = claims.figures(ledger)
        return [
            *claims.problems(claim, ledger, clean_client(ledger.started.client, tuple(PROFILES))),
            *(unwanted(event) for event in self.never if has_happened(event, ledger)),
            *(shortfall(name, seen[name], span) for name, span in self.goal.items() if seen[name] not in span),
        ]

    @property
    def goal(self) -> dict[str, Span]:
        return self.expect


class Trial(Outcome):
    """A fault, and what has to be true after it."""

    title: str = ""
    claim: str = ""
    """The claim whose steps and settings are played. Its expectation plays no part."""
    scenario: Scenario | None = None
    """In place of a claim, a scenario written out."""
    with_: Settings = Field(default={}, alias="with")
    """Settings over those of the claim, and under the learner's."""
    replace: dict[str, Steps] = Field(default={})
    """By label, steps in place of the scenario's."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.claim) == bool(self.scenario):
            raise BadInput("A trial has either a claim or a scenario.")
        return self

    @property
    def source(self) -> CitedClaim:
        if self.scenario:
            cited = CitedClaim(self.scenario, Claim.model_construct(says=""), self.scenario.clients[0])
        else:
            cited = cite(self.claim)
        claim = cited.claim.model_copy(update={"replace": cited.claim.replace | self.replace})
        return CitedClaim(cited.scenario, claim, cited.client)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.source.scenario.steps_of(self.source.claim)

    @property
    def goal(self) -> dict[str, Span]:
        """Every message is taken and processed exactly once, but for the harms that `expect` allows by name."""
        sent = sum(step.count for step in self.steps if isinstance(step, Send))
        named = {key.partition(".")[0] for key in self.expect}
        harms = [harm for harm in _HARMS if harm not in named]
        harms += [place for place in PLACES if place.partition(".")[0] in named - set(self.expect)]
        return {"sent": Span(sent, sent)} | dict.fromkeys(harms, Span(0, 0)) | self.expect

    def plan(self, answer: Answer, name: str = "") -> Plan:
        """`name` replaces that of the scenario, and so that of its topic."""
        source = self.source
        scenario = source.scenario.model_copy(update={"name": name or source.scenario.name})
        settings = self.with_ | dict(answer.settings)
        return make_plan(scenario, settings, source.client, source.claim, **answer.apps)


class CrashTrial(Model):
    """A kill just before each line of the answer. None may lose a message, or leave the app unable to go on."""

    title: str = "Your code is killed just before each of its lines, one crash at a time"
    apps: tuple[Literal["producer", "consumer"], ...] = Field(default=("consumer",), min_length=1)
    with_: Settings = Field(default={}, alias="with")
    """Settings under the learner's."""
    repeats: int | Literal["any"] = 0
    """How many messages one crash may repeat."""

    def plan(self, answer: Answer) -> Plan:
        plan = make_plan(no_scenario("kafka"), self.with_ | dict(answer.settings), None, None, **answer.apps)
        return crash_plan(plan, self.apps)

    def failing(self, map: CrashMap) -> list[Line]:
        """The worst first."""
        failing = [line for line in map.lines if line.lost or self._repeats_too_many(line) or line.doubt]
        return sorted(failing, key=lambda line: (-line.lost, -line.duplicated if self._repeats_too_many(line) else 0))

    def problems(self, map: CrashMap) -> list[str]:
        if not map.lines:
            return ["The lab could not test a crash, because it saw no line of your code run."]
        for line in self.failing(map)[:1]:
            if line.lost:
                harm = f"loses {counted(line.lost, 'message')}. To pass, none may be lost"
            elif self._repeats_too_many(line):
                allowed = f"at most {self.repeats}" if self.repeats else "none"
                harm = f"duplicates {counted(line.duplicated, 'message')}. To pass, {allowed} may be duplicated"
            else:
                harm = "leaves the work unfinished"
            code = f", `{line.text}`," if line.text else ""
            return [f"A crash just before line {line.number} of {line.function}{code} {harm}."]
        return []

    def _repeats_too_many(self, line: Line) -> bool:
        return self.repeats != "any" and line.duplicated > self.repeats
