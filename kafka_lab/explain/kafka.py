"""A message's way through Kafka, and the cause of its fate."""

from collections.abc import Iterable
from itertools import chain

from kafka_lab.explain import words
from kafka_lab.explain.commits import passing_commit
from kafka_lab.explain.consumer import consuming, cut_short
from kafka_lab.explain.evidence import Evidence, Line
from kafka_lab.explain.exits import fate
from kafka_lab.explain.explainer import Explainer
from kafka_lab.explain.order import ordering
from kafka_lab.explain.positions import pauses, skipped_because
from kafka_lab.explain.producer import attempts_of, sending
from kafka_lab.explain.reads import reads_of
from kafka_lab.explain.replicas import outlived_retention, storing, takeover
from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.message import MessageRecord


class KafkaExplainer(Explainer):
    committed = "committed"

    def lines(self, evidence: Evidence) -> Iterable[Line]:
        return chain(sending(evidence), storing(evidence), consuming(evidence), ordering(evidence))

    def cause(self, evidence: Evidence) -> str:
        match evidence.message.verdict[:2]:
            case "duplicated", _:
                return _stored_twice(evidence)
            case "lost", "producer":
                return _never_stored(evidence)
            case "lost", "broker":
                return _vanished(evidence)
            case "lost", _:
                return _passed_over(evidence)
        return _pending(evidence)

    def node_name(self, node: int) -> str:
        return self._cluster.name_of(node).capitalize()

    def frame_name(self, caught: ev.Intercepted, worker: str) -> str:
        request = f"{worker}'s {caught.request} request"
        if caught.direction == "response":
            return f"broker {caught.broker}'s answer to {request}"
        return f"{request} to broker {caught.broker}"

    def effort(self, message: MessageRecord) -> float:
        """How long workers were busy with it."""
        return message.events[-1].t - message.sent.t


def _stored_twice(evidence: Evidence) -> str:
    topic = evidence.ledger.topic
    calls = [event for event in evidence.message.events if isinstance(event, ev.Produced) and event.topic == topic]
    records = max(len(evidence.copies_in(topic)), len({(e.partition, e.offset) for e in evidence.message.processed}))
    stored = f"the log has it {words.times(records)}"
    if len(calls) < 2:
        places = [(copy.partition.number, copy.record.offset) for copy in evidence.copies_in(topic)]
        acks = [
            (e.partition, e.offset) for e in evidence.message.events if isinstance(e, ev.DeliveryReport) and e.acked
        ]
        if not calls or (len(places) > 1 and acks == places[:1]):
            return f"{stored}, and the history does not show who sent it again"
        return f"the client retried a write that had landed, so {stored}"
    sender = "the app" if calls[0].worker == calls[-1].worker else calls[-1].worker
    return f"{sender} sent it again, so {stored}"


def _never_stored(evidence: Evidence) -> str:
    attempts = attempts_of(evidence)
    if any(not copy.counts for copy in evidence.copies):
        again = ", and nobody sent it again" * (len(attempts) <= len(evidence.copies_in(evidence.first_topic)))
        return f"its transaction never committed{again}"
    if not attempts:
        if attempts_of(evidence, any_topic=True):
            return "the app never sent it to the topic that the consumer reads"
        end = evidence.end_of(evidence.message.sender)
        if end and end.state != "finished" and not _sent_later_ones(evidence, end.worker):
            return f"{fate(evidence, end)}, and never gave it to the Kafka client"
        return "the app never gave it to the Kafka client"
    produced, report = attempts[-1]
    if report is None:
        end = evidence.end_of(produced.worker)
        return f"{fate(evidence, end)} before any broker had it" if end else "no broker got it"
    if report.error:
        return "the send failed, and the app neither sent it again nor reported that"
    return "no broker stored it, and with acks=0 nothing said so"


def _sent_later_ones(evidence: Evidence, worker: ParticipantId) -> bool:
    return any(call.id > evidence.message.id for call in evidence.by(worker, ev.Produced, evidence.message.sent.t))


