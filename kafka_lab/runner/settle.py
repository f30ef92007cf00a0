"""Brings a run to rest, so that its counts are final: faults healed, producers done, replicas agreeing, log read."""

from functools import partial

from kafka_lab.history.events import Caption, ClientNotice, Settling, role_of, seat_of
from kafka_lab.runner import rabbitmq
from kafka_lab.runner.conditions import consumers, own_apps
from kafka_lab.runner.context import Obstacle, RunContext
from kafka_lab.runner.plan import roles
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.runner.steps import heal_workers
from kafka_lab.runner.workers import Unsettled, app_error, has_crashed
from kafka_lab.runtime.waiting import TimedOut

UNSTEADY_SECONDS = 1.0
"""A consumer learns that it has lost its place from its next heartbeat or metadata, and two of each take this long."""
WATCHDOG_SECONDS = 15
HOLDING_SECONDS = 10
"""How long an app may hold messages with nothing moving, as one does that writes on a timer, before it is ended."""
SHUTDOWN_SECONDS = 20


def settle(context: RunContext) -> None:
    """Raises Unsettled with the reason."""
    context.recorder.record(Settling())
    context.recorder.flush()
    try:
        context.announce("Healing the cluster")
        heal_workers(context)
        if not context.shared:
            context.remote.heal()
        context.workers.heal(restarts=1)
        context.announce("Letting the producer finish")
        _finish_producers(context)
        context.wait("the replicas to agree", lambda snapshot: _still_writing(snapshot) or context.remote.out_of_sync())
        context.announce("Letting the consumer catch up")
        _drain(context)
        _end_consumers(context)
    except TimedOut as late:
        raise Unsettled(str(late)) from None


def _finish_producers(context: RunContext) -> None:
    workers = context.workers
    # Only a successor can end the transaction that a dead producer left open.
    open_transaction = context.see(lambda snapshot: any(each.open_transactions() for each in snapshot.written))
    for slot in [slot for slot in workers.slots.values() if role_of(slot.name) == "producer" and slot.workers]:
        if slot.worker.killed and (slot.worker.untaken or open_transaction):
            workers.fill(slot)

    if "producer" in workers.setup.own_apps:
        context.wait("the producer to send what it holds", _within_reason(context, "producer"))

    def obstacle(snapshot: Snapshot) -> str:
        for worker in snapshot.working("producer"):
            if not worker.stopping:
                worker.stop()
        for worker in snapshot.working("producer"):
            left = snapshot.ledger.unanswered[worker.name] + len(worker.untaken)
            return f"{worker.name} still has {left} messages in hand"
        return ""

    context.wait("the producer to finish", obstacle)
    _give_up_on_crashes(context, "producer")


def _still_writing(snapshot: Snapshot) -> str:
    writers = [worker for worker in snapshot.in_flight if role_of(worker) == "producer"]
    return f"a broker has yet to read all that {writers[0]} sent" if writers else ""


def _drain(context: RunContext) -> None:
    readers = [role for role in roles(context.workers.setup) if role != "producer"]
    for role in readers:
        if not [worker for worker in context.workers.living(role) if not worker.stopping]:
            slot = context.workers.slot(role)
            slot.restarts = 0 if slot.workers and has_crashed(slot.worker) else slot.restarts
            context.workers.fill(slot)
    at_rest_since = None
    at_the_end = rabbitmq.AtTheEnd(context.remote.mark_end) if context.recorder.ledger.queue else consumers.at_the_end
    finished = _within_reason(context, "consumer")

    def obstacle(snapshot: Snapshot) -> str:
        nonlocal at_rest_since
        if not all(map(snapshot.working, readers)):
            return ""
        if saw := at_the_end(snapshot) or finished(snapshot) or context.remote.out_of_sync():
            at_rest_since = None
            return saw
        first_look, at_rest_since = at_rest_since is None, at_rest_since or snapshot.now
        unsure = _may_have_lost_its_place(snapshot) and snapshot.now - at_rest_since < UNSTEADY_SECONDS
        return "it has only just got there" if first_look or unsure else ""

    what = "the consumer to reach the end of the log"
    try:
        context.wait(what, obstacle, WATCHDOG_SECONDS)
    except TimedOut:
        _replace_the_stuck(context, readers)
        context.wait(what, obstacle, WATCHDOG_SECONDS)
    for role in readers:
        if not context.workers.living(role):
            _give_up_on_crashes(context, role)
            raise Unsettled(f"No {role} is left to read the rest of the log.")


def _within_reason(context: RunContext, role: str) -> Obstacle:
    """Holds once the app has nothing in hand, or has done nothing about it for HOLDING_SECONDS."""
    last, since, told = "", 0.0, False

    def obstacle(snapshot: Snapshot) -> str:
        nonlocal last, since, told
        saw = own_apps.finished(role, snapshot)
        if saw != last:
            last, since, told = saw, snapshot.now, False
        if saw and snapshot.now - since > HOLDING_SECONDS:
            if not told:
                told = True
                context.recorder.record(
                    Caption(text=f"For {HOLDING_SECONDS} s the {role} has kept work without doing it.")
                )
            return ""
        return saw

    return obstacle


def _end_consumers(context: RunContext) -> None:
    """What an app does on its way out counts. One of the lab's own does nothing then but commit."""
    if "consumer" not in context.workers.setup.own_apps and not context.see(
        lambda snapshot: snapshot.ledger.uncommitted()
    ):
        return
    context.announce("Ending the consumer")
    workers = context.workers.living("consumer")
    for worker in workers:
        worker.stop()
    processed = partial(
        context.look, lambda ledger: sum(len(message.processed) for message in ledger.messages.values())
    )
    for worker in workers:
        before = processed()
        while not worker.ended.wait(SHUTDOWN_SECONDS):
            worker.tell("status")
            if before == (before := processed()):
                worker.await_answer(1)
                where = f" It is at {worker.status.at}." if worker.status.at else ""
                raise Unsettled(f"The consumer had not ended {SHUTDOWN_SECONDS} s after it was told to.{where}")
    processed()


def _may_have_lost_its_place(snapshot: Snapshot) -> bool:
    if snapshot.tally.unsteady:
        return True
    read = (message for message in snapshot.ledger.messages.values() if message.received)
    return any(copy.gone and copy.record.offset >= copy.partition.start for message in read for copy in message.copies)


def _replace_the_stuck(context: RunContext, readers: list[str]) -> None:
    """A real client can hang for good inside a call, on a cluster that has long healed."""
    for worker in context.workers.living(*readers):
        if call := worker.status.inside:
            text = f"hung in {call} on a healthy cluster, and was replaced"
            context.recorder.record(ClientNotice(worker=worker.name, kind="replaced", text=text))
            worker.kill()
            context.workers.fill(context.workers.slot(seat_of(worker.name)))


def _give_up_on_crashes(context: RunContext, role: str) -> None:
    for slot in context.workers.slots.values():
        if role_of(slot.name) == role and slot.workers and has_crashed(slot.worker) and slot.worker.raised:
            if role in context.workers.setup.own_apps:
                raise app_error(slot.worker)
            raise Unsettled(f"{slot.name} crashes each time that it is started: {slot.worker.raised.summary}")
