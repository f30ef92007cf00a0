"""The command that tries a team's own configuration."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from kafka_lab.cli.options import json_option, result_html_option
from kafka_lab.cli.output import answer_with_page
from kafka_lab.cli.runs import pairs_of
from kafka_lab.errors import BadInput, LabError
from kafka_lab.text import listing
from kafka_lab.views.page_file import check_page_path

FOUND = 3


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", help="One service's files. - is standard input.")
@click.option("--dry-run", is_flag=True, help="Only read the files. This needs no cluster.")
@click.option("--client", metavar="librdkafka|java", help="The client library, if the files do not show it.")
@click.option("--profile", metavar="NAME", help="The Spring or Quarkus profile.")
@click.option(
    "--pick",
    "picks",
    multiple=True,
    metavar="NAME",
    help="Which producer, consumer or topic to check, if there are several.",
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting that the files lack or leave unknown."
)
@click.option("--fail-on", multiple=True, metavar="lost|duplicated", help="Exit with 3 if the check finds this harm.")
@click.option(
    "--skip",
    "skips",
    multiple=True,
    metavar="NAME",
    help="Let --fail-on pass without this part, which the check cannot try.",
)
@result_html_option
@json_option
def check(
    files: Sequence[str],
    dry_run: bool,
    client: str | None,
    profile: str | None,
    picks: Sequence[str],
    settings: Sequence[str],
    fail_on: Sequence[str],
    skips: Sequence[str],
    html: Path | None,
    as_json: bool,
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
    config = read(from_files(files), client, profile, picks, pairs_of(settings))
    if html:
        check_is_no_input(html.expanduser(), config)
        check_page_path(html.expanduser())
    for part in config.parts.values():
        if harms and part.open_question:  # Nobody reads the warnings of a build that passes.
            raise BadInput(part.open_question)
    result = Check(config) if dry_run else tried(config)
    answer_with_page(as_json, result.to_dict(), result.__rich__(), result.save, html)
    if any(finding.harm in harms for finding in result.findings):
        sys.exit(FOUND)
    for each in result.unsettled:
        raise LabError(f"{each.scenario} was inconclusive, so the check is not complete. {each.doubt}")
    skipped = {name.lower() for name in skips}
    if harms and (dropped := [each for each in result.dropped if each.name.lower() not in skipped]):
        options = " ".join(dict.fromkeys(f"--skip {each.name}" for each in dropped))
        raise LabError(
            f"--fail-on does not pass, because the check did not try {listing(each.title for each in dropped)}. "
            f"The warnings say why. To accept that, add {options}."
        )


def harms_in(fail_on: Sequence[str]) -> set[str]:
    return {harm.strip().lower() for each in fail_on for harm in each.split(",")}
