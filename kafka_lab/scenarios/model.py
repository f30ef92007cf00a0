"""A scenario: settings, steps, and claims about what the real cluster then does."""

import re
from dataclasses import dataclass, fields
from math import inf
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from kafka_lab.clients.registry import KAFKA_CLIENTS, PROFILES, clients_of
from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.history.brokers import BROKERS, KAFKA
from kafka_lab.ledger.counts import Counts
from kafka_lab.ledger.measures import Measures
from kafka_lab.runtime.releases import Feature
from kafka_lab.scenarios.conditions import Events
from kafka_lab.scenarios.fields import AtKey, Model, Settings, json_schema, listed, one_of, one_or_more, settings_field
from kafka_lab.scenarios.setup import rules_of
from kafka_lab.scenarios.steps import KafkaClient, Step, Steps
from kafka_lab.scenarios.values import find

FORMAT = 1
PLACES = ("lost.producer", "lost.broker", "lost.consumer", "duplicated.producer", "duplicated.consumer")
FIGURES = (*(field.name for field in fields(Counts)), *PLACES, *(field.name for field in fields(Measures)))


@dataclass(frozen=True)
class Span:
    """A number, or a range that includes both ends: `15`, `1..20`, `1..`, `..20`."""

    low: float
    high: float

    def __contains__(self, value: float | None) -> bool:
        return value is not None and self.low <= value <= self.high

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:g}"
        return f"at least {self.low:g}" if self.high == inf else f"{self.low:g} to {self.high:g}"


def _expectations(data: object) -> dict[str, Span]:
    if not isinstance(data, dict):
        raise BadInput("expect is a mapping, such as {lost: 0}.")
    spans = {}
    for key, value in data.items():
        if key not in FIGURES:
            raise AtKey(key, f"A claim cannot expect {key}.{did_you_mean(str(key), FIGURES)}")
        match = re.fullmatch(r"(\d{1,12})(?:\.0)?|(\d{0,12}) *\.\. *(\d{0,12})", str(value).strip())
        span = match and Span(float(match[1] or match[2] or 0), float(match[1] or match[3] or inf))
        if not span or span.low > span.high:
            raise AtKey(key, f"{key} cannot be {value!r}: give a whole number, or a range such as 1..20 or 1..")
        spans[key] = span
    return spans


_FIGURE = {"anyOf": [{"type": "integer"}, {"type": "string", "pattern": r"^\d*\.\.\d*$"}]}
Expectations = Annotated[
    dict[str, Span],
    PlainValidator(_expectations),
    WithJsonSchema({"type": "object", "properties": dict.fromkeys(FIGURES, _FIGURE), "additionalProperties": False}),
]
Clients = Annotated[
    tuple[Annotated[str, one_of("client", PROFILES)], ...],
    BeforeValidator(listed),
    one_or_more({"enum": list(PROFILES)}),
]


Features = Annotated[
    tuple[Annotated[Feature, one_of("feature", get_args(Feature))], ...],
    BeforeValidator(listed),
    one_or_more({"enum": list(get_args(Feature))}),
]


class OnClient(Model):
    with_: Settings = Field(default={}, alias="with")
    """Further settings on this client."""
    expect: Expectations = Field(default={})
    """Further counts on this client."""


class Claim(Model):
    says: str = Field(min_length=1)
    """The claim, as a sentence."""
    name: str = Field(default="", pattern=r"^[a-z0-9-]*$")
    """A short name, by which a lesson can run it."""
    with_: Settings = Field(default={}, alias="with")
    """Settings in place of the scenario's. The value `default` takes one back."""
    steps: Steps | None = None
    """Steps in place of the scenario's."""
    replace: dict[str, Steps] = Field(default={})
    """By label, steps to put in the place of one of the scenario's."""
    clients: Clients = KAFKA_CLIENTS
    """The clients that the claim is about. That is `librdkafka`, `java` or both, and on RabbitMQ `pika`."""
    needs: Features = ()
    """Features of Kafka that it relies on without setting them. Where one is lacking, it is left out."""
    expect: Expectations = Field(default={})
    """Counts and measures, each a number or a range such as `1..20`."""
    events: Events = ()
    """Events that must happen."""
    never: Events = ()
    """Events that must not."""
    settles: bool = True
    """Whether the run settles."""
    librdkafka: OnClient = OnClient()
    """What differs on librdkafka."""
    java: OnClient = OnClient()
    """What differs on Java."""

    def on(self, client: str) -> OnClient:
        return getattr(self, client, None) or OnClient()

    @model_validator(mode="after")
    def _claims_something(self) -> Self:
        for client in self.clients or KAFKA_CLIENTS:
            if not (self.clients and (self.expect or self.on(client).expect or self.events or self.never)):
                raise BadInput(f"This claim expects nothing on {client}. Add, for example, `expect: {{lost: 0}}`.")
        return self


