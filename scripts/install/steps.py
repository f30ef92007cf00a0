"""Runs the installation's commands. A terminal shows one line that changes, and a pipe gets nothing."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import NamedTemporaryFile

from clone import ROOT

_MOST_LINES = 20
_BEGAN = time.monotonic()


class StepFailed(Exception):
    """The message has the end of what the command printed, and then what to do."""


def run_step(text: str, command: Sequence[str], advice: str = "", env: Mapping[str, str] = {}) -> None:
    with NamedTemporaryFile() as log:

        def printed() -> str:
            return Path(log.name).read_text(errors="replace")

        with subprocess.Popen(
            command, cwd=ROOT, env={**os.environ, **env}, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process:
            show_until(process, lambda: text + _downloads(printed()))
        if process.returncode:
            raise StepFailed("\n".join([*printed().splitlines()[-_MOST_LINES:], advice]))


def show_until(process: "subprocess.Popen[bytes]", text: Callable[[], str]) -> None:
    """Returns when the process has ended, and leaves the line empty."""
    if not sys.stderr.isatty():
        process.wait()
        return
    try:
        for spinner in cycle("|/-\\"):
            line = f"{spinner} {time.monotonic() - _BEGAN:3.0f} s  {text()}"
            _draw(line[: shutil.get_terminal_size().columns - 1])
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.15)
                return
    finally:
        _draw("")


def _draw(line: str) -> None:
    print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


def _downloads(printed: str) -> str:
    """uv names each large package when its download begins, and again when it ends."""
    begun, ended = (re.findall(rf"(?m)^ ?{word} ([\w-]+)(?: \(|$)", printed) for word in ("Downloading", "Downloaded"))
    left = [name for name in begun if name not in ended]
    return f": {', '.join(left)}" if left else ""
