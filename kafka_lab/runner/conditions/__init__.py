"""The conditions of `scenarios.conditions`, each as an obstacle that a wait looks at until it is gone.

A condition that cannot come true under the run's settings holds at once, so that steps make sense under any.
"""

from collections.abc import Callable
from functools import partial

from kafka_lab.runner import rabbitmq
from kafka_lab.runner.conditions import consumers, own_apps, partitions, producers
from kafka_lab.runner.context import Obstacle, RunContext
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.scenarios.conditions import Condition

_TOTALS: dict[str, Callable[[Snapshot], int]] = {
    "in-log": lambda snapshot: sum(bool(message.copies) for message in snapshot.ledger.messages.values()),
    "processed": lambda snapshot: (counts := snapshot.ledger.counts()).delivered + counts.duplicated,
    "duplicated": lambda snapshot: snapshot.ledger.counts().duplicated,
    "refused": lambda snapshot: snapshot.tally.refused,
    "errors": lambda snapshot: snapshot.tally.errors,
    "intercepted": lambda snapshot: sum(snapshot.tally.intercepted[name] for name in snapshot.ledger.faults),
}


def obstacle_to(condition: Condition, context: RunContext) -> Obstacle:
    """In free play the traffic goes on, so a condition is about the messages that there were when the wait began."""
    sent = producers.Sending(len(context.traffic.orders), context.free_play)
    on_queue = context.recorder.ledger.queue is not None
    stored = rabbitmq.stored if on_queue else sent.stored
    replicated = all_of(stored, sent.answered_or_blocked, partitions.replicated)
    caught_up = all_of(stored, sent.answered_or_blocked, rabbitmq.caught_up if on_queue else consumers.caught_up)
    if condition.name in _TOTALS:
        finished = (partial(own_apps.finished, role) for role in ("producer", "consumer"))
        at_rest = all_of(sent.answered, caught_up if on_queue else consumers.caught_up, *finished)
        if condition.name == "processed":
            at_rest = all_of(at_rest, stored, caught_up)
        return partial(_total, condition, at_rest)
    obstacles: dict[str, Obstacle] = {
        "answered": sent.answered,
        "answered-or-blocked": sent.answered_or_blocked,
        "stored": stored,
        "sent": partial(sent.more, condition.count),
        "replicated": replicated,
        "new-leader": partitions.led,
        "in-sync": partitions.in_sync,
        "isr": partial(partitions.shrunk, condition.count),
        "flushed": lambda snapshot: partitions.flushed(snapshot, context.remote.flushed),
        "expired": partitions.expired,
        "compacted": partial(partitions.compacted, context.traffic.last_send),
        "assigned": consumers.assigned,
        "caught-up": caught_up,
        "stalled": lambda snapshot: "" if consumers.stalled(snapshot) else caught_up(snapshot),
        "committed": consumers.committed,
        "pushed": rabbitmq.pushed,
        "elapsed": partial(_elapsed, context.recorder.now + condition.count / 1000),
        "event": lambda snapshot: "" if condition.event in snapshot.tally.happened else "it has not happened",
    }
    return obstacles[condition.name]


def all_of(*obstacles: Obstacle) -> Obstacle:
    return lambda snapshot: next((saw for obstacle in obstacles if (saw := obstacle(snapshot))), "")


def any_of(*obstacles: Obstacle) -> Obstacle:
    def obstacle(snapshot: Snapshot) -> str:
        seen = [each(snapshot) for each in obstacles]
        return " and ".join(seen) if all(seen) else ""

    return obstacle


def _total(condition: Condition, at_rest: Obstacle, snapshot: Snapshot) -> str:
    """A count cannot grow any more once every message is answered and read, and no app holds one."""
    count = _TOTALS[condition.name](snapshot)
    grows_at_rest = condition.name == "duplicated" or (condition.name == "intercepted" and _redialling(snapshot))
    if count >= condition.count or (not grows_at_rest and not at_rest(snapshot) and _calm(snapshot)):
        return ""
    return f"the count is {count}"


def _redialling(snapshot: Snapshot) -> bool:
    """A client that is cut off from every broker keeps trying to connect, even with nothing to send."""
    cuts = (
        fault for each in snapshot.workers if not each.frozen for fault in snapshot.barriers("client", worker=each.name)
    )
    return any(fault.action == "cut" and not fault.nodes for fault in cuts)


def _calm(snapshot: Snapshot) -> bool:
    return (
        not snapshot.ledger.started.free_play and not consumers.stalled(snapshot) and not consumers.assigned(snapshot)
    )


def _elapsed(end: float, snapshot: Snapshot) -> str:
    return f"{end - snapshot.now:.0f} s are left" if snapshot.now < end else ""
