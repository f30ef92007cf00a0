"""Which brokers held each stored record of a message, and how they came to lose it."""

from collections.abc import Iterator
from itertools import pairwise
from math import inf
from weakref import WeakKeyDictionary

from kafka_lab.explain import words
from kafka_lab.explain.evidence import INSTANT, Evidence, Line
from kafka_lab.explain.producer import attempts_of, caught
from kafka_lab.history import events as ev
from kafka_lab.ledger.disturbances import disturbances
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.partitions import Copy

_TOLD_COPIES = 3
_LATE_SECONDS = 1.0
_unplanned: WeakKeyDictionary[Ledger, tuple[int, dict[ev.PartitionState, int]]] = WeakKeyDictionary()


def storing(evidence: Evidence) -> Iterator[Line]:
    for topic in evidence.topics.values():
        copies = evidence.copies_in(topic)
        latest = inf
        for number, copy in reversed(list(enumerate(copies))):
            latest = min(evidence.stored_at(copy), latest - 2 * INSTANT)
            if number >= _TOLD_COPIES - 1 and copy is not copies[-1]:
                continue
            yield latest, _stored(evidence, copy, copies[:number])
            yield from _losses(evidence, copy)
            yield from _abort(evidence, copy)
    yield from _deduplicated(evidence)
    yield from _disturbed(evidence)


def _unplanned_elections(ledger: Ledger) -> dict[ev.PartitionState, int]:
    """Each with the broker that it deposed. Kept until the ledger grows, as a page tells many stories of one."""
    size = len(ledger.events)
    if ledger not in _unplanned or _unplanned[ledger][0] != size:
        deposed = (each for each in disturbances(ledger.events[:size]) if each.kind == "deposed")
        _unplanned[ledger] = size, {state: node for _, node, state in deposed if isinstance(state, ev.PartitionState)}
    return _unplanned[ledger][1]


def _disturbed(evidence: Evidence) -> Iterator[Line]:
    """The unplanned elections while the message was on its way, and any that it did not survive."""
    for state, deposed in _unplanned_elections(evidence.ledger).items():
        copies = [copy for copy in evidence.copies_in(state.topic) if copy.partition.number == state.partition]
        fatal = [election[0] for copy in copies if copy.gone and (election := takeover(evidence, copy))]
        end = max(event.t for event in (*evidence.message.events, *fatal))
        if state in fatal or (copies and evidence.message.sent.t <= state.t <= end):
            cause = "No planned fault explains that: the machine may have been too busy."
            yield state.t - INSTANT, f"Broker {deposed} lost its leadership. {cause}"


def _stored(evidence: Evidence, copy: Copy, earlier: list[Copy]) -> str:
    writer, place = evidence.writer(copy), evidence.place_of(copy)
    inside = ", inside a transaction" if copy.transaction != "none" else ""
    if not earlier:
        return f"Broker {writer}, the leader, stored it at {place}{inside}. {_replication(evidence, copy)}"
    nth = "again" if len(earlier) == 1 else f"as record number {len(earlier) + 1}"
    calls = [e for e in evidence.message.events if isinstance(e, ev.Produced) and e.topic == copy.partition.topic]
    calls = [call for call in calls if call.t <= evidence.stored_at(copy)]
    if calls and calls[-1].worker.role == "consumer":
        return f"Broker {writer} stored that as a new record, at {place}{inside}."
    if len(calls) > len(earlier):
        numbered = copy.record.producer_id >= 0 and not inside
        note = " Idempotence only catches the client's own retries." if numbered else ""
        return f"Broker {writer} stored it {nth}, at {place}{inside}.{note}"
    if calls and all(other.gone and not other.compacted for other in earlier):
        return f"The client had no acknowledgement, so it retried, and broker {writer} stored it at {place}{inside}."
    if not calls or any(evidence.copy_at(report) in earlier for report in _answers(evidence, calls[-1])):
        return f"Broker {writer} stored it {nth}, at {place}{inside}. The history does not show who sent that record."
    note = " Without idempotence a broker cannot tell a retry from a new message." * (copy.record.producer_id < 0)
    return f"The client retried, and broker {writer} stored it {nth}, at {place}{inside}.{note}"


def _answers(evidence: Evidence, call: ev.Produced) -> list[ev.DeliveryReport]:
    """The acknowledgement of that call, if it had one. A client does not retry what was acknowledged."""
    return [report for produced, report in attempts_of(evidence) if produced is call and report and report.acked]


