"""What can happen in a run. Histories store these, so a field may be added (with a default), and never changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar, dataclass_transform

from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.history.participants import ANYONE, ParticipantId

NO_LEADER = -1


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    t: float = 0.0
    """Seconds since the run began. On its way to the run, an event carries `time.monotonic()` here."""


_E = TypeVar("_E", bound=Event)
BY_TAG: dict[str, type[Event]] = {}


@dataclass_transform(kw_only_default=True, frozen_default=True)
def _tagged(tag: str) -> Callable[[type[_E]], type[_E]]:
    """Histories store the tag. So a class can be renamed, and its tag cannot."""

    def define(plain: type[_E]) -> type[_E]:
        kind = BY_TAG[tag] = dataclass(frozen=True, kw_only=True, slots=True)(plain)
        return kind

    return define


# The run


@dataclass(frozen=True)
class ServiceFacts:
    """The user's own service that a run puts under faults. Its command and its environment are never stored."""

    name: str
    effects: dict[str, str]
    """By name, the topic of each effect. It is empty for a file, a database or a command."""
    http: bool = False
    """Its input comes as HTTP requests. Otherwise it is the `main` topic."""


@_tagged("Began")
class RunStarted(Event):
    scenario: str
    question: str = ""
    broker: str
    """A key of `brokers.BROKERS`."""
    cluster: ClusterSpec
    client: str = "librdkafka"
    started: str = ""
    topics: dict[str, str]
    """Real names by purpose: `main` (what the last consumer reads), and
    any of `input`, `audit`, `dead-letters`, `retry`."""
    order: Literal["key", "global", "none"] = "key"
    free_play: bool = False
    service: ServiceFacts | None = None


@_tagged("Configured")
class Configured(Event):
    """The settings from now on, under keys such as `producer.acks`."""

    chosen: dict[str, str]
    effective: dict[str, str] = field(default_factory=dict)
    """What was chosen, with the client's defaults for the rest."""
    implied: dict[str, str] = field(default_factory=dict)
    """For a setting that another one changed, a sentence that says so."""
    lab: dict[str, str] = field(default_factory=dict)
    """What the lab sets in order to be quick."""


@_tagged("Said")
class Caption(Event):
    text: str


@_tagged("GaveUp")
class WaitTimedOut(Event):
    """A step waited for something that never came, and the run went on without it."""

    waited_for: str
    saw: str


@_tagged("Settling")
class Settling(Event):
    pass


@_tagged("Ended")
class RunEnded(Event):
    settled: bool
    reason: str = ""
    stuck: bool = False
    """A service stopped making progress while messages waited for it. The fates of the others are final."""


# Faults

NodeFault = Literal["kill", "stop", "freeze", "isolate", "start", "restart", "cut-power", "lose-disk", "tear"]
LinkAction = Literal["hold", "delay", "drop", "cut"]
LinkName = Literal["produce", "acks", "replication", "controller", "cluster", "fetch", "commits", "client"]
Direction = Literal["request", "response"]


@_tagged("Pressed")
class Pressed(Event):
    """The steps of a playground's button began or ended."""

    label: str
    active: bool


@_tagged("Stepped")
class StepBegan(Event):
    """One of the steps that a click in free play sets off."""

    step: dict[str, Any]
    """As a scenario file has it."""
    number: int = 0
    """Its place among the steps of that click."""
    button: str = ""


@_tagged("FaultChanged")
class FaultChanged(Event):
    """A fault on a link (hold, delay, drop, cut) or in a handler (slow, fail) began or ended."""

    name: str
    active: bool
    action: str
    link: str = ""
    text: str = ""
    nodes: tuple[int, ...] = ()
    worker: ParticipantId = ANYONE
    ms: int = 0


@_tagged("Intercepted")
class Intercepted(Event):
    """A link fault caught a worker's frame."""

    fault: str
    action: str
    worker: ParticipantId
    broker: int
    request: str
    direction: Direction


NodeState = Literal["up", "starting", "down", "frozen", "isolated"]


@_tagged("NodeChanged")
class NodeChanged(Event):
    node: int
    state: NodeState
    cause: str = ""
    """killed, stopped, power-cut, disk-lost, torn, exited, started, thawed or reconnected."""


@_tagged("StopRequested")
class StopRequested(Event):
    """The lab began a graceful shutdown. A broker hands over its partitions before it is down."""

    node: int


@_tagged("BrokerFenced")
class BrokerFenced(Event):
    """The controller no longer counts a broker as alive: its session ran out, or it shut down."""

    node: int


