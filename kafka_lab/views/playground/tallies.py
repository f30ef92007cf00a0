"""A run's counts for the bar chart: in all, and for each choice of settings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from kafka_lab.history.events import FaultChanged, NodeChanged, Pressed
from kafka_lab.ledger.counts import Counts
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.labels import differences
from kafka_lab.views.playground.protocol import Tally
from kafka_lab.views.summary import MARKS

_OTHER_HARMS = ("failed", "discarded", *MARKS)
_HARMS = ("lost", "duplicated", *_OTHER_HARMS)


def total(ledger: Ledger) -> Tally:
    return _tally("", ledger.counts(), [press.label for press in _presses(ledger)])


def by_settings(ledger: Ledger) -> list[Tally]:
    """By the settings under which messages were first sent, or harmed by a consumer. Nothing if there is only one row.

    In free play, settings that were left again with no fault and no harm get no row.
    """
    free_play = ledger.started.free_play
    setups = [config.effective or config.chosen for config in ledger.configs]
    if not free_play:  # When a scenario changes its topic, that is the fault, and no choice to compare.
        setups = [{key: value for key, value in setup.items() if not key.startswith("topic.")} for setup in setups]
    faults = [*_presses(ledger), *ledger.events_of(FaultChanged), *ledger.events_of(NodeChanged)]
    tried = {len(setups) - 1, *(ledger.config_at(fault.t) for fault in faults)}
    counts = {number: each for number in range(len(setups)) if (each := ledger.counts(number)).sent}
    worth_a_row = [setups[n] for n, each in counts.items() if not free_play or n in tried or _in_words(each, _HARMS)]
    used = [number for number in counts if setups[number] in worth_a_row]
    labels = dict(zip(used, differences([setups[number] for number in used]), strict=True))
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for number, label in labels.items():
        sums[label].update(asdict(counts[number]))
    pressed: defaultdict[str | None, list[str]] = defaultdict(list)
    for press in _presses(ledger):
        pressed[labels.get(ledger.config_at(press.t))].append(press.label)
    return [_tally(label, Counts(**each), pressed[label]) for label, each in sums.items()] if len(sums) > 1 else []


def harm_in_words(counts: Counts) -> str:
    """`24 lost, 9 duplicated`."""
    return _in_words(counts, _HARMS) or "0 lost, 0 duplicated"


def outcome(ledger: Ledger) -> str:
    counts = ledger.counts()
    pending = f", {counts.pending:,} pending" if counts.pending else ""
    return f"{counts.sent:,} sent: {counts.delivered:,} delivered once, {harm_in_words(counts)}{pending}."


def _presses(ledger: Ledger) -> list[Pressed]:
    return [press for press in ledger.events_of(Pressed) if press.active]


def _tally(label: str, counts: Counts, pressed: list[str]) -> Tally:
    return {
        "label": label,
        "sent": counts.sent,
        "lost": counts.lost,
        "duplicated": counts.duplicated,
        "other": _in_words(counts, _OTHER_HARMS),
        "pressed": ", ".join(name if n == 1 else f"{name} ({n} times)" for name, n in Counter(pressed).items()),
    }


def _in_words(counts: Counts, names: Iterable[str]) -> str:
    return ", ".join(f"{amount:,} {name.replace('_', ' ')}" for name in names if (amount := getattr(counts, name)))
