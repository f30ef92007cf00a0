"""How a later message came to be processed first."""

from collections.abc import Iterator

from kafka_lab.explain.evidence import Evidence, Line
from kafka_lab.history import events as ev
from kafka_lab.ledger.message import MessageRecord


def ordering(evidence: Evidence) -> Iterator[Line]:
    message = evidence.message
    if message.overtaken_by is None:
        return
    other = evidence.ledger.messages[message.overtaken_by]
    mine, theirs = message.processed[0], other.processed[0]
    keyed = bool(message.key_at(mine)) and evidence.ledger.started.order == "key"
    calls = [_call(each, mine.topic) for each in (message, other)]
    swapped = bool(calls[0] and calls[1] and calls[1].t < calls[0].t)
    copies = [copy for copy in evidence.copies_in(mine.topic) if copy.partition.number == theirs.partition]
    ahead = [copy for copy in copies if copy.counts and not copy.gone and copy.record.offset < theirs.offset]
    if theirs.partition == mine.partition and mine.offset < theirs.offset:
        how = "The log has them in order, and the consumer did not keep to it."
    elif ahead:
        how = f"The log has them in order, but this one was processed from its later record, at offset {mine.offset}."
    elif theirs.partition != mine.partition:
        how = f"It came from partition {theirs.partition}, and Kafka keeps order only within one partition."
        how += _key_moved(evidence, *calls) if keyed else ""
    else:
        how = f"It had got into the log first, at offset {theirs.offset}."
    which = "taken from the source later but sent first" if swapped else "sent later"
    yield theirs.t, f"Message {theirs.id}, {which}{' with the same key' * keyed}, was processed ahead of it. {how}"


def _call(message: MessageRecord, topic: str) -> ev.Produced | None:
    return next((event for event in message.events if isinstance(event, ev.Produced) and event.topic == topic), None)


def _key_moved(evidence: Evidence, first: ev.Produced | None, later: ev.Produced | None) -> str:
    if first is None or later is None:
        return ""
    if max(first.partition, later.partition) >= 0:
        return " The app chose the partition itself, so the key did not decide it."
    before, after = (evidence.setting("topic.partitions", t) for t in sorted((first.t, later.t)))
    if before != after:
        return f" The topic had grown from {before} to {after} partitions, which moved the key."
    if first.worker.slot != later.worker.slot:
        return f" It was sent by {later.worker}, which chose another partition for the same key."
    return " The history does not show why one key went to two partitions."