WorkerState = Literal["started", "killed", "frozen", "thawed", "stalled", "stopping", "crashed", "finished"]


@_tagged("WorkerChanged")
class WorkerChanged(Event):
    worker: ParticipantId
    state: WorkerState
    app: str = ""
    client: str = ""
    detail: str = ""
    id: int | None = None
    """The message that a stalled worker is in the middle of."""
    at: str = ""
    """The line of the app that raised, or that a crash map killed it before: `line 7 of billing (process(message))`."""


# The logs


@dataclass(frozen=True, kw_only=True, slots=True)
class PartitionEvent(Event):
    topic: str
    partition: int = 0


@_tagged("Led")
class PartitionState(PartitionEvent):
    leader: int
    epoch: int = 0
    isr: tuple[int, ...] = ()
    replicas: tuple[int, ...] = ()


class Record(NamedTuple):
    """One entry of a segment file. A transaction marker, or a value that the lab did not number, has no id."""

    offset: int
    id: int | None
    epoch: int = 0
    producer_id: int = -1
    sequence: int = -1
    kind: Literal["plain", "transactional", "commit", "abort"] = "plain"
    key: str | None = None
    """As `numbering.key_text` gives it, so empty for a record with no key. None where a history does not say."""


@_tagged("Appended")
class Appended(PartitionEvent):
    broker: int
    records: tuple[Record, ...]


RemovalCause = Literal["truncated", "power-cut", "disk-lost", "torn", "retention", "compaction"]


@_tagged("Removed")
class Removed(PartitionEvent):
    broker: int
    offsets: tuple[int, ...]
    cause: RemovalCause


@_tagged("Watermark")
class Watermark(PartitionEvent):
    high: int
    start: int = 0


@_tagged("Committed")
class Committed(PartitionEvent):
    """The group that reads this topic has this committed offset, by the coordinator's account."""

    offset: int
    group: str = ""
    """Given for a service, whose groups the lab does not name."""


@_tagged("OffsetDeleted")
class OffsetDeleted(PartitionEvent):
    """The coordinator no longer has the committed offset that it had for the group that reads this topic."""


@_tagged("OffsetsAged")
class OffsetsAged(Event):
    """The lab acted as if this many days passed for the committed offsets of the consumers' group."""

    days: int
    retention_minutes: int
    outcome: Literal["expired", "within-retention", "has-members"]


# Workers


@dataclass(frozen=True, kw_only=True, slots=True)
class WorkerEvent(Event):
    worker: ParticipantId


@_tagged("Requested")
class ProduceRequested(WorkerEvent):
    """The proxy saw a Produce request leave a worker."""

    broker: int


@_tagged("Refused")
class ProduceRefused(WorkerEvent):
    """The proxy saw a broker answer a Produce request with an error, such as NOT_ENOUGH_REPLICAS."""

    broker: int
    error: str


@dataclass(frozen=True, kw_only=True, slots=True)
class MessageEvent(WorkerEvent):
    id: int


@_tagged("Sent")
class Sent(MessageEvent):
    """The source handed a message to the producer app."""

    key: str | None = None
    undecodable: bool = False
    """Its value is not valid JSON, on purpose."""


@_tagged("Produced")
class Produced(MessageEvent):
    """An app gave a message to its Kafka client."""

    topic: str
    key: str | None = None
    """As in a `Record`."""
    partition: int = -1
    """The partition, if the app chose it."""
    age_ms: int = 0
    """How far in the past its timestamp lay, if the app gave it one."""
    confirm: Literal["none", "confirms", "transactions"] | None = None
    persistent: bool | None = None
    mandatory: bool | None = None
    """These three say how the app published it on RabbitMQ, which need not be what the run's settings offered."""


@_tagged("Reported")
class DeliveryReport(MessageEvent):
    """The client's verdict on one `produce`, read by the app or not. With acks=0 it has no error and no ack."""

    topic: str
    partition: int = -1
    offset: int = -1
    acked: bool = False
    error: str = ""


@_tagged("Failed")
class Failed(MessageEvent):
    """The producer app learnt that a message did not go."""

    error: str = ""


@_tagged("TransactionEnded")
class TransactionEnded(WorkerEvent):
    committed: bool
    ids: tuple[int, ...]


@_tagged("Assigned")
class Assigned(WorkerEvent):
    """The partitions that a worker holds from now on."""

    topic: str
    partitions: tuple[int, ...]
    manual: bool = False
    """The app chose them with `assign`, outside its group."""


