"""From the source to the client's verdict: what the producer did, and what got in its way."""

from collections.abc import Iterator
from math import inf

from kafka_lab.explain import words
from kafka_lab.explain.evidence import INSTANT, Evidence, Line
from kafka_lab.explain.exits import ending
from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId
from kafka_lab.phrases import counted

_NOTICES = ("blocked", "buffer-full", "fatal", "fenced", "replaced")
_RETRIED = ("NOT_ENOUGH_REPLICAS", "NOT_ENOUGH_REPLICAS_AFTER_APPEND", "NOT_LEADER_OR_FOLLOWER")
_TOLD_ATTEMPTS = 3


def sending(evidence: Evidence) -> Iterator[Line]:
    yield from _handovers(evidence)
    attempts = attempts_of(evidence)
    for number, (produced, report) in enumerate(attempts):
        if _TOLD_ATTEMPTS - 1 <= number < len(attempts) - 1:
            continue
        before = attempts[number - 1][0] if number else evidence.message.sent
        if before.worker != produced.worker and all(sent.worker != produced.worker for sent in _sents(evidence)):
            kept = "It had not got the message from the source, so the app had kept it outside the process."
            yield produced.t, f"{produced.worker} sent it{' again' * bool(number)}. {kept}"
        elif number and not any(before.t < sent.t <= produced.t for sent in _sents(evidence)):
            again = f"The app sent it again{f', for attempt {number + 1}' if number > 1 else ''}."
            yield produced.t, f"{again} To the client and the broker, that is a new message."
        yield from _attempt(evidence, produced, report)
    for failed in evidence.own(ev.Failed, "producer")[-1:]:
        reported = any(report and report.error for _, report in attempts)
        yield failed.t, "The app saw the error." if reported else words.sentence(f"The app saw it fail: {failed.error}")
    yield from _never_sent_again(evidence)
    for role in ("producer", "stage"):
        for ended in evidence.own(ev.TransactionEnded, role):
            told = f"{'committed' if ended.committed else 'aborted'} the transaction."
            if ended.committed and evidence.froze(ended.worker, evidence.message.sent.t, ended.t):
                told = f"woke up and {told} Nothing had fenced it."
            yield ended.t, f"{ended.worker} {told}"


def attempts_of(evidence: Evidence, any_topic: bool = False) -> list[tuple[ev.Produced, ev.DeliveryReport | None]]:
    """Each `produce` call, with its client's verdict."""
    reports = [
        each for each in evidence.own(ev.DeliveryReport, "producer") if any_topic or each.topic == evidence.first_topic
    ]
    attempts = []
    for produced in evidence.own(ev.Produced, "producer"):
        if any_topic or produced.topic == evidence.first_topic:
            report = next((event for event in reports if event.worker == produced.worker), None)
            if report:
                reports.remove(report)
            attempts.append((produced, report))
    return attempts


def _sents(evidence: Evidence) -> list[ev.Sent]:
    return evidence.own(ev.Sent, "producer") or [evidence.message.sent]


def _handovers(evidence: Evidence) -> Iterator[Line]:
    sents = _sents(evidence)
    for before, sent in zip([None, *sents], sents, strict=False):
        produced = [event for event in evidence.own(ev.Produced, "producer") if event.worker == sent.worker]
        if before is None:
            used = _key_used(evidence)
            key = f" (key {used})" if used else ""
            acks = evidence.setting("producer.acks", sent.t)
            how = (
                f" and sent it{f' with acks={acks}' if acks else ''}"
                if produced and produced[0].t < sent.t + 0.1
                else ""
            )
            yield sent.t, f"{sent.worker} took message {sent.id}{key} from its source{how}."
            if produced and sent.key and used != sent.key:
                instead = f"the key {used}" if used else "no key"
                yield produced[0].t, f"The source's key was {sent.key}, and the app gave it {instead}."
        else:
            change = _interruption(evidence, before.worker, before.t, sent.t)
            unanswered = any(call.worker == before.worker and not report for call, report in attempts_of(evidence))
            if change and not (unanswered and change == evidence.end_of(before.worker)):
                yield ending(evidence, change)
            yield sent.t, f"The source did not know how far {before.worker} had got, and gave it to {sent.worker} too."
        until = produced[0].t if produced else inf
        for noticed in evidence.notices(sent.worker, _NOTICES, sent.t, until if produced else _given_up(evidence)):
            yield noticed.t, words.notice(noticed)
        if produced and until >= sent.t + 0.1:
            if thawed := [
                c
                for c in evidence.all(ev.WorkerChanged, sent.t, until)
                if c.worker == sent.worker and c.state == "thawed"
            ]:
                yield thawed[0].t, f"{sent.worker} woke up, unaware that time had passed."
            yield until, f"{sent.worker} sent it."
        if not produced and sent is sents[-1] and not evidence.message.error and (end := evidence.end_of(sent.worker)):
            yield ending(evidence, end, " without having given it to its Kafka client")


