"""The command that tries a team's own configuration."""

from pathlib import Path
from typing import Annotated

import typer

from kafka_lab.cli.output import AsJson, answer_with_page
from kafka_lab.cli.runs import pairs_of
from kafka_lab.errors import BadInput, LabError
from kafka_lab.text import listing
from kafka_lab.views.page_file import check_page_path

commands = typer.Typer()
FOUND = 3


@commands.command()
def check(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="One service's files. - is standard input.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only read the files. This needs no cluster.")] = False,
    client: Annotated[
        str | None, typer.Option(metavar="librdkafka|java", help="The client library, if the files do not show it.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="The Spring or Quarkus profile.")] = None,
    picks: Annotated[
        list[str] | None,
        typer.Option(
            "--pick", metavar="NAME", help="Which producer, consumer or topic to check, if there are several."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting that the files lack or leave unknown."),
    ] = None,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="lost|duplicated", help="Exit with 3 if the check finds this harm.")
    ] = None,
    skips: Annotated[
        list[str] | None,
        typer.Option(
            "--skip", metavar="NAME", help="Let --fail-on pass without this part, which the check cannot try."
        ),
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as one page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Try your own configuration under faults, and get fixes."""
    from kafka_lab.api.check import tried
    from kafka_lab.config_check.configuration import read
    from kafka_lab.config_check.result import Check, check_is_no_input
    from kafka_lab.config_check.sources import from_files
    from kafka_lab.config_check.trials import HARMS

    harms = harms_in(fail_on)
    if not harms <= set(HARMS):
        raise BadInput("--fail-on takes lost, duplicated, or both with a comma.")
    if harms and dry_run:
        raise BadInput("--fail-on needs findings, but --dry-run runs no faults. Remove one of the two options.")
    config = read(from_files(files), client, profile, picks or [], pairs_of(settings or []))
    if html:
        check_is_no_input(html.expanduser(), config)
        check_page_path(html.expanduser())
    for part in config.parts.values():
        if harms and part.open_question:  # Nobody reads the warnings of a build that passes.
            raise BadInput(part.open_question)
    result = Check(config) if dry_run else tried(config)
    answer_with_page(as_json, result.to_dict(), result.__rich__(), result.save, html)
    if any(finding.harm in harms for finding in result.findings):
        raise typer.Exit(FOUND)
    for each in result.unsettled:
        raise LabError(f"{each.scenario} was inconclusive, so the check is not complete. {each.doubt}")
    skipped = {name.lower() for name in skips or []}
    if harms and (dropped := [each for each in result.dropped if each.name.lower() not in skipped]):
        options = " ".join(dict.fromkeys(f"--skip {each.name}" for each in dropped))
        raise LabError(
            f"--fail-on does not pass, because the check did not try {listing(each.title for each in dropped)}. "
            f"The warnings say why. To accept that, add {options}."
        )


def harms_in(fail_on: list[str] | None) -> set[str]:
    return {harm.strip().lower() for each in fail_on or [] for harm in each.split(",")}
