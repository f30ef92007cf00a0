"""What a run came to. It reads only the ledger, so a saved history gives the same report as the run itself."""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from rich.text import Text

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.explain import disturbances
from kafka_lab.explain.story import Story, why
from kafka_lab.history.events import Configured, RunStarted
from kafka_lab.history.file import read_history
from kafka_lab.ledger.counts import Counts, Fate
from kafka_lab.ledger.ledger import Ledger, effects_of
from kafka_lab.ledger.measures import Measures, measure
from kafka_lab.text import escape_controls, listing, printable
from kafka_lab.views import grid, series, summary
from kafka_lab.views.page_file import write_page
from kafka_lab.views.progress import progress_display, stoppable
from kafka_lab.views.rendering import render

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from kafka_lab.views.saved_scenario.saving import SavedScenario

_FATES = get_args(Fate)
_PLOTS = {
    "timeline": (series.harm, "messages"),
    "lag": (series.lag, "stored, not yet processed"),
    "attempts": (series.attempts, "back-off before the attempt (ms)"),
}


class Report:
    """The counts of one run, each message's story, and what the run cost. It displays itself."""

    def __init__(self, ledger: Ledger, history: Path) -> None:
        self._ledger = ledger
        self.history = history
        """The file that holds every event of the run."""
        self.scenario, self.client, self.topic = ledger.started.scenario, ledger.started.client, ledger.topic
        self.settled = ledger.settled
        self.reason = escape_controls(summary.unsettled_because(ledger))
        """Why the run did not settle."""
        self.seconds = round(ledger.t, 2)
        self.counts: Counts = ledger.counts()
        self.settings: Configured = ledger.settings
        """As they were at the end: `chosen`, `effective`, `implied` and `lab`."""

    @classmethod
    def load(cls, history: str | PathLike[str], effect: str | None = None) -> "Report":
        """The report of a saved run. It needs no cluster.

        For a service's trial, `effect` names the effect to count. The default is the one that came to the worst harm.
        """
        path = Path(history).expanduser()
        events = read_history(path)
        assert isinstance(events[0], RunStarted)
        if effect and effect not in (known := effects_of(events[0])):
            has = f"Its effects are {listing(known)}." if any(known) else "Only a service's trial has named effects."
            raise BadInput(f"This run has no effect {effect!r}. {has}")
        return cls(Ledger.of(events, effect or ""), path.absolute())

    @property
    def lost(self) -> dict[str, list[int]]:
        """Ids by place: `producer`, `broker` and `consumer`."""
        return {place: self._ledger.ids(fate, place) for fate, place, _ in summary.HARMS if fate == "lost"}

    @property
    def duplicated(self) -> dict[str, list[int]]:
        """Ids by place: `producer` and `consumer`."""
        return {place: self._ledger.ids(fate, place) for fate, place, _ in summary.HARMS if fate == "duplicated"}

    @cached_property
    def measures(self) -> Measures:
        """Latency, throughput and lag, with the faults included."""
        return measure(self._ledger)

    @cached_property
    def disturbances(self) -> list[str]:
        """A sentence for each fencing, election or smaller ISR that no planned fault explains."""
        return disturbances.in_words(self._ledger)

    def ids(self, count: str) -> list[int]:
        """The messages behind one of the counts, such as `failed` or `reordered`."""
        known = list(asdict(self.counts))
        if count not in known:
            hint = did_you_mean(str(count), known)
            raise BadInput(f"There is no count {count!r}.{hint} It can be {', '.join(known)}.")
        return sorted(self._ledger.messages) if count == "sent" else self._ledger.ids(count)

    def why(self, id: int | None = None) -> Story:
        """One message's story. With no id, that of a message which came to the worst harm."""
        story = why(self._ledger, (summary.default_message(self._ledger) or 0) if id is None else id)
        lines = tuple((t, printable(sentence)) for t, sentence in story.lines)
        return replace(story, headline=printable(story.headline), lines=lines)

    def plot(self, kind: str = "timeline") -> "go.Figure":
        """`timeline` (harm over time), `lag` (the consumer's backlog) or `attempts` (requests and their back-off)."""
        from kafka_lab.views import figures  # Plotly is slow to import, and the terminal has no use for it.

        if kind not in _PLOTS:
            raise BadInput(f"There is no plot {kind!r}: it is timeline, lag or attempts.")
        traces_of, unit = _PLOTS[kind]
        return figures.over_time(self._ledger, traces_of(self._ledger), unit)

    def save(self, file: str | PathLike[str]) -> Path:
        """Writes one HTML file that opens offline, with the step-through and the stories. It replaces only a page."""
        from kafka_lab.views.page import page

        path = Path(file).expanduser()
        with suppress(OSError):
            if path.samefile(self.history):
                raise BadInput(f"{path} is the run's history. Give the page a name of its own, such as report.html.")
        return write_page(path, page(self._ledger))

    def save_scenario(self, file: str | PathLike[str]) -> "SavedScenario":
        """Turns a run of free play into a new scenario file. It plays the scenario on the cluster to get its claim."""
        from kafka_lab.views.saved_scenario.saving import Saving  # Reading a report needs no runner.

        saving = Saving(self._ledger)
        with progress_display() as progress, stoppable(saving):
            return saving.save(Path(file).expanduser, progress)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "scenario": self.scenario,
            "client": self.client,
            "settled": self.settled,
            "reason": self.reason,
            "disturbances": self.disturbances,
            "seconds": self.seconds,
            "topic": self.topic,
            **({"effect": self._ledger.effect} if self._ledger.effect else {}),
            "history": str(self.history),
            "counts": asdict(self.counts),
            "lost": self.lost,
            "duplicated": self.duplicated,
            "measures": asdict(self.measures),
            "settings": {kind: getattr(self.settings, kind) for kind in ("chosen", "effective", "implied", "lab")},
        }

    def __repr__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        ledger, cells = self._ledger, grid.grid(self._ledger, rows=12)
        question = ledger.started.question or self.scenario
        lines = [Text(printable(question), "bold"), Text(printable(self._subtitle), "dim")]
        lines += [Text(printable(warning), "bold") for warning in summary.warnings(ledger)]
        lines += [Text(), Text(", ".join(f"{count:,} {name}" for name, count in self._totals), "bold")]
        for outcome, words, ids in summary.findings(ledger):
            sign = (grid.SIGNS[outcome], f"bold {grid.colour_of(outcome)}")
            lines.append(Text.assemble("  ", sign, f"  {len(ids):,} {words}: {summary.ranges(ids)}"))
        if cells.cells:
            lines += [Text(), grid.as_text(cells)]
            if cells.each > 1:
                lines.append(Text(f"         Each symbol shows the worst result among {cells.each} messages.", "dim"))
            headline, *rest = map(printable, repr(self.why()).splitlines())
            lines += [Text(), Text(headline, "bold"), *map(Text, rest)]
        chosen, *implied = summary.settings_in_words(ledger)
        facts = [("Settings", chosen), *(("", line) for line in implied), ("Measured", summary.cost(self.measures))]
        facts.append(("History", str(self.history)))
        lines += [Text(), *(Text.assemble((f"{name:<10}", "dim"), printable(fact)) for name, fact in facts)]
        return Text("\n").join(lines)

    def _repr_html_(self) -> str:
        ledger, cells = self._ledger, grid.grid(self._ledger, rows=20)
        return render(
            "report.html",
            report=self,
            question=ledger.started.question or self.scenario,
            subtitle=self._subtitle,
            warnings=list(summary.warnings(ledger)),
            totals=[(name, count, grid.colour_of(name) if name in _FATES else "") for name, count in self._totals],
            findings=[
                (
                    grid.SIGNS[outcome],
                    grid.colour_of(outcome),
                    grid.ink_on(outcome),
                    len(ids),
                    words,
                    summary.ranges(ids),
                )
                for outcome, words, ids in summary.findings(ledger)
            ],
            picture=grid.as_base64_svg(cells),
            each=cells.each,
            story=self.why()._repr_html_() if cells.cells else "",
            settings=list(summary.settings_in_words(ledger)),
            all_settings=summary.all_settings(ledger),
            cost=summary.cost(self.measures),
        )

    @property
    def _subtitle(self) -> str:
        if effect := summary.counted_effect(self._ledger):
            return f"{self.scenario}, {self.seconds:.1f} s, {effect}"
        kind = self._ledger.broker.destination
        return f"{self.scenario} on {self.client}, {self.seconds:.1f} s, {kind} {self.topic}"

    @property
    def _totals(self) -> list[tuple[str, int]]:
        """Lost and duplicated are shown even at zero, which is then the news."""
        counts = asdict(self.counts)
        always = ("sent", "delivered", "lost", "duplicated")
        return [(name, counts[name]) for name in dict.fromkeys((*always, *_FATES)) if name in always or counts[name]]
