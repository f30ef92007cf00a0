"""Everything that the picture shows at one instant, as plain data. The browser only draws it."""

from collections import defaultdict
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter

from kafka_lab.explain.captions import worker_name
from kafka_lab.explain.explainer import explainer_of
from kafka_lab.ledger.counts import MARKS, Counts, Fate, Place
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.views.playground.labels import differences
from kafka_lab.views.playground.logs import Json, lanes

Stretch = tuple[int, int, str, str, int]
"""Neighbouring messages that look alike: the first id, how many, their fate, a mark, and the times processed."""

PLAIN = ("delivered", "pending")
_MARKS = [mark for mark in MARKS if mark != "acked"]
_PLACES: dict[Fate, tuple[Place, ...]] = {
    "lost": ("producer", "broker", "consumer"),
    "duplicated": ("producer", "consumer"),
}


def snapshot(ledger: Ledger) -> Json:
    stretches, harmed = _grid(ledger)
    return {
        "t": round(ledger.t, 2),
        "ended": ledger.ended is not None,
        "counts": asdict(ledger.counts()),
        "places": {fate: {place: ledger.count(fate, place) for place in places} for fate, places in _PLACES.items()},
        "configs": _configs(ledger),
        "grid": stretches,
        "brokers": [_node(ledger, broker) for broker in ledger.cluster.brokers],
        "queue": explainer_of(ledger.started).queue_picture(ledger),
        "controller": None if ledger.cluster.controller is None else _node(ledger, ledger.cluster.controller),
        "workers": _workers(ledger),
        "faults": [
            {"action": fault.action, "link": fault.link, "worker": fault.worker, "text": fault.text or fault.action}
            for fault in ledger.faults.values()
        ],
        "lanes": lanes(ledger, harmed),
    }


def harm(counts: Counts) -> str:
    """`24 lost, 9 duplicated`."""
    names = ("lost", "duplicated", "failed", "discarded", *_MARKS)
    found = [f"{amount:,} {name.replace('_', ' ')}" for name in names if (amount := getattr(counts, name))]
    return ", ".join(found) or "0 lost, 0 duplicated"


def outcome(ledger: Ledger) -> str:
    counts = ledger.counts()
    pending = f", {counts.pending:,} pending" if counts.pending else ""
    return f"{counts.sent:,} sent: {counts.delivered:,} delivered once, {harm(counts)}{pending}."


def _grid(ledger: Ledger) -> tuple[list[Stretch], list[MessageRecord]]:
    stretches: list[Stretch] = []
    harmed: list[MessageRecord] = []
    for verdict, group in groupby(map(ledger.messages.__getitem__, sorted(ledger.messages)), attrgetter("verdict")):
        messages = list(group)
        mark = next((mark for mark in _MARKS if getattr(verdict, mark)), "")
        if mark or verdict.fate not in PLAIN:
            harmed += messages
        if verdict.fate != "duplicated" and messages[-1].id - messages[0].id + 1 == len(messages):
            stretches.append((messages[0].id, len(messages), verdict.fate, mark, len(messages[0].processed)))
            continue
        for (_, times), alike in groupby(enumerate(messages), lambda at: (at[1].id - at[0], len(at[1].processed))):
            ids = [message.id for _, message in alike]
            stretches.append((ids[0], len(ids), verdict.fate, mark, times))
    return stretches, harmed


def _configs(ledger: Ledger) -> list[Json]:
    """Counts by the settings under which messages were first sent, or harmed by a consumer. Nothing if none changed."""
    used = [(config, counts) for number, config in enumerate(ledger.configs) if (counts := ledger.counts(number)).sent]
    setups = [config.effective or config.chosen for config, _ in used]
    if not ledger.started.free_play:  # When a scenario changes its topic, that is the fault, and no choice to compare.
        setups = [{key: value for key, value in setup.items() if not key.startswith("topic.")} for setup in setups]
    labels = differences(setups)
    totals: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
    for label, (_, counts) in zip(labels, used, strict=True):
        for name, amount in asdict(counts).items():
            totals[label][name] += amount
    if len(totals) < 2:
        return []
    return [{"label": label, "harm": harm(Counts(**sums)), "sent": sums["sent"]} for label, sums in totals.items()]


def _node(ledger: Ledger, node: int) -> Json:
    cause = ledger.nodes[node].cause if node in ledger.nodes else ""
    return {"id": node, "state": ledger.node_state(node), "cause": cause}


def _workers(ledger: Ledger) -> list[Json]:
    """The newest process of each seat, and any older one that still lives."""
    alive = ledger.alive
    newest = {worker.slot: worker for worker in ledger.workers}
    shown = []
    for worker, change in ledger.workers.items():
        replaced = newest[worker.slot] != worker
        if worker in alive or not replaced:
            shown.append(
                {
                    "seat": worker.slot,
                    "role": worker.role,
                    "name": worker_name(worker) + " (old)" * replaced,
                    "state": change.state,
                    "at": change.id,
                    "client": change.client or ledger.started.client,
                    "unanswered": max(ledger.unanswered[worker], 0),
                }
            )
    return sorted(shown, key=lambda worker: (worker["role"] == "consumer", worker["name"]))
