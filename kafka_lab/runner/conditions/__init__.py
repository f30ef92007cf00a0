"""When each of `scenarios.conditions` holds. All are pure functions of a snapshot.

A condition that cannot come true under the run's settings holds at once, so that steps make sense under any.
"""

from typing import assert_never

from kafka_lab.history import events as ev
from kafka_lab.runner.conditions import consumers, own_apps, partitions, producers
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.snapshot import Snapshot, WaitStart, has_happened
from kafka_lab.runtime.waiting import Met, NotYet
from kafka_lab.scenarios.conditions import Condition, Count, Counted, Happened, State


def holds(condition: Condition, snapshot: Snapshot, since: WaitStart) -> Met:
    match condition:
        case State():
            return _is_in(condition, snapshot, since)
        case Counted(count, number):
            return _has_reached(count, number, snapshot, since)
        case Happened(event):
            return has_happened(event, snapshot.ledger) or NotYet("it has not happened")


def _is_in(state: State, snapshot: Snapshot, since: WaitStart) -> Met:
    match state:
        case State.ANSWERED:
            return producers.answered(snapshot, since)
        case State.ANSWERED_OR_BLOCKED:
            return producers.answered_or_blocked(snapshot, since)
        case State.STORED:
            return _driver(snapshot).stored(snapshot, since)
        case State.REPLICATED:
            return _left_the_producers(snapshot, since) and partitions.replicated(snapshot)
        case State.NEW_LEADER:
            return partitions.have_leaders(snapshot)
        case State.IN_SYNC:
            return partitions.in_sync(snapshot)
        case State.FLUSHED:
            return partitions.flushed(snapshot)
        case State.EXPIRED:
            return partitions.expired(snapshot)
        case State.COMPACTED:
            return partitions.compacted(snapshot, since)
        case State.ASSIGNED:
            return consumers.assigned(snapshot)
        case State.CAUGHT_UP:
            return _caught_up(snapshot, since)
        case State.STALLED:
            return consumers.any_stalled(snapshot) or _caught_up(snapshot, since)
        case State.COMMITTED:
            return consumers.committed(snapshot)
        case State.PUSHED:
            return _driver(snapshot).pushed(snapshot)


def _has_reached(count: Count, number: int, snapshot: Snapshot, since: WaitStart) -> Met:
    ledger = snapshot.ledger
    match count:
        case Count.SENT:
            return producers.sent_more(number, snapshot, since)
        case Count.ELAPSED:
            left = since.t + number / 1000 - snapshot.now
            return left <= 0 or NotYet(f"{left:.0f} s are left")
        case Count.ISR:
            return partitions.isr_at_most(number, snapshot)
        case Count.IN_LOG:
            total = sum(bool(message.copies) for message in ledger.messages.values())
        case Count.PROCESSED:
            total = snapshot.ledger.processed
        case Count.DUPLICATED:
            total = ledger.counts().duplicated
        case Count.REFUSED:
            total = len(ledger.events_of(ev.ProduceRefused))
        case Count.ERRORS:
            total = sum(bool(report.error) for report in ledger.events_of(ev.DeliveryReport))
        case Count.INTERCEPTED:
            total = sum(caught.fault in ledger.faults for caught in ledger.events_of(ev.Intercepted))
        case _:
            assert_never(count)
    return total >= number or _cannot_grow(count, snapshot, since) or NotYet(f"the count is {total}")


def _cannot_grow(count: Count, snapshot: Snapshot, since: WaitStart) -> bool:
    """Most counts stand still once every message is answered and read, and no app holds one."""
    if count is Count.DUPLICATED or (count is Count.INTERCEPTED and _reconnecting(snapshot)):
        return False
    return bool(
        not snapshot.ledger.started.free_play
        and not consumers.any_stalled(snapshot)
        and consumers.assigned(snapshot)
        and producers.answered(snapshot, since)
        and _driver(snapshot).at_rest(snapshot, since)
        and own_apps.finished("producer", snapshot)
        and own_apps.finished("consumer", snapshot)
        and (count is not Count.PROCESSED or _caught_up(snapshot, since))
    )


def _reconnecting(snapshot: Snapshot) -> bool:
    """A client that is cut off from every broker keeps trying to connect, even with nothing to send."""
    awake = (worker for worker in snapshot.workers if not worker.frozen)
    cuts = (fault for worker in awake for fault in snapshot.barriers("client", worker=worker.id))
    return any(fault.action == "cut" and not fault.nodes for fault in cuts)


def _left_the_producers(snapshot: Snapshot, since: WaitStart) -> Met:
    return _driver(snapshot).stored(snapshot, since) and producers.answered_or_blocked(snapshot, since)


def _caught_up(snapshot: Snapshot, since: WaitStart) -> Met:
    return _left_the_producers(snapshot, since) and _driver(snapshot).caught_up(snapshot)


def _driver(snapshot: Snapshot) -> type[BrokerDriver]:
    driver: type[BrokerDriver] = snapshot.ledger.broker.load("driver")
    return driver
