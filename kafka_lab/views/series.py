"""What a run's plots show, as bare numbers. Plotly draws them in Python, and the picture draws them in the browser."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from textwrap import shorten
from typing import Literal, NamedTuple, TypeVar

from kafka_lab.explain import words
from kafka_lab.explain.captions import TOGETHER, worker_name
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import lag_over_time
from kafka_lab.views.playground.labels import differences

MOST_POINTS = 500
MOST_STRIKES = 24
_SHORT = {"slow": "handler is slow", "fail": "handler fails"}

T = TypeVar("T")
Style = Literal["solid", "dash", "dot", "area", "x", "circle"]


class Trace(NamedTuple):
    name: str
    colour: str
    """A fate, whose colour it takes."""
    style: Style
    points: list[tuple[float, int]]


class Strike(NamedTuple):
    """A fault, from when it struck until it was over."""

    t: float
    until: float
    text: str
    on_link: bool = False


def harm(ledger: Ledger) -> list[Trace]:
    points = [*spread(ledger.timeline, MOST_POINTS), ledger.timeline[-1]._replace(t=ledger.t)]
    styles: dict[str, Style] = {"lost": "solid", "duplicated": "dash", "failed": "dot"}
    traces = [
        Trace(fate, fate, style, [(round(point.t, 3), getattr(point, fate)) for point in points])
        for fate, style in styles.items()
    ]
    counts = ledger.counts()
    for mark, name in (("reordered", "reordered"), ("aborted_but_processed", "aborted")):
        if total := getattr(counts, mark):
            times = sorted(
                message.processed[0].t for message in ledger.messages.values() if getattr(message.verdict, mark)
            )
            rising = spread([(round(t, 3), count) for count, t in enumerate(times, 1)], MOST_POINTS)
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
        for t in [*spread(sorted({*times, *waiting}), MOST_POINTS), ledger.t]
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
        Trace(f"refused: {error}", "lost", "x", spread(spots, MOST_POINTS))
        if error
        else Trace("not refused", "delivered", "circle", spread(spots, MOST_POINTS))
        for error, spots in points.items()
    ]


def end(traces: Sequence[Trace]) -> float:
    """Of the time axis. Attempts are over long before a run has settled, and would crowd into its start."""
    ends = (trace.points[-1][0] * (1.1 if trace.style in ("x", "circle") else 1) for trace in traces)
    return round(max([0.1, *ends]), 3)


def strikes(ledger: Ledger) -> list[Strike]:
    """The newest faults and changes of settings. Brokers that meet the same fate at once share one."""
    found: list[Strike] = []
    lasting: dict[object, int] = {}
    fallen: tuple[str, list[int]] = ("", [])
    settings: dict[str, str] = {}
    sending = False

    def begin(subject: object, t: float, text: str, on_link: bool = False) -> None:
        lift(subject, t)
        lasting[subject] = len(found)
        found.append(Strike(round(t, 3), ledger.t, text, on_link))

    def mark(t: float, text: str) -> None:
        found.append(Strike(round(t, 3), round(t, 3), text))

    def lift(subject: object, t: float) -> None:
        if (at := lasting.pop(subject, None)) is not None:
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
                elif fallen[0] == fate and found[-1].text.endswith(fate) and event.t - found[-1].t < 5 * TOGETHER:
                    fallen[1].append(event.node)
                    found[-1] = found[-1]._replace(text=f"{words.brokers(fallen[1])} {fate}")
                else:
                    fallen = (fate, [event.node])
                    begin(event.node, event.t, f"broker {event.node} {fate}")
            case ev.WorkerChanged(state="killed" | "crashed" | "frozen"):
                begin(event.worker.slot, event.t, f"{worker_name(event.worker).lower()} {event.state}")
            case ev.WorkerChanged(state="finished") if not ledger.started.free_play:
                mark(event.t, f"{worker_name(event.worker).lower()} exited")
            case ev.WorkerChanged(state="started") if sending and event.worker == event.worker.slot:
                mark(event.t, f"{worker_name(event.worker).lower()} started")
            case ev.Configured():
                if settings and (change := differences([settings, event.effective])[1]):
                    mark(event.t, shorten(change, 30, placeholder=" …"))
                settings = event.effective
            case ev.WorkerChanged(state="started" | "thawed"):
                lift(event.worker.slot, event.t)
    settling = next((event.t for event in ledger.events if type(event) is ev.Settling), ledger.t)
    return [strike for strike in found if strike.t <= round(settling, 3)][-MOST_STRIKES:]


def spread(items: Sequence[T], most: int) -> list[T]:
    """An even sample, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(n * (len(items) - 1) / (most - 1))] for n in range(most)]
