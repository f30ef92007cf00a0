"""Commands that list, play and report scenarios."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kafka_lab.cli.options import PATH, course_option, html_option, json_option
from kafka_lab.cli.output import answer, answer_with_page, write
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runner import histories
from kafka_lab.runtime import course_folder
from kafka_lab.text import printable
from kafka_lab.views.page_file import check_page_path
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from rich.text import Text

    from kafka_lab.views.report import Report


@click.command("list")
@course_option
@json_option
def list_scenarios(as_json: bool) -> None:
    """List the scenarios, and for a team's course its lessons too."""
    from rich.text import Text

    from kafka_lab.scenarios import contents

    scenarios, course = contents.catalogue(), {}
    rows = [(each["theme"], each["name"], each["question"]) for each in scenarios]
    if course_folder.current():
        from kafka_lab.course import syllabus
        from kafka_lab.scenarios import library

        if not (taken := syllabus.current()).built_in:
            own, lessons = library.of_course(), taken.in_order
            scenarios += map(contents.entry_of, own)
            rows += [(f"{taken.title}: scenarios", each.name, each.question or each.happens) for each in own]
            rows += [(f"{taken.title}: lessons", each.name, each.title) for each in lessons]
            names = {"lessons": [each.name for each in lessons], "scenarios": [each.name for each in own]}
            course["course"] = {"title": taken.title, **names}
    text, heading = Text(), ""
    for theme, name, words in rows:
        if theme != heading:
            text.append(f"{chr(10) * bool(text)}{printable(heading := theme)}\n", "bold")
        text.append(f"  {name:<21} {printable(words)}\n")
    text.append("\nPlay a scenario with `kafka-lab run NAME`.", "dim")
    answer(as_json, {"scenarios": scenarios, **course}, text)


@click.command()
@click.argument("scenario", metavar="NAME|FILE", help="One from `list`, or your own YAML file.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting with its section, as in producer.acks=all."
)
@click.option(
    "--client", metavar="librdkafka|java", help="Kafka's client library. The default is the scenario's, or librdkafka."
)
@click.option("--claim", metavar="NAME", help="Use one claim's settings and steps.")
@course_option
@html_option
@json_option
def run(
    scenario: str, settings: Sequence[str], client: str | None, claim: str | None, html: Path | None, as_json: bool
) -> None:
    """Play a scenario on the real cluster, and report on it."""
    from kafka_lab.api.runs import play
    from kafka_lab.runner.plan import make_plan

    plan = make_plan(scenario, settings=pairs_of(settings), client=client, claim=claim)
    if html:
        check_page_path(html.expanduser())
    with progress_display() as progress:
        played = play(plan, progress)
    try:
        _show(played, html, as_json)
    except LabError as error:
        raise LabError(f"{error} The run is kept in {played.history}, which `kafka-lab report` reads.") from None


@click.command("runs")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, metavar="N", help="How many to list.")
@json_option
def list_runs(limit: int, as_json: bool) -> None:
    """List the saved runs, newest first. This needs no cluster."""
    from rich.text import Text

    kept = histories.kept()
    listed = [_summary(path) for path in kept[:limit]]
    text = Text()
    for each in listed:
        text.append_text(_summary_in_words(each))
    more = f"These are the newest {limit} of {len(kept)}. " if len(kept) > limit else ""
    advice = (
        "`kafka-lab report HISTORY` shows one." if kept else "There are no runs yet. `kafka-lab run NAME` plays one."
    )
    answer(as_json, {"runs": listed, "total": len(kept)}, text.append(more + advice, "dim"))


@click.command()
@click.argument("history", type=PATH, help="The file that a run's report names.")
@click.option("--why", type=int, metavar="ID", help="Tell one message's story instead.")
@click.option("--effect", metavar="NAME", help="Which of a service's effects to count.")
@html_option
@json_option
def report(history: Path, why: int | None, effect: str | None, html: Path | None, as_json: bool) -> None:
    """Report on a saved run. This needs no cluster."""
    from kafka_lab.views.report import Report

    if html:
        check_page_path(html.expanduser())
    _show(Report.load(history, effect), html, as_json, why)


@click.command()
@click.argument("history", type=PATH, help="A run of free play. `kafka-lab runs` lists the histories.")
@click.argument("file", type=PATH, help="The scenario file to write, such as incident.yaml.")
@json_option
def save_scenario(history: Path, file: Path, as_json: bool) -> None:
    """Turn a run of free play into a scenario file. Exits with 1 if it cannot claim the run's harm."""
    from kafka_lab.views.report import Report

    saved = Report.load(history).save_scenario(file)
    answer(as_json, asdict(saved) | {"file": str(saved.file)}, saved.summary)
    sys.exit(0 if saved.same_harm and saved.claim else 1)


@click.command()
@click.option("--service", is_flag=True, help="Print the schema of service files instead.")
def schema(service: bool) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from kafka_lab.scenarios import model as scenarios
    from kafka_lab.services import model as services

    write((services if service else scenarios).schema_text())


def pairs_of(settings: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise BadInput(f"--set takes KEY=VALUE, such as producer.acks=all, not {setting!r}.")
        if pairs.setdefault(key, value) != value:
            raise BadInput(f"{key} is set twice, to {pairs[key]} and to {value}. Keep one.")
    return pairs


def _summary(history: Path) -> dict[str, Any]:
    from kafka_lab.history.file import read_history
    from kafka_lab.ledger.ledger import Ledger

    try:
        ledger = Ledger.of(read_history(history))
    except BadInput as problem:
        return {"history": str(history), "problem": str(problem)}
    began = ledger.started
    return {
        "history": str(history),
        "scenario": began.scenario,
        "client": began.client,
        "broker": began.broker,
        "release": began.cluster.release or None,
        "started": began.started,
        "settled": ledger.settled,
        "counts": asdict(ledger.counts()),
    }


def _summary_in_words(run: dict[str, Any]) -> "Text":
    from rich.text import Text

    from kafka_lab.history.brokers import BROKERS

    if "problem" in run:
        return Text(f"{printable(run['problem'])}\n", "yellow")
    broker = f"{BROKERS[run['broker']].title} {run['release'] or ''}".strip()
    counts = ", ".join(f"{run['counts'][name]:,} {name}" for name in ("sent", "lost", "duplicated"))
    return Text.assemble(
        (printable(run["started"][:19].replace("T", " ")) + "  ", "dim"),
        (printable(run["scenario"]), "bold"),
        printable(f" ({run['client']}, {broker}): {counts}{'' if run['settled'] else ', not settled'}"),
        (f"\n  {printable(run['history'])}\n", "dim"),
    )


def _show(report: "Report", html: Path | None, as_json: bool, why: int | None = None) -> None:
    from rich.text import Text

    data, text = report.to_dict(), report.__rich__()
    if why is not None:
        story = report.why(why)
        data["story"] = {"id": story.id, "headline": story.headline, "lines": story.lines}
        text = Text(repr(story))
    answer_with_page(as_json, data, text, report.save, html)
