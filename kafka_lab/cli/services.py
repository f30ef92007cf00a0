"""The command that puts a team's own service under faults."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from kafka_lab.cli.check import FOUND, harms_in
from kafka_lab.cli.options import json_option, kafka_option, result_html_option
from kafka_lab.cli.output import answer_with_page
from kafka_lab.errors import BadInput, LabError
from kafka_lab.views.page_file import check_page_path


@click.command("try")
@click.argument("file", metavar="FILE|EXAMPLE", help="A service file, or an example such as spring.")
@click.option("--only", multiple=True, metavar="TRIAL", help="Play only no-fault and this trial.")
@click.option(
    "--fail-on", multiple=True, metavar="lost|duplicated|stuck", help="Exit with 3 if a trial finds this harm."
)
@kafka_option
@result_html_option
@json_option
def try_service(
    file: str, only: Sequence[str], fail_on: Sequence[str], kafka: str | None, html: Path | None, as_json: bool
) -> None:
    """Run your own service under faults, and count its effects."""
    from kafka_lab.api import services
    from kafka_lab.services.trial import Harm

    harms = harms_in(fail_on)
    if not harms <= set(get_args(Harm)):
        raise BadInput("--fail-on takes lost, duplicated or stuck, or several of them with commas.")
    if html:
        check_page_path(html.expanduser())
    result = services.try_service(file, only=only or None, kafka=kafka)
    answer_with_page(as_json, result.to_dict(), result.__rich__(), result.save, html)
    if any(finding.harm in harms for finding in result.findings):
        sys.exit(FOUND)
    # A missed moment fails a build, since nobody reads what one that passes has left out.
    for name, reason in result.inconclusive.items():
        if harms or any(trial.name == name for trial in result.trials):
            raise LabError(f"{name} was inconclusive, so the result is not complete. {reason}")
