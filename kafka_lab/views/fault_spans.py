"""When each fault of a run began and ended, for the plots. All that one button did is one span, under its name."""

from dataclasses import dataclass, field
from textwrap import shorten
from typing import NamedTuple

from kafka_lab.explain import words
from kafka_lab.explain.captions import SAME_STEP_S
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.labels import differences

MAX_SPANS = 60
LATE_HARM_S = 5
"""A count that changes this soon after a button's work, with nothing else in between, still belongs to its span."""
FINISH = "Finish and count"
_MARGIN_S = 0.1
"""So that the last jump is drawn inside its span, and not on the edge."""
_SHORT = {"slow": "handler is slow", "fail": "handler fails"}


class FaultSpan(NamedTuple):
    t: float
    until: float
    text: str
    setting: bool = False
    """It is a change of settings, and no fault."""


@dataclass
class _Span:
    t: float
    until: float
    text: str
    setting: bool = False
    button: bool = False
    active: set[object] = field(default_factory=set)
    """The faults, nodes and workers that keep it open."""


def fault_spans(ledger: Ledger) -> list[FaultSpan]:
    """The newest faults and changes of settings. Brokers that fail in the same way at once share one."""
    reader = _Reader(ledger.started)
    for event in ledger.events:
        if isinstance(event, ev.MessageEvent):
            reader.sending = True
        else:
            reader.add(event)
    settling = next((event.t for event in ledger.events_of(ev.Settling)), ledger.t)
    spans = [span for span in reader.spans if span.t <= settling]
    changes = [point.t for point in ledger.timeline[1:]]
    for span in spans:
        if span.active:
            span.until = ledger.t
        elif span.button:
            limit = min(ledger.t, span.until + LATE_HARM_S, *(other.t for other in spans if other.t > span.t))
            span.until = max([span.until, *(min(t + _MARGIN_S, limit) for t in changes if span.t < t <= limit)])
    covered = max([settling, *(span.until for span in spans)])
    if ledger.started.free_play and changes and changes[-1] > covered:
        spans.append(_Span(settling, ledger.t, FINISH))
    return [FaultSpan(round(span.t, 3), round(span.until, 3), span.text, span.setting) for span in spans[-MAX_SPANS:]]


class _Reader:
    def __init__(self, started: ev.RunStarted) -> None:
        self.spans: list[_Span] = []
        self.sending = False
        self._started = started
        self._span_of: dict[object, _Span] = {}
        self._settings: dict[str, str] = {}
        self._failed: tuple[str, list[int]] = ("", [])

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Pressed(active=True):
                self._begin(ev.Pressed, event.t, event.label)
                self.spans[-1].button = True
            case ev.Pressed():
                self._lift(ev.Pressed, event.t)
            case ev.Removed(cause="retention" | "compaction") if all(event.cause != each.text for each in self.spans):
                self._mark(event.t, event.cause)
            case ev.FaultChanged(active=True):
                text = _SHORT.get(event.action) or event.text.replace("acknowledgements", "acks") or event.action
                self._begin(event.name, event.t, text)
            case ev.FaultChanged():
                self._lift(event.name, event.t)
            case ev.NodeChanged(state="up"):
                self._lift(event.node, event.t)
            case ev.NodeChanged() if event.state != "starting":
                self._fail(event)
            case ev.WorkerChanged():
                self._change_worker(event)
            case ev.Configured():
                if self._settings and (change := differences([self._settings, event.effective])[1]):
                    self.spans.append(_Span(event.t, event.t, shorten(change, 30, placeholder=" …"), setting=True))
                self._settings = event.effective

    def _fail(self, event: ev.NodeChanged) -> None:
        fate, last = words.node_fate(event).removeprefix("was "), self.spans[-1:]
        together = last and not last[0].button and last[0].text.endswith(fate) and event.t - last[0].t < 5 * SAME_STEP_S
        if event.node == self._started.cluster.controller:
            self._begin(event.node, event.t, f"controller {fate}")
        elif together and self._failed[0] == fate:
            self._failed[1].append(event.node)
            last[0].text = f"{words.brokers(self._failed[1])} {fate}"
        else:
            self._failed = (fate, [event.node])
            self._begin(event.node, event.t, f"broker {event.node} {fate}")

    def _change_worker(self, event: ev.WorkerChanged) -> None:
        slot = event.worker.slot
        match event.state:
            case "stopping":
                self._mark(event.t, "SIGTERM")
            case "killed" | "crashed" | "frozen":
                self._begin(slot, event.t, f"{slot.in_words} {event.state}")
            case "finished" if not self._started.free_play:
                self._mark(event.t, f"{slot.in_words} exited")
            case "started" if self.sending and event.worker == slot:
                self._mark(event.t, f"{slot.in_words} started")
            case "started" | "thawed":
                self._lift(slot, event.t)

    def _begin(self, subject: object, t: float, text: str) -> None:
        self._lift(subject, t)
        if (span := self._span_of.get(ev.Pressed)) is None:
            self.spans.append(span := _Span(t, t, text))
        span.active.add(subject)
        self._span_of[subject] = span

    def _lift(self, subject: object, t: float) -> None:
        if span := self._span_of.pop(subject, None):
            span.active.discard(subject)
            span.until = max(span.until, t)

    def _mark(self, t: float, text: str) -> None:
        if ev.Pressed not in self._span_of:
            self.spans.append(_Span(t, t, text))
