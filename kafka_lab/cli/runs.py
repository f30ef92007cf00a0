"""Commands that list, play and report scenarios."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

from kafka_lab.cli.output import AsJson, CourseFolder, answer, answer_with_page, write
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runner import histories
from kafka_lab.views.page_file import check_page_path
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from kafka_lab.views.report import Report

commands = typer.Typer()
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the run as one page that opens offline.")]


@commands.command("list")
def list_scenarios(course: CourseFolder = None, as_json: AsJson = False) -> None:
    """List the scenarios, and for a team's course its lessons too."""
    from kafka_lab.course import syllabus
    from kafka_lab.scenarios import library
    from kafka_lab.views.rendering import printable

    taken, catalogue, own = syllabus.current(), library.catalogue(), library.of_course()
    scenarios, lessons = [*catalogue, *own], [] if taken.built_in else taken.in_order
    rows = [(each.theme, each.name, each.question) for each in catalogue]
    rows += [(f"{taken.title}: scenarios", each.name, each.question or each.happens) for each in own]
    rows += [(f"{taken.title}: lessons", each.name, each.title) for each in lessons]
    text, heading = Text(), ""
    for theme, name, words in rows:
        if theme != heading:
            text.append(f"{chr(10) * bool(text)}{printable(heading := theme)}\n", "bold")
        text.append(f"  {name:<21} {printable(words)}\n")
    text.append("\nPlay a scenario with `kafka-lab run NAME`.", "dim")
    listed = [
        {"name": each.name, "question": each.question, "theme": each.theme, "happens": each.happens}
        | {"claims": [{"name": claim.name, "says": claim.says} for claim in each.claims]}
        for each in scenarios
    ]
    about = {"title": taken.title, "lessons": [each.name for each in lessons], "scenarios": [each.name for each in own]}
    answer(as_json, {"scenarios": listed} | ({} if taken.built_in else {"course": about}), text)


@commands.command()
def run(
    scenario: Annotated[str, typer.Argument(metavar="NAME|FILE", help="One from `list`, or your own YAML file.")],
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting with its section, as in producer.acks=all."),
    ] = None,
    client: Annotated[
        str | None,
        typer.Option(
            metavar="librdkafka|java", help="Kafka's client library. The default is the scenario's, or librdkafka."
        ),
    ] = None,
    claim: Annotated[str | None, typer.Option(metavar="NAME", help="Use one claim's settings and steps.")] = None,
    course: CourseFolder = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Play a scenario on the real cluster, and report on it."""
    from kafka_lab.api.runs import play
    from kafka_lab.runner.plan import make_plan

    plan = make_plan(scenario, settings=pairs_of(settings or []), client=client, claim=claim)
    if html:
        check_page_path(html.expanduser())
    with progress_display() as progress:
        played = play(plan, progress)
    try:
        _show(played, html, as_json)
    except LabError as error:
        raise LabError(f"{error} The run is kept in {played.history}, which `kafka-lab report` reads.") from None


@commands.command("runs")
def list_runs(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 20, as_json: AsJson = False
) -> None:
    """List the saved runs, newest first. This needs no cluster."""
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


@commands.command()
def report(
    history: Annotated[Path, typer.Argument(help="The file that a run's report names.")],
    why: Annotated[int | None, typer.Option(metavar="ID", help="Tell one message's story instead.")] = None,
    effect: Annotated[str | None, typer.Option(metavar="NAME", help="Which of a service's effects to count.")] = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Report on a saved run. This needs no cluster."""
    from kafka_lab.views.report import Report

    if html:
        check_page_path(html.expanduser())
    _show(Report.load(history, effect), html, as_json, why)


@commands.command()
def save_scenario(
    history: Annotated[Path, typer.Argument(help="A run of free play. `kafka-lab runs` lists the histories.")],
    file: Annotated[Path, typer.Argument(help="The scenario file to write, such as incident.yaml.")],
    as_json: AsJson = False,
) -> None:
    """Turn a run of free play into a scenario file. Exits with 1 if it cannot claim the run's harm."""
    from kafka_lab.views.report import Report

    saved = Report.load(history).save_scenario(file)
    answer(as_json, asdict(saved) | {"file": str(saved.file)}, saved.summary)
    raise typer.Exit(0 if saved.same_harm and saved.claim else 1)


@commands.command()
def schema(
    service: Annotated[bool, typer.Option("--service", help="Print the schema of service files instead.")] = False,
) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from kafka_lab.scenarios import model as scenarios
    from kafka_lab.services import model as services

    write((services if service else scenarios).schema_text())


def pairs_of(settings: list[str]) -> dict[str, str]:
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


def _summary_in_words(run: dict[str, Any]) -> Text:
    from kafka_lab.history.brokers import BROKERS
    from kafka_lab.views.rendering import printable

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
    data, text = report.to_dict(), report.__rich__()
    if why is not None:
        story = report.why(why)
        data["story"] = {"id": story.id, "headline": story.headline, "lines": story.lines}
        text = Text(repr(story))
    answer_with_page(as_json, data, text, report.save, html)
