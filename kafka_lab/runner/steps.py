"""Plays steps. A scenario, a button and a switch all come through here."""

from collections.abc import Mapping
from functools import partial
from itertools import count

from kafka_lab.history.events import NO_LEADER, RABBITMQ, Caption, FaultChanged, WaitTimedOut, in_words
from kafka_lab.runner import conditions, worker_steps
from kafka_lab.runner.conditions.producers import is_blocked
from kafka_lab.runner.context import RunContext
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.runtime.layout import BROKERS, CONTROLLER, NODES
from kafka_lab.runtime.waiting import TimedOut
from kafka_lab.scenarios.conditions import Condition
from kafka_lab.scenarios.fields import NODE_TARGETS
from kafka_lab.scenarios.steps import Fail, LinkFault, Send, Slow, Stall, Start, Step

_numbers = count(1)
_DECISIONS = ("isr", "new-leader", "in-sync")
"""The lab reads these from the controller's log, before the brokers have heard of them."""


def play(step: Step, context: RunContext) -> None:
    """A wait that comes to nothing is recorded, and the run goes on: its count is still true once it has settled."""
    try:
        _play(step, context)
    except TimedOut as late:
        context.recorder.record(WaitTimedOut(waited_for=late.waited_for, saw=late.saw))


def describe(step: Step) -> str:
    match step.action:
        case _, Send() as send:
            return f"Sending {send.count:,}"
        case "wait", wanted:
            return f"Waiting for {' or '.join(map(str, wanted))}"
        case action, LinkFault() as fault:
            return f"{action.capitalize()}: {fault.link}"
        case action, Start(target=targets) | (tuple() as targets):
            return f"{action.capitalize()}: {', '.join(targets)}"
        case "say", text:
            return str(text)
    return step.action[0].capitalize()


def heal_workers(context: RunContext) -> None:
    context.workers.heal()
    for fault in context.see(lambda snapshot: [each for each in snapshot.ledger.faults.values() if not each.link]):
        context.recorder.record(
            FaultChanged(name=fault.name, active=False, action=fault.action, text=fault.text, worker=fault.worker)
        )


def _play(step: Step, context: RunContext) -> None:
    match step.action:
        case _, Send() as send:
            _send(send, context)
        case "wait", wanted:
            _wait(wanted, context)
        case action, LinkFault() as fault:
            _break_link(action, fault, context)
        case _, Stall() as stall:
            context.workers.arm(stall.worker, "stall", at=stall.at, point=stall.point)
            context.see(lambda snapshot: None)
        case _, Slow() as slow:
            _break_handler(context, "slow", slow.worker, f"takes {slow.ms} ms longer for each message", {"ms": slow.ms})
        case _, Fail() as fail:
            which = f" for message {', '.join(map(str, fail.at))}" if fail.at else ""
            _break_handler(context, "fail", fail.worker, f"fails{which}", {"at": fail.at, "times": fail.times})
        case "heal", what:
            if what != "links":
                heal_workers(context)
            if what != "workers":
                context.remote.heal() if what == "all" else context.remote.heal_links()
        case "set", settings:
            worker_steps.change(context, settings)
        case "say", text:
            context.recorder.record(Caption(text=text))
        case action, value:
            targets = value.target if isinstance(value, Start) else value
            if nodes := _nodes(targets, context):
                context.remote.fault(action, nodes)
            if workers := [target for target in targets if target not in NODE_TARGETS]:
                worker_steps.act(context, action, workers, value if isinstance(value, Start) else None)


def _send(send: Send, context: RunContext) -> None:
    slot = context.workers.slot(send.worker)
    if not slot.workers or slot.worker.killed or slot.worker.stopping:
        context.workers.fill(slot)
    orders, began, fed = context.traffic.issue(send, context.workers.setup), context.recorder.now, 0

    def feed() -> None:
        nonlocal fed
        due = min(int((context.recorder.now - began) * send.rate) + 1, send.count) if send.rate else send.count
        if due > fed:
            context.workers.feed(slot, orders[fed:due])
            fed = due

    while fed < send.count:
        feed()
        if fed < send.count:
            _wait((Condition("elapsed", 1),), context)

    def obstacle(snapshot: Snapshot) -> str:
        worker = slot.worker
        done = not worker.untaken and (context.free_play or snapshot.status(worker).drained)
        if done or worker not in snapshot.workers or is_blocked(worker, snapshot):
            return ""
        return f"{worker.name} has {len(worker.untaken)} messages to take"

    context.wait("the producer to take its messages", obstacle)


def _wait(wanted: tuple[Condition, ...], context: RunContext) -> None:
    obstacles = [conditions.obstacle_to(condition, context) for condition in wanted]
    context.wait(" or ".join(map(str, wanted)), conditions.any_of(*obstacles))
    if len(wanted) == 1 and wanted[0].name == "processed":
        counts = context.look(lambda ledger: ledger.counts())
        if (processed := counts.delivered + counts.duplicated) < wanted[0].count:
            text = f"The wait for {wanted[0].count:,} processed messages ends at {processed:,}: no more can come."
            context.recorder.record(Caption(text=text))
    if any(condition.name in _DECISIONS for condition in wanted):
        context.remote.applied()


def _break_link(action: str, fault: LinkFault, context: RunContext) -> None:
    nodes = _nodes(fault.broker, context)
    if nodes or not fault.broker:
        context.remote.link(
            action,
            fault.link,
            nodes=nodes,
            worker=fault.worker or "",
            request=fault.request,
            direction=fault.direction or "",
            times=fault.times,
            ms=fault.ms if action == "delay" else 0,
        )


def _break_handler(context: RunContext, action: str, target: str, does: str, arguments: Mapping[str, object]) -> None:
    context.workers.arm(target, action, **arguments)
    text = f"the handler of {in_words(target)} {does}"
    name = f"{action}-{target}-{next(_numbers)}"
    context.recorder.record(FaultChanged(name=name, active=True, action=action, text=text, worker=target))
    context.see(lambda snapshot: None)


def _nodes(targets: tuple[str, ...], context: RunContext) -> list[int]:
    named = [target for target in targets if target in NODE_TARGETS]
    if context.recorder.ledger.queue:
        return [RABBITMQ] if named else []
    if {"leader", "followers"} & set(named):
        context.wait("a leader", _election_under_way)
    return context.see(partial(_resolve, named)) if named else []


def _election_under_way(snapshot: Snapshot) -> str:
    """On a busy machine a healthy broker can be fenced for a moment, and a fault aimed at it must not miss."""
    first = snapshot.written[0]
    healthy = all(map(snapshot.in_touch, first.replicas))
    return "the partition has none" if first.leader == NO_LEADER and healthy else ""


def _resolve(targets: list[str], snapshot: Snapshot) -> list[int]:
    """`leader` and `followers` are those of the first partition."""
    first = snapshot.written[0]
    known = {f"broker-{broker}": [broker] for broker in BROKERS} | {
        "leader": [first.leader],
        "followers": [broker for broker in first.replicas if broker != first.leader],
        "brokers": list(BROKERS),
        "controller": [CONTROLLER],
        "stopped": [node for node in NODES if not snapshot.up(node)],
    }
    return sorted({node for target in targets for node in known[target]} - {NO_LEADER})
