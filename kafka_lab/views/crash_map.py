"""An app's code, with what a crash just before each line loses or repeats."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal, NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer
from rich.text import Text

from kafka_lab.clients.protocol import Visit
from kafka_lab.explain.story import Story, why
from kafka_lab.ledger.counts import Fate
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.crashes import Crash, Crashes
from kafka_lab.text import counted, printable
from kafka_lab.views import grid, summary
from kafka_lab.views.page_file import write_page
from kafka_lab.views.rendering import render

Mark = Literal["loses", "repeats", "unknown", "safe"]
_MARKS: Mapping[Mark, tuple[str, str]] = {
    "loses": ("✕", "bold red"),
    "repeats": ("↻", "bold yellow"),
    "unknown": ("?", "bold"),
    "safe": ("✓", "green"),
}
"""The worst first, each with its sign and its style on a terminal."""


@dataclass(frozen=True)
class Line:
    """A line that the app was killed before. `lost` and `duplicated` are each the worst of one kill there."""

    text: str
    lost: int
    duplicated: int
    mark: Mark
    number: int
    function: str
    app: str
    """`producer` or `consumer`."""
    _crashes: tuple[Crash, ...] = field(repr=False, compare=False)
    """The worst first."""

    @property
    def kills(self) -> int:
        return len(self._crashes)

    @property
    def doubt(self) -> str:
        """Why a kill here came to no final count, if one did not."""
        return next(filter(None, map(_doubt, self._crashes)), "")

    def why(self) -> Story:
        """The story of a message that the worst kill here harmed, or of the one that was in hand."""
        return _story(self._crashes[0].ledger, self._crashes[0].kill.visit.done)


class _Row(NamedTuple):
    number: int
    text: str
    line: Line | None


class CrashMap:
    """What a crash just before each line of an app loses or repeats. It displays itself as that app's code."""

    def __init__(self, crashes: Crashes) -> None:
        self._crashes = crashes
        by_line = defaultdict(list)
        for crash in crashes.crashes:
            by_line[crash.role, crash.kill.visit.file, crash.kill.visit.line].append(crash)
        self._blocks = [
            (role, [_Row(n, text, _line(text, by_line[role, file, n])) for n, text in block])
            for role, visits in crashes.visits.items()
            for file, block in _blocks(visits, crashes.sources)
        ]
        self.lines: list[Line] = [row.line for _, rows in self._blocks for row in rows if row.line]
        """In the order of the code."""
        self.lost = max((line.lost for line in self.lines), default=0)
        self.duplicated = max((line.duplicated for line in self.lines), default=0)
        self.kills = len(crashes.crashes)

    def save(self, file: str | PathLike[str]) -> Path:
        """Writes one HTML file that opens offline."""
        return write_page(Path(file).expanduser(), render("crash_map_page.html", map=self._repr_html_()))

    def __repr__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        parts = [Text(self._headline, "bold"), Text(self._subtitle, "dim")]
        parts += [Text(printable(warning), "bold") for warning in self._warnings()]
        width = max([len(_label(line)) + 2 for line in self.lines], default=0)
        for _, rows in self._blocks:
            parts.append(Text())
            for number, text, line in rows:
                sign, style = _MARKS[line.mark] if line else ("", "")
                margin = f"{sign} {_label(line)}" if line else ""
                parts.append(Text.assemble((margin.ljust(width), style), (f" {number:>3}  ", "dim"), printable(text)))
        if (worst := self._worst) and worst.mark != "safe":
            crash = worst._crashes[0]
            parts += [Text(), Text(f"Killed before line {worst.number} of {worst.function}{_when(crash)}:", "bold")]
            parts += [Text(printable(each)) for each in (_doubt(crash) or repr(worst.why())).splitlines()]
        return Text("\n").join(parts)

    def _repr_html_(self) -> str:
        return self._html(None)

    def _html(self, opened: Line | None, heading: bool = True) -> str:
        """`opened` is the line whose story shows from the start."""
        several = len(self._crashes.visits) > 1
        blocks = [
            {"title": f"The {role}" if several else "", "rows": zip(rows, _highlighted(rows), strict=True)}
            for role, rows in self._blocks
        ]
        return render(
            "crash_map.html",
            headline=self._headline if heading else "",
            subtitle=self._subtitle,
            warnings=list(self._warnings()),
            blocks=blocks,
            opened=opened,
            signs={mark: sign for mark, (sign, _) in _MARKS.items()},
            present={line.mark for line in self.lines},
            label=_label,
            margin=40 + 8 * max((len(_label(line)) for line in self.lines), default=0),
            kills_of=lambda line: [_kill_in_html(crash, line) for crash in sorted(line._crashes, key=_in_time)],
            name=f"kl-map-{self._crashes.unharmed.topic}",
        )

    @property
    def _worst(self) -> Line | None:
        return min(self.lines, key=lambda line: _rank(line._crashes[0]), default=None)

    @property
    def _headline(self) -> str:
        harms = [f"lose {counted(self.lost, 'message')}"] if self.lost else []
        harms += [f"duplicate {counted(self.duplicated, 'message')}"] if self.duplicated else []
        if harms:
            return f"One crash can {', or '.join(harms)}"
        if not self.lines or any(line.mark == "unknown" for line in self.lines):
            return "The lab could not find out what a crash does to this app"
        return "No crash lost or duplicated a message"

    @property
    def _subtitle(self) -> str:
        ledger = self._crashes.unharmed
        return (
            f"{counted(self.kills, 'kill')} before {counted(len(self.lines), 'line')}, each in a run of its own "
            f"with {len(ledger.messages):,} messages, on {ledger.started.client}."
        )

    def _warnings(self) -> Iterator[str]:
        ledger = self._crashes.unharmed
        harms = [f"{len(ids):,} {words}" for outcome, words, ids in summary.findings(ledger) if outcome in _HARMS]
        if harms:
            yield f"With no crash at all: {', '.join(harms)}. The marks include this harm. {_story(ledger).headline}"
        yield from summary.warnings(ledger)


