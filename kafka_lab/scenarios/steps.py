"""The steps of a scenario. A button, a terminal command and a Python call are made of the same ones."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from kafka_lab.errors import BadInput
from kafka_lab.scenarios.conditions import Conditions
from kafka_lab.scenarios.fields import Model, Nodes, Settings, Targets, Worker, listed, one_of, one_or_more
from kafka_lab.scenarios.settings import MAX_MESSAGES

Link = Literal["produce", "acks", "replication", "controller", "cluster", "fetch", "commits", "client"]
Point = Literal["before-effect", "after-effect", "before-send", "before-commit"]
Healing = Literal["all", "links", "workers"]
Id = Annotated[int, Field(ge=0, lt=MAX_MESSAGES)]


class Send(Model):
    short: ClassVar[str] = "count"
    count: int = Field(ge=1, le=MAX_MESSAGES)
    """How many messages."""
    worker: Worker = "producer-1"
    """The producer that gets them."""
    keys: tuple[str, ...] = ()
    """Keys to take turns with, in place of those of `app.keys`."""
    rate: int = Field(default=0, ge=0)
    """Messages a second. With 0, all at once."""
    oversize_every: int = Field(default=0, ge=0)
    """Make every n-th message larger than the topic's `max.message.bytes`."""
    cancelled: bool = False
    """Mark the messages as cancelled, so that a transactional app aborts them."""
    unroutable: bool = False
    """On RabbitMQ, give the messages a routing key that no queue has."""


class LinkFault(Model):
    short: ClassVar[str] = "link"
    link: Annotated[Link, one_of("link", get_args(Link))]
    """Which traffic. `cluster` is replication and controller together, and `client` is all of the workers'."""
    broker: Nodes = ()
    """Only the links of these brokers."""
    worker: Worker | None = None
    """Only the links of this worker."""
    request: str = Field(default="", pattern=r"^[A-Za-z]*$")
    """Only this request type, by its name in Kafka's protocol, such as Heartbeat."""
    direction: Literal["request", "response"] | None = None
    """Only frames that go this way."""
    times: int = Field(default=0, ge=0)
    """End the fault after this many frames."""
    ms: int = Field(default=100, ge=1, le=60_000)
    """For `delay`, by how much."""


class Start(Model):
    short: ClassVar[str] = "target"
    target: Targets
    """Nodes or workers."""
    rewind: int = Field(default=0, ge=0, le=MAX_MESSAGES)
    """Hand a producer the last n messages again, as a source does that was not told how far it had got."""
    client: Literal["librdkafka", "java"] | None = None
    """Run this worker on another client than the rest."""
    with_: Settings = Field(default={}, alias="with")
    """Settings for this worker alone."""


class Stall(Model):
    short: ClassVar[str] = "at"
    at: Id | Literal["mid-batch"]
    """The message's id, or `mid-batch` for the sixth message of the next batch that has at least ten."""
    worker: Worker = "consumer"
    """Who stalls. It happens once, to the first that gets there."""
    point: Annotated[Point, one_of("point", get_args(Point))] = "before-effect"
    """Where in the handling of that message."""


class Slow(Model):
    short: ClassVar[str] = "ms"
    ms: int = Field(ge=1, le=60_000)
    """How much longer each message takes."""
    worker: Worker = "consumer"
    """Whose handler."""


class Fail(Model):
    short: ClassVar[str] = "worker"
    worker: Worker = "consumer"
    """Whose handler."""
    at: Annotated[tuple[Id, ...], BeforeValidator(listed), one_or_more({"type": "integer"})] = ()
    """Only for these message ids."""
    times: int = Field(default=0, ge=0)
    """Only this often for each message. With 0, until it is healed."""


class Step(Model):
    """One action. A worker's role alone (`consumer`) means every worker of that role, or to `start`, the first."""

    label: str = ""
    """A name by which a claim can replace this step."""
    send: Send | None = None
    """Hand messages to a producer app. It ends when the app has taken them, or is blocked."""
    wait: Conditions | None = None
    """Wait for a condition, or for the first of several."""
    hold: LinkFault | None = None
    """Keep frames back until they are healed. They die with their sender."""
    delay: LinkFault | None = None
    """Deliver frames late."""
    drop: LinkFault | None = None
    """Swallow frames."""
    cut: LinkFault | None = None
    """Close connections."""
    kill: Targets | None = None
    """SIGKILL nodes or workers."""
    stop: Targets | None = None
    """Stop nodes with SIGTERM, or let workers' apps end."""
    freeze: Targets | None = None
    """SIGSTOP nodes or workers."""
    isolate: Targets | None = None
    """Cut every link of nodes or workers."""
    start: Start | None = None
    """Start nodes or workers, or wake frozen ones. `stopped` means every node that is not up."""
    restart: Start | None = None
    """Stop gracefully, then start."""
    cut_power: Nodes | None = Field(default=None, alias="cut-power")
    """Kill brokers, and take away what they had not forced to disk."""
    lose_disk: Nodes | None = Field(default=None, alias="lose-disk")
    """Kill brokers, and empty their logs."""
    tear: Nodes | None = None
    """Kill brokers, and damage the last batch that they wrote."""
    stall: Stall | None = None
    """Make a worker halt at a message, until it is killed or healed. This is how a crash is placed."""
    slow: Slow | None = None
    """Make a handler slow."""
    fail: Fail | None = None
    """Make a handler raise ConnectionError, as if its database were down."""
    heal: Annotated[Healing, one_of("thing to heal", get_args(Healing))] | None = None
    """Lift the faults on `links`, those in `workers`, or `all`, which also starts the nodes."""
    set: Settings | None = None
    """Change settings. A client cannot be reconfigured, so its worker is replaced."""
    say: str | None = None
    """Add a caption to the history."""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        actions = [name.replace("_", "-") for name, value in self if name != "label" and value is not None]
        if len(actions) > 1:
            raise BadInput(f"A step has one action, and this has {' and '.join(actions)}. Start each with a dash.")
        if not actions or self.action[1] == ():
            raise BadInput("A step needs an action with its value, such as `send: 100` or `kill: leader`.")
        return self

    @property
    def action(self) -> tuple[str, Any]:
        """The action's name, as a file spells it, and its value."""
        name = next(name for name in self.model_fields_set if name != "label" and getattr(self, name) is not None)
        return name.replace("_", "-"), getattr(self, name)
