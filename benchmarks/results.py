"""How the benchmarks time their work, and print their figures as Markdown with the machine's description."""

import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import psutil

T = TypeVar("T")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in [headings, ["---"] * len(headings), *rows])


def machine() -> str:
    size = f"{os.cpu_count()} cores and {psutil.virtual_memory().total / 2**30:.0f} GB"
    return f"{platform.system()} {platform.machine()} with {size}, Python {platform.python_version()}"


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.monotonic()
    result = work()
    return time.monotonic() - began, result
