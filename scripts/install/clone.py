"""The clone's paths, and the stamps in .venv that tell scripts/environment.sh what is installed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).absolute().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin/python"
CONSTRAINTS = ROOT / "constraints.txt"


def has_stamp(name: str, stamp: str) -> bool:
    return (VENV / name).exists() and (VENV / name).read_bytes() == os.fsencode(f"{stamp}\n")


def write_stamp(name: str, stamp: str) -> None:
    (VENV / name).write_bytes(os.fsencode(f"{stamp}\n"))


@contextmanager
def install_lock() -> Iterator[None]:
    """One process at a time changes .venv. The lock is on a file that is there before .venv is."""
    with CONSTRAINTS.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
