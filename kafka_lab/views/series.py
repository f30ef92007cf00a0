"""What a run's plots show, as bare numbers. Plotly draws them in Python, and the picture draws them in the browser."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from textwrap import shorten
from typing import Any, Literal, NamedTuple, TypeVar

from kafka_lab.explain import words
from kafka_lab.explain.captions import SAME_STEP_S
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import lag_over_time
from kafka_lab.views.labels import differences

MAX_POINTS = 500
MAX_FAULTS = 24
_SHORT = {"slow": "handler is slow", "fail": "handler fails"}

T = TypeVar("T")
Style = Literal["solid", "dash", "dot", "area", "x", "circle"]
NOTABLE_LAG = 50
NOTABLE_REFUSALS = 3


class Trace(NamedTuple):
    name: str
    colour: str
    """A fate, whose colour it takes."""
    style: Style
    points: list[tuple[float, int]]


class FaultSpan(NamedTuple):
    """A fault, from its start to its end."""

    t: float
    until: float
    text: str
    on_link: bool = False


def harm(ledger: Ledger) -> list[Trace]:
    points = [*spread(ledger.timeline, MAX_POINTS), ledger.timeline[-1]._replace(t=ledger.t)]
    styles: dict[str, Style] = {"lost": "solid", "duplicated": "dash", "failed": "dot"}
    traces = [
        Trace(fate, fate, style, [(round(point.t, 3), getattr(point, fate)) for point in points])
        for fate, style in styles.items()
    ]
    for mark, name in (("reordered", "reordered"), ("aborted_but_processed", "aborted")):
        if total := getattr(ledger.counts(), mark):
            times = sorted(ledger.messages[id].processed[0].t for id in ledger.ids(mark))
            rising = spread([(round(t, 3), count) for count, t in enumerate(times, 1)], MAX_POINTS)
            traces.append(Trace(name, name, "solid", [(0, 0), *rising, (round(ledger.t, 3), total)]))
    return traces


def lag(ledger: Ledger) -> list[Trace]:
    """How many messages were stored and waiting for the consumer. One that never reached it is left out."""
    served = [(0.0, 0), *lag_over_time(ledger)]
    waiting = sorted(
        copy.stored_at
        for message in ledger.messages.values()
        if message.verdict.fate == "pending"
        for copy in message.copies[:1]
        if copy.partition.topic == ledger.topic
    )
    times = [t for t, _ in served]
    points = [
        (round(t, 3), served[bisect_right(times, t) - 1][1] + bisect_right(waiting, t))
        for t in [*spread(sorted({*times, *waiting}), MAX_POINTS), ledger.t]
    ]
    return [Trace("waiting", "delivered", "area", points)]


def attempts(ledger: Ledger) -> list[Trace]:
    """Each Produce request that the proxy saw, at the height of the pause before it: a back-off draws a staircase."""
    by_worker: defaultdict[str, list[ev.ProduceRequested | ev.ProduceRefused]] = defaultdict(list)
    for event in ledger.events:
        if isinstance(event, ev.ProduceRequested | ev.ProduceRefused):
            by_worker[event.worker].append(event)
    points: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for events in by_worker.values():
        refused_at = None
        for event, following in zip_longest(events, events[1:]):
            if isinstance(event, ev.ProduceRefused):
                refused_at = event.t
            else:
                error = following.error if isinstance(following, ev.ProduceRefused) else ""
                pause = 0 if refused_at is None else round((event.t - refused_at) * 1000)
                points[error].append((round(event.t, 3), pause))
                refused_at = None
    return [
        Trace(f"refused: {error}", "lost", "x", spread(spots, MAX_POINTS))
        if error
        else Trace("not refused", "delivered", "circle", spread(spots, MAX_POINTS))
        for error, spots in points.items()
    ]


def end(traces: Sequence[Trace]) -> float:
    """Of the time axis. Attempts are over long before a run has settled, and would crowd into its start."""
    ends = (trace.points[-1][0] * (1.1 if trace.style in ("x", "circle") else 1) for trace in traces)
    return round(max([0.1, *ends]), 3)


def fault_spans(ledger: Ledger) -> list[FaultSpan]:
    """The newest faults and changes of settings. Brokers that fail in the same way at once share one."""
    found: list[FaultSpan] = []
    active: dict[object, int] = {}
    failed: tuple[str, list[int]] = ("", [])
    settings: dict[str, str] = {}
    sending = False

    def begin(subject: object, t: float, text: str, on_link: bool = False) -> None:
        lift(subject, t)
        active[subject] = len(found)
        found.append(FaultSpan(round(t, 3), ledger.t, text, on_link))

    def mark(t: float, text: str) -> None:
        found.append(FaultSpan(round(t, 3), round(t, 3), text))

    def lift(subject: object, t: float) -> None:
        if (at := active.pop(subject, None)) is not None:
            found[at] = found[at]._replace(until=round(t, 3))

    for event in ledger.events:
        if isinstance(event, ev.MessageEvent):
            sending = True
            continue
        match event:
            case ev.Removed(cause="retention" | "compaction") if all(event.cause != other.text for other in found):
                mark(event.t, event.cause)
            case ev.FaultChanged(active=True):
                text = _SHORT.get(event.action) or event.text.replace("acknowledgements", "acks") or event.action
                begin(event.name, event.t, text, on_link=bool(event.link))
            case ev.FaultChanged():
                lift(event.name, event.t)
            case ev.NodeChanged(state="up"):
                lift(event.node, event.t)
            case ev.NodeChanged() if event.state != "starting":
                fate = words.node_fate(event).removeprefix("was ")
                if event.node == ledger.cluster.controller:
                    begin(event.node, event.t, f"controller {fate}")
                elif failed[0] == fate and found[-1].text.endswith(fate) and event.t - found[-1].t < 5 * SAME_STEP_S:
                    failed[1].append(event.node)
                    found[-1] = found[-1]._replace(text=f"{words.brokers(failed[1])} {fate}")
                else:
                    failed = (fate, [event.node])
                    begin(event.node, event.t, f"broker {event.node} {fate}")
            case ev.WorkerChanged(state="stopping"):
                mark(event.t, "SIGTERM")
            case ev.WorkerChanged(state="killed" | "crashed" | "frozen"):
                begin(event.worker.slot, event.t, f"{event.worker.slot.in_words} {event.state}")
            case ev.WorkerChanged(state="finished") if not ledger.started.free_play:
                mark(event.t, f"{event.worker.slot.in_words} exited")
            case ev.WorkerChanged(state="started") if sending and event.worker == event.worker.slot:
                mark(event.t, f"{event.worker.slot.in_words} started")
            case ev.Configured():
                if settings and (change := differences([settings, event.effective])[1]):
                    mark(event.t, shorten(change, 30, placeholder=" …"))
                settings = event.effective
            case ev.WorkerChanged(state="started" | "thawed"):
                lift(event.worker.slot, event.t)
    settling = next((event.t for event in ledger.events_of(ev.Settling)), ledger.t)
    return [fault for fault in found if fault.t <= round(settling, 3)][-MAX_FAULTS:]


def spread(items: Sequence[T], most: int) -> list[T]:
    """An even sample, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(n * (len(items) - 1) / (most - 1))] for n in range(most)]


def plots(ledger: Ledger) -> dict[str, Any]:
    """For the playground's timeline.js. `first` names the plot that says most about this run."""
    harms = [trace for trace in harm(ledger) if trace.name != "failed" or any(y for _, y in trace.points)]
    lags, requests = lag(ledger), attempts(ledger)
    refusals = sum(len(trace.points) for trace in requests if trace.style == "x")
    found = {"Harm": ("messages", harms), "Lag": ("messages stored and not yet processed", lags)}
    if refusals:
        found["Attempts"] = ("ms of back-off before each request", requests)

    counts, first = ledger.counts(), "Harm"
    if not (ledger.started.free_play or counts.lost or counts.duplicated or counts.reordered):
        if refusals >= NOTABLE_REFUSALS:
            first = "Attempts"
        elif not counts.failed and max(y for _, y in lags[0].points) >= NOTABLE_LAG:
            first = "Lag"
    return {
        "plots": [
            {"name": name, "unit": unit, "end": end(traces), "traces": [trace._asdict() for trace in traces]}
            for name, (unit, traces) in found.items()
        ],
        "first": first,
        "faults": [fault._asdict() for fault in fault_spans(ledger)],
    }
