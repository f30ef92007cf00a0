"""The conditions of `scenarios.conditions`, each as an obstacle that a wait looks at until it is gone.

A condition that cannot come true under the run's settings holds at once, so that steps make sense under any.
"""

from collections.abc import Callable
from functools import partial

from kafka_lab.experiment.rig import Obstacle, Rig
from kafka_lab.experiment.scene import Scene
from kafka_lab.experiment.waits import consuming, holding, queueing, sending, storing
from kafka_lab.scenarios.conditions import Condition

_TOTALS: dict[str, Callable[[Scene], int]] = {
    "in-log": lambda scene: sum(bool(trail.copies) for trail in scene.ledger.trails.values()),
    "processed": lambda scene: (counts := scene.ledger.counts()).delivered + counts.duplicated,
    "duplicated": lambda scene: scene.ledger.counts().duplicated,
    "refused": lambda scene: scene.tally.refused,
    "errors": lambda scene: scene.tally.errors,
    "intercepted": lambda scene: sum(scene.tally.intercepted[name] for name in scene.ledger.faults),
}


def obstacle_to(condition: Condition, rig: Rig) -> Obstacle:
    """In free play the traffic goes on, so a condition is about the messages that there were when the wait began."""
    sent = sending.Sending(len(rig.traffic.orders), rig.free_play)
    on_queue = rig.recorder.ledger.queue is not None
    stored = queueing.stored if on_queue else sent.stored
    replicated = all_of(stored, sent.answered_or_blocked, storing.replicated)
    caught_up = all_of(stored, sent.answered_or_blocked, queueing.caught_up if on_queue else consuming.caught_up)
    if condition.name in _TOTALS:
        finished = (partial(holding.finished, role) for role in ("producer", "consumer"))
        at_rest = all_of(sent.answered, caught_up if on_queue else consuming.caught_up, *finished)
        if condition.name == "processed":
            at_rest = all_of(at_rest, stored, caught_up)
        return partial(_total, condition, at_rest)
    obstacles: dict[str, Obstacle] = {
        "answered": sent.answered,
        "answered-or-blocked": sent.answered_or_blocked,
        "stored": stored,
        "sent": partial(sent.more, condition.count),
        "replicated": replicated,
        "new-leader": storing.led,
        "in-sync": storing.in_sync,
        "isr": partial(storing.shrunk, condition.count),
        "flushed": lambda scene: storing.flushed(scene, rig.remote.flushed),
        "expired": storing.expired,
        "compacted": partial(storing.compacted, rig.traffic.last_send),
        "assigned": consuming.assigned,
        "caught-up": caught_up,
        "stalled": lambda scene: "" if consuming.stalled(scene) else caught_up(scene),
        "committed": consuming.committed,
        "pushed": queueing.pushed,
        "elapsed": partial(_elapsed, rig.recorder.now + condition.count / 1000),
        "event": lambda scene: "" if condition.event in scene.tally.happened else "it has not happened",
    }
    return obstacles[condition.name]


def all_of(*obstacles: Obstacle) -> Obstacle:
    return lambda scene: next((saw for obstacle in obstacles if (saw := obstacle(scene))), "")


def any_of(*obstacles: Obstacle) -> Obstacle:
    def obstacle(scene: Scene) -> str:
        seen = [each(scene) for each in obstacles]
        return " and ".join(seen) if all(seen) else ""

    return obstacle


def _total(condition: Condition, at_rest: Obstacle, scene: Scene) -> str:
    """A count cannot grow any more once every message is answered and read, and no app holds one."""
    count = _TOTALS[condition.name](scene)
    grows_at_rest = condition.name == "duplicated" or (condition.name == "intercepted" and _redialling(scene))
    if count >= condition.count or (not grows_at_rest and not at_rest(scene) and _calm(scene)):
        return ""
    return f"the count is {count}"


def _redialling(scene: Scene) -> bool:
    """A client that is cut off from every broker keeps trying to connect, even with nothing to send."""
    cuts = (fault for each in scene.workers if not each.frozen for fault in scene.barriers("client", worker=each.name))
    return any(fault.action == "cut" and not fault.nodes for fault in cuts)


def _calm(scene: Scene) -> bool:
    return not scene.ledger.began.free_play and not consuming.stalled(scene) and not consuming.assigned(scene)


def _elapsed(end: float, scene: Scene) -> str:
    return f"{end - scene.now:.0f} s are left" if scene.now < end else ""