def embedded(map: CrashMap, opened: Line | None) -> str:
    """For a card, which gives its own verdict in place of the headline."""
    return map._html(opened, heading=False)


_HARMS: tuple[Fate, ...] = ("lost", "duplicated", "pending")


def _story(ledger: Ledger, done: int = 0) -> Story:
    """Of the first message of the worst harm. With none, of one near the kill that a new process was handed again."""
    harmed = next((ids for fate in _HARMS if (ids := ledger.ids(fate))), None)
    twice = [id for id, message in ledger.messages.items() if len({event.worker for event in message.events}) > 2]
    return why(ledger, harmed[0] if harmed else min(twice or ledger.messages, key=lambda id: abs(id - done), default=0))


def _mark(crash: Crash) -> Mark:
    counts = crash.ledger.counts()
    return "loses" if counts.lost else "repeats" if counts.duplicated else "unknown" if _doubt(crash) else "safe"


def _doubt(crash: Crash) -> str:
    """Why the counts after this kill are not the whole truth."""
    if crash.error:
        return f"The app did not recover after its restart. {crash.error}"
    final = crash.ledger.settled and not crash.ledger.counts().pending
    return "" if final else " ".join(summary.warnings(crash.ledger))


def _rank(crash: Crash) -> tuple[int, int, int]:
    counts = crash.ledger.counts()
    return list(_MARKS).index(_mark(crash)), -counts.lost, -counts.duplicated


def _line(text: str, crashes: list[Crash]) -> Line | None:
    if not crashes:
        return None
    ranked, counts = sorted(crashes, key=_rank), [crash.ledger.counts() for crash in crashes]
    lost, duplicated = max(each.lost for each in counts), max(each.duplicated for each in counts)
    worst, visit = ranked[0], ranked[0].kill.visit
    return Line(text.strip(), lost, duplicated, _mark(worst), visit.line, visit.function, worst.role, tuple(ranked))


def _label(line: Line) -> str:
    harms = [f"{verb} {count:,}" for verb, count in (("loses", line.lost), ("repeats", line.duplicated)) if count]
    return ", ".join(harms) or line.mark


def _when(crash: Crash) -> str:
    special = {"": "", "first": ", in the first batch", "middle": ", in the middle of a batch"}
    position = special.get(crash.position, f", at the {crash.position} of a batch")
    return position + (f", once {crash.kill.visit.in_background}" if crash.kill.late else "")


def _in_time(crash: Crash) -> tuple[bool, int, int, int]:
    visit = crash.kill.visit
    return crash.kill.late, visit.handed, visit.done, visit.number


def _kill_in_html(crash: Crash, line: Line) -> dict[str, Any]:
    ledger = crash.ledger
    counts = ledger.counts()
    harms = [f"{count:,} {fate}" for fate in _HARMS if (count := getattr(counts, fate))]
    return {
        "when": (_when(crash).removeprefix(", ") or f"after {counted(crash.kill.visit.done, 'message')}").capitalize(),
        "mark": _mark(crash),
        "harm": ", ".join(harms) or ("not known" if _doubt(crash) else "no harm"),
        "outcomes": [outcome for _, outcome in grid.grid(ledger, rows=2).cells],
        "story": line.why() if crash is line._crashes[0] and ledger.messages else None,
    }


def _blocks(
    visits: Sequence[Visit], sources: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each function that was reached, with those inside it: its file and its numbered lines. The app comes first."""
    spans: list[tuple[str, int, int]] = []
    for file, first in dict.fromkeys((visit.file, visit.first_line) for visit in visits):
        inside = [visit for visit in visits if (visit.file, visit.first_line) == (file, first)]
        whole = [] if inside[0].function.startswith("<") else inspect.getblock(list(sources[file][first - 1 :]))
        spans.append((file, first, max(first + len(whole) - 1, *(visit.line for visit in inside))))
    for file, first, last in spans:
        if not any(other[0] == file and other[1] < first <= other[2] for other in spans):
            texts = dedent("".join(sources[file][first - 1 : last])).splitlines()
            yield file, [(n, texts[n - first] if n - first < len(texts) else "") for n in range(first, last + 1)]


def _highlighted(rows: Sequence[_Row]) -> list[Markup]:
    """As a whole, since a string can span lines. The formatter closes its tags at the end of each."""
    code = "".join(f"{row.text}\n" for row in rows)
    return list(map(Markup, highlight(code, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)).split("\n")[:-1]))
