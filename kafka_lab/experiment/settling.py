"""Brings a run to rest, so that its counts are final: faults healed, producers done, replicas agreeing, log read."""

from functools import partial

from kafka_lab.experiment.actions import heal_workers
from kafka_lab.experiment.crew import Unsettled, app_error, has_crashed
from kafka_lab.experiment.plan import roles
from kafka_lab.experiment.rig import Obstacle, Rig
from kafka_lab.experiment.scene import Scene
from kafka_lab.experiment.waits import consuming, holding, queueing
from kafka_lab.ledger.events import Noticed, Said, Settling, role_of, seat_of
from kafka_lab.runtime.waiting import TimedOut

UNSTEADY_SECONDS = 1.0
"""A consumer learns that it has lost its place from its next heartbeat or metadata, and two of each take this long."""
WATCHDOG_SECONDS = 15
HOLDING_SECONDS = 10
"""How long an app may hold messages with nothing moving, as one does that writes on a timer, before it is ended."""
SHUTDOWN_SECONDS = 20


def settle(rig: Rig) -> None:
    """Raises Unsettled with the reason."""
    rig.recorder.record(Settling())
    rig.recorder.flush()
    try:
        rig.announce("Healing the cluster")
        heal_workers(rig)
        if not rig.shared:
            rig.remote.heal()
        rig.crew.heal(restarts=1)
        rig.announce("Letting the producer finish")
        _finish_producers(rig)
        rig.wait("the replicas to agree", lambda scene: _still_writing(scene) or rig.remote.out_of_sync())
        rig.announce("Letting the consumer catch up")
        _drain(rig)
        _end_consumers(rig)
    except TimedOut as late:
        raise Unsettled(str(late)) from None


def _finish_producers(rig: Rig) -> None:
    crew = rig.crew
    # Only a successor can end the transaction that a dead producer left open.
    open_transaction = rig.see(lambda scene: any(each.open_transactions() for each in scene.written))
    for seat in [seat for seat in crew.seats.values() if role_of(seat.name) == "producer" and seat.workers]:
        if seat.worker.killed and (seat.worker.untaken or open_transaction):
            crew.fill(seat)

    if "producer" in crew.setup.own_apps:
        rig.wait("the producer to send what it holds", _within_reason(rig, "producer"))

    def obstacle(scene: Scene) -> str:
        for worker in scene.working("producer"):
            if not worker.stopping:
                worker.stop()
        for worker in scene.working("producer"):
            left = scene.ledger.unanswered[worker.name] + len(worker.untaken)
            return f"{worker.name} still has {left} messages in hand"
        return ""

    rig.wait("the producer to finish", obstacle)
    _give_up_on_crashes(rig, "producer")


def _still_writing(scene: Scene) -> str:
    writers = [worker for worker in scene.in_flight if role_of(worker) == "producer"]
    return f"a broker has yet to read all that {writers[0]} sent" if writers else ""


def _drain(rig: Rig) -> None:
    readers = [role for role in roles(rig.crew.setup) if role != "producer"]
    for role in readers:
        if not [worker for worker in rig.crew.living(role) if not worker.stopping]:
            seat = rig.crew.seat(role)
            seat.restarts = 0 if seat.workers and has_crashed(seat.worker) else seat.restarts
            rig.crew.fill(seat)
    at_rest_since = None
    at_the_end = queueing.AtTheEnd(rig.remote.mark_end) if rig.recorder.ledger.queue else consuming.at_the_end
    finished = _within_reason(rig, "consumer")

    def obstacle(scene: Scene) -> str:
        nonlocal at_rest_since
        if not all(map(scene.working, readers)):
            return ""
        if saw := at_the_end(scene) or finished(scene) or rig.remote.out_of_sync():
            at_rest_since = None
            return saw
        first_look, at_rest_since = at_rest_since is None, at_rest_since or scene.now
        unsure = _may_have_lost_its_place(scene) and scene.now - at_rest_since < UNSTEADY_SECONDS
        return "it has only just got there" if first_look or unsure else ""

    what = "the consumer to reach the end of the log"
    try:
        rig.wait(what, obstacle, WATCHDOG_SECONDS)
    except TimedOut:
        _replace_the_stuck(rig, readers)
        rig.wait(what, obstacle, WATCHDOG_SECONDS)
    for role in readers:
        if not rig.crew.living(role):
            _give_up_on_crashes(rig, role)
            raise Unsettled(f"No {role} is left to read the rest of the log.")


def _within_reason(rig: Rig, role: str) -> Obstacle:
    """Holds once the app has nothing in hand, or has done nothing about it for HOLDING_SECONDS."""
    last, since, told = "", 0.0, False

    def obstacle(scene: Scene) -> str:
        nonlocal last, since, told
        saw = holding.finished(role, scene)
        if saw != last:
            last, since, told = saw, scene.now, False
        if saw and scene.now - since > HOLDING_SECONDS:
            if not told:
                told = True
                rig.recorder.record(Said(text=f"For {HOLDING_SECONDS} s the {role} has kept work without doing it."))
            return ""
        return saw

    return obstacle


def _end_consumers(rig: Rig) -> None:
    """What an app does on its way out counts. One of the lab's own does nothing then but commit."""
    if "consumer" not in rig.crew.setup.own_apps and not rig.see(lambda scene: scene.ledger.uncommitted()):
        return
    rig.announce("Ending the consumer")
    workers = rig.crew.living("consumer")
    for worker in workers:
        worker.stop()
    processed = partial(rig.look, lambda ledger: sum(len(trail.processed) for trail in ledger.trails.values()))
    for worker in workers:
        before = processed()
        while not worker.ended.wait(SHUTDOWN_SECONDS):
            worker.tell("status")
            if before == (before := processed()):
                worker.await_answer(1)
                where = f" It is at {worker.status.at}." if worker.status.at else ""
                raise Unsettled(f"The consumer had not ended {SHUTDOWN_SECONDS} s after it was told to.{where}")
    processed()


def _may_have_lost_its_place(scene: Scene) -> bool:
    if scene.tally.unsteady:
        return True
    read = (trail for trail in scene.ledger.trails.values() if trail.received)
    return any(copy.gone and copy.record.offset >= copy.partition.start for trail in read for copy in trail.copies)


def _replace_the_stuck(rig: Rig, readers: list[str]) -> None:
    """A real client can hang for good inside a call, on a cluster that has long healed."""
    for worker in rig.crew.living(*readers):
        if call := worker.status.inside:
            text = f"hung in {call} on a healthy cluster, and was replaced"
            rig.recorder.record(Noticed(worker=worker.name, kind="replaced", text=text))
            worker.kill()
            rig.crew.fill(rig.crew.seat(seat_of(worker.name)))


def _give_up_on_crashes(rig: Rig, role: str) -> None:
    for seat in rig.crew.seats.values():
        if role_of(seat.name) == role and seat.workers and has_crashed(seat.worker) and seat.worker.raised:
            if role in rig.crew.setup.own_apps:
                raise app_error(seat.worker)
            raise Unsettled(f"{seat.name} crashes each time that it is started: {seat.worker.raised.summary}")
