"""What a service's trials came to, as data, as text and as a page."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rich.text import Text

from kafka_lab.errors import BadInput
from kafka_lab.explain.words import times
from kafka_lab.services.model import Service
from kafka_lab.services.outcomes import FATES, NotTried, ServiceFinding, TrialResult
from kafka_lab.services.trial import trials
from kafka_lab.text import counted, listing, printable
from kafka_lab.views import grid
from kafka_lab.views.page_file import write_page
from kafka_lab.views.rendering import render, templates_of

_DOES = {"lost": "loses messages", "duplicated": "duplicates work", "stuck": "gets stuck"}


class ServiceResult:
    """The counts of each trial and effect, with a story and a cure for each harm. It displays itself."""

    def __init__(
        self, service: Service, played: Sequence[TrialResult], not_tried: Sequence[NotTried], observed: dict[str, Any]
    ) -> None:
        self.service = service.name
        self.trials, self.not_tried = list(played), list(not_tried)
        self.inconclusive = {each.name: each.reason for each in played if not (each.settled or each.stuck)}
        """The reason for each trial that did not come to rest, or whose fault missed its moment."""
        self.inconclusive |= {each.name: each.reason for each in not_tried if each.missed}
        self.findings = [finding for trial in played for finding in trial.findings]
        self.observed = observed
        """What the service's requests showed of its settings."""
        self.kafka = played[0].report()._ledger.cluster.release

    def save(self, file: str | PathLike[str]) -> Path:
        """Writes one HTML file that opens offline, with a replay of each harm. It replaces only a page."""
        from kafka_lab.views.page import page

        harmed = {(each.trial, each.effect) for each in self.findings}
        replays = {(name, effect): page(self[name].report(effect)._ledger) for name, effect in harmed}
        whole = render("result_page.html", title=verdict(self), width=1080, result=self._html(replays))
        return write_page(Path(file).expanduser(), whole)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "service": self.service,
            "kafka": self.kafka,
            "trials": [trial.to_dict() for trial in self.trials],
            "not_tried": [{"name": each.name, "reason": each.reason} for each in self.not_tried],
            "observed": self.observed,
        }

    def __getitem__(self, name: str) -> TrialResult:
        for trial in self.trials:
            if trial.name == name:
                return trial
        tried = f"The lab tried {listing(trial.name for trial in self.trials)}."
        reason = next((each.reason for each in self.not_tried if each.name == name), tried)
        raise BadInput(f"{name} was not tried. {reason}")

    def __repr__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        return Text("\n").join(_text_lines(self))

    def _repr_html_(self) -> str:
        return self._html({})

    def _html(self, replays: dict[tuple[str, str], str]) -> str:
        words = {each.__name__: each for each in (verdict, headline, cure, wire, remarks, in_order)}
        page = templates_of("kafka_lab.services").get_template("result.html")
        return page.render(result=self, replays=replays, FATES=FATES, grid=grid, **words)


def verdict(result: ServiceResult) -> str:
    harms = {finding.harm for finding in result.findings}
    if harms:
        return f"{result.service} {listing(words for harm, words in _DOES.items() if harm in harms)}."
    if result.inconclusive:
        return f"The result for {result.service} is not complete: {listing(result.inconclusive)} gave no result."
    tried = counted(len(result.trials), "trial")
    return f"In {tried}, {result.service} lost nothing, duplicated nothing and did not get stuck."


def in_order(result: ServiceResult) -> list[TrialResult | NotTried]:
    every: list[TrialResult | NotTried] = [*result.trials, *result.not_tried]
    return sorted(every, key=lambda each: list(trials()).index(each.name))


def headline(result: ServiceResult, finding: ServiceFinding) -> str:
    trial = result[finding.trial]
    effect = f', counting the effect "{finding.effect}"' if len(trial.effects) > 1 else ""
    return (
        f"{finding.trial}: {finding.count:,} of {trial.effects[finding.effect].sent:,} messages {finding.harm}{effect}"
    )


def cure(finding: ServiceFinding) -> str:
    number, _, title = finding.lesson.partition("-")
    return f"{finding.cure} See lesson {number}, {title.replace('-', ' ')}."


def remarks(trial: TrialResult, effect: str) -> str:
    """The fates that are no harm, and no plain delivery either."""
    counts = trial.effects[effect]
    others = ((counts.discarded, "dead-lettered"), (counts.failed, "failed, and the sender was told"))
    told = ", ".join(f"{count:,} {words}" for count, words in others if count)
    if trial.exits and effect == next(iter(trial.effects)):
        told = ", ".join(filter(None, (told, f"the service exited by itself {times(trial.exits)}")))
    return told if trial.settled or trial.stuck else trial.reason


def wire(result: ServiceResult) -> Iterator[tuple[str, str]]:
    seen = result.observed
    switch = {True: "on", False: "off", None: None}
    checked = counted(seen["commits_checked"] or 0, "commit")
    commits = {"before": "before the work was done", "after": f"after the work, in the {checked} that the lab checked"}
    rows = {
        "Client": seen["client"],
        "Group": seen["group"],
        "Group protocol": seen["group_protocol"],
        "Commits": commits.get(seen["commits"]),
        "Isolation level": seen["isolation_level"],
        "acks": seen["acks"],
        "Idempotence": switch[seen["idempotence"]],
        "Transactions": switch[seen["transactions"]],
    }
    return ((name, value) for name, value in rows.items() if value)


def _line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _chart(result: ServiceResult) -> Iterator[Text]:
    effects = result.trials[0].effects
    width = max(len(printable(name)) for name in (*effects, "effect"))
    yield Text(f"{'trial':<14} {'effect':<{width}} {'sent':>6} {'lost':>6} {'duplicated':>11} {'stuck':>6}", "dim")
    for trial in in_order(result):
        name = trial.name
        if isinstance(trial, NotTried):
            yield Text.assemble(f"{name:<14} ", (printable(f"not tried: {trial.reason}"), "dim"))
            continue
        for number, (effect, counts) in enumerate(trial.effects.items()):
            row = Text(f"{'' if number else name:<14} {printable(effect):<{width}} {counts.sent:>6,}")
            for harm, room in zip(FATES, (6, 11, 6), strict=True):
                count = trial.harm(effect, harm)
                style = f"bold {grid.colour_of(harm)}" if count else "dim"
                row.append(f" {'?' if count is None else f'{count:,}' if count else '.':>{room}}", style)
            yield row.append(printable(f"  {remarks(trial, effect)}"), "dim")


def _text_lines(result: ServiceResult) -> Iterator[Text]:
    yield from (_line(verdict(result), "bold"), Text(), *_chart(result))
    for finding in result.findings:
        trial = result[finding.trial]
        colour = grid.colour_of(finding.harm)
        yield from (Text(), _line(headline(result, finding), f"bold {colour}"))
        yield _line(f"  {trial.happens} {trial.reason if finding.harm == 'stuck' else ''}")
        first, *rest = repr(finding.story).splitlines()
        yield from (_line(f"  {first}"), *(_line(f"  {line}", "dim") for line in rest))
        if finding.harm == "stuck" and trial.output:
            yield _line("  The end of its output:")
            yield from (_line(f"    {line}", "dim") for line in trial.output.split("\n"))
        yield _line(f"  The usual fix: {cure(finding)}")
        yield _line(f"  History: {trial.history}", "dim")
    yield from (Text(), Text("What the service's requests showed", "bold"))
    yield from (_line(f"  {name:<16} {value}") for name, value in wire(result))
    yield from (Text(), _line(verdict(result), "bold"))