@_tagged("Sought")
class SeekCalled(WorkerEvent):
    """An app set its position, with `seek` or with an offset in `assign`."""

    partition: int
    offset: int
    """Below 0 it is one of confluent-kafka's logical offsets, such as OFFSET_BEGINNING."""
    call: Literal["seek", "assign"] = "seek"


@_tagged("CommitCalled")
class CommitCalled(WorkerEvent):
    """An app's call of `commit` returned, for one partition or for all that it holds."""

    partition: int | None = None
    offset: int | None = None
    """These two are None if the app left the offsets to its client, and the client did not say which they were."""
    asynchronous: bool = False


@_tagged("Closing")
class Closing(WorkerEvent):
    """A Kafka consumer's `close` began."""

    asked: bool = False
    """The lab had asked the worker to stop."""


@dataclass(frozen=True, kw_only=True, slots=True)
class RecordEvent(MessageEvent):
    """A queue has no offsets. There, `offset` is a number that tells two publishes of one message apart."""

    topic: str
    partition: int = 0
    offset: int

    @property
    def position(self) -> tuple[str, int, int]:
        return self.topic, self.partition, self.offset


@_tagged("Received")
class Received(RecordEvent):
    """A consumer's client handed a record to its app."""


@_tagged("Processed")
class Processed(RecordEvent):
    """The side effect happened. Where the effect is a database row, the row was committed."""

    effect: str = ""
    """Which of a service's effects it is. The position is then that of the message in the input, or -1."""


@_tagged("Inserted")
class Inserted(RecordEvent):
    """`process` wrote its row to the app's database. Only a `Processed` shows that the app committed the row."""


@_tagged("HandlerFailed")
class HandlerFailed(RecordEvent):
    error: str = ""


@_tagged("Answered")
class Acknowledged(RecordEvent):
    """A member of a share group, or a RabbitMQ consumer, acknowledged one record."""

    answer: Literal["accept", "release", "reject"]


# A user's service

WireFact = Literal["request", "client", "acks", "group", "isolation", "topic"]


@_tagged("ServiceSeen")
class ServiceSeen(WorkerEvent):
    """A request of an instance showed something for the first time, such as the `acks` that it asks for."""

    fact: WireFact
    value: str


@_tagged("Fetched")
class Fetched(WorkerEvent):
    """An instance asked for a partition's records from another offset than before."""

    topic: str
    partition: int
    offset: int


@_tagged("EffectRemoved")
class EffectRemoved(MessageEvent):
    """An effect that the lab had seen is no longer there."""

    effect: str


@_tagged("PoisonSent")
class PoisonSent(Event):
    """The lab stored a record in the topic that is no message, and so has no id and no fate."""

    kind: Literal["undecodable", "tombstone"]
    partition: int
    offset: int


@_tagged("FailingSent")
class FailingSent(Event):
    """This message has the value that the service's handler fails on."""

    id: int


@_tagged("Printed")
class ServiceOutput(WorkerEvent):
    """The end of what an instance printed, with the values of its environment masked."""

    text: str


# RabbitMQ


@_tagged("Published")
class Published(MessageEvent):
    """The proxy passed a publish on to the broker. One in a transaction counts when its commit is passed on."""

    routing_key: str


@_tagged("Dispatched")
class Dispatched(MessageEvent):
    """The proxy saw the broker send a message to a consumer, whose app may never get to see it."""

    auto_ack: bool = False
    redelivered: bool = False
    prefetch: int = 0
    """The limit that the consumer had asked for, if any."""


@_tagged("Disconnected")
class Disconnected(WorkerEvent):
    """A worker found its connection to RabbitMQ broken."""


@_tagged("Depth")
class QueueDepth(Event):
    """The broker's own count of the messages that wait in the run's queue, and of its consumers."""

    ready: int
    consumers: int = 0


NoticeKind = Literal[
    "blocked",
    "buffer-full",
    "commit-failed",
    "error",
    "evicted",
    "fatal",
    "fenced",
    "no-offset",
    "paused",
    "raised",
    "reconnected",
    "replaced",
    "resumed",
    "seek",
    "unsubscribed",
]


@_tagged("Noticed")
class ClientNotice(WorkerEvent):
    """Something that a client did or ran into. `text` is a clause that follows the worker's name."""

    kind: NoticeKind
    text: str = ""
    partitions: tuple[int, ...] | None = None
    """Those that it paused or resumed."""
