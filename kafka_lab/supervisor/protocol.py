"""What the supervisor is asked, and what it answers.

Both ends write JSON lines on one connection. A request is `{"id", "request", "fields"}`. The supervisor sends replies
(`id` with `result` or `error`), events and notices. A closed connection tells it that a holder went away, however that
came about.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypedDict, TypeVar, dataclass_transform, get_args

from kafka_lab.brokers.server import NewRun, NewTrial, RunResources
from kafka_lab.history.brokers import KAFKA, ClusterSpec
from kafka_lab.history.events import NodeFault
from kafka_lab.proxy.links import LinkFilter
from kafka_lab.runtime.waiting import Met, NotYet
from kafka_lab.supervisor.status import ClusterStatus, Phase

Reply = TypeVar("Reply")
Notice = Literal["queued", "give-way", "lost"]
"""Each comes with a sentence. The client makes `lost` itself."""


class PartitionSurvey(TypedDict):
    partition: int
    leader: int | None
    replicas: list[int]
    isr: list[int]
    end: int | None


class TopicSurvey(TypedDict):
    name: str
    origin: Literal["learner", "run", "earlier-run", "kafka"]
    partitions: list[PartitionSurvey]


class GroupSurvey(TypedDict):
    """`without_commit` counts the partitions of its topics that have no commit."""

    name: str
    type: str
    state: str
    topics: list[str]
    lag: int | None
    without_commit: int


class Survey(TypedDict):
    """`groups` is None while their coordinator cannot answer."""

    topics: list[TopicSurvey]
    groups: list[GroupSurvey] | None


@dataclass_transform(frozen_default=True)
class Request(Generic[Reply]):
    """Each subclass is a frozen dataclass, whose fields are plain JSON."""

    for_holder: ClassVar[bool] = False
    """Only a connection that holds the cluster may send it."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def read_reply(self, data: Any) -> Reply:
        reply: Reply = data
        return reply


class GetStatus(Request[ClusterStatus]):
    """It does not count as use of the cluster."""


class GetSurvey(Request[Survey | None]):
    """All topics and groups, or None until the cluster is up. It does not count as use either."""


class NextPhase(Request[ClusterStatus]):
    after: Phase


class HoldCluster(Request[None]):
    """Waits for its turn, and is answered when this connection holds a healed cluster."""

    name: str
    free_play: bool = False
    shared: str = ""
    """Connections that give the same key hold it together, so their runs must not break brokers or links."""
    test: bool = False
    """The topics and groups that are made during its turn end with it. Runs of its own processes need not queue."""
    pid: int = field(default_factory=os.getpid)


class EndTest(Request[None]):
    """Does what follows when a test's connection closes, and is answered when that is done."""


class Begin(NewRun, Request[RunResources]):
    """Makes a run's topics or its queue. The connection then gets that broker's events, and its faults strike there."""

    for_holder = True
    broker: str = KAFKA.name

    def read_reply(self, data: Any) -> RunResources:
        return _resources(data)


class BeginTrial(NewTrial, Request[RunResources]):
    """Begins a run of a user's service. Its topics are deleted when the connection lets go of the cluster."""

    for_holder = True

    def read_reply(self, data: Any) -> RunResources:
        return _resources(data)


def _resources(data: Any) -> RunResources:
    cluster = data["cluster"] | {"brokers": tuple(data["cluster"]["brokers"])}
    return RunResources(**data | {"cluster": ClusterSpec(**cluster)})


class AddInstance(Request[None]):
    """From now on, the connections of the processes under `pid` are those of this instance of the service."""

    for_holder = True
    worker: str
    pid: int


class EndInstance(Request[None]):
    """Takes a dead instance out of its groups, and aborts its open transactions."""

    for_holder = True
    worker: str


class CatchCommit(Request[bool]):
    """Has an instance stopped at its next commit, and says whether that has happened within `seconds`.

    It stays in force until `ReleaseCommit`. Until the commit, the instance runs only for a moment after each `pause`.
    """

    for_holder = True
    worker: str
    pause: float
    seconds: float


class ReleaseCommit(Request[None]):
    for_holder = True


class Observe(Request[dict[str, int]]):
    """Sends the events for all that has happened so far, and counts each worker's unanswered Produce requests.

    A worker has an entry until the brokers have handled everything that it produced and closed its connections.
    """

    for_holder = True


class InSync(Request[Met]):
    """Whether all replicas of the run's topics agree."""

    for_holder = True

    def read_reply(self, data: Any) -> Met:
        return data is True or NotYet(**data)


class Flushed(Request[bool]):
    """Whether every live replica of the run's topics has all its records on disk."""

    for_holder = True


class MarkEnd(Request[None]):
    """Publishes `END_MARKER` to the run's queue."""


class Fault(Request[None]):
    action: NodeFault
    nodes: Sequence[int]
    wait: bool = True


class FaultOnLink(LinkFilter, Request[str]):
    """Holds, delays, drops or cuts frames from now on. The reply is the fault's name."""


class HealLinks(Request[None]):
    names: Sequence[str] | None = None


class HealAll(Request[None]):
    """Lifts every link fault and brings every node back."""

    wait: bool = True


class ChangeTopic(Request[None]):
    """Changes all the run's topics. The value `default` removes a setting."""

    for_holder = True
    settings: dict[str, str]


class ChangeCluster(Request[None]):
    settings: dict[str, str]


class CreateTopic(Request[dict[str, str] | None]):
    """Makes a topic that belongs to no run. If it keeps one of that name instead, the reply has its settings."""

    name: str
    settings: dict[str, str]
    replace: bool


class Applied(Request[None]):
    """Is answered when the brokers that can hear the controller have acted on all that it has decided."""


class RemoveMember(Request[None]):
    """Has a dead worker taken out of its classic group, and does not wait for that."""

    for_holder = True
    group: str
    worker: str


class DeleteGroup(Request[None]):
    """Deletes a run's group, whose consumers have all ended, with its committed offsets."""

    for_holder = True
    group: str


class StartMetrics(Request[None]):
    """Is answered when Prometheus has scraped every node that is up."""

    program: str


class CountErrors(Request[None]):
    """Adds to the producers' counters that Prometheus scrapes."""

    client: str
    errors: int
    retries: int


AnyBrokerRequest = Observe | InSync | MarkEnd | Fault | FaultOnLink | HealLinks | HealAll
KafkaRequest = (
    Flushed
    | ChangeTopic
    | ChangeCluster
    | CreateTopic
    | Applied
    | RemoveMember
    | DeleteGroup
    | StartMetrics
    | CountErrors
)
TrialRequest = AddInstance | EndInstance | CatchCommit | ReleaseCommit
_ClusterRequest = GetStatus | GetSurvey | NextPhase | HoldCluster | EndTest | Begin | BeginTrial
AnyRequest = _ClusterRequest | AnyBrokerRequest | KafkaRequest | TrialRequest
REQUESTS: dict[str, type[AnyRequest]] = {kind.__name__: kind for kind in get_args(AnyRequest)}
