"""Plays steps. A scenario, a button and a switch all come through here."""

from collections.abc import Mapping
from functools import partial
from itertools import count

from kafka_lab.cluster.layout import BROKERS, CONTROLLER, NODES
from kafka_lab.experiment import staffing, waits
from kafka_lab.experiment.rig import Rig
from kafka_lab.experiment.scene import Scene
from kafka_lab.experiment.waits.sending import is_blocked
from kafka_lab.ledger.events import NO_LEADER, RABBITMQ, FaultChanged, GaveUp, Said, in_words
from kafka_lab.runtime.waiting import TimedOut
from kafka_lab.scenarios.conditions import Condition
from kafka_lab.scenarios.fields import NODE_TARGETS
from kafka_lab.scenarios.steps import Fail, LinkFault, Send, Slow, Stall, Start, Step

_numbers = count(1)
_DECISIONS = ("isr", "new-leader", "in-sync")
"""The lab reads these from the controller's log, before the brokers have heard of them."""


def play(step: Step, rig: Rig) -> None:
    """A wait that comes to nothing is recorded, and the run goes on: its count is still true once it has settled."""
    try:
        _play(step, rig)
    except TimedOut as late:
        rig.recorder.record(GaveUp(waited_for=late.waited_for, saw=late.saw))


def describe(step: Step) -> str:
    match step.action:
        case _, Send() as send:
            return f"Sending {send.count:,}"
        case "wait", conditions:
            return f"Waiting for {' or '.join(map(str, conditions))}"
        case action, LinkFault() as fault:
            return f"{action.capitalize()}: {fault.link}"
        case action, Start(target=targets) | (tuple() as targets):
            return f"{action.capitalize()}: {', '.join(targets)}"
        case "say", text:
            return str(text)
    return step.action[0].capitalize()


def heal_workers(rig: Rig) -> None:
    rig.crew.heal()
    for fault in rig.see(lambda scene: [each for each in scene.ledger.faults.values() if not each.link]):
        rig.recorder.record(
            FaultChanged(name=fault.name, active=False, action=fault.action, text=fault.text, worker=fault.worker)
        )


def _play(step: Step, rig: Rig) -> None:
    match step.action:
        case _, Send() as send:
            _send(send, rig)
        case "wait", conditions:
            _wait(conditions, rig)
        case action, LinkFault() as fault:
            _break_link(action, fault, rig)
        case _, Stall() as stall:
            rig.crew.arm(stall.worker, "stall", at=stall.at, point=stall.point)
            rig.see(lambda scene: None)
        case _, Slow() as slow:
            _break_handler(rig, "slow", slow.worker, f"takes {slow.ms} ms longer for each message", {"ms": slow.ms})
        case _, Fail() as fail:
            which = f" for message {', '.join(map(str, fail.at))}" if fail.at else ""
            _break_handler(rig, "fail", fail.worker, f"fails{which}", {"at": fail.at, "times": fail.times})
        case "heal", what:
            if what != "links":
                heal_workers(rig)
            if what != "workers":
                rig.remote.heal() if what == "all" else rig.remote.heal_links()
        case "set", settings:
            staffing.change(rig, settings)
        case "say", text:
            rig.recorder.record(Said(text=text))
        case action, value:
            targets = value.target if isinstance(value, Start) else value
            if nodes := _nodes(targets, rig):
                rig.remote.fault(action, nodes)
            if workers := [target for target in targets if target not in NODE_TARGETS]:
                staffing.act(rig, action, workers, value if isinstance(value, Start) else None)


def _send(send: Send, rig: Rig) -> None:
    seat = rig.crew.seat(send.worker)
    if not seat.workers or seat.worker.killed or seat.worker.stopping:
        rig.crew.fill(seat)
    orders, began, fed = rig.traffic.issue(send, rig.crew.setup), rig.recorder.now, 0

    def feed() -> None:
        nonlocal fed
        due = min(int((rig.recorder.now - began) * send.rate) + 1, send.count) if send.rate else send.count
        if due > fed:
            rig.crew.feed(seat, orders[fed:due])
            fed = due

    while fed < send.count:
        feed()
        if fed < send.count:
            _wait((Condition("elapsed", 1),), rig)

    def obstacle(scene: Scene) -> str:
        worker = seat.worker
        done = not worker.untaken and (rig.free_play or scene.status(worker).drained)
        if done or worker not in scene.workers or is_blocked(worker, scene):
            return ""
        return f"{worker.name} has {len(worker.untaken)} messages to take"

    rig.wait("the producer to take its messages", obstacle)


def _wait(conditions: tuple[Condition, ...], rig: Rig) -> None:
    obstacles = [waits.obstacle_to(condition, rig) for condition in conditions]
    rig.wait(" or ".join(map(str, conditions)), waits.any_of(*obstacles))
    if len(conditions) == 1 and conditions[0].name == "processed":
        counts = rig.look(lambda ledger: ledger.counts())
        if (processed := counts.delivered + counts.duplicated) < conditions[0].count:
            text = f"The wait for {conditions[0].count:,} processed messages ends at {processed:,}: no more can come."
            rig.recorder.record(Said(text=text))
    if any(condition.name in _DECISIONS for condition in conditions):
        rig.remote.applied()


def _break_link(action: str, fault: LinkFault, rig: Rig) -> None:
    nodes = _nodes(fault.broker, rig)
    if nodes or not fault.broker:
        rig.remote.link(
            action,
            fault.link,
            nodes=nodes,
            worker=fault.worker or "",
            request=fault.request,
            direction=fault.direction or "",
            times=fault.times,
            ms=fault.ms if action == "delay" else 0,
        )


def _break_handler(rig: Rig, action: str, target: str, does: str, arguments: Mapping[str, object]) -> None:
    rig.crew.arm(target, action, **arguments)
    text = f"the handler of {in_words(target)} {does}"
    name = f"{action}-{target}-{next(_numbers)}"
    rig.recorder.record(FaultChanged(name=name, active=True, action=action, text=text, worker=target))
    rig.see(lambda scene: None)


def _nodes(targets: tuple[str, ...], rig: Rig) -> list[int]:
    named = [target for target in targets if target in NODE_TARGETS]
    if rig.recorder.ledger.queue:
        return [RABBITMQ] if named else []
    if {"leader", "followers"} & set(named):
        rig.wait("a leader", _election_under_way)
    return rig.see(partial(_resolve, named)) if named else []


def _election_under_way(scene: Scene) -> str:
    """On a busy machine a healthy broker can be fenced for a moment, and a fault aimed at it must not miss."""
    first = scene.written[0]
    healthy = all(map(scene.in_touch, first.replicas))
    return "the partition has none" if first.leader == NO_LEADER and healthy else ""


def _resolve(targets: list[str], scene: Scene) -> list[int]:
    """`leader` and `followers` are those of the first partition."""
    first = scene.written[0]
    known = {f"broker-{broker}": [broker] for broker in BROKERS} | {
        "leader": [first.leader],
        "followers": [broker for broker in first.replicas if broker != first.leader],
        "brokers": list(BROKERS),
        "controller": [CONTROLLER],
        "stopped": [node for node in NODES if not scene.up(node)],
    }
    return sorted({node for target in targets for node in known[target]} - {NO_LEADER})
