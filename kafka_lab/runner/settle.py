"""Brings a run to rest, so that its counts are final: faults healed, producers done, replicas agreeing, log read."""

from collections.abc import Callable, Sequence
from functools import partial

from kafka_lab.history.events import (
    Caption,
    ClientNotice,
    FaultChanged,
    Produced,
    Settling,
    TransactionEnded,
    WorkerChanged,
)
from kafka_lab.history.participants import Role
from kafka_lab.runner.conditions import own_apps
from kafka_lab.runner.conditions.partitions import may_have_read_what_is_gone
from kafka_lab.runner.context import RunContext
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.runner.steps import heal_workers
from kafka_lab.runner.workers import Unsettled, app_error, has_crashed
from kafka_lab.runtime.waiting import Met, NotYet, TimedOut
from kafka_lab.supervisor import protocol

UNSTEADY_SECONDS = 1.0
"""A consumer learns that it has lost its place from its next heartbeat or metadata, and two of each take this long."""
WATCHDOG_SECONDS = 15
HOLDING_SECONDS = 10
"""How long an app may hold messages with nothing moving, as one does that writes on a timer, before it is ended."""
SHUTDOWN_SECONDS = 20
MARKER_SECONDS = 1
"""A producer can die after it has asked for a commit, and the coordinator then still writes the markers."""


def settle(context: RunContext) -> None:
    """Raises Unsettled with the reason."""
    context.recorder.record(Settling())
    context.recorder.flush()
    try:
        context.announce("Healing the cluster")
        heal_workers(context)
        if not context.shared:
            context.supervisor.call(protocol.HealAll())
        context.workers.heal(restarts=1)
        context.announce("Letting the producer finish")
        _finish_producers(context)
        in_sync = partial(context.supervisor.call, protocol.InSync())
        context.wait("the replicas to agree", lambda snapshot: _all_written(snapshot) and in_sync())
        context.announce("Letting the consumer catch up")
        _drain(context)
        _end_consumers(context)
    except TimedOut as late:
        raise Unsettled(str(late)) from None


def _finish_producers(context: RunContext) -> None:
    workers = context.workers
    # Only a successor can end the transaction that a dead producer left open.
    with context.synced() as snapshot:
        open_transaction = any(each.open_transactions() for each in snapshot.written)
    for slot in [slot for slot in workers.slots.values() if slot.id.role == "producer" and slot.workers]:
        if slot.worker.killed and (slot.worker.untaken or open_transaction):
            workers.start(slot)

    if "producer" in workers.setup.own_apps:
        context.wait("the producer to send what it holds", _finished_or_idle(context, "producer"))

    def stop_all(snapshot: Snapshot) -> Met:
        """One that crashes meanwhile is replaced, and its replacement has to be stopped too."""
        for process in workers.living("producer"):
            if not process.stopping:
                process.stop()
        for worker in snapshot.working("producer"):
            left = snapshot.ledger.unanswered[worker.id] + worker.untaken
            return NotYet(f"{worker.id} still has {left} messages in hand")
        return True

    context.wait("the producer to finish", stop_all)
    _give_up_on_crashes(context, "producer")


def _all_written(snapshot: Snapshot) -> Met:
    writers = [worker for worker in snapshot.in_flight if worker.role == "producer"]
    return not writers or NotYet(f"a broker has yet to read all that {writers[0]} sent")


def _drain(context: RunContext) -> None:
    readers: list[Role] = [role for role in context.workers.setup.roles if role != "producer"]
    for role in readers:
        if not [worker for worker in context.workers.living(role) if not worker.stopping]:
            slot = context.workers.slot(role)
            slot.restarts = 0 if slot.workers and has_crashed(slot.worker) else slot.restarts
            context.workers.start(slot)
    _refuse_to_wait_for_a_transaction(context)
    at_rest_since = None
    finished, read_to_the_end = _finished_or_idle(context, "consumer"), context.driver.read_to_the_end

    def at_rest(snapshot: Snapshot) -> Met:
        nonlocal at_rest_since
        if not all(map(snapshot.working, readers)):
            return True
        if not (met := read_to_the_end(snapshot) and finished(snapshot) and context.supervisor.call(protocol.InSync())):
            at_rest_since = None
            return met
        first_time, at_rest_since = at_rest_since is None, at_rest_since or snapshot.now
        unsure = _may_have_lost_its_place(snapshot) and snapshot.now - at_rest_since < UNSTEADY_SECONDS
        return not (first_time or unsure) or NotYet("it has only just got there")

    what = "the consumer to reach the end of the log"
    try:
        context.wait(what, at_rest, WATCHDOG_SECONDS)
    except TimedOut:
        _replace_the_stuck(context, readers)
        context.wait(what, at_rest, WATCHDOG_SECONDS)
    for role in readers:
        if not context.workers.living(role):
            _give_up_on_crashes(context, role)
            raise Unsettled(f"No {role} is left to read the rest of the log.")