def _key_used(evidence: Evidence) -> str:
    if copies := evidence.copies_in(evidence.first_topic):
        return evidence.message.key_of(copies[0])
    keys = (produced.key for produced, _ in attempts_of(evidence) if produced.key is not None)
    return next(keys, evidence.message.sent.key or "")


def _never_sent_again(evidence: Evidence) -> Iterator[Line]:
    message = evidence.message
    end = evidence.end_of(message.sender)
    if message.verdict[:2] == ("lost", "producer") and end and end.state != "finished" and evidence.ledger.ended:
        for change in evidence.all(ev.WorkerChanged, end.t):
            if change.state == "started" and change.worker.slot == end.worker.slot:
                yield change.t, f"{change.worker} took over, and never sent it."
                return


def _given_up(evidence: Evidence) -> float:
    return evidence.message.error.t if evidence.message.error else inf


def _interruption(evidence: Evidence, worker: ParticipantId, start: float, end: float) -> ev.WorkerChanged | None:
    changes = (change for change in evidence.all(ev.WorkerChanged, start, end) if change.worker == worker)
    return next((change for change in changes if change.state in ("killed", "crashed", "finished", "frozen")), None)


def _attempt(evidence: Evidence, produced: ev.Produced, report: ev.DeliveryReport | None) -> Iterator[Line]:
    worker, death = produced.worker, evidence.end_of(produced.worker)
    end = report.t if report else death.t if death else inf
    yield from _obstacles(evidence, produced, end)
    for noticed in evidence.notices(worker, ("fatal", "fenced", "replaced"), produced.t, end):
        yield noticed.t, words.notice(noticed)
    if report:
        yield report.t, _gave_up(evidence, produced, report) if report.error else _verdict(evidence, report)
    elif death and any(evidence.stored_at(copy) < _next_attempt(evidence, death.t) for copy in evidence.copies):
        yield ending(evidence, death, " before it had read any answer")
    elif death:
        linger = evidence.setting("producer.linger.ms", produced.t)
        waiting = linger.isdigit() and (death.t - produced.t) * 1000 < int(linger)
        waiting = waiting and not evidence.by(worker, ev.ProduceRequested, produced.t)  # flush() does not wait.
        waiting = waiting and not caught(evidence, worker, "request", produced.t, inf)
        where = f"in its buffer, waiting out linger.ms={linger}" if waiting else "in its buffer or on the way"
        yield ending(evidence, death, f" with the message still {where}")


def _next_attempt(evidence: Evidence, t: float) -> float:
    return next((produced.t for produced, _ in attempts_of(evidence) if produced.t > t), inf)


def _gave_up(evidence: Evidence, produced: ev.Produced, report: ev.DeliveryReport) -> str:
    error = report.error.partition(". ")[0]
    verb = "had no room for it" if error.startswith("Buffer") else "gave it up"
    last = evidence.message.verdict.fate == "lost" and attempts_of(evidence)[-1][0] is produced
    unread = last and not evidence.own(ev.Failed, "producer")
    by = min(report.t + 0.2, _next_attempt(evidence, produced.t))
    unknown = verb == "gave it up" and any(produced.t <= copy.stored_at <= by for copy in evidence.copies)
    return (
        words.sentence(f"The client {verb}{_limit(evidence, produced, report)}: {error}")
        + (" It could not know that the write had landed." if unknown else "")
        + (" The app neither sent it again nor reported the failure." if unread else "")
    )


def _limit(evidence: Evidence, produced: ev.Produced, report: ev.DeliveryReport) -> str:
    """The setting that ended the client's attempts, where the history shows it."""
    timeout, retries = (evidence.setting(f"producer.{key}", produced.t) for key in ("delivery.timeout.ms", "retries"))
    if report.error.startswith(("Message timed out", "TimeoutException: Expiring")) and timeout:
        return f" after delivery.timeout.ms={timeout}"
    span = (produced.t, report.t)
    refusals = sum(e.worker == report.worker and e.error in _RETRIED for e in evidence.all(ev.ProduceRefused, *span))
    broken = any(caught(evidence, report.worker, direction, *span) for direction in ("request", "response"))
    return f", having used up retries={retries}" if retries.isdigit() and max(refusals, broken) > int(retries) else ""


