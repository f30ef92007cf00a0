"""Several runs side by side: what each setting lost, repeated and cost."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.text import printable
from kafka_lab.views.rendering import render
from kafka_lab.views.report import Report
from kafka_lab.views.summary import MARKS

if TYPE_CHECKING:
    import plotly.graph_objects as go

HARMS = ("lost", "duplicated", "failed", "discarded", "pending", *MARKS)


class Row(NamedTuple):
    scenario: str
    label: str
    """The settings that set this run apart, such as `acks=1`, or the name of their bundle."""
    report: Report


class Comparison:
    """Displays itself as a chart and a table. Iterating gives `(scenario, label, report)` for each run."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = tuple(rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: int | str | tuple[str, str]) -> Report:
        """By position, by label, or by scenario and label."""
        if isinstance(key, int):
            return self._rows[key].report
        found = [row.report for row in self._rows if key in (row.label, row.scenario, (row.scenario, row.label))]
        if len(found) == 1:
            return found[0]
        if found:
            raise BadInput(f"{len(found)} runs match {key!r}. Give a scenario and a label: {self._rows[0][:2]!r}.")
        labels = list(dict.fromkeys(row.label for row in self._rows))
        raise BadInput(f"No run is called {key!r}.{did_you_mean(str(key), labels)} The labels: {'; '.join(labels)}.")

    def plot(self) -> "go.Figure":
        """Bars of harm and cost for one scenario, and for several a chart of settings against faults."""
        from kafka_lab.views import charts  # Plotly is slow to import.

        several = len({row.scenario for row in self}) > 1
        return charts.matrix(self._rows, HARMS) if several else charts.bars(self._rows, self._harms)

    def to_dicts(self) -> list[dict[str, Any]]:
        """One flat record a run, as `pandas.DataFrame` takes them."""
        return [
            {"scenario": scenario, "label": label, "client": report.client, "settled": report.settled}
            | vars(report.counts)
            | vars(report.measures)
            for scenario, label, report in self._rows
        ]

    def __repr__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (
            "  ".join(cell.ljust(widths[n]) if n < 2 else cell.rjust(widths[n]) for n, cell in enumerate(row))
            for row in table
        )
        return "\n".join([*lines, *map(printable, self._notes())])

    def _repr_html_(self) -> str:
        headings, *rows = self._table()
        return render("comparison.html", headings=headings, rows=rows, labels=2, notes=self._notes())

    def _ipython_display_(self) -> None:
        from IPython.display import display

        show: Any = display
        show(self.plot())
        show({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)

    @property
    def _harms(self) -> list[str]:
        happened = (harm for harm in HARMS[2:] if any(getattr(row.report.counts, harm) for row in self._rows))
        return [*HARMS[:2], *happened]

    def _table(self) -> list[list[str]]:
        counts = ["sent", *self._harms]
        table = [["scenario", "settings", *(name.replace("_", " ") for name in counts), "latency ms", "messages/s"]]
        for scenario, label, report in self._rows:
            latency, throughput = report.measures.latency_ms, report.measures.throughput
            cost = ["-" if latency is None else f"{latency:,.1f}", "-" if throughput is None else f"{throughput:,.0f}"]
            names = [printable(scenario), printable(label)]
            table.append([*names, *(f"{getattr(report.counts, name):,}" for name in counts), *cost])
        return table

    def _notes(self) -> list[str]:
        unsettled = (row for row in self._rows if not row.report.settled)
        return [
            "Latency is the median time from a send to its result. Latency and throughput include the faults.",
            *(f"{scenario} with {label} did not settle. {report.reason}" for scenario, label, report in unsettled),
        ]
