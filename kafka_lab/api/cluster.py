"""`start`: the cluster, for your own clients and for faults by hand."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from kafka_lab.api import waiting
from kafka_lab.api.link_faults import LinkFault, request_for
from kafka_lab.brokers.kafka.nodes import NO_METRICS, Kind
from kafka_lab.errors import BadInput, LabError, did_you_mean
from kafka_lab.history.brokers import KAFKA
from kafka_lab.history.events import Direction, LinkName, NodeFault
from kafka_lab.proxy import links
from kafka_lab.runtime import jars, servers
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol
from kafka_lab.supervisor.status import ClusterStatus, in_words
from kafka_lab.text import listing
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from kafka_lab.api.metrics import Metrics

T = TypeVar("T")


class Cluster:
    """This lab's three brokers (1, 2 and 3) and its controller (100).

    A fault lasts until it is healed or a run starts.
    """

    def __init__(self, *, kafka: str | None = None) -> None:
        """If the cluster has to be started again, `kafka` is its release."""
        self._kafka = kafka

    @property
    def bootstrap_servers(self) -> str:
        """Starts the cluster again if it has stopped, and the addresses are then new."""
        if (status := supervisor.status())["phase"] == "up":
            return str(status["bootstrap_servers"])
        with progress_display() as progress, supervisor.connect(progress, kafka=self._kafka) as connection:
            return connection.bootstrap_servers

    @property
    def metrics(self) -> "Metrics":
        """The lab's Prometheus, which starts if need be."""
        from kafka_lab.api.metrics import Metrics

        def start_metrics() -> str:
            kafka = None if self.status()["running"] else self._kafka
            return str(start(kafka=kafka, metrics=True).status()["prometheus_url"])

        return Metrics(lambda: self.status()["prometheus_url"] or start_metrics())

    def status(self) -> ClusterStatus:
        """What `kafka-lab status --json` prints."""
        return supervisor.status()

    def kill(self, *nodes: int) -> None:
        """SIGKILL."""
        self._fault("kill", nodes)

    def stop(self, *nodes: int) -> None:
        """SIGTERM: a broker hands its partitions over first."""
        self._fault("stop", nodes)

    def freeze(self, *nodes: int) -> None:
        """SIGSTOP."""
        self._fault("freeze", nodes)

    def isolate(self, *nodes: int) -> None:
        """Cuts every link of these nodes."""
        self._fault("isolate", nodes)

    def cut_power(self, *nodes: int) -> None:
        """Kills brokers, and takes away what they had not forced to disk."""
        self._fault("cut-power", nodes)

    def restart(self, *nodes: int) -> None:
        """Stops them if they are running, starts them, and returns when they serve again."""
        self._fault("restart", nodes)

    def hold(
        self,
        link: LinkName = "client",
        *,
        client: str | None = None,
        broker: int | Sequence[int] | None = None,
        request: str | None = None,
        direction: Direction | None = None,
        times: int | None = None,
    ) -> LinkFault:
        """Keeps frames waiting in the proxy until the fault is healed, and then lets them pass.

        `link` is `produce`, `acks`, `fetch`, `commits`, or `client` for all that a client sends and gets. The other
        arguments narrow the fault: to one `client.id`, to some brokers, to one of Kafka's requests such as `Heartbeat`,
        to the direction `request` or `response`, and to the first few frames.
        """
        return _add(request_for("hold", link, client, broker, request, direction, times))

    def drop(
        self,
        link: LinkName = "client",
        *,
        client: str | None = None,
        broker: int | Sequence[int] | None = None,
        request: str | None = None,
        direction: Direction | None = None,
        times: int | None = None,
    ) -> LinkFault:
        """Swallows frames, and all that follow them on their connection. The arguments are those of `hold`."""
        return _add(request_for("drop", link, client, broker, request, direction, times))

    def delay(
        self,
        link: LinkName = "client",
        *,
        ms: int,
        client: str | None = None,
        broker: int | Sequence[int] | None = None,
        request: str | None = None,
        direction: Direction | None = None,
        times: int | None = None,
    ) -> LinkFault:
        """Lets each frame pass `ms` milliseconds late. The other arguments are those of `hold`."""
        return _add(request_for("delay", link, client, broker, request, direction, times, ms))

    def cut(
        self,
        link: LinkName = "client",
        *,
        client: str | None = None,
        broker: int | Sequence[int] | None = None,
        request: str | None = None,
        direction: Direction | None = None,
        times: int | None = None,
    ) -> LinkFault:
        """Closes each connection that carries such a frame. The arguments are those of `hold`."""
        return _add(request_for("cut", link, client, broker, request, direction, times))

    def heal(self) -> None:
        """Lifts every fault, and returns when every node serves again."""
        with _running() as connection:
            connection.call(protocol.HealAll())

    def create_topic(self, name: str, settings: Mapping[str, object] | None = None, *, replace: bool = False) -> str:
        """Makes a topic, and returns its name.

        `settings` are those of a scenario's topic, such as `{"partitions": 3, "min.insync.replicas": 2}`. A topic of
        that name stays as it is, with its messages, and a note on standard error names the settings that differ.
        With `replace`, it is deleted first, with its messages and the groups' commits in it.
        """
        # The command line's quick commands do without this import.
        from kafka_lab.scenarios.values import DEFAULT, clean, in_section

        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}", name):
            raise BadInput(f"{name!r} is not a valid topic name. Use letters, digits, dots and dashes.")
        if not isinstance(replace, bool):
            raise BadInput(f"replace takes True or False, not {replace!r}.")
        cleaned = clean(in_section("topic", settings))
        chosen = {key.removeprefix("topic."): value for key, value in cleaned.items() if value != DEFAULT}
        if supervisor.status()["phase"] != "up":
            start(kafka=self._kafka)
        with _running() as connection:
            kept = connection.call(protocol.CreateTopic(name, chosen, replace))
        if kept and (differences := _differences(kept, chosen)):
            print(
                f"The topic {name} already exists, with {listing(differences)}. It keeps its messages and settings. "
                "To delete it and make it as you asked, add replace=True.",
                file=sys.stderr,
            )
        return name

    def leader(self, topic: str, partition: int = 0) -> int | None:
        """The broker that leads a partition, or None while no broker that is up does."""
        from kafka_lab.brokers.kafka import topics

        with _running() as connection:
            brokers = [node for node in connection.call(protocol.GetStatus())["nodes"] if node["role"] == "broker"]
            addresses = zip(brokers, connection.bootstrap_servers.split(","), strict=True)
            return topics.leader({node["id"]: at for node, at in addresses if node["state"] == "up"}, topic, partition)

    def lag(self, group: str) -> int:
        """The offsets between a group's commits and the ends of the partitions that it reads, summed.

        A partition with no commit counts from its start. Raises LabError while the lag cannot be known.
        """
        if not isinstance(group, str):
            raise BadInput(f"lag takes a group's id, not {group!r}.")
        with _running() as connection:
            survey = connection.call(protocol.GetSurvey())
        if survey is None or survey["groups"] is None:
            raise LabError(f"The lag of {group} is not known: the group coordinator does not respond.")
        groups = {each["name"]: each for each in survey["groups"]}
        if group not in groups:
            hint = did_you_mean(group, groups) or " A group exists once a consumer has joined it or committed."
            raise BadInput(f"There is no group {group!r}.{hint}")
        if not groups[group]["topics"]:
            raise LabError(
                f"The lag of {group} is not known: it has no committed offset, and no topic that the lab can see."
            )
        if (lag := groups[group]["lag"]) is None:
            raise LabError(f"The lag of {group} is not known: one of its partitions has no leader that responds.")
        return lag

    def wait_until(
        self, condition: Callable[[], T], *, equals: object = waiting.Expected.TRUE, timeout: float = 60
    ) -> T:
        """Calls `condition` until it returns a true value, or one that `equals` the given one, and returns that.

        A LabError from it counts as "not yet". After `timeout` seconds, a LabError says what it last returned or
        raised, and which faults were in place.
        """
        __tracebackhide__ = True  # pytest then shows the caller's line last.
        return waiting.wait_until(condition, equals, timeout)

    def down(self) -> None:
        """Stops every process of the lab. Its topics are gone, and its histories stay."""
        supervisor.down()

    def __repr__(self) -> str:
        return in_words(self.status())

    def _fault(self, action: NodeFault, nodes: tuple[int, ...]) -> None:
        if not nodes:
            raise BadInput(f"Say which node, as in {action.replace('-', '_')}(1).")
        links.check_nodes(nodes, KAFKA.cluster)
        with _running() as connection:
            connection.call(protocol.Fault(action, [int(node) for node in nodes]))


