"""A partition as the picture draws it: one bar for each replica, from the records in that broker's files."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import Any

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Copy, Partition

Json = dict[str, Any]
Span = tuple[int, int, str]
"""From an offset, up to another, and what lies there."""
MOST_SPANS = 300
"""A bar has no more pixels to show them with."""

_GONE = {
    "truncated": "truncated",
    "power-cut": "lost with the power",
    "disk-lost": "lost with the disk",
    "torn": "torn",
    "retention": "deleted by retention",
    "compaction": "compacted away",
}


def lanes(ledger: Ledger, harmed: list[MessageRecord]) -> list[Json]:
    """`harmed` holds the messages that are anything but plainly delivered or pending."""
    copies: defaultdict[Partition, list[tuple[Copy, str]]] = defaultdict(list)
    for message in harmed:
        for copy in message.copies:
            copies[copy.partition].append((copy, _kind(message, copy)))
    purposes = sorted(ledger.started.topics, key=lambda purpose: (purpose != "input", purpose != "main"))
    return [_lane(ledger, purpose, part, copies[part]) for purpose in purposes for part in ledger.partitions(purpose)]


def _kind(message: MessageRecord, copy: Copy) -> str:
    if copy.transaction == "abort":
        return "aborted"
    if message.verdict.fate == "duplicated" and copy.gone:
        return ""
    if message.verdict.fate in ("delivered", "pending"):
        return "reordered" if message.verdict.reordered else ""
    return message.verdict.fate


def _lane(ledger: Ledger, purpose: str, partition: Partition, copies: list[tuple[Copy, str]]) -> Json:
    brokers = sorted({*partition.replicas, *(broker for broker, log in partition.logs.items() if log)})
    readers = [
        worker.slot
        for worker, assigned in ledger.assignments.items()
        if assigned.topic == partition.topic and partition.number in assigned.partitions
    ]
    read = purpose in ("main", "input") and ledger.settings.effective.get("app.group") != "share"
    hindered = any(fault.link in ("replication", "cluster") for fault in ledger.faults.values())
    position = max(partition.committed or 0, partition.start, partition.read_to if readers else 0)
    return {
        "purpose": purpose,
        "number": partition.number,
        "leader": partition.leader,
        "epoch": partition.epoch,
        "isr": partition.isr,
        "hindered": hindered or len(partition.isr) < 2,
        "high": partition.high,
        "committed": partition.committed,
        "read_to": partition.read_to,
        "lag": max(_last_message(partition) + 1 - position, 0) if read else None,
        "readers": sorted(readers),
        "end": max([partition.high, *map(partition.end, brokers), *(copy.record.offset + 1 for copy, _ in copies)]),
        "replicas": {str(broker): _replica(partition, broker, copies) for broker in brokers},
    }


def _last_message(partition: Partition) -> int:
    """The offset of the last that can be read. A consumer is never handed the transaction markers behind it."""
    log, offset = partition.logs.get(partition.leader, {}), partition.high - 1
    while offset in log and log[offset].kind in ("commit", "abort"):
        offset -= 1
    return offset


def _replica(partition: Partition, broker: int, copies: list[tuple[Copy, str]]) -> Json:
    log = partition.logs[broker]
    stored: list[Span] = []
    markers: list[Span] = []
    epochs: list[int] = []
    epoch = None
    for (its_epoch, kind), group in groupby(log.values(), attrgetter("epoch", "kind")):
        records = list(group)
        first, end = records[0].offset, records[-1].offset + 1
        if epoch not in (None, its_epoch):
            epochs.append(first)
        epoch = its_epoch
        if kind in ("commit", "abort"):
            markers += [(record.offset, record.offset + 1, kind) for record in records]
        elif end - first == len(records):
            stored.append((first, end, "stored"))
        else:
            stored += _spans((record.offset, "stored") for record in records)
    marks = [(copy.record.offset, kind) for copy, kind in copies if kind and broker in copy.holders]
    gone = [
        (copy.record.offset, kind, removal.cause)
        for copy, kind in copies
        if kind in ("lost", "discarded") and broker not in copy.holders and copy.gone
        for removal in [removal for removal in copy.removals if removal.broker == broker][-1:]
    ]
    return {
        "size": len(log),
        "end": partition.end(broker),
        "stored": _thinned(stored),
        "marks": _thinned(_spans(marks)),
        "markers": _thinned(markers),
        "epochs": epochs[-MOST_SPANS:],
        "alone": _alone(partition, broker),
        "gone": _thinned(_spans((offset, kind) for offset, kind, _ in gone)),
        "why_gone": f"{len(gone):,} {' or '.join(sorted({_GONE[cause] for *_, cause in gone}))}" if gone else "",
    }


def _alone(partition: Partition, broker: int) -> int:
    """How many records at the end of a log are on no other broker."""
    others = [log for other, log in partition.logs.items() if other != broker]
    if len(partition.replicas) < 2:
        return 0
    count = 0
    for offset, record in reversed(partition.logs[broker].items()):
        if any(log.get(offset) == record for log in others):
            break
        count += 1
    return count


def _spans(offsets: Iterable[tuple[int, str]]) -> list[Span]:
    spans: list[Span] = []
    for offset, kind in sorted(offsets):
        if spans and spans[-1][2] == kind and spans[-1][1] >= offset:
            spans[-1] = (spans[-1][0], offset + 1, kind)
        else:
            spans.append((offset, offset + 1, kind))
    return spans


def _thinned(spans: list[Span]) -> list[Span]:
    """Joins spans of one kind whose gap would be too narrow to see."""
    if len(spans) <= MOST_SPANS:
        return spans
    unseen = (spans[-1][1] - spans[0][0]) / MOST_SPANS
    joined: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[2]):
        if joined and joined[-1][2] == kind and start - joined[-1][1] <= unseen:
            joined[-1] = (joined[-1][0], end, kind)
        else:
            joined.append((start, end, kind))
    return joined
