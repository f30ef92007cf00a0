"""The rules that give a message its fate.

While a run goes on, a message is called lost only when the evidence leaves it no ordinary way to arrive. An app can
still prove that wrong, by seeking back or sending again, so counts are final only once the run has settled.
"""

from dataclasses import dataclass, field
from typing import Literal

from kafka_lab.history.events import Acknowledged, Assigned, Received
from kafka_lab.ledger.counts import Fate, Place, Verdict
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Copy, Partition
from kafka_lab.ledger.rabbitmq import Queue


@dataclass
class RunState:
    """What the rules need to know about the run as a whole."""

    topics: dict[str, str]
    queue: Queue | None = None
    partitions: dict[tuple[str, int], Partition] = field(default_factory=dict)
    alive: set[str] = field(default_factory=set)
    stage: Literal["running", "settled", "unsettled"] = "running"
    assigned: dict[tuple[str, int], Assigned] = field(default_factory=dict)
    """By partition, the last time that a consumer was given it."""
    starts_at_the_end: bool = False
    """Whether a group with no commit skips what the log has."""


def judge(message: MessageRecord, run: RunState) -> Verdict:
    fate, place = _processed(message) if message.processed else _unprocessed(message, run)
    return Verdict(
        fate,
        place,
        acked=message.acked,
        reordered=message.overtaken_by is not None,
        failed_but_delivered=bool(message.processed and message.error),
        aborted_but_processed=_processed_an_aborted_copy(message),
        effects_repeated=message.stage_effects > 1,
    )


def _processed(message: MessageRecord) -> tuple[Fate, Place]:
    if len(message.processed) == 1:
        return "delivered", ""
    records = {(event.partition, event.offset) for event in message.processed}
    return "duplicated", "producer" if len(records) > 1 else "consumer"


def _processed_an_aborted_copy(message: MessageRecord) -> bool:
    return any(
        (event.topic, event.partition, event.offset)
        == (copy.partition.topic, copy.partition.number, copy.record.offset)
        for copy in message.copies
        if copy.transaction == "abort"
        for event in message.processed
    )


def _unprocessed(message: MessageRecord, run: RunState) -> tuple[Fate, Place]:
    if run.queue:
        return run.queue.judge(message, run.alive, run.stage == "settled")
    if not message.copies and message.report is None and message.error is None and run.stage == "running":
        return "pending", ""
    on_the_way = (run.topics["main"], run.topics.get("input"))
    copies = [copy for copy in message.copies if copy.partition.topic in on_the_way and copy.counts]
    readable = [copy for copy in copies if not copy.gone]
    being_sent = message.unanswered > 0 and message.sender in run.alive and run.stage != "settled"

    if message.rejected or _dead_lettered(message, run) or (not readable and any(copy.compacted for copy in copies)):
        return "discarded", ""
    if message.error and not being_sent:
        return "failed", ""
    if message.aborted and not copies:
        return "discarded", ""
    if run.stage == "settled":
        if uncommitted_read(message, run):
            return "pending", ""
        if readable or (message.received and copies):
            return "lost", "consumer"
        return "lost", "broker" if copies or (message.acked and not message.copies) else "producer"
    if being_sent or message.holder in run.alive:
        return "pending", ""
    if copies and not readable and message.report:
        return "lost", "consumer" if message.received else "broker"
    if run.stage == "running":
        if readable and all(_passed_over(message, copy, run) for copy in readable):
            return "lost", "consumer"
        if not message.copies and _left_behind(message, run):
            return "lost", "producer"
    return "pending", ""


def uncommitted_read(message: MessageRecord, run: RunState) -> Received | None:
    """Its last read, if no commit covers the message, so that a restart of that consumer would read it again.

    A consumer that took the partition over later, and was not given the message, has shown that a restart does not.
    """
    main = run.topics["main"]
    read = next((each for each in reversed(message.events) if isinstance(each, Received) and each.topic == main), None)
    if read is None or any(isinstance(event, Acknowledged) for event in message.events):
        return None
    assigned = run.assigned.get((main, read.partition))
    if assigned and assigned.t > read.t and assigned.worker != read.worker:
        return None
    for copy in (copy for copy in message.copies if copy.partition.topic == main and copy.counts and not copy.gone):
        committed = copy.partition.committed
        if not run.starts_at_the_end if committed is None else committed <= copy.record.offset:
            return read
    return None


def _dead_lettered(message: MessageRecord, run: RunState) -> bool:
    topic = run.topics.get("dead-letters")
    return any(copy.partition.topic == topic and copy.counts and not copy.gone for copy in message.copies)


def _passed_over(message: MessageRecord, copy: Copy, run: RunState) -> bool:
    """The group has moved beyond it. A commit proves that only if the message's consumer has dropped it."""
    partition, offset = copy.partition, copy.record.offset
    if partition.topic != run.topics["main"]:
        return False
    return (partition.committed or 0) > offset if message.received else partition.read_to > offset + 1


def _left_behind(message: MessageRecord, run: RunState) -> bool:
    """The client gave it up with no ack, and a later message has reached the partition that it was meant for."""
    report = message.report
    if report is None or message.acked:
        return False
    partition = run.partitions.get((report.topic, report.partition))
    return partition is None or partition.newest_id > message.id
