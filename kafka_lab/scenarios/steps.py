"""The steps of a scenario. A button, a terminal command and a Python call are made of the same ones.

Each is a class in the union `Step`, from which the file format, its schema and its docs follow.
"""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, create_model

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.errors import BadInput
from kafka_lab.history.events import Direction, LinkAction, LinkName, NodeFault
from kafka_lab.history.participants import ParticipantId
from kafka_lab.scenarios.conditions import Conditions
from kafka_lab.scenarios.fields import Model, Nodes, Settings, Targets, Worker, listed, one_of, one_or_more
from kafka_lab.scenarios.progress_words import doing_to, doing_to_link, waiting_for
from kafka_lab.scenarios.settings import MAX_MESSAGES
from kafka_lab.text import counted

MOST_STEPS = 1000
Point = Literal["before-effect", "after-effect", "before-send", "before-commit"]
Healing = Literal["all", "links", "workers"]
Id = Annotated[int, Field(ge=0, lt=MAX_MESSAGES)]
KafkaClient = Annotated[str, one_of("client", KAFKA_CLIENTS), Field(json_schema_extra={"enum": list(KAFKA_CLIENTS)})]


class BaseStep(Model):
    action: ClassVar[str]
    """Its key in a file."""
    has_options: ClassVar[bool] = True
    """If not, a file gives only the value of the `short` field."""
    _label: str = ""

    def __init_subclass__(cls, action: str = "") -> None:
        cls.action = action

    @property
    def label(self) -> str:
        return self._label

    @property
    def targets(self) -> tuple[str, ...]:
        """The nodes and the workers that it names."""
        named = (*getattr(self, "target", ()), getattr(self, "worker", None))
        return tuple(each for each in named if each)

    @property
    def workers(self) -> tuple[ParticipantId, ...]:
        return tuple(each for each in self.targets if isinstance(each, ParticipantId))

    @property
    def nodes(self) -> tuple[str, ...]:
        return tuple(each for each in self.targets if not isinstance(each, ParticipantId))

    def describe(self) -> str:
        """For the line that shows a run's progress."""
        return self.action.capitalize()


class Send(BaseStep, action="send"):
    """Hand messages to a producer app. It ends when the app has taken them, or is blocked."""

    short = "count"
    count: int = Field(ge=1, le=MAX_MESSAGES)
    """How many messages."""
    worker: Worker = ParticipantId("producer-1")
    """The producer that gets them."""
    keys: tuple[str, ...] = ()
    """Keys to use in rotation, instead of those of `app.keys`."""
    rate: int = Field(default=0, ge=0)
    """Messages per second. With 0, all are sent at once."""
    oversize_every: int = Field(default=0, ge=0)
    """Make every n-th message larger than the topic's `max.message.bytes`."""
    cancelled: bool = False
    """Mark the messages as cancelled, so that a transactional app aborts them."""
    undecodable: bool = False
    """Put a word before each value, so that it is not valid JSON."""
    unroutable: bool = False
    """On RabbitMQ, give the messages a routing key that no queue has."""

    def describe(self) -> str:
        return f"Sending {counted(self.count, 'message')}"


class Tombstone(BaseStep, action="tombstone"):
    """Store a record with this key and no value, which says that the key is deleted. It has no id and no fate."""

    short, has_options = "key", False
    key: str = Field(min_length=1, max_length=100)

    def describe(self) -> str:
        return "Sending a tombstone"


class Wait(BaseStep, action="wait"):
    """Wait for a condition, or for the first of several."""

    short, has_options = "conditions", False
    conditions: Conditions

    def describe(self) -> str:
        return waiting_for(self.conditions)


class LinkFault(BaseStep):
    action: ClassVar[LinkAction]
    short = "link"
    link: Annotated[LinkName, one_of("link", get_args(LinkName))]
    """Which traffic. `cluster` is replication and controller together, and `client` is all of the workers'."""
    broker: Nodes = ()
    """Only the links of these brokers."""
    worker: Worker | None = None
    """Only the links of this worker."""
    request: str = Field(default="", pattern=r"^[A-Za-z]*$")
    """Only this request type, by its name in Kafka's protocol, such as Heartbeat."""
    direction: Direction | None = None
    """Only frames that go this way."""
    times: int = Field(default=0, ge=0)
    """End the fault after this many frames."""
    ms: int = Field(default=100, ge=1, le=60_000)
    """For `delay`, by how much."""

    def describe(self) -> str:
        return doing_to_link(self.action, self.link)


class Hold(LinkFault, action="hold"):
    """Hold frames until the link is healed. If their sender dies first, they are dropped."""


class Delay(LinkFault, action="delay"):
    """Deliver frames late."""


class Drop(LinkFault, action="drop"):
    """Swallow frames."""


class Cut(LinkFault, action="cut"):
    """Close connections."""


class ProcessStep(BaseStep):
    action: ClassVar[NodeFault]
    short, has_options = "target", False
    target: Targets
    """Nodes or workers."""

    def describe(self) -> str:
        return doing_to(self.action, self.target)


class Kill(ProcessStep, action="kill"):
    """SIGKILL nodes or workers."""


class Stop(ProcessStep, action="stop"):
    """Stop nodes with SIGTERM, or let workers' apps end."""


class Freeze(ProcessStep, action="freeze"):
    """SIGSTOP nodes or workers."""


class Isolate(ProcessStep, action="isolate"):
    """Cut every link of nodes or workers."""


