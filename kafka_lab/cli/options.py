"""What several commands have in common: their options, and the group that holds them."""

from pathlib import Path

import click

from kafka_lab.runtime import course_folder

PATH = click.Path(path_type=Path, readable=False)
"""It checks nothing, so that the command can say what is wrong with a file."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which they were added, and not by name."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1.
            ctx.exit(130)


def _choose_course(context: click.Context, option: click.Parameter, folder: Path | None) -> None:
    if folder:
        course_folder.choose(folder)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
kafka_option = click.option("--kafka", metavar="4.4|3.9", help="Kafka's release. A new cluster's default is 4.4.")
html_option = click.option(
    "--html", type=PATH, metavar="FILE", help="Also write the run as one page that opens offline."
)
result_html_option = click.option("--html", type=PATH, metavar="FILE", help="Also write the result as one page.")
course_option = click.option(
    "--course",
    type=PATH,
    metavar="FOLDER",
    callback=_choose_course,
    expose_value=False,
    help="Use a team's own course.",
)
