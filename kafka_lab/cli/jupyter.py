"""Plain `kafka-lab`: the lessons in JupyterLab."""

import os
import signal
import subprocess
import sys
import urllib.parse
from pathlib import Path
from shlex import quote

import click

from kafka_lab.cli import sidebar
from kafka_lab.cli.options import Commands, course_option
from kafka_lab.cli.output import say
from kafka_lab.errors import LabError

_CONFIG = Path(__file__).with_name("jupyter_config")
"""Jupyter merges this with the user's own. It disables the plugin that offers and fetches news and updates."""


@click.group(cls=Commands, invoke_without_command=True)
@click.option("--no-browser", is_flag=True, help="Only print JupyterLab's address.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="JupyterLab's port.")
@click.option("--version", is_flag=True, help="Print the version.")
@course_option
@click.pass_context
def open_lessons(context: click.Context, no_browser: bool, port: int | None, version: bool) -> None:
    """Learn how Kafka loses and duplicates messages, on a real local cluster.

    With no command, this copies the lessons into ./kafka-lessons, starts the cluster and opens JupyterLab.
    """
    if version:
        from importlib import metadata

        say(f"kafka-lab {metadata.version('kafka-lab')}")
        context.exit()
    if context.invoked_subcommand:
        return
    from kafka_lab.course import syllabus
    from kafka_lab.course.copies import copy_lessons, lessons_folder
    from kafka_lab.supervisor import client as supervisor

    taken = syllabus.current()
    lessons = lessons_folder(taken)
    if behind := [file for file in copy_lessons(taken, lessons) if file.endswith(".ipynb")]:
        fresh = (
            f"kafka-lab fresh {Path(behind[0]).stem}{'' if taken.built_in else f' --course {quote(str(taken.folder))}'}"
        )
        say(f"You have changed {', '.join(behind)}. For the newer version, run `{fresh}`.")
    ours = not supervisor.status()["running"]
    supervisor.launch()
    say(f"Your lessons are in {lessons}. Kafka is starting in the background. Ctrl-C ends the session.")
    try:
        sidebar.await_build()
        status = _serve(_jupyter_command(lessons, taken.in_order[0].file, no_browser, port))
    finally:
        if ours and not supervisor.status()["holder"]:
            supervisor.down()
    if status > 0:
        raise LabError(f"JupyterLab exited with status {status}. Its own message is above.")


def _jupyter_command(lessons: Path, first: str, no_browser: bool, port: int | None) -> list[str]:
    return [
        *(sys.executable, "-m", "jupyterlab", "-y", "--ip=127.0.0.1", "--log-level=WARN"),
        f"--ServerApp.root_dir={lessons}",
        f"--LabApp.default_url=/lab/tree/{urllib.parse.quote(first)}",
        # A browser in a sandbox, such as a snap or one outside WSL, cannot open Jupyter's redirect file.
        "--ServerApp.use_redirect_file=False",
        *(["--no-browser"] if no_browser else []),
        *([f"--port={port}", "--ServerApp.port_retries=0"] if port else []),
        *(["--allow-root"] if os.geteuid() == 0 else []),
    ]


def _serve(command: list[str]) -> int:
    """Lessons must find this Python's kernel and its `kafka-lab`, whether or not its environment was activated."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    config = os.pathsep.join(filter(None, [str(_CONFIG), os.environ.get("JUPYTER_CONFIG_PATH")]))
    environment = os.environ | {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1", "JUPYTER_CONFIG_PATH": config}
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as jupyter:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: jupyter.terminate())
        return jupyter.wait()