def _vanished(evidence: Evidence) -> str:
    copies = [copy for copy in evidence.copies if copy.gone]
    if not copies:
        return "it was acknowledged, and no log has it"
    copy = copies[-1]
    causes, holders = {removal.cause for removal in copy.removals}, words.brokers(copy.ever_held)
    if "retention" in causes or copy.record.offset < copy.partition.start:
        if outlived_retention(evidence, copy):
            return "retention deleted it before it was read"
        return "it was deleted before it was read, and the history does not show why"
    election = takeover(evidence, copy)
    if "truncated" in causes and election and election[0].leader in copy.ever_held:
        return f"broker {election[0].leader} lost it and became leader, so the others dropped it too"
    for cause, told in (
        ("power-cut", f"{holders} had it only in memory when the power went"),
        ("disk-lost", f"only {holders} had it, on a disk that was lost"),
        ("torn", f"only {holders} had it, in a batch that was torn"),
    ):
        if cause in causes:
            return told
    if election:
        return f"only {holders} had it, and broker {election[0].leader} took over as leader"
    return f"{holders} had it, and the history does not show why it is gone"


def _passed_over(evidence: Evidence) -> str:
    reads = reads_of(evidence, "consumer") or reads_of(evidence, "stage")
    if not reads:
        readable = [copy for copy in evidence.copies if copy.counts and not copy.gone]
        reason = skipped_because(evidence, readable[-1])[1] if readable else ""
        return reason or _still_paused(evidence) or "nobody read it, and the history does not show why"
    read, end = reads[-1], cut_short(evidence, reads[-1])
    committed = "its offset was committed, and " * bool(passing_commit(evidence, read))
    if read.processed:
        return f"{read.event.worker} read it, and its output never arrived"
    if read.failures:
        if end and not evidence.by(end.worker, ev.Received, read.failures[-1].t):
            return f"its handler failed, {committed or 'and '}{fate(evidence, end)}"
        return "its handler failed, and the consumer moved on"
    if end:
        return f"{committed}{fate(evidence, end)} before the work was done"
    if read.rows:
        return f"{read.event.worker} wrote its row, and never committed that database transaction"
    if len(reads) > 1 and (before := cut_short(evidence, reads[-2])) and before.worker != read.event.worker:
        return f"{fate(evidence, before)} before the work was done, and {read.event.worker} read it and skipped it"
    if any(each.failures for each in reads):
        return f"its handler failed, and {read.event.worker} read it again and skipped it"
    return f"{read.event.worker} read it and never processed it"


def _still_paused(evidence: Evidence) -> str:
    for copy in evidence.copies_in(evidence.ledger.topic)[:1]:
        for pause, resume in pauses(evidence, copy, evidence.ledger.t):
            if resume is None and pause.worker == _last_holder(evidence, copy.partition.number):
                return f"{pause.worker} paused its partition and has not resumed it"
    return ""


def _last_holder(evidence: Evidence, partition: int) -> str:
    given = (e for e in reversed(evidence.all(ev.Assigned)) if e.topic == evidence.ledger.topic)
    return next((event.worker for event in given if partition in event.partitions), "")


def _pending(evidence: Evidence) -> str:
    message = evidence.message
    if evidence.ledger.settled:
        return _left_for_a_restart(evidence)
    if message.holder:
        return f"{message.holder} has read it and has yet to process it"
    if any(copy.transaction == "open" for copy in evidence.copies):
        return "its transaction is still open"
    if any(not copy.gone for copy in evidence.copies):
        return _still_paused(evidence) or "it is in the log, and no consumer has processed it yet"
    return "no log has it yet"


def _left_for_a_restart(evidence: Evidence) -> str:
    reads = reads_of(evidence, "consumer") or reads_of(evidence, "stage")
    if not reads:
        return f"{_still_paused(evidence) or 'nobody has read it'}. No commit has passed it, so a restart would read it"
    worker, share = reads[-1].event.worker, evidence.setting("app.group", evidence.ledger.t) == "share"
    commit = "acknowledge it" if share else "commit its offset"
    if reads[-1].failures:
        return f"its handler failed, and {worker} did not {commit}, so a restart would read it again"
    return f"{worker} read it, and did not process it or {commit}, so a restart would read it again"
