"""Plays the steps of a trial. A trial and a button in the playground both come through here."""

import time
from typing import assert_never

from kafka_lab.history.events import NO_LEADER
from kafka_lab.scenarios.progress_words import doing_to, doing_to_link
from kafka_lab.services import conditions, lifecycle, steps
from kafka_lab.services.context import MissedMoment, TrialContext
from kafka_lab.services.early_commits import kill_at_early_commit
from kafka_lab.services.traits import Traits
from kafka_lab.supervisor import protocol

LONGEST_WAIT_S = 180
_REPEATED = 10
_SLOW_S = 0.1
_WAITS_FOR: dict[steps.Condition, str] = {
    "caught-up": "the service to catch up",
    "worked": "the service to do some work",
    "stored": "the service's records to be stored",
    "intercepted": "a request that the fault affects",
    "blocked": "the service to be blocked",
    "quiet": "the service to be idle",
    "new-leader": "a new leader",
    "rebalanced": "the group to rebalance",
}


def describe(step: steps.Step, context: TrialContext) -> str:
    """For the line that shows progress. Empty for a step that takes no time."""
    match step:
        case steps.Signal() if (step.action == "start") != (step.slot in context.instances.running):
            doing = {"start": "Starting", "kill": "Killing", "stop": "Stopping"}[step.action]
            return f"{doing} {'the service' if step.slot == 1 else 'the second instance'}"
        case steps.KillAtEarlyCommit():
            return "Looking for a commit that covers unfinished work"
        case steps.Send():
            return "Sending messages"
        case steps.Wait() if step.until:
            return f"Waiting for {' or '.join(_WAITS_FOR[each] for each in step.until)}"
        case steps.Wait():
            return "Letting the service work"
        case steps.Break():
            return doing_to_link(step.action, step.link)
        case steps.NodeFault():
            return doing_to(step.action, ["leader" if step.node is None else f"broker-{step.node}"])
    return ""


def play_step(step: steps.Step, context: TrialContext) -> None:
    if text := describe(step, context):
        context.announce(text)
    match step:
        case steps.Send():
            _send(step, context)
        case steps.Flow():
            context.flow = context.usual_flow if step.on else 0
        case steps.Wait():
            _wait(step, context)
        case steps.Break():
            _break(step, context)
        case steps.Heal():
            _heal(step.what, context)
        case steps.Signal(action="start"):
            lifecycle.start(context, step.slot)
        case steps.Signal():
            if instance := context.instances.running.get(step.slot):
                (lifecycle.kill if step.action == "kill" else lifecycle.stop)(context, instance)
        case steps.KillAtEarlyCommit():
            kill_at_early_commit(context)
        case steps.NodeFault():
            context.supervisor.call(protocol.Fault(step.action, [_leader(context) if step.node is None else step.node]))
        case steps.If():
            for each in step.then if _applies(step, context.traits) else ():
                play_step(each, context)
        case _:
            assert_never(step)


def _applies(step: steps.If, traits: Traits) -> bool:
    requests = traits.seen["request"]
    commits_in_transactions = "TxnOffsetCommit" in requests
    return {
        "no-early-commit": not traits.early_commit,
        "offset-commits": "OffsetCommit" in requests or (bool(traits.seen["group"]) and not commits_in_transactions),
        "transactions": traits.transactional,
    }[step.needs]


def _send(step: steps.Send, context: TrialContext) -> None:
    feeder = context.feeder
    with context.synced():
        context.batch_at, context.news_at = context.recorder.now, time.monotonic()
        least = max(len(context.ledger.partitions()), _REPEATED if context.traits.cost < _SLOW_S else 4)
    if step.kind == "good":
        context.batch = feeder.send(max(min(int(step.seconds / context.traits.cost), step.most), least))
    elif step.kind == "again":
        feeder.send_again(context.batch[-_REPEATED:])
    elif step.kind == "failing":
        feeder.send(1, failing=True)
    else:
        feeder.send_poison(step.kind)


def _wait(step: steps.Wait, context: TrialContext) -> None:
    if step.messages:
        context.finishing.wait(step.messages * context.traits.pace)
        return
    began = time.monotonic()
    limit = step.ms / 1000 or LONGEST_WAIT_S
    for _ in context.polls():
        if any(conditions.holds(each, context) for each in step.until):
            if "caught-up" in step.until:
                _measure_pace(context)
            return
        if time.monotonic() - began > limit or (not step.ms and context.quiet > _patience(step, context)):
            break
    if step.missed:
        raise MissedMoment(step.missed)


def _patience(step: steps.Wait, context: TrialContext) -> float:
    return conditions.BLOCKED_AFTER_S if "new-leader" in step.until else conditions.patience(context)


def _measure_pace(context: TrialContext) -> None:
    """Only while no fault has been near, and by the slowest effect."""
    traits = context.traits
    for number, ledger in enumerate(context.recorder.ledgers.values() if context.must_run else ()):
        times = sorted(ledger.messages[id].processed[0].t for id in context.batch if ledger.messages[id].processed)
        if len(times) > 1:
            pace, latency = (times[-1] - times[0]) / (len(times) - 1), times[0] - context.batch_at
            traits.cost = max((times[-1] - context.batch_at) / len(times), traits.cost if number else 1e-6)
            traits.pace = max(pace, traits.pace if number else 0)
            traits.latency = max(latency, traits.latency if number else 0)


def _break(step: steps.Break, context: TrialContext) -> None:
    if (step.action, step.link) == ("delay", "produce") and "0" in context.traits.acks:
        return  # A delayed frame dies with its sender, and this sender has no way to wait for it.
    if step.link == "replication":
        nodes = [_leader(context) if step.broker is None else step.broker]
        fault = protocol.FaultOnLink(step.action, step.link, nodes, inbound=True)
    else:
        fault = protocol.FaultOnLink(step.action, step.link, worker="service", request=step.request, ms=step.ms)
    context.faults[context.supervisor.call(fault)] = step


def _heal(what: str, context: TrialContext) -> None:
    context.heal_links(lambda fault: what in (fault.link, "links", "all"))
    if what == "all":
        context.supervisor.call(protocol.HealAll())
    context.news_at = time.monotonic()


def _leader(context: TrialContext) -> int:
    topic = context.written[0]
    with context.synced():
        leader = context.ledger.all_partitions[topic, 0].leader
    if leader == NO_LEADER:
        raise MissedMoment(f"{topic} has no leader.")
    return leader
