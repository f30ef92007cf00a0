"""What a check came to, as data, as text and as a page."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from rich.text import Text

from kafka_lab.clients.registry import PROFILES
from kafka_lab.config_check import notes, service_file, verdicts
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.findings import Finding
from kafka_lab.config_check.parts import SECTIONS
from kafka_lab.config_check.trials import ADVICE, BASELINE, HARMS
from kafka_lab.errors import BadInput
from kafka_lab.explain.story import Story
from kafka_lab.ledger.counts import Counts
from kafka_lab.text import counted, listing, printable, several
from kafka_lab.views import grid
from kafka_lab.views.page_file import write_page
from kafka_lab.views.rendering import render, templates_of

HEADINGS = {
    "beyond_settings": "What only code or hardware can fix",
    "assumed": "Assumed",
    "not_tried": "Not tried",
    "service_file": "Test the code too",
    "void": "Disturbed runs that were repeated",
}
_WORDS = {
    "lost": "lost",
    "duplicated": "duplicated",
    "failed": "failed, with an error for your code to handle",
    "reordered": "out of order",
    "aborted_but_processed": "processed although aborted",
}
_DECIDING = {key for settings in BASELINE.values() for key in settings} | {"retries", "delivery.timeout.ms"}
_DECIDING.add("enable.auto.offset.store")


class Check:
    """The effective settings of a team's files, and what the faults did under them. It displays itself."""

    def __init__(self, config: Configuration, results: list[Finding] | None = None) -> None:
        self._config = config
        self.client = config.client
        """None if the files describe only a topic."""
        self.settings = {
            f"{section}.{key}": value.value
            for section, values in config.settings.items()
            for key, value in values.items()
        }
        """Under `section.key`. An unknown value is None."""
        self.warnings = config.warnings
        self.tried = results is not None
        self._results = results or []
        harmed = [each for each in self._results if each.harmed]
        self.findings = [each for each in harmed if each.harm in HARMS]
        """The faults that lost or duplicated messages, where the safe baseline does not."""
        self.cautions = [each for each in harmed if each.harm not in HARMS]
        """Those that did other harm: failed sends, a changed order, aborted messages that were processed."""
        self.passed = [each for each in self._results if not each.harmed and not each.doubt]
        self.unsettled = [each for each in self._results if not each.harmed and each.doubt]
        """Runs that prove nothing either way."""
        self.dropped = config.dropped
        """The texts, clients and topics in the input that the check cannot try."""
        self._scope, self._outcome = verdicts.scope(config, self.tried), verdicts.outcome(config, results)
        self.verdict = f"{self._scope} {self._outcome}"
        self.service_file = service_file.draft(config)
        """The text of a first file for `kafka-lab try`. None if the files describe no client."""

    def save(self, file: str | PathLike[str]) -> Path:
        """Writes one HTML file that opens offline. It replaces only a page."""
        path = Path(file).expanduser()
        check_is_no_input(path, self._config)
        return write_page(path, render("result_page.html", title=self._outcome, width=880, result=self._repr_html_()))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = {"verdict": self.verdict, "client": self.client}
        for section in SECTIONS:
            values = self._config.settings.get(section, {})
            data[section] = {key: {"value": value.value, "origin": value.origin} for key, value in values.items()}
        data["warnings"] = self.warnings
        data["dropped"] = [{"name": each.name, "why": each.why} for each in self.dropped]
        data["lines"] = {
            name: {
                "used": len(each.used),
                "irrelevant": len(each.irrelevant),
                "not_understood": sorted(each.not_understood),
            }
            for name, each in self._config.found.coverage.files.items()
        }
        data["service_file"] = self.service_file
        if self.tried:
            for kind in ("findings", "cautions", "passed", "unsettled"):
                data[kind] = list(map(_as_dict, getattr(self, kind)))
        return data | self._notes

    def __repr__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        return Text("\n").join(_text_lines(self, self._config))

    def _repr_html_(self) -> str:
        page = _environment().get_template("check.html")
        return page.render(check=self, config=self._config, notes=self._notes, scope=self._scope, outcome=self._outcome)

    @property
    def _notes(self) -> dict[str, list[str]]:
        if not self.tried:
            return {}
        void = [f"{each.scenario}: {text}" for each in self._results for text in each.void]
        return {
            **({"void": void} if void else {}),
            "beyond_settings": list(notes.beyond_settings(self._config, self._results)),
            "assumed": list(notes.assumptions(self._config, notes.release_of(self._results))),
            "not_tried": list(notes.not_tried(self._config)),
        }


def check_is_no_input(path: Path, config: Configuration) -> None:
    for source in config.request.sources:
        with suppress(OSError):
            if source.path and path.samefile(source.path):
                hint = "Give the page a name of its own, such as check.html."
                raise BadInput(f"{path} is one of the files to check. {hint}")


def _as_dict(finding: Finding) -> dict[str, Any]:
    data = {"scenario": finding.scenario, "counts": asdict(finding.counts), "history": str(finding.report.history)}
    if not finding.harmed:
        return data | {"reason": finding.doubt}
    after, story = finding.report_after_fix, story_of(finding)
    return data | {
        "harm": finding.harm,
        "assuming": finding.assuming,
        "story": {"id": story.id, "headline": story.headline, "lines": story.lines},
        "fix": finding.fix,
        "edits": [
            {key: getattr(edit, key) for key in ("file", "line", "action", "where", "text")} for edit in finding.edits
        ],
        "counts_after_fix": after and asdict(after.counts),
        "history_after_fix": after and str(after.history),
        "proved": finding.proved,
    }