def _refuse_to_wait_for_a_transaction(context: RunContext) -> None:
    """Every producer has ended, so only its timeout can end a transaction that one of them left open."""
    setup = context.workers.setup
    timeout = setup.number("producer.transaction.timeout.ms")
    if "stage" in setup.roles or setup["consumer.isolation.level"] != "read_committed":
        return
    with context.synced() as snapshot:
        if timeout <= 2000 * WATCHDOG_SECONDS or not _abandoned_transaction(snapshot):
            return
    began = snapshot.now

    def held_up(snapshot: Snapshot) -> Met:
        waited = snapshot.now - began > MARKER_SECONDS or NotYet("a transaction is open")
        return not _abandoned_transaction(snapshot) or (waited and context.driver.caught_up(snapshot))

    context.wait("the consumer to reach the last stable offset", held_up)
    with context.synced() as snapshot:
        if place := _abandoned_transaction(snapshot):
            raise Unsettled(
                f"The transaction that begins at {place} is still open, and its producer is gone. A read_committed "
                f"consumer cannot read past it until the coordinator aborts it, at transaction.timeout.ms={timeout}."
            )


def _abandoned_transaction(snapshot: Snapshot) -> str:
    """Where the first one begins that is open, and that no producer has asked to end."""
    ended = {(each.worker, id) for each in snapshot.ledger.events_of(TransactionEnded) for id in each.ids}
    abandoned = {each.id for each in snapshot.ledger.events_of(Produced) if (each.worker, each.id) not in ended}
    for partition in snapshot.ledger.partitions():
        for offset in sorted(partition.open_transactions()):
            if any(copy.record.id in abandoned for copy in partition.copies[offset]):
                return f"offset {offset} of partition {partition.number}"
    return ""


def _finished_or_idle(context: RunContext, role: Role) -> Callable[[Snapshot], Met]:
    """Holds once the app has nothing in hand, or has done nothing about it for HOLDING_SECONDS."""
    last: Met = True
    since, told = 0.0, False

    def finished(snapshot: Snapshot) -> Met:
        nonlocal last, since, told
        met = own_apps.finished(role, snapshot)
        if met != last:
            last, since, told = met, snapshot.now, False
        if met or snapshot.now - since <= HOLDING_SECONDS:
            return met
        if not told:
            told = True
            context.recorder.record(Caption(text=f"For {HOLDING_SECONDS} s the {role} has kept work without doing it."))
        return True

    return finished


def _end_consumers(context: RunContext) -> None:
    """What an app does on its way out counts. One of the lab's own does nothing then but commit."""
    if "consumer" not in context.workers.setup.own_apps:
        with context.synced() as snapshot:
            if not snapshot.ledger.uncommitted():
                return
    context.announce("Ending the consumer")
    workers = context.workers.living("consumer")
    for worker in workers:
        worker.stop()

    def processed() -> int:
        with context.ledger() as ledger:
            return sum(len(message.processed) for message in ledger.messages.values())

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
    frozen = any(change.state == "frozen" for change in snapshot.ledger.events_of(WorkerChanged))
    if frozen or any(fault.link == "client" for fault in snapshot.ledger.events_of(FaultChanged)):
        return True
    return may_have_read_what_is_gone(snapshot.ledger)


def _replace_the_stuck(context: RunContext, readers: Sequence[Role]) -> None:
    """A real client can hang for good inside a call, on a cluster that has long healed."""
    for worker in context.workers.living(*readers):
        if call := worker.status.inside:
            text = f"hung in {call} on a healthy cluster, and was replaced"
            context.recorder.record(ClientNotice(worker=worker.id, kind="replaced", text=text))
            worker.kill()
            context.workers.start(context.workers.slot(worker.id.slot))


def _give_up_on_crashes(context: RunContext, role: Role) -> None:
    for slot in context.workers.slots.values():
        if slot.id.role == role and slot.workers and has_crashed(slot.worker) and slot.worker.raised:
            if role in context.workers.setup.own_apps and slot.worker.raised.kind != "poison":
                raise app_error(slot.worker)
            raise Unsettled(f"{slot.id} crashes each time that it is started: {slot.worker.raised.summary}")