def _verdict(evidence: Evidence, report: ev.DeliveryReport) -> str:
    if not report.acked:
        return "With acks=0 the client asks for no answer, so it reported the message as sent."
    copy = evidence.copy_at(report)
    if copy is None:
        return f"{report.worker} got an acknowledgement."
    told = f"Broker {evidence.writer(copy)} acknowledged it"
    acks, state = evidence.setting("producer.acks", report.t), evidence.state_at(copy, report.t)
    if copy.gone and state and len(state.replicas) > 1 and len(set(copy.ever_held)) == 1:
        if acks == "1":
            return f"{told}: with acks=1 a leader does not wait for its followers."
        if len(state.isr) == 1:
            least = evidence.setting("topic.min.insync.replicas", report.t)
            allowed = f", which min.insync.replicas={least} allows" if least else ""
            return f"{told}: acks=all waits only for the replicas in sync, and it was the only one{allowed}."
    return f"{told}."


def caught(evidence: Evidence, worker: ParticipantId, direction: str, start: float, end: float) -> list[ev.Intercepted]:
    """Frames do not say which messages they carry, so this is all that was caught while this one was under way."""
    wanted = (worker, "Produce", direction)
    events = evidence.all(ev.Intercepted, start, end)
    return [e for e in events if (e.worker, e.request, e.direction) == wanted and e.action != "delay"]


def _obstacles(evidence: Evidence, produced: ev.Produced, end: float) -> Iterator[Line]:
    worker, start = produced.worker, produced.t
    stored = [evidence.stored_at(copy) for copy in evidence.copies_in(evidence.first_topic)]
    landed = min([end, *(t for t in stored if t >= start)])
    faults = [f for f in evidence.faults(("produce", "client"), start, landed) if f.action != "delay"]
    faults = [f for f in faults if f.worker in ("", worker, worker.slot, "producer")]
    if requests := caught(evidence, worker, "request", start, landed):
        verb = {"hold": "held up", "drop": "swallowed", "cut": "broke off"}.get(requests[0].action, "caught")
        told = f"The network {verb} {worker}'s requests to {words.brokers(e.broker for e in requests)}."
        if stored and requests[0].action != "hold" and evidence.setting("producer.acks", start) != "0":
            told += " A client that expects an answer and gets none sends again."
        yield requests[0].t, told
    elif faults:
        yield max(faults[0].t, start + INSTANT), words.sentence(f"On the network, {words.fault(faults[0])}")

    if refusals := [event for event in evidence.all(ev.ProduceRefused, start, landed) if event.worker == worker]:
        error = max(dict.fromkeys(e.error for e in refusals), key=[e.error for e in refusals].count)
        same = [event for event in refusals if event.error == error]
        if error != "MESSAGE_TOO_LARGE" or not stored:
            who = words.brokers(event.broker for event in same)
            told = f"{who} refused {counted(len(same), 'request')} from {worker} with {error}"
            least = evidence.setting("topic.min.insync.replicas", same[0].t)
            if error.startswith("NOT_ENOUGH_REPLICAS") and least:
                told += f": fewer replicas were in sync than min.insync.replicas={least}"
            retried = " The client retries after such an error." * bool(stored and error in _RETRIED)
            yield same[0].t, words.sentence(f"While it waited, {told}") + retried
    yield from _outage(evidence, start, landed)

    replies = caught(evidence, worker, "response", start, end)
    if stored and not evidence.faults(("acks", "client"), min(stored), end):
        replies = [reply for reply in replies if reply.action != "hold"]  # Those answered an earlier request.
    if replies and stored:
        last = replies[0] if replies[-1].action == "hold" else replies[-1]
        told = {
            "hold": f"Broker {last.broker}'s answer to {worker} was held up in the network.",
            "drop": f"The network swallowed broker {last.broker}'s answer to {worker}.",
        }.get(last.action, f"The connection broke before broker {last.broker}'s answer reached {worker}.")
        yield max(last.t, min(min(stored) + INSTANT, end - INSTANT)), told


def _outage(evidence: Evidence, start: float, end: float) -> Iterator[Line]:
    nodes = {change.node: change.state for change in evidence.all(ev.NodeChanged, end=start)}
    states = {
        state.partition: state
        for state in evidence.all(ev.PartitionState, end=start)
        if state.topic == evidence.first_topic
    }
    leaders = {state.leader for state in states.values()}
    away = {leader for leader in leaders if leader == ev.NO_LEADER or nodes.get(leader) in ("down", "frozen")}
    if leaders and leaders == away and end > start:
        yield start + INSTANT, "No leader was there to take it, so it waited in the client's buffer."
    elif (copies := evidence.copies_in(evidence.first_topic)) and (state := states.get(copies[0].partition.number)):
        failures = evidence.failures({state.leader}, start, end)
        if failures and evidence.writer(copies[0]) != state.leader and evidence.message.acked:
            fate = f"Broker {state.leader}, the leader, {words.node_fate(failures[0])}"
            yield failures[0].t, f"{fate}. The client had no acknowledgement yet, so it kept the message."