def lines_read(config: Configuration) -> Iterator[tuple[str, str]]:
    """What became of each file's lines."""
    for each in config.found.coverage.files.values():
        counts = [f"{counted(len(each.used), 'line')} used", f"{len(each.irrelevant):,} with no effect on the runs"]
        if lines := each.not_understood:
            counts.append(f"{len(lines):,} not understood ({several('line', lines)})")
        yield each.name, ", ".join(counts)


def subtitle(config: Configuration) -> str:
    files = listing([source.name for source in config.request.sources])
    if not config.client:
        return f"Read from {files}."
    return f"Read from {files}. The client is {PROFILES[config.client].short_title}: {config.because}."


def title(config: Configuration, section: str) -> str:
    part = config.part_of(section)
    kind = "Topic defaults of the broker" if part.role == "broker" else section.title()
    files = {section, *(source.base for source in config.request.sources)}
    return (
        kind
        if part.name in files or part.name in ("app", "default") or part.name.startswith("line-")
        else f"{kind} {part.name}"
    )


def rows(config: Configuration, section: str, everything: bool = False) -> Iterator[tuple[str, str, str]]:
    """Without `everything`, the settings that decide about harm and those that the files set."""
    dump = config.part_of(section).style == "dump" and section != "topic"
    for key, value in config.settings[section].items():
        if everything or key in _DECIDING or (not dump and (value.entry or value.passed) and value.origin != "default"):
            origin = value.source if value.origin == "file" else ": ".join(filter(None, (value.origin, value.source)))
            yield key, "?" if value.value is None else value.value or "(none)", origin


def headline(finding: Finding) -> str:
    assumed = listing(f"{key} is {value}" for key, value in finding.assuming.items())
    condition = f", if {assumed}" if assumed else ""
    return f"{finding.harmed:,} of {finding.counts.sent:,} messages {_WORDS[finding.harm]}{condition}"


def story_of(finding: Finding) -> Story:
    ids = finding.report.ids(finding.harm)
    return finding.report.why(ids[len(ids) // 2])


def advice(finding: Finding) -> list[str]:
    return [ADVICE[name] for key in finding.fix if (name := key.partition(".")[2]) in ADVICE]


def proof(finding: Finding) -> str:
    after = finding.report_after_fix
    if after is None:
        return "The check knows no setting that would fix this."
    if finding.doubt:
        return f"The fix is not proved. {finding.doubt}"
    outcome = "Proved" if finding.proved else "Not enough"
    return f"{outcome}: the same fault with this change gave {totals(after.counts)}."


def totals(counts: Counts) -> str:
    others = [f", {count:,} {harm}" for harm in ("failed", "reordered") if (count := getattr(counts, harm))]
    return f"{counts.lost:,} lost and {counts.duplicated:,} duplicated of {counts.sent:,}{''.join(others)}"


def _text_lines(check: Check, config: Configuration) -> Iterator[Text]:
    def line(text: str, style: str = "") -> Text:
        return Text(printable(text), style)

    def block(heading: str, body: list[Text], style: str = "bold") -> list[Text]:
        return [Text(), line(heading, style), *(Text("  ") + each for each in body)] if body else []

    verdict = (line(check._scope), line(check._outcome, "bold"))
    yield from (*verdict, line(subtitle(config), "dim"))
    for section in config.settings:
        table = [tuple(map(printable, row)) for row in rows(config, section)]
        keys, values = (max(len(row[column]) for row in table) for column in (0, 1))
        body = [Text.assemble(f"{key:<{keys}}  {value:<{values}}  ", (origin, "dim")) for key, value, origin in table]
        yield from block(title(config, section), body)
    yield from block("Warnings", [line(f"! {warning}") for warning in check.warnings])
    for finding in (*check.findings, *check.cautions):
        body = [line(finding.happens), *(line(each, "dim") for each in repr(story_of(finding)).splitlines())]
        for edit in finding.edits:
            body += [line(f"{edit.where}:"), *(line(f"  {each}", "bold") for each in edit.text.split("\n"))]
        body += map(line, (*advice(finding), proof(finding)))
        yield from block(f"{finding.scenario}: {headline(finding)}", body, f"bold {grid.colour_of(finding.harm)}")
    for heading, results in (("Inconclusive", check.unsettled), ("No worse than the safe baseline", check.passed)):
        texts = [f"{each.scenario}: {each.happens} {each.doubt or totals(each.counts) + '.'}" for each in results]
        yield from block(heading, list(map(line, texts)))
    for kind, sentences in check._notes.items():
        yield from block(HEADINGS[kind], [line(f"- {sentence}") for sentence in sentences])
    yield from block("Lines of the input", [line(f"{name}: {text}") for name, text in lines_read(config)])
    if check.service_file:
        yield from block(HEADINGS["service_file"], [line(service_file.INTRODUCTION), Text()])
        yield from (line(f"    {each}") for each in check.service_file.splitlines())
    if check.tried:
        yield from (Text(), *verdict)


def with_code(sentence: str) -> Markup:
    """What stands between backticks is set as code."""
    pieces = sentence.split("`")
    return Markup().join(Markup("<code>{}</code>").format(each) if at % 2 else each for at, each in enumerate(pieces))


@cache
def _environment() -> Environment:
    pages = templates_of("kafka_lab.config_check")
    words = (lines_read, subtitle, title, rows, headline, story_of, advice, proof, totals)
    pages.globals.update(
        {each.__name__: each for each in words},
        HEADINGS=HEADINGS,
        INTRODUCTION=service_file.INTRODUCTION,
        colour_of=grid.colour_of,
    )
    pages.filters["with_code"] = with_code
    return pages
