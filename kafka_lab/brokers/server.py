"""What the supervisor asks of each kind of broker."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.history.events import Event, NodeFault, NodeState
from kafka_lab.proxy.links import Link
from kafka_lab.runtime.waiting import Met

if TYPE_CHECKING:
    from kafka_lab.proxy.server import Proxy  # It loads kafka-python, which the supervisor's callers do without.

START_TIMEOUT_S = 180
"""For a node, which on a busy machine is slow to start."""
Emit = Callable[[Event], None]


class ServerStatus(TypedDict):
    state: NodeState
    pid: int | None


@dataclass(frozen=True)
class NewRun:
    name: str
    settings: dict[str, str]
    """Those of its topics, with `partitions` and `replication.factor`, or those of its queue."""
    extras: Sequence[str] = ()
    """The purposes of its topics beside the main one."""
    share_reset: str | None = None
    program: str = ""
    """The path of the broker's program, if it has one."""


@dataclass(frozen=True)
class NewTrial:
    """A run of a user's own service."""

    name: str
    topics: dict[str, dict[str, str]]
    """The settings of each, with `partitions` and `replication.factor`."""
    written: Sequence[str]
    """The first broker leads all partitions of these, and the second those of the rest."""
    input: str
    groups: Sequence[str]
    """They start with offset 0 committed on the input, like a group that has been running for a while."""
    id_tag: str
    id_prefix: int


@dataclass(frozen=True)
class RunResources:
    address: str
    """What the run's clients connect to."""
    cluster: ClusterSpec
    topics: dict[str, str]
    """Real names by purpose."""
    groups: dict[str, str]
    """The id of the group that reads a topic, by that topic's purpose."""
    metrics: bool = False
    """Whether Prometheus wants the producers' counts."""


class BrokerServer(ABC):
    """It is made with the cluster's folder, and a function that sends an event to whoever has a run on it.

    A run is known by the name of its main topic.
    """

    spec: ClusterSpec
    proxy: "Proxy"
    links: Mapping[str, Link]

    @abstractmethod
    async def begin(self, run: NewRun, topic: Callable[[], str], emit: Emit, shared: bool) -> RunResources:
        """`topic` gives a name that no earlier run had, and `emit` sends an event to this run alone."""

    @abstractmethod
    async def observe(self, run: str) -> None:
        """Emits the events for all that has happened so far."""

    @abstractmethod
    async def in_sync(self, run: str) -> Met:
        """Whether every node is up, and all replicas of the run's topics agree."""

    @abstractmethod
    async def fault(self, action: NodeFault, nodes: Sequence[int], wait: bool) -> None: ...

    @abstractmethod
    async def heal(self, wait: bool) -> None:
        """Lifts every link fault and brings every node back."""

    async def heal_links(self, names: Sequence[str] | None) -> None:
        self.proxy.heal(names)

    async def clean_up(self) -> None:
        """After the last holder has gone. It heals once and no more, since a fault set by hand is meant to last."""
        self.proxy.heal()

    def end(self, run: str) -> None:  # noqa: B027 (not every broker keeps anything for a run)
        """Stops following it."""

    async def mark_end(self) -> None:  # noqa: B027 (a log has an end offset, and needs none)
        """Publishes `END_MARKER` behind the run's last message."""

    def status(self) -> ServerStatus | None:
        """For a broker that is one process."""
        return None
