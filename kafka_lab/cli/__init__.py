"""The `kafka-lab` command. Each module holds one group of commands, and imports what they need only when they run."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TextIO

from kafka_lab.cli import authoring, check, cluster, course, jupyter, machine, room, runs, services, sidebar, verify
from kafka_lab.errors import BadInput, LabError
from kafka_lab.text import escape_controls

app = jupyter.open_lessons
for command in (
    *(runs.list_scenarios, runs.run, runs.list_runs, runs.report, runs.save_scenario, runs.schema),
    *(verify.verify, services.try_service, check.check),
    *(cluster.up, cluster.status, cluster.down, cluster.kill, cluster.stop, cluster.freeze, cluster.isolate),
    *(cluster.restart, cluster.heal, cluster.tool, machine.fetch, machine.doctor),
    *(course.progress, course.fresh, course.export, room.results, authoring.commands),
):
    app.add_command(command)


def main() -> None:
    """Exits with 2 for bad input, with 1 when the lab could not do its job, and with 130 after Ctrl-C."""
    # Python has None for a stream that the shell closed.
    sys.stdout, sys.stderr = (stream or Path(os.devnull).open("w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="kafka-lab")
    except SystemExit as ending:  # Click ends every command with one.
        if ending.code != 130:
            with suppress(KeyboardInterrupt):
                sidebar.await_build()
        raise
    except LabError as error:
        _fail(str(error), 2 if isinstance(error, BadInput) else 1)
    except OSError as error:
        _fail(f"Cannot use {error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)
    finally:
        for stream in (sys.stdout, sys.stderr):
            _flush(stream)


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        print(f"kafka-lab: {escape_controls(message)}", file=sys.stderr)
    sys.exit(status)


def _flush(stream: TextIO) -> None:
    """Drops what cannot be written. Python would try again as it exits, complain, and change the status to 120."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
