"""`tool`: Kafka's own command-line tools."""

import os
from typing import Annotated

import typer

from kafka_lab.supervisor.tools import TOOLS, command_line
from kafka_lab.views.progress import showing_progress

commands = typer.Typer()


@commands.command(context_settings={"allow_interspersed_args": False})
def tool(
    name: Annotated[str, typer.Argument(metavar="TOOL", help=f"One of {', '.join(TOOLS)}.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARGS]...", help="The tool's own.")] = None,
) -> None:
    """Run one of Kafka's own tools, pointed at the lab.

    Leave out --bootstrap-server. In place of --files, dump-log takes --topic NAME [--partition N] [--broker N].
    """
    with showing_progress() as progress:
        command = command_line(name, arguments or [], progress)
    os.execv(command[0], command)
