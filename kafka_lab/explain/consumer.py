"""Who read a message, what they did with it, and which commit or crash decided what came next."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from kafka_lab.explain import words
from kafka_lab.explain.commits import committed_unprocessed, left_uncommitted, passing_commit
from kafka_lab.explain.evidence import INSTANT, Evidence, Line
from kafka_lab.explain.exits import ending
from kafka_lab.explain.positions import not_read_again, pauses, skipped_because, skipper, went_back
from kafka_lab.explain.reads import Read, moved_on, processed_later_ones, reads_of
from kafka_lab.history import events as ev

_NOTICES = ("commit-failed", "evicted", "fenced", "replaced", "unsubscribed")
_TOLD_READS = 3


def consuming(evidence: Evidence) -> Iterator[Line]:
    for role in ("stage", "consumer"):
        reads = reads_of(evidence, role)
        for number, read in enumerate(reads):
            following = reads[number + 1] if number + 1 < len(reads) else None
            if number < _TOLD_READS - 1 or following is None:
                yield from _read(evidence, read, reads[:number], following)
            if following and number < _TOLD_READS - 1:
                yield from _between(evidence, read, following)
        if reads and not any(read.processed for read in reads):
            if evidence.message.verdict[:2] == ("lost", "consumer"):
                yield from _dropped(evidence, reads[-1])
            elif evidence.message.verdict.fate == "pending" and evidence.ledger.ended:
                yield from _interruptions(evidence, reads[-1], inf)
                yield from left_uncommitted(evidence, reads[-1], inf)
    if not evidence.message.received:
        yield from _never_read(evidence)
    yield from _paused(evidence)
    yield from _passed_on(evidence)
    yield from _awaiting_a_restart(evidence)


def _read(evidence: Evidence, read: Read, earlier: list[Read], following: Read | None) -> Iterator[Line]:
    event, copy = read.event, evidence.copy_at(read.event)
    again = sum((other.event.partition, other.event.offset) == (event.partition, event.offset) for other in earlier)
    what = f"the record at offset {event.offset}" if len(evidence.copies_in(event.topic)) > 1 else "it"
    told = f"{event.worker} read {what}" + {0: "", 1: " again"}.get(again, f" again, for read number {again + 1},")
    done = any(other.processed for other in earlier)
    at_once = bool(read.outcomes) and isinstance(read.outcomes[0], ev.Processed) and read.outcomes[0].t < event.t + 0.25
    at_once = at_once and not evidence.froze(event.worker, event.t, read.outcomes[0].t)
    if at_once:
        told += f" and processed it{' again' * (done and not again)}"
    elif done and not (read.outcomes or read.rows) and moved_on(evidence, read):
        told += " and did not process it a second time"
    told = f"{told.rstrip(',')}."
    if copy and copy.transaction == "abort" and read.processed:
        told += " With read_uncommitted a consumer is given aborted messages too."
    yield event.t, told

    for processed in read.processed[at_once:][:2]:
        woke = " woke up and" * evidence.froze(event.worker, event.t, processed.t)
        repeat = any(other.t < processed.t for other in evidence.own(ev.Processed, event.worker.role))
        yield processed.t, f"{event.worker}{woke} processed it{' again' * repeat}."
    yield from rolled_back(evidence, read)
    if failures := read.failures:
        often = f" {words.times(len(failures))}" if len(failures) > 1 else ""
        yield (
            failures[0].t,
            words.sentence(f"Its handler failed{often}{f': {failures[0].error}' * bool(failures[0].error)}"),
        )
    for answer in read.outcomes:
        if isinstance(answer, ev.Acknowledged) and answer.answer != "accept":
            meaning = "asks the broker to deliver it again" if answer.answer == "release" else "ends its deliveries"
            verb = "released" if answer.answer == "release" else "rejected"
            yield answer.t, f"{event.worker} {verb} it, which {meaning}."


def rolled_back(evidence: Evidence, read: Read) -> Iterator[Line]:
    """A row that `process` wrote, and that the app did not commit to its database."""
    if (row := read.uncommitted_row) is None:
        return
    yield row.t, "process() wrote its row, in a database transaction that was still open."
    end = evidence.end_of(row.worker)
    later = [event for event in evidence.by(row.worker, ev.Processed, row.t) if event.t > row.t]
    if later:
        yield later[0].t - INSTANT, "The app did not commit that transaction, so the row does not count."
    elif end:
        yield end.t + INSTANT, "That transaction was never committed, so the database rolled the row back."
    elif evidence.ledger.ended:
        yield evidence.ledger.t, "The app had not committed that transaction when the run ended."


def _between(evidence: Evidence, read: Read, following: Read) -> Iterator[Line]:
    """Why the same record was delivered once more."""
    first, second = read.event, following.event
    copy = evidence.copy_at(first)
    if copy is None or (first.partition, first.offset) != (second.partition, second.offset):
        return
    causes = [*_interruptions(evidence, read, second.t), *_silenced(evidence, first, second)]
    yield from causes
    answers = [outcome.answer for outcome in read.outcomes if isinstance(outcome, ev.Acknowledged)]
    if answers or evidence.setting("app.group", first.t) == "share":
        if not causes and "release" not in answers:
            yield second.t - INSTANT, "The history does not show why the broker delivered it again."
        return
    start = evidence.start_of(second)
    if start and not start.sought:
        yield from left_uncommitted(evidence, read, start.t)
    yield from went_back(evidence, copy, first, second)


def _interruptions(evidence: Evidence, read: Read, until: float) -> Iterator[Line]:
    worker, start = read.event.worker, read.event.t
    noticed = evidence.notices(worker, _NOTICES, start, until)
    yield from ((event.t, words.notice(event)) for event in noticed)
    yield from _overdue(evidence, read, until)
    for fault in evidence.faults(("commits", "client"), start, until)[:1]:
        if fault.action != "delay" and fault.worker in ("", worker, worker.slot, worker.role):
            yield max(fault.t, start + INSTANT), words.sentence(f"On the network, {words.fault(fault)}")
    changes = [change for change in evidence.all(ev.WorkerChanged, start, until) if change.worker == worker]
    for change in changes:
        if change.state in ("killed", "crashed", "finished", "frozen"):
            finished = any(event.t <= change.t for event in read.processed) or read.failures
            unfinished = not (finished or read.rows or moved_on(evidence, read))
            yield ending(evidence, change, " before it had processed the message" * unfinished)
            return
    for assigned in evidence.all(ev.Assigned, start, until) if not noticed else ():
        if assigned.worker == worker and read.event.partition not in assigned.partitions:
            if assigned.manual:
                yield assigned.t, f"{worker} gave up partition {read.event.partition} itself."
            elif not evidence.by(worker, ev.Closing, start, assigned.t):
                yield assigned.t, f"A rebalance took partition {read.event.partition} away from {worker}."
            return


def _silenced(evidence: Evidence, first: ev.RecordEvent, second: ev.RecordEvent) -> Iterator[Line]:
    """The first reader could not be heard for a whole session, and another took its place."""
    limit, worker = evidence.setting("consumer.session.timeout.ms", first.t), first.worker
    frozen = evidence.froze(worker, first.t, second.t)
    cut = any(f.worker in (worker, worker.slot) for f in evidence.faults(("client",), second.t, second.t))
    members = not any(e.manual for each in (first, second) for e in evidence.by(each.worker, ev.Assigned, end=each.t))
    replaced = members and second.worker != worker and not evidence.end_of(worker, second.t)
    if (frozen or cut) and replaced and limit.isdigit():
        silence = f"{worker} had sent no heartbeat for session.timeout.ms={limit}"
        start = evidence.start_of(second) or second
        yield start.t - 2 * INSTANT, f"{silence}, so the group gave its partition to {second.worker}."


def _overdue(evidence: Evidence, read: Read, until: float) -> Iterator[Line]:
    """The moment at which a worker that was put out of its group had gone too long without a poll."""
    worker, start = read.event.worker, read.event.t
    limit = evidence.setting("consumer.max.poll.interval.ms", start)
    evicted = evidence.notices(worker, ("evicted", "commit-failed"), start, inf)
    if not (evicted and limit.isdigit()) or evidence.froze(worker, start, evicted[0].t):
        return
    if evidence.notices(worker, ("paused",), start, evicted[0].t):  # Polls that bring nothing leave no event.
        return
    polled = max((e.t for e in evidence.all(ev.Received, start, evicted[0].t) if e.worker == worker), default=start)
    due = polled + int(limit) / 1000
    if due < until and any(event.worker == worker for event in evidence.all(ev.Processed, due, evicted[0].t)):
        yield due, f"{worker} was still busy with its batch when max.poll.interval.ms={limit} ran out."


def _dropped(evidence: Evidence, read: Read) -> Iterator[Line]:
    """It was read, never processed, and never read again."""
    event, end = read.event, evidence.end_of(read.event.worker)
    yield from committed_unprocessed(evidence, read)
    if end and cut_short(evidence, read):
        yield ending(evidence, end, " before it had processed the message" * (not read.failures and not read.rows))
        heirs = (other for other in evidence.all(ev.Received, end.t) if other.topic == event.topic)
        heir = next((other for other in heirs if other.partition == event.partition), None)
        if heir and heir.offset > event.offset:
            yield heir.t, f"{heir.worker} went on from offset {heir.offset}, and never saw offset {event.offset}."
    elif end and not read.failures and not processed_later_ones(evidence, read):
        yield ending(evidence, end, ", and had not processed the message" * (not read.rows))
    elif not (read.failures or read.rows) and moved_on(evidence, read):
        if end and end.state != "finished":  # It may have skipped the message, or still had it in another thread.
            yield ending(evidence, end, ", having processed later messages and not this one")
        else:
            yield event.t + INSTANT, "The app went on without processing it."
    if not passing_commit(evidence, read) and (copy := evidence.copy_at(event)) and not copy.gone:
        yield from not_read_again(evidence, copy, event.t)


def cut_short(evidence: Evidence, read: Read) -> ev.WorkerChanged | None:
    """The kill or the crash of its reader, unless the reader had gone on to later messages by then."""
    event, end = read.event, evidence.end_of(read.event.worker)
    if end is None or end.state == "finished":
        return None
    changes = evidence.all(ev.WorkerChanged, event.t)
    held_up = any((change.worker, change.state, change.id) == (event.worker, "stalled", event.id) for change in changes)
    return end if held_up or not processed_later_ones(evidence, read) else None


def _paused(evidence: Evidence) -> Iterator[Line]:
    message = evidence.message
    done = message.processed or (message.received and message.verdict.fate != "pending")
    until = max(event.t for event in message.events) if done else inf
    for copy in evidence.copies_in(evidence.ledger.topic)[:1]:
        for pause, resume in islice(pauses(evidence, copy, until), 1):
            never = resume is None and evidence.ledger.ended is not None
            yield pause.t, words.notice(pause) + " It never called resume()." * never
            if resume and resume.t <= until:
                yield resume.t, words.notice(resume)


def _passed_on(evidence: Evidence) -> Iterator[Line]:
    """A consumer sent the message itself: back to its topic, or to the dead-letter topic."""
    for topic, where in (
        (evidence.ledger.topic, "to its own topic again"),
        (evidence.topics.get("dead-letters"), "to the dead-letter topic"),
    ):
        calls = [call for call in evidence.own(ev.Produced, "consumer") if call.topic == topic]
        for call in calls[:1]:
            often = f" It was sent there {words.times(len(calls))} in all." * (len(calls) > 1)
            yield call.t, f"{call.worker} sent it {where}.{often}"
        for call in calls[-1:]:
            if any(evidence.stored_at(copy) >= call.t for copy in evidence.copies_in(call.topic)):
                continue
            reports = [report for report in evidence.own(ev.DeliveryReport, "consumer") if report.t >= call.t]
            if reports and reports[0].error:
                yield reports[0].t, words.sentence(f"That send failed: {reports[0].error}")
            elif not reports and (end := evidence.end_of(call.worker)):
                yield end.t + INSTANT, f"No broker had stored that record when {call.worker} ended."


def _awaiting_a_restart(evidence: Evidence) -> Iterator[Line]:
    ledger, message = evidence.ledger, evidence.message
    if message.verdict.fate != "pending" or not ledger.settled or evidence.setting("app.group", ledger.t) == "share":
        return
    for copy in [copy for copy in evidence.copies if copy.counts and not copy.gone][-1:]:
        committed = copy.partition.committed
        state = "has no committed offset" if committed is None else f"has committed offset {committed}"
        if (committed or 0) <= copy.record.offset:
            yield ledger.t, f"The group {state}, so a restart would read it{' again' * message.received}."


def _never_read(evidence: Evidence) -> Iterator[Line]:
    copies = [copy for copy in evidence.copies_in(evidence.ledger.topic) if not copy.gone]
    readable = [copy for copy in copies if copy.counts]
    if readable and evidence.message.verdict.fate == "lost":
        t, reason = skipped_because(evidence, readable[0])
        if reason:
            yield t, words.sentence(reason)
        if skip := skipper(evidence, readable[0]):
            yield skip.t, f"{skip.worker} read on from offset {skip.offset}, and was never given this one."
        elif not reason:
            yield evidence.ledger.t, "The run ended with the message in the log, and no consumer had read it."
    elif copies and all(copy.transaction == "abort" for copy in copies):
        skip = skipper(evidence, copies[0])
        if evidence.setting("consumer.isolation.level", evidence.ledger.t) == "read_committed":
            yield skip.t if skip else evidence.ledger.t, "It stays in the log, where read_committed consumers skip it."
