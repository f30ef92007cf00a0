"""Plays steps. A scenario, a button and a switch all come through here."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import assert_never

from kafka_lab.history.events import NO_LEADER, Caption, FaultChanged, WaitTimedOut
from kafka_lab.history.participants import ANYONE
from kafka_lab.runner import kafka_steps, worker_steps
from kafka_lab.runner.conditions import holds, partitions
from kafka_lab.runner.context import RunContext
from kafka_lab.runner.snapshot import Snapshot, WaitStart
from kafka_lab.runtime.waiting import Met, NotYet, TimedOut
from kafka_lab.scenarios import steps
from kafka_lab.scenarios.conditions import Condition, Count, Counted, State, keyword_of
from kafka_lab.scenarios.settings import MAX_MESSAGES
from kafka_lab.scenarios.validation import MAX_BYTES
from kafka_lab.supervisor import protocol

TICK_SECONDS = 0.02
SUPERVISE_SECONDS = 0.25
TRAFFIC_SECONDS = 4
"""Under some settings no message comes through, so a button waits for one no longer than this."""
_numbers = count(1)
_DECISIONS = (Count.ISR, State.NEW_LEADER, State.IN_SYNC)
"""The lab reads these from the controller's log, before the brokers have heard of them."""


def play_step(step: steps.Step, context: RunContext) -> None:
    """A wait that comes to nothing is recorded, and the run goes on: its count is still true once it has settled."""
    try:
        _play(step, context)
    except TimedOut as late:
        context.recorder.record(WaitTimedOut(waited_for=late.waited_for, saw=late.saw))


def keep_sending(context: RunContext, paused: Callable[[], bool]) -> None:
    """Free play's traffic, until the run finishes or has sent all it may. A blocked producer gets no backlog."""
    slot, owed, size = context.workers.slot("producer"), 0.0, 0
    ticked = supervised = time.monotonic()
    while not context.finishing.wait(TICK_SECONDS):
        setup, now = context.workers.setup, time.monotonic()
        rate, room = setup.number("app.rate"), MAX_MESSAGES - len(context.traffic.messages)
        if room <= 0 or size > MAX_BYTES:
            context.recorder.record(Caption(text="This run has sent the most that one run may."))
            return
        owed, ticked = owed + min(now - ticked, 0.2) * rate, now
        if paused() or not slot.taken or len(slot.worker.untaken) > rate / 2:
            owed = 0
        elif count := min(int(owed), room):
            context.workers.feed(slot, context.traffic.issue(steps.Send(count=count), setup))
            owed, size = owed - count, size + count * setup.number("app.message.bytes")
        if now - supervised > SUPERVISE_SECONDS:
            supervised = now
            context.supervise()


def await_traffic(context: RunContext) -> None:
    """A retry or a second reading comes a little after its fault. It has come once a newer message is processed."""
    first, began = len(context.traffic.messages), context.recorder.now

    def flows(snapshot: Snapshot) -> Met:
        ledger = snapshot.ledger
        broken = ledger.faults or not all(map(snapshot.up, ledger.cluster.nodes))
        newer = (ledger.messages.get(id) for id in range(first, len(context.traffic.messages)))
        through = any(message and message.processed for message in newer)
        return bool(broken) or through or snapshot.now - began > TRAFFIC_SECONDS or NotYet("no newer one is processed")

    context.announce("Waiting for messages to flow again")
    context.wait("messages to flow again", flows)


def heal_workers(context: RunContext) -> None:
    context.workers.heal()
    with context.synced() as snapshot:
        faults = [each for each in snapshot.ledger.faults.values() if not each.link]
    for fault in faults:
        context.recorder.record(replace(fault, t=0.0, active=False))


def _play(step: steps.Step, context: RunContext) -> None:
    match step:
        case steps.Send():
            _send(step, context)
        case steps.Tombstone():
            _wait([State.STORED], context)
            kafka_steps.send_tombstone(step.key, context)
        case steps.AgeOffsets():
            kafka_steps.age_offsets(step.days, context)
        case steps.Wait():
            _wait(step.conditions, context)
        case steps.LinkFault():
            _break_link(step, context)
        case steps.ProcessStep():
            if nodes := _nodes(step.nodes, context):
                context.supervisor.call(protocol.Fault(step.action, nodes))
            if step.workers:
                worker_steps.act(step, context)
        case steps.Stall():
            context.workers.inject(step.worker, "stall", at=step.at, point=step.point)
            context.sync()
        case steps.Slow():
            context.workers.inject(step.worker, "slow", ms=step.ms)
            _record_handler_fault(step, f"takes {step.ms} ms longer for each message", context)
        case steps.Fail():
            context.workers.inject(step.worker, "fail", at=step.at, times=step.times)
            which = f" for message {', '.join(map(str, step.at))}" if step.at else ""
            _record_handler_fault(step, f"fails{which}", context)
        case steps.Heal():
            if step.what != "links":
                heal_workers(context)
            if step.what != "workers":
                context.supervisor.call(protocol.HealAll() if step.what == "all" else protocol.HealLinks())
        case steps.Set():
            worker_steps.change(context, step.settings)
        case steps.SwitchClient():
            worker_steps.change(context, {}, step.client)
        case steps.Say():
            context.recorder.record(Caption(text=step.text))
        case _:
            assert_never(step)


