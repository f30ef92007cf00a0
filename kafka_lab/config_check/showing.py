"""A check in words, for a terminal and for a page."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment
from rich.text import Text

from kafka_lab.clients.profiles import PROFILES
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.effective import GIVEN, Value
from kafka_lab.config_check.trials import ADVICE, BASELINE
from kafka_lab.config_check.trying import Finding
from kafka_lab.explain.story import Story
from kafka_lab.ledger.counts import Counts
from kafka_lab.phrases import counted, listing
from kafka_lab.views import grid
from kafka_lab.views.rendering import printable, templates_of

if TYPE_CHECKING:
    from kafka_lab.config_check.result import Check

Notes = dict[str, list[str]]
HEADINGS = {
    "beyond_settings": "What only code or hardware can cure",
    "assumed": "Assumed",
    "not_tried": "Not tried",
    "void": "Void tries",
}
_WORDS = {
    "lost": "lost",
    "duplicated": "duplicated",
    "failed": "failed, with an error for your code to handle",
    "reordered": "out of order",
    "aborted_but_processed": "processed although aborted",
}
_DECIDING = {key for settings in BASELINE.values() for key in settings} | {"retries", "delivery.timeout.ms"}
_DECIDING |= {"enable.auto.offset.store"}


def verdict(check: "Check") -> str:
    if not check.tried:
        return "These are the effective settings. No fault was tried."
    certain = [each for each in check.findings if not each.assuming]
    if harms := {each.harm for each in certain or check.findings}:
        does = " and ".join(word for harm, word in (("lost", "lose"), ("duplicated", "duplicate")) if harm in harms)
        return f"These settings can {does} messages{'' if certain else ', if the unknown ones are as assumed'}."
    if check.unsettled:
        return "The check is not complete: a run was inconclusive."
    faults = len(check.passed) + len(check.cautions)
    return f"In {counted(faults, 'fault')}, these settings lost and duplicated no more than the safe baseline."


def subtitle(reading: Configuration) -> str:
    files = listing([source.name for source in reading.request.sources])
    if not reading.client:
        return f"Read from {files}."
    return f"Read from {files}. The client is {PROFILES[reading.client].short_title}: {reading.because}."


def title(reading: Configuration, section: str) -> str:
    parts = [part for role, part in reading.parts.items() if role == section or (section, role) == ("topic", "broker")]
    kind = "Topic defaults of the broker" if parts[0].role == "broker" else section.title()
    files = {section, *(source.base for source in reading.request.sources)}
    return kind if parts[0].name in files or parts[0].name == "app" else f"{kind} {parts[0].name}"


def rows(reading: Configuration, section: str, everything: bool = False) -> Iterator[tuple[str, str, str]]:
    """Without `everything`, the settings that decide about harm and those that the files set."""
    dump = any(part.style == "dump" for role, part in reading.parts.items() if role == section)
    for key, value in reading.settings[section].items():
        if everything or key in _DECIDING or (not dump and (value.entry or value.passed) and value.origin != "default"):
            yield key, "?" if value.value is None else value.value or "(none)", _origin(value)


def headline(finding: Finding) -> str:
    condition = f", if {listing([f'{key} is {value}' for key, value in finding.assuming.items()])}" * bool(
        finding.assuming
    )
    return f"{finding.harmed:,} of {finding.counts.sent:,} messages {_WORDS[finding.harm]}{condition}"


def story_of(finding: Finding) -> Story:
    ids = finding.report.ids(finding.harm)
    return finding.report.why(ids[len(ids) // 2])


def advice(finding: Finding) -> list[str]:
    return [ADVICE[name] for key in finding.fix if (name := key.partition(".")[2]) in ADVICE]


def proof(finding: Finding) -> str:
    after = finding.report_after_fix
    if after is None:
        return "The check knows no setting that would cure this."
    if finding.doubt:
        return f"The fix is not proved. {finding.doubt}"
    return (
        f"{'Proved' if finding.proved else 'Not enough'}: the same fault with this change gave {totals(after.counts)}."
    )


def totals(counts: Counts) -> str:
    others = [f", {count:,} {harm}" for harm in ("failed", "reordered") if (count := getattr(counts, harm))]
    return f"{counts.lost:,} lost and {counts.duplicated:,} duplicated of {counts.sent:,}{''.join(others)}"


def as_text(check: "Check", reading: Configuration, notes: Notes) -> Text:
    lines = [Text(verdict(check), "bold"), Text(printable(subtitle(reading)), "dim")]

    def add(text: str = "", style: str = "") -> None:
        lines.append(Text(printable(text), style))

    for section in reading.settings:
        add()
        add(title(reading, section), "bold")
        table = [tuple(map(printable, row)) for row in rows(reading, section)]
        widths = [max(len(row[column]) for row in table) for column in (0, 1)]
        for key, value, origin in table:
            lines.append(Text.assemble(f"  {key:<{widths[0]}}  {value:<{widths[1]}}  ", (origin, "dim")))
    if check.warnings:
        add()
        add("Warnings", "bold")
    for warning in check.warnings:
        add(f"  ! {warning}")
    for finding in (*check.findings, *check.cautions):
        add()
        add(f"{finding.scenario}: {headline(finding)}", f"bold {grid.colour_of(finding.harm)}")
        add(f"  {finding.happens}")
        for line in repr(story_of(finding)).splitlines():
            add(f"  {line}", "dim")
        for edit in finding.edits:
            add(f"  {edit.where}:")
            for line in edit.text.split("\n"):
                add(f"    {line}", "bold")
        for line in (*advice(finding), proof(finding)):
            add(f"  {line}")
    for heading, results in (("Inconclusive", check.unsettled), ("No worse than the safe baseline", check.passed)):
        if results:
            add()
            add(heading, "bold")
        for each in results:
            add(f"  {each.scenario}: {each.happens} {each.doubt or totals(each.counts) + '.'}")
    for kind, sentences in notes.items():
        add()
        add(HEADINGS[kind], "bold")
        for sentence in sentences:
            add(f"  - {sentence}")
    if check.tried:
        add()
        add(verdict(check), "bold")
    return Text("\n").join(lines)


def as_html(check: "Check", reading: Configuration, notes: Notes, page: bool = False) -> str:
    template = _environment().get_template("page.html" if page else "check.html")
    return template.render(check=check, reading=reading, notes=notes)


def _origin(value: Value) -> str:
    if value.origin == "file":
        return value.source
    return f"{value.origin}: {value.source}" if value.source not in ("", GIVEN) else value.origin


@cache
def _environment() -> Environment:
    pages = templates_of("kafka_lab.config_check")
    words = (verdict, subtitle, title, rows, headline, story_of, advice, proof, totals)
    pages.globals.update({each.__name__: each for each in words}, HEADINGS=HEADINGS, colour_of=grid.colour_of)
    return pages