class StartStep(ProcessStep):
    has_options = True
    rewind: int = Field(default=0, ge=0, le=MAX_MESSAGES)
    """Give a producer the last n messages again, like a source that restarts from an older position."""
    client: KafkaClient | None = None
    """Run this worker on another client than the rest: `librdkafka` or `java`."""
    with_: Settings = Field(default={}, alias="with")
    """Settings for this worker alone."""


class Start(StartStep, action="start"):
    """Start nodes or workers, or wake frozen ones. `stopped` means every node that is not up."""


class Restart(StartStep, action="restart"):
    """Stop gracefully, then start."""


class DiskFault(ProcessStep):
    target: Nodes


class CutPower(DiskFault, action="cut-power"):
    """Kill brokers, and remove the data that they had not flushed to disk."""


class LoseDisk(DiskFault, action="lose-disk"):
    """Kill brokers, and empty their logs."""


class Tear(DiskFault, action="tear"):
    """Kill brokers, and damage the last batch that they wrote."""


class Stall(BaseStep, action="stall"):
    """Pause a worker at a message, until it is killed or healed. Use it to crash a worker at an exact point."""

    short = "at"
    at: Id | Literal["mid-batch"]
    """The message's id, or `mid-batch` for the sixth message of the next batch that has at least ten."""
    worker: Worker = ParticipantId("consumer")
    """Which workers can stall. Only the first one that reaches the point stalls, and only once."""
    point: Annotated[Point, one_of("point", get_args(Point))] = "before-effect"
    """Where in the handling of that message."""

    def describe(self) -> str:
        return "Choosing the message at which a worker pauses"


class Slow(BaseStep, action="slow"):
    """Make a handler slow."""

    short = "ms"
    ms: int = Field(ge=1, le=60_000)
    """How much longer each message takes."""
    worker: Worker = ParticipantId("consumer")
    """Whose handler."""

    def describe(self) -> str:
        return "Making the handler slow"


class Fail(BaseStep, action="fail"):
    """Make a handler raise ConnectionError, as if its database were down."""

    short = "worker"
    worker: Worker = ParticipantId("consumer")
    """Whose handler."""
    at: Annotated[tuple[Id, ...], BeforeValidator(listed), one_or_more({"type": "integer"})] = ()
    """Only for these message ids."""
    times: int = Field(default=0, ge=0)
    """How many times each message fails. With 0, it fails until the worker is healed."""

    def describe(self) -> str:
        return "Making the handler fail"


class AgeOffsets(BaseStep, action="age-offsets"):
    """Act as if this many days passed. A group with no running consumer then loses offsets that are past retention."""

    short, has_options = "days", False
    days: int = Field(ge=1, le=3650)

    def describe(self) -> str:
        return f"Making the committed offsets {self.days:,} days older"


class Heal(BaseStep, action="heal"):
    """Remove the faults on `links`, in `workers`, or `all` of them. `all` also starts the nodes that are down."""

    short, has_options = "what", False
    what: Annotated[Healing, one_of("thing to heal", get_args(Healing))]

    def describe(self) -> str:
        return (
            "Removing all faults, and starting the nodes that are down"
            if self.what == "all"
            else f"Healing the {self.what}"
        )


class Set(BaseStep, action="set"):
    """Change settings. A client cannot be reconfigured, so its worker is replaced."""

    short, has_options = "settings", False
    settings: Settings

    def describe(self) -> str:
        return "Changing settings"


class SwitchClient(BaseStep, action="switch-client"):
    """Replace every worker with one on `librdkafka` or `java`. Settings that this client lacks are dropped."""

    short, has_options = "client", False
    client: KafkaClient

    def describe(self) -> str:
        return f"Switching to the {self.client} client"


class Say(BaseStep, action="say"):
    """Add a caption to the history."""

    short, has_options = "text", False
    text: str

    def describe(self) -> str:
        return self.text


# fmt: off
Step = (
    Send | Tombstone | Wait | Hold | Delay | Drop | Cut | Kill | Stop | Freeze | Isolate | Start | Restart
    | CutPower | LoseDisk | Tear | Stall | Slow | Fail | AgeOffsets | Heal | Set | SwitchClient | Say
)
# fmt: on
STEPS: dict[str, type[Step]] = {kind.action: kind for kind in get_args(Step)}


def _written_field(kind: type[Step]) -> Any:
    value: Any = kind if kind.has_options else kind.model_fields[kind.short].rebuild_annotation()
    return value | None, Field(default=None, description=kind.__doc__)


WrittenStep = create_model(
    "Step",
    __base__=Model,
    __doc__="One action. A worker's role alone (`consumer`) means every worker of that role, or to `start`, the first.",
    label=(str, Field(default="", description="A name by which a claim can replace this step.")),
    **{action: _written_field(kind) for action, kind in STEPS.items()},
)
"""A step as a file has it."""


def _the_action(written: Model) -> Step:
    given = {key: value for key, value in written if value is not None}
    label = given.pop("label")
    if len(given) > 1:
        raise BadInput(f"A step has one action, and this has {' and '.join(given)}. Start each with a dash.")
    if not any(value != () for value in given.values()):
        raise BadInput("A step needs an action with its value, such as `send: 100` or `kill: leader`.")
    ((action, value),) = given.items()
    kind: Any = STEPS[action]
    step: Step = value if kind.has_options else kind.model_construct(**{kind.short: value})
    step._label = label
    return step


_WRITTEN = Annotated[WrittenStep, AfterValidator(_the_action)]  # type: ignore[valid-type]  # It is made at run time.
Steps = Annotated[
    tuple[Annotated[Step, GetPydanticSchema(lambda _, handler: handler.generate_schema(_WRITTEN))], ...],
    Field(max_length=MOST_STEPS),
]