def _send(send: steps.Send, context: RunContext) -> None:
    workers, recorder = context.workers, context.recorder
    slot = workers.slot(send.worker)
    if not slot.workers or slot.worker.killed or slot.worker.stopping:
        workers.start(slot)
    messages, began, fed = context.traffic.issue(send, workers.setup), recorder.now, 0
    while fed < send.count:
        due = min(int((recorder.now - began) * send.rate) + 1, send.count) if send.rate else send.count
        if due > fed:
            workers.feed(slot, messages[fed:due])
            fed = due
        if fed < send.count:
            _wait([Counted(Count.ELAPSED, 1)], context)

    def taken(snapshot: Snapshot) -> Met:
        for worker in (each for each in snapshot.workers if each.id == slot.worker.id):
            done = not worker.untaken and (snapshot.ledger.started.free_play or worker.status.drained)
            return done or snapshot.is_blocked(worker) or NotYet(f"{worker.id} has {worker.untaken} messages to take")
        return True

    context.wait("the producer to take its messages", taken)


def _wait(conditions: Sequence[Condition], context: RunContext) -> None:
    since = WaitStart(context.recorder.now, len(context.traffic.messages), context.traffic.last_send)

    def any_holds(snapshot: Snapshot) -> Met:
        if State.FLUSHED in conditions:
            snapshot = replace(snapshot, flushed=context.supervisor.call(protocol.Flushed()))
        unmet = [met.saw for condition in conditions if (met := holds(condition, snapshot, since)) is not True]
        return len(unmet) < len(conditions) or NotYet(" and ".join(unmet))

    context.wait(" or ".join(map(str, conditions)), any_holds)
    match conditions:
        case [Counted(Count.PROCESSED, wanted)]:
            with context.ledger() as ledger:
                processed = ledger.processed
            if processed < wanted:
                text = f"The wait for {wanted:,} processed messages ends at {processed:,}: no more can come."
                context.recorder.record(Caption(text=text))
    if any(keyword_of(each) in _DECISIONS for each in conditions):
        context.supervisor.call(protocol.Applied())


def _break_link(fault: steps.LinkFault, context: RunContext) -> None:
    nodes = _nodes(fault.broker, context)
    if nodes or not fault.broker:
        worker, ms = fault.worker or ANYONE, fault.ms if fault.action == "delay" else 0
        context.supervisor.call(
            protocol.FaultOnLink(
                fault.action, fault.link, nodes, worker, fault.request, fault.direction, fault.times, ms
            )
        )


def _record_handler_fault(step: steps.Slow | steps.Fail, does: str, context: RunContext) -> None:
    name, text = f"{step.action}-{step.worker}-{next(_numbers)}", f"the handler of {step.worker.in_words} {does}"
    context.recorder.record(FaultChanged(name=name, active=True, action=step.action, text=text, worker=step.worker))
    context.sync()


def _nodes(targets: Sequence[str], context: RunContext) -> list[int]:
    if not targets:
        return []
    if {"leader", "followers"} & set(targets):
        context.wait("a leader", partitions.no_election_under_way)
    with context.synced() as snapshot:
        return sorted({node for target in targets for node in _resolve(target, snapshot)} - {NO_LEADER})


def _resolve(target: str, snapshot: Snapshot) -> Sequence[int]:
    """`leader` and `followers` are those of the first partition."""
    cluster = snapshot.ledger.cluster
    match target:
        case "leader":
            return [snapshot.written[0].leader]
        case "followers":
            return [broker for broker in snapshot.written[0].replicas if broker != snapshot.written[0].leader]
        case "brokers":
            return cluster.brokers
        case "controller":
            return [node for node in cluster.nodes if node == cluster.controller]
        case "stopped":
            return [node for node in cluster.nodes if not snapshot.up(node)]
    return [int(target.removeprefix("broker-"))]