def _replication(evidence: Evidence, copy: Copy) -> str:
    t = evidence.stored_at(copy)
    if followers := set(copy.ever_held) - {evidence.writer(copy)}:
        copied = _copied_at(evidence, copy, followers)
        if copied > t + _LATE_SECONDS:
            return f"No follower had it until {copied:.2f} s."
        return words.sentence(f"{words.brokers(followers)} copied it")
    if len(copy.partition.replicas) == 1:
        return "The partition has no other replica."
    none = "No follower copied it" if copy.gone or evidence.ledger.ended else "No follower has copied it yet"
    if faults := evidence.faults(("replication", "cluster"), t, t):
        return f"{none}: {words.fault(faults[-1])}."
    states = {change.node: change.state for change in evidence.all(ev.NodeChanged, end=t)}
    away = [node for node in copy.partition.replicas if states.get(node, "up") != "up" and node not in copy.ever_held]
    return f"{none}: {words.brokers(away)} {'was' if len(away) == 1 else 'were'} away." if away else f"{none}."


def _copied_at(evidence: Evidence, copy: Copy, followers: set[int]) -> float:
    home = (copy.partition.topic, copy.partition.number)
    appends = (e for e in evidence.all(ev.Appended, copy.stored_at) if (e.topic, e.partition) == home)
    return next((e.t for e in appends if e.broker in followers and copy.record in e.records), copy.stored_at)


def takeover(evidence: Evidence, copy: Copy) -> tuple[ev.PartitionState, bool] | None:
    """The election that a record did not survive, and whether the winner came from outside the ISR."""
    states = evidence.about(ev.PartitionState, copy)
    first_removal = {removal.broker: removal.t for removal in reversed(copy.removals)}
    for before, state in pairwise(states):
        lacks = state.leader not in copy.ever_held or first_removal.get(state.leader, inf) <= state.t
        if state.epoch > copy.record.epoch and state.leader not in (ev.NO_LEADER, before.leader) and lacks:
            return state, state.leader not in before.isr
    return None


def _losses(evidence: Evidence, copy: Copy) -> Iterator[Line]:
    stored = evidence.stored_at(copy)
    reads = [event for event in evidence.message.events if isinstance(event, ev.Received)]
    read = min((event.t for event in reads if evidence.copy_at(event) is copy), default=inf)
    removals = [removal for removal in copy.removals if copy.gone or removal.t < read]
    causes = {removal.cause for removal in removals}
    if causes & {"retention", "compaction"} or (copy.record.offset < copy.partition.start and not causes):
        yield from _cleaned(evidence, copy, read)
        return
    election = takeover(evidence, copy) if copy.gone else None
    until = election[0].t if election else inf if copy.gone else read
    failures = evidence.failures(set(copy.ever_held), stored, until)
    if copy.gone:
        yield from _failures(copy, [f for f in failures if f.cause not in causes])
    elif not removals and (own := [failure for failure in failures if failure.node == evidence.writer(copy)]):
        yield own[0].t, _outlived(copy, own[0], failures)
    for cause in causes:
        same = [removal for removal in removals if removal.cause == cause]
        yield same[0].t, _removed(same, survives=not copy.gone)
    if election:
        yield election[0].t, _elected(evidence, copy, *election, failed=bool(failures))


def _outlived(copy: Copy, failure: ev.NodeChanged, failures: list[ev.NodeChanged]) -> str:
    alike = {other.node for other in failures if other.cause == failure.cause and abs(other.t - failure.t) < 1}
    fate = words.node_fate(failure).replace("was ", "were " if len(alike) > 1 else "was ")
    reason = ""
    if failure.cause == "power-cut":
        reason = ": it had been forced to disk"
    elif failure.cause == "killed" and alike >= set(copy.ever_held):
        reason = ": the page cache does not die with a process"
    return words.sentence(f"{words.brokers(alike)} {fate}, and the message outlived that{reason}")


def _failures(copy: Copy, failures: list[ev.NodeChanged]) -> Iterator[Line]:
    first = {failure.node: failure for failure in reversed(failures)}
    for failure in first.values():
        only = ", the only one that had it," if len(set(copy.ever_held)) == 1 else ""
        yield failure.t, f"Broker {failure.node}{only} {words.node_fate(failure)}."


def _removed(removals: list[ev.Removed], survives: bool) -> str:
    who = words.brokers(removal.broker for removal in removals)
    told = {
        "truncated": f"{who} followed the new leader, and cut the message out to match that leader's log",
        "power-cut": f"{who} lost power with the message only in the page cache, not yet forced to disk",
        "disk-lost": f"the disk of {who} was lost, with the message on it",
        "torn": f"{who} died with the message's batch half written, and a damaged batch is thrown away whole",
    }[removals[0].cause]
    return words.sentence(told) + (" Another replica still had it." if survives else "")


