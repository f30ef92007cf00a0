"""The steps of a trial. The faults on links are those of a scenario, and the rest is about the service."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from kafka_lab.history.events import LinkName
from kafka_lab.history.events import NodeFault as NodeAction
from kafka_lab.scenarios.fields import Model, listed

Condition = Literal["caught-up", "worked", "stored", "intercepted", "blocked", "quiet", "new-leader", "rebalanced"]


class Send(Model):
    """As many messages as the service takes `seconds` for, within the bounds. At least one goes to each partition."""

    short = "kind"
    kind: Literal["good", "again", "failing", "undecodable", "tombstone"] = "good"
    seconds: float = 0.2
    most: int = 40


class Flow(Model):
    """Keep messages coming, at about half of what the service can take."""

    short = "on"
    on: bool


class Wait(Model):
    """For the first of the conditions, or for `ms`. With `missed`, the trial has missed its moment if none comes."""

    short = "until"
    until: Annotated[tuple[Condition, ...], BeforeValidator(listed)] = ()
    ms: int = 0
    messages: float = 0
    """In place of `ms`, for as long as the service takes for so many."""
    missed: str = ""


class Break(Model):
    """A fault on the service's links, or on those to a broker from its followers."""

    action: Literal["hold", "delay", "cut"]
    link: LinkName
    request: str = ""
    ms: int = 0
    broker: int | None = None
    """For replication. The default is the leader of the topics that the service writes."""


class Heal(Model):
    short = "what"
    what: LinkName | Literal["links", "all"]


class Signal(Model):
    """Start an instance and wait until it is ready, or end it with SIGKILL or SIGTERM."""

    action: Literal["start", "kill", "stop"]
    slot: int = 1


class KillAtEarlyCommit(Model):
    """Look at the service's commits. At one that covers unfinished work, kill the service and start it again."""


class NodeFault(Model):
    action: NodeAction
    node: int | None = None
    """The default is the leader of the topics that the service writes."""


class If(Model):
    """Steps for a service of one kind."""

    needs: Literal["no-early-commit", "offset-commits", "transactions"]
    then: "tuple[Step, ...]"


Step = Send | Flow | Wait | Break | Heal | Signal | KillAtEarlyCommit | NodeFault | If
If.model_rebuild()


def read_step(written: Any) -> Step:
    """`kill: leader`, `start: service-2`, `hold: acks`, `send: {seconds: 1}`"""
    ((action, value),) = written.items()
    if action in ("hold", "delay", "cut"):
        return Break(action=action, **(value if isinstance(value, dict) else {"link": value}))
    if action in ("start", "kill", "stop"):
        is_node = value == "leader"
        return NodeFault(action=action) if is_node else Signal(action=action, slot=int(value.partition("-")[2] or 1))
    if action == "if":
        return If(needs=value["needs"], then=tuple(map(read_step, value["then"])))
    if action == "kill-at":
        return KillAtEarlyCommit()
    kinds: dict[str, type[Step]] = {"send": Send, "flow": Flow, "wait": Wait, "heal": Heal}
    return kinds[action].model_validate(value)
