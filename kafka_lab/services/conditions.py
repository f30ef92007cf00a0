"""What a trial waits for. Call these while the context is synced."""

from typing import assert_never

from kafka_lab.history import events as ev
from kafka_lab.ledger.service import ServiceLogs
from kafka_lab.services.context import TrialContext
from kafka_lab.services.steps import Condition

LOST_AFTER_S = 4
"""With no progress for this long, a message is given up that a commit covers and that later ones have passed."""
BLOCKED_AFTER_S = 20
"""The same for messages behind a record that the lab made to be hard."""
STUCK_AFTER_S = 40
"""And for all others. It is longer than the 30 s between the commits of Kafka Streams."""
_WRITES_AND_COMMITS = ("Produce", "OffsetCommit", "EndTxn")


def holds(condition: Condition, context: TrialContext) -> bool:
    ledger, pace = context.ledger, context.traits.pace
    match condition:
        case "caught-up":
            return has_done_the_last(context) and (bool(context.flow) or _is_idle(context))
        case "worked":
            return _has_stored(context) or any(
                id in each.messages and each.messages[id].processed
                for each in context.recorder.ledgers.values()
                for id in context.batch
            )
        case "stored":
            return _has_stored(context)
        case "intercepted":
            caught = ledger.events_of(ev.Intercepted)
            return any(each.fault in context.faults and each.request in _WRITES_AND_COMMITS for each in caught)
        case "blocked":
            return holds("intercepted", context) and context.quiet > 0.5 + 2 * (pace + context.traits.latency)
        case "quiet":
            return context.quiet > 0.2 + 2 * pace
        case "new-leader":
            leaders = [each.leader for each in ledger.all_partitions.values() if each.topic in context.written]
            return all(leader != ev.NO_LEADER and ledger.node_state(leader) == "up" for leader in leaders)
        case "rebalanced":
            return _has_rebalanced(context)
        case _:
            assert_never(condition)


def is_answered(context: TrialContext) -> bool:
    """The lab's own input has all been taken or refused, and the ledgers know."""
    ledger = context.ledger
    return len(ledger.events_of(ev.DeliveryReport)) + len(ledger.events_of(ev.PoisonSent)) == context.feeder.asked


def has_done_the_last(context: TrialContext) -> bool:
    """The last message of each partition has its effects, so the service has passed all before it."""
    last = context.batch[-len(context.ledger.partitions()) :] if context.service.input.topic else context.batch[-4:]
    return all(id in context.ledger.messages for id in last) and context.unresolved().isdisjoint(last)


def patience(context: TrialContext) -> float:
    """For how many seconds without progress it is still too early to give up the unresolved messages."""
    ledger, slack = context.ledger, 2 * (context.traits.pace + context.traits.latency)
    assert isinstance(ledger.storage, ServiceLogs)
    if not context.instances.running:
        return 0
    if not (has_done_the_last(context) and is_answered(context)):
        hard = any((ledger.events_of(ev.PoisonSent), ledger.events_of(ev.FailingSent), context.must_run))
        return (BLOCKED_AFTER_S if hard else STUCK_AFTER_S) + slack
    waiting = any(ledger.storage.waiting(ledger.messages[id]) for id in context.unresolved())
    return (STUCK_AFTER_S if waiting else LOST_AFTER_S) + slack


def _is_idle(context: TrialContext) -> bool:
    """Nothing of the last batch is under way, where the next fault could strike it. Some of it may be lost."""
    finished = context.unresolved().isdisjoint(context.batch) or holds("quiet", context)
    return finished and is_answered(context) and not context.open_writes


def _has_stored(context: TrialContext) -> bool:
    """A broker has the service's record of a message of the last batch."""
    messages, service = context.ledger.messages, context.service
    written = {copy.partition.topic for id in context.batch if id in messages for copy in messages[id].copies}
    return bool(written.intersection(context.written) if context.written else written - {service.input.topic})


def _has_rebalanced(context: TrialContext) -> bool:
    """The second instance reads, or it has been a member for a while and was given nothing."""
    if not (second := context.instances.running.get(2)):
        return False
    seen = (each for each in context.ledger.events_of(ev.ServiceSeen) if each.worker == second.worker)
    beats = [each.t for each in seen if each.fact == "request" and each.value.endswith("Heartbeat")]
    return second.ready or bool(beats and context.recorder.now - beats[0] > 5)