class Button(Model):
    label: str
    """The words on the button."""
    help: str = ""
    """What it does, and which switch it bears on."""
    steps: Steps
    """What a click plays while the traffic goes on."""


class Scenario(Model):
    format: Literal[1] = 1
    """The version of this file format."""
    name: str = Field(default="scenario", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$")
    """Names the run and its topic. A file's name serves when this is left out."""
    question: str = ""
    """What the run answers."""
    happens: str = ""
    """What goes wrong, in a line that does not give the cure away."""
    theme: str = ""
    """The heading that it is listed under."""
    broker: Annotated[str, one_of("broker", BROKERS)] = Field(
        default=KAFKA.name, json_schema_extra={"enum": list(BROKERS)}
    )
    """What it runs on: `kafka` or `rabbitmq`."""
    client: KafkaClient | None = None
    """On Kafka, the client that it plays on unless you choose one: `librdkafka` (the default) or `java`."""
    producer: Annotated[dict[str, str], *settings_field("producer")] = Field(default={})
    """The producers' settings."""
    consumer: Annotated[dict[str, str], *settings_field("consumer")] = Field(default={})
    """The consumers' settings."""
    topic: Annotated[dict[str, str], *settings_field("topic")] = Field(default={})
    """The topics' settings."""
    queue: Annotated[dict[str, str], *settings_field("queue")] = Field(default={})
    """On RabbitMQ, the queue's settings."""
    cluster: Annotated[dict[str, str], *settings_field("cluster")] = Field(default={})
    """The cluster's settings."""
    app: Annotated[dict[str, str], *settings_field("app")] = Field(default={})
    """Which apps run, and their options."""
    controls: tuple[Annotated[str, AfterValidator(lambda key: find(key).key)], ...] = ()
    """The switches that the playground shows first."""
    steps: Steps = ()
    """What happens, in order. Afterwards the lab heals every fault and lets the run settle."""
    buttons: tuple[Button, ...] = ()
    """In place of steps: traffic flows, and the learner sets these off."""
    claims: tuple[Claim, ...] = ()
    """What `kafka-lab verify` checks."""

    @property
    def settings(self) -> dict[str, str]:
        return self.producer | self.consumer | self.topic | self.queue | self.cluster | self.app

    @property
    def clients(self) -> tuple[str, ...]:
        """Those that it can run on, the default first."""
        return tuple(sorted(clients_of(self.broker), key=lambda client: client != self.client))

    @property
    def free_play(self) -> bool:
        return not self.steps

    def claim(self, name: str) -> Claim:
        named = {claim.name: claim for claim in self.claims if claim.name}
        if name not in named:
            hint = did_you_mean(name, named) or f" It has: {', '.join(named) or 'none with a name'}."
            raise BadInput(f"{self.name} has no claim called {name!r}.{hint}")
        return named[name]

    def steps_of(self, claim: Claim) -> tuple[Step, ...]:
        steps = self.steps if claim.steps is None else claim.steps
        if not claim.replace:
            return steps
        labels = [step.label for step in steps if step.label]
        for label in claim.replace:
            if label not in labels:
                raise BadInput(f"No step has the label {label!r}.{did_you_mean(label, labels)}")
        return tuple(new for step in steps for new in claim.replace.get(step.label, (step,)))

    @field_validator("claims")
    @classmethod
    def _on_its_broker(cls, claims: tuple[Claim, ...], known: ValidationInfo) -> tuple[Claim, ...]:
        if (broker := known.data.get("broker", KAFKA.name)) == KAFKA.name:
            return claims
        its = {"clients": clients_of(broker)}
        return tuple(each if "clients" in each.model_fields_set else each.model_copy(update=its) for each in claims)

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.buttons and not rules_of(self.broker).has_free_play:
            title = BROKERS[self.broker].title
            raise AtKey("buttons", f"Free play with buttons needs Kafka. A scenario on {title} must have steps.")
        if self.client and self.client not in self.clients:
            raise AtKey("client", f"{self.client} is a client of Kafka, and not of {BROKERS[self.broker].title}.")
        if not self.steps and not self.buttons:
            raise BadInput("A scenario needs steps, such as `steps: [send: 100]`.")
        return self


def schema_text() -> str:
    """The JSON Schema of scenario files, with which an editor completes and checks them."""
    return json_schema(Scenario, "A kafka-lab scenario")
