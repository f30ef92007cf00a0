"""Link faults: which frames one catches, and what it is called."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.history.events import Direction, FaultChanged, LinkAction, LinkName
from kafka_lab.history.participants import ANYONE, ParticipantId
from kafka_lab.text import listing

_BOTH: tuple[Direction, ...] = ("request", "response")


class Ends(NamedTuple):
    """Who talks to whom on one connection."""

    listener: str
    server: int
    caller: int | None = None
    """The node that opened the connection. None for a client."""
    worker: ParticipantId = ANYONE
    client: str = ""
    """The `client.id` of a client's first request."""


class Link(NamedTuple):
    subject: str
    listeners: tuple[str, ...]
    requests: tuple[str, ...] = ()
    directions: tuple[str, ...] = _BOTH


LINKS = {
    "produce": Link("produce requests are", ("CLIENT",), ("Produce",), ("request",)),
    "acks": Link("acknowledgements are", ("CLIENT",), ("Produce",), ("response",)),
    "fetch": Link("fetches are", ("CLIENT",), ("Fetch", "ShareFetch"), ("response",)),
    "commits": Link("commits are", ("CLIENT",), ("OffsetCommit",), ("request",)),
    "client": Link("client traffic is", ("CLIENT",)),
    "replication": Link("replication is", ("REPLICATION",), ("Fetch",), ("response",)),
    "controller": Link("controller traffic is", ("CONTROLLER",)),
    "cluster": Link("cluster traffic is", ("REPLICATION", "CONTROLLER")),
}
_PARTICIPLES = {"hold": "held", "delay": "delayed", "drop": "dropped", "cut": "cut"}


@dataclass(eq=False)
class Rule:
    """One fault on a link.

    A held or delayed frame keeps those behind it waiting. TCP cannot lose one frame and deliver the next, so a drop
    swallows all that follows in that direction, until the caller gives up or the fault is healed, which closes the
    connection. Only a Produce request with acks=0, which nobody would miss, is dropped alone.
    """

    name: str
    action: str
    link: str
    scope: Link
    text: str = ""
    nodes: tuple[int, ...] = ()
    worker: ParticipantId = ANYONE
    ms: int = 0
    remaining: int | None = None
    """How many more frames it catches. After the last the fault ends, except that a hold keeps what it has."""
    client: str = ""
    inbound: bool = False

    def covers(self, ends: Ends) -> bool:
        return (
            ends.listener in self.scope.listeners
            and (not self.nodes or ends.server in self.nodes or (ends.caller in self.nodes and not self.inbound))
            and self.worker.includes(ends.worker)
            and self.client in ("", ends.client)
        )

    def concerns(self, api: str) -> bool:
        return not self.scope.requests or api in self.scope.requests

    def catches(self, ends: Ends, api: str, direction: Direction) -> bool:
        return self.remaining != 0 and direction in self.scope.directions and self.concerns(api) and self.covers(ends)

    def event(self, active: bool) -> FaultChanged:
        return FaultChanged(
            name=self.name,
            active=active,
            action=self.action,
            link=self.link,
            text=self.text,
            nodes=self.nodes,
            worker=self.worker,
            ms=self.ms,
        )


@dataclass(frozen=True)
class LinkFilter:
    """A fault on a link, as a step asks for it."""

    action: LinkAction
    link: LinkName
    nodes: Sequence[int] = ()
    worker: str = ""
    request: str = ""
    direction: Direction | None = None
    times: int = 0
    ms: int = 0
    text: str = ""
    client: str = ""
    """Only the links of the clients with this `client.id`."""
    inbound: bool = False
    """Only the connections that others open to `nodes`: on `replication`, those of the partitions that they lead."""


def make_rule(number: int, asked: LinkFilter, known: Mapping[str, Link], cluster: ClusterSpec) -> Rule:
    action, link, request, times, ms = asked.action, asked.link, asked.request, asked.times, asked.ms
    nodes, worker, text = tuple(asked.nodes), ParticipantId(asked.worker), asked.text
    check_choice("link fault", action, _PARTICIPLES)
    check_choice("link", link, known)
    check_nodes(nodes, cluster)
    scope = known[link]
    if link == "replication" and action != "delay" and not times:
        # A fetch that reaches the leader can win its follower a place in the ISR again, though no record ever arrives.
        scope = scope._replace(directions=_BOTH)
    if request:
        from kafka_lab.proxy.kafka_frames import API_NAMES  # kafka-python would nearly double every command's imports.

        if request not in API_NAMES.values():
            raise BadInput(f"Kafka has no request called {request}.{did_you_mean(request, API_NAMES.values())}")
        scope = scope._replace(requests=(request,), subject=f"{request} traffic is")
    if direction := asked.direction:
        check_choice("direction", direction, _BOTH)
        scope = scope._replace(directions=(direction,))
    if times < 0 or (action == "delay" and ms <= 0):
        raise BadInput("A fault's `times` cannot be negative, and a delay needs `ms` above 0.")
    if not text:
        text = f"{scope.subject} {_PARTICIPLES[action]}" + (f" by {ms} ms" if action == "delay" else "")
        targets = [*([worker.in_words] if worker else []), *map(cluster.name_of, nodes)]
        targets += [f"the client {asked.client}"] if asked.client else []
        text += f" for {' and '.join(targets)}" if targets else ""
    name = f"{action}-{link}-{number}"
    return Rule(name, action, link, scope, text, nodes, worker, ms, times or None, asked.client, asked.inbound)


def check_choice(kind: str, word: str, known: Collection[str]) -> None:
    if word not in known:
        raise BadInput(f"There is no {kind} called {word}.{did_you_mean(word, known)} Choose from: {', '.join(known)}.")


def check_nodes(nodes: Sequence[int], cluster: ClusterSpec) -> None:
    for node in nodes:
        if node not in cluster.nodes:
            raise BadInput(no_such_node(node, cluster))


def no_such_node(node: object, cluster: ClusterSpec) -> str:
    known = f"The brokers are {listing(cluster.brokers)}, and the controller is {cluster.controller}"
    return f"There is no node {node}. {known}."