def start(*, nodes: Kind | None = None, metrics: bool = False, kafka: str | None = None) -> Cluster:
    """Starts the cluster unless it is running, and returns when it can take a message.

    `nodes` is "process" or "container". With `metrics`, Prometheus watches the cluster from now on. `kafka` is the
    release, "4.4" or "3.9". A running cluster of another kind or release than the one asked for is an error.
    """
    if metrics and nodes == "container":
        raise BadInput(NO_METRICS)
    prometheus = servers.find("prometheus") if metrics else None
    with progress_display() as progress, supervisor.connect(progress, nodes, kafka) as connection:
        if prometheus:
            jars.fetch("metrics", progress)
            progress("Starting Prometheus and the exporters", None)
            connection.call(protocol.StartMetrics(str(prometheus)))
    return Cluster(kafka=kafka)


@contextmanager
def _running() -> Iterator[supervisor.SupervisorClient]:
    connection = supervisor.attach()
    if connection is None:
        raise LabError(in_words(supervisor.status()))
    with connection:
        yield connection


def _add(fault: protocol.FaultOnLink) -> LinkFault:
    with _running() as connection:
        return LinkFault(connection.call(fault))


def _differences(kept: Mapping[str, str], chosen: Mapping[str, str]) -> list[str]:
    """Between a topic's settings and those that a new one would have, defaults included."""
    from kafka_lab.scenarios.settings import SETTINGS

    defaults = {each.name: each.by_broker["kafka"] for each in SETTINGS.values() if each.section == "topic"}
    return [
        f"{key}={kept[key]} (not {wanted})"
        for key, wanted in (defaults | dict(chosen)).items()
        if set(kept[key].split(",")) != set(wanted.split(","))
    ]
