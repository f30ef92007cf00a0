"""Everything that the picture shows at one instant, as plain data. The browser only draws it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter

from kafka_lab.clients.registry import PROFILES
from kafka_lab.explain.explainer import explainer_of
from kafka_lab.history.events import WorkerChanged
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Copy, Partition
from kafka_lab.views.playground import tallies
from kafka_lab.views.playground.protocol import Lane, Node, Picture, Replica, Service, Span, Stretch, Worker
from kafka_lab.views.summary import HARMS, MARKS

PLAIN = ("delivered", "pending")
MAX_SPANS = 300
"""A bar has no more pixels to show them with."""

_GONE = {
    "truncated": "truncated",
    "power-cut": "lost with the power",
    "disk-lost": "lost with the disk",
    "torn": "torn",
    "retention": "deleted by retention",
    "compaction": "compacted away",
}


def snapshot(ledger: Ledger) -> Picture:
    stretches, harmed = _grid(ledger)
    return {
        "t": round(ledger.t, 2),
        "ended": ledger.ended is not None,
        "counts": asdict(ledger.counts()),
        "places": [(fate, place, ledger.count(fate, place)) for fate, place, _ in HARMS if place],
        "total": tallies.total(ledger),
        "configs": tallies.by_settings(ledger),
        "grid": stretches,
        "service": _service(ledger) if ledger.started.service else None,
        "brokers": [_node(ledger, broker) for broker in ledger.cluster.brokers],
        "queue": explainer_of(ledger.started).queue_picture(ledger),
        "controller": None if ledger.cluster.controller is None else _node(ledger, ledger.cluster.controller),
        "workers": _workers(ledger),
        "faults": [
            {"action": fault.action, "link": fault.link, "role": fault.worker.role, "text": fault.text or fault.action}
            for fault in ledger.faults.values()
        ],
        "lanes": _lanes(ledger, harmed),
    }


def _service(ledger: Ledger) -> Service:
    """The lab is the sender, and has no process of its own in the history."""
    assert ledger.started.service
    return {"http": ledger.started.service.http, "unanswered": max(sum(ledger.unanswered.values()), 0)}


def _grid(ledger: Ledger) -> tuple[list[Stretch], list[MessageRecord]]:
    stretches: list[Stretch] = []
    harmed: list[MessageRecord] = []
    for verdict, group in groupby(map(ledger.messages.__getitem__, sorted(ledger.messages)), attrgetter("verdict")):
        messages = list(group)
        mark = next((mark for mark in MARKS if getattr(verdict, mark)), "")
        if mark or verdict.fate not in PLAIN:
            harmed += messages
        if verdict.fate != "duplicated" and messages[-1].id - messages[0].id + 1 == len(messages):
            stretches.append((messages[0].id, len(messages), verdict.fate, mark, len(messages[0].processed)))
            continue
        for (_, times), alike in groupby(enumerate(messages), lambda at: (at[1].id - at[0], len(at[1].processed))):
            ids = [message.id for _, message in alike]
            stretches.append((ids[0], len(ids), verdict.fate, mark, times))
    return stretches, harmed


def _node(ledger: Ledger, node: int) -> Node:
    cause = ledger.nodes[node].cause if node in ledger.nodes else ""
    return {"id": node, "state": ledger.node_state(node), "cause": cause}


def _workers(ledger: Ledger) -> list[Worker]:
    """The newest process of each slot, and any older one that still lives."""
    newest = [*{worker.slot: worker for worker in ledger.workers}.values()]
    if ledger.started.service:  # A second instance comes only for a while.
        newest = [worker for worker in newest if worker.slot == "service-1" or worker in ledger.alive]
    shown = (change for worker, change in ledger.workers.items() if worker in newest or worker in ledger.alive)
    workers = [_worker(ledger, change, "" if change.worker in newest else " (old)") for change in shown]
    return sorted(workers, key=lambda worker: (worker["role"] in ("consumer", "service"), worker["name"]))


def _worker(ledger: Ledger, change: WorkerChanged, suffix: str) -> Worker:
    slot, client = change.worker.slot, change.client or ledger.started.client
    faults = (f.action for f in ledger.faults.values() if not f.link and f.worker and f.worker.includes(slot))
    return {
        "slot": slot.in_words,
        "role": slot.role,
        "name": slot.in_words.capitalize() + suffix,
        "state": change.state,
        "fault": next(faults, None),
        "at": change.id,
        "client": PROFILES[client].title.removeprefix("the ") if client in PROFILES else client,
        "unanswered": max(ledger.unanswered[change.worker], 0),
    }


def _lanes(ledger: Ledger, harmed: list[MessageRecord]) -> list[Lane]:
    """A bar for each replica of each partition. `harmed` holds all but the plainly delivered or pending messages."""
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
    if message.verdict.fate in PLAIN:
        return "reordered" if message.verdict.reordered else ""
    return message.verdict.fate


def _lane(ledger: Ledger, purpose: str, partition: Partition, copies: list[tuple[Copy, str]]) -> Lane:
    brokers = sorted({*partition.replicas, *(broker for broker, log in partition.logs.items() if log)})
    readers = [
        worker.slot.in_words
        for worker, assigned in ledger.assignments.items()
        if assigned.topic == partition.topic and partition.number in assigned.partitions
    ]
    service = ledger.started.service
    read = purpose in ("main", "input") and ledger.settings.effective.get("app.group") != "share"
    read = read and not (service and service.http)
    hindered = any(fault.link in ("replication", "cluster") for fault in ledger.faults.values())
    position = max(partition.committed or 0, partition.start, partition.read_to if readers else 0)
    return {
        "purpose": purpose,
        "topic": partition.topic if service else "",
        "number": partition.number,
        "leader": partition.leader,
        "epoch": partition.epoch,
        "isr": list(partition.isr),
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


def _replica(partition: Partition, broker: int, copies: list[tuple[Copy, str]]) -> Replica:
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
        "epochs": epochs[-MAX_SPANS:],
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
    if len(spans) <= MAX_SPANS:
        return spans
    unseen = (spans[-1][1] - spans[0][0]) / MAX_SPANS
    joined: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[2]):
        if joined and joined[-1][2] == kind and start - joined[-1][1] <= unseen:
            joined[-1] = (joined[-1][0], end, kind)
        else:
            joined.append((start, end, kind))
    return joined
