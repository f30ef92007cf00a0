"""Finds what the cluster did on its own: a fencing, an election or a smaller ISR that no planned fault explains.

A broker that gets no processor time misses its heartbeats, and Kafka then treats it as dead. The counts of such a run
are true, but they do not answer the run's question.

A planned fault explains a change if it could have caused it. So a stall of a broker that is under a fault anyway goes
unnoticed, and a fault's own consequences are never taken for a disturbance.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

from kafka_lab.history import events as ev
from kafka_lab.history.brokers import ClusterSpec

FAULT_EFFECT_S = 6.0
"""Seconds for which a fault can still act after its end: a socket's timeout, and then a check of the ISR."""
HARMFUL_DELAY_MS = 500
"""Shorter delays, even in both directions, stay well within a broker's session and a follower's allowed lag."""
_MAX_SHUTDOWN_S = 10.0

Kind = Literal["exited", "fenced", "deposed", "out-of-sync"]
Traffic = Literal["heartbeats", "replication"]
_BOTH: tuple[Traffic, ...] = ("heartbeats", "replication")
_ON_LINK: dict[str, tuple[Traffic, ...]] = {
    "controller": ("heartbeats",),
    "replication": ("replication",),
    "cluster": _BOTH,
}


class Disturbance(NamedTuple):
    kind: Kind
    node: int
    event: ev.Event


@dataclass
class _Outage:
    """A stretch of time in which a fault hinders one kind of a node's traffic."""

    cause: object
    node: int
    traffic: Traffic
    start: float
    delay_ms: float = inf
    end: float = inf


class Detector:
    """Give it every event in order.

    A history from before `StopRequested` shows a graceful shutdown only when it is over, after the leadership has
    moved. For such a history, give the whole of it in advance as well.
    """

    def __init__(self, history: Sequence[ev.Event] = ()) -> None:
        self._outages: list[_Outage] = []
        self._states: dict[tuple[str, int], ev.PartitionState] = {}
        self._leader_until: dict[tuple[str, int], dict[int, float]] = {}
        self._cluster = ClusterSpec(brokers=())
        stops = [event for event in history if isinstance(event, ev.StopRequested | ev.NodeChanged)]
        if not any(isinstance(event, ev.StopRequested) for event in stops):
            for stop in stops:
                if isinstance(stop, ev.NodeChanged) and stop.cause == "stopped":
                    self._outages.append(_Outage(stop, stop.node, "heartbeats", stop.t - _MAX_SHUTDOWN_S, end=stop.t))

    def add(self, event: ev.Event) -> list[Disturbance]:
        match event:
            case ev.MessageEvent():
                pass
            case ev.RunStarted():
                self._cluster = event.cluster
            case ev.FaultChanged(active=True):
                delay = event.ms if event.action == "delay" else inf
                nodes = event.nodes or self._cluster.brokers
                self._begin(event.name, nodes, _ON_LINK.get(event.link, ()), event.t, delay)
            case ev.FaultChanged():
                self._end(event.name, _BOTH, event.t + FAULT_EFFECT_S)
            case ev.StopRequested():
                self._begin(event.node, [event.node], _BOTH, event.t)
            case ev.NodeChanged() if self._cluster.controller is not None:
                return self._add_node(event)
            case ev.BrokerFenced() if not self._fenceable(event.node, event.t):
                return [Disturbance("fenced", event.node, event)]
            case ev.PartitionState():
                return self._add_partition_state(event)
        return []

    def _add_node(self, change: ev.NodeChanged) -> list[Disturbance]:
        if change.state != "up":
            self._begin(change.node, [change.node], _BOTH, change.t)
            return [Disturbance("exited", change.node, change)] if change.cause == "exited" else []
        if change.cause == "started" and change.node != self._cluster.controller:
            self._end(change.node, ["heartbeats"], change.t)  # A new process is up only once it has a new session.
        self._end(change.node, _BOTH, change.t + FAULT_EFFECT_S)
        return []

    def _add_partition_state(self, state: ev.PartitionState) -> list[Disturbance]:
        key, t = (state.topic, state.partition), state.t
        before, self._states[key] = self._states.get(key), state
        if before is None:
            absent = [broker for broker in state.replicas if broker not in state.isr]
            return [Disturbance("out-of-sync", broker, state) for broker in absent if not self._fenceable(broker, t)]
        if before.leader == ev.NO_LEADER:
            return []
        leaders = self._leader_until.setdefault(key, {})
        leaders[before.leader] = t
        recent = [leader for leader, until in leaders.items() if t - until < FAULT_EFFECT_S]
        found = []
        if state.leader != before.leader and not self._fenceable(before.leader, t):
            found.append(Disturbance("deposed", before.leader, state))
        for broker in sorted({*before.isr} - {*state.isr} - {before.leader}):
            if not (self._fenceable(broker, t) or self._cannot_follow(broker, recent, t)):
                found.append(Disturbance("out-of-sync", broker, state))
        return found

    def _fenceable(self, broker: int, t: float) -> bool:
        return self._hindered([broker, self._cluster.controller], "heartbeats", t)

    def _cannot_follow(self, follower: int, leaders: list[int], t: float) -> bool:
        """A follower can be stuck with an earlier leader. A leader that the controller cannot reach may be deposed."""
        return self._hindered([follower, *leaders], "replication", t) or self._hindered(leaders, "heartbeats", t)

    def _hindered(self, nodes: Sequence[int | None], traffic: Traffic, t: float) -> bool:
        delays = {
            outage.cause: outage.delay_ms
            for outage in self._outages
            if outage.node in nodes and outage.traffic == traffic and outage.start <= t <= outage.end
        }
        return sum(delays.values()) >= HARMFUL_DELAY_MS

    def _begin(
        self, cause: object, nodes: Iterable[int], traffic: Sequence[Traffic], t: float, delay_ms: float = inf
    ) -> None:
        self._outages = [outage for outage in self._outages if outage.end > t - FAULT_EFFECT_S]
        self._outages += [_Outage(cause, node, each, t, delay_ms) for node in nodes for each in traffic]

    def _end(self, cause: object, traffic: Sequence[Traffic], t: float) -> None:
        for outage in self._outages:
            if outage.cause == cause and outage.traffic in traffic and outage.end == inf:
                outage.end = t


def disturbances(history: Sequence[ev.Event]) -> list[Disturbance]:
    detector = Detector(history)
    return [disturbance for event in history for disturbance in detector.add(event)]