def _elected(evidence: Evidence, copy: Copy, state: ev.PartitionState, unclean: bool, failed: bool) -> str:
    writer = evidence.writer(copy)
    if state.leader in copy.ever_held:
        return f"Broker {state.leader} came back as leader without it, and a leader's log is the one that counts."
    cut_off = not failed and evidence.faults(("controller", "cluster"), evidence.stored_at(copy), state.t)
    how = f"The controller no longer heard from broker {writer}, and made" if cut_off else "The controller made"
    if state.t < evidence.stored_at(copy):
        return (
            f"The controller made broker {state.leader} leader. "
            f"Broker {writer} was not told, and went on taking writes."
        )
    if unclean and evidence.setting("topic.unclean.leader.election.enable", state.t) == "true":
        return (
            f"{how} broker {state.leader} leader in an unclean election: it was out of sync, and never had the message."
        )
    unplanned = state in _unplanned_elections(evidence.ledger)
    leaving = [] if failed or cut_off or unplanned else evidence.failures({writer}, state.t)[:1]
    if leaving and leaving[0].cause == "stopped":
        how = f"Broker {writer} began a graceful shutdown, which does not wait for followers. {how}"
    standing = "It" if unclean else "It counted as in sync, but"
    return f"{how} broker {state.leader} leader. {standing} never had the message."


def _cleaned(evidence: Evidence, copy: Copy, read: float) -> Iterator[Line]:
    t = _cleaned_at(evidence, copy)
    if read < t and evidence.message.processed:
        return
    if copy.compacted:
        yield t, f"Compaction removed it, because the key {evidence.message.key_of(copy)} had a newer message."
    elif age := outlived_retention(evidence, copy):
        yield t, f"{age}, so the brokers deleted it. Retention does not ask whether anyone has read a message."
    else:
        yield t, "The start of the log moved past it, which deleted it. The history does not show why."


def _cleaned_at(evidence: Evidence, copy: Copy) -> float:
    passed = [mark.t for mark in evidence.about(ev.Watermark, copy) if mark.start > copy.record.offset]
    return min([*(removal.t for removal in copy.removals if removal.cause in ("retention", "compaction")), *passed])


def outlived_retention(evidence: Evidence, copy: Copy) -> str:
    """For a record that the start of the log has passed. Empty if it was too young: an admin client can delete too."""
    sent, t = evidence.message.sent.t, _cleaned_at(evidence, copy)
    times = [sent, *(config.t for config in evidence.all(ev.Configured, sent, t))]
    limits = [int(limit) for at in times if (limit := evidence.setting("topic.retention.ms", at)).isdigit()]
    if limits and min(limits) <= (t - sent) * 1000:
        return f"It was older than retention.ms={min(limits)}"
    backdated = max((event.age_ms for event in evidence.message.events if isinstance(event, ev.Produced)), default=0)
    if limits and min(limits) <= (t - sent) * 1000 + backdated:
        stamp = f"The app had given it a timestamp {words.duration(backdated)} in the past"
        return f"{stamp}. That made it older than retention.ms={min(limits)}"
    return ""


def _abort(evidence: Evidence, copy: Copy) -> Iterator[Line]:
    """A transaction that its own producer did not end."""
    role = "producer" if copy.partition.topic == evidence.first_topic else "stage"
    if copy.transaction != "abort" or any(not ended.committed for ended in evidence.own(ev.TransactionEnded, role)):
        return
    markers = (
        event.t
        for event in evidence.about(ev.Appended, copy, copy.stored_at)
        for record in event.records
        if record.kind == "abort"
        and record.producer_id == copy.record.producer_id
        and record.offset > copy.record.offset
    )
    later = [
        evidence.stored_at(c) for c in evidence.copies_in(copy.partition.topic) if c.record.offset > copy.record.offset
    ]
    t = min([next(markers, copy.stored_at), *(t - INSTANT for t in later)])
    yield t, f"The coordinator aborted the unfinished transaction that holds {evidence.place_of(copy)}."


def _deduplicated(evidence: Evidence) -> Iterator[Line]:
    copies, attempts = evidence.copies_in(evidence.first_topic), attempts_of(evidence)
    if len(copies) != 1 or len(attempts) != 1 or copies[0].record.producer_id < 0:
        return
    produced, report = attempts[0]
    lost = caught(evidence, produced.worker, "response", produced.t, report.t) if report and report.acked else []
    if report and any(reply.action in ("cut", "drop") for reply in lost):
        number = f"producer id and sequence number ({copies[0].record.sequence})"
        yield report.t - INSTANT / 2, f"A retry carries the same {number}, so the broker did not store it twice."
