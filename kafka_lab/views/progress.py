"""Shows what the lab is waiting for: in a card, in a cell, or as one line on a terminal. A pipe gets none of it."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from html import escape
from typing import Any, Protocol

from kafka_lab.runtime.progress import Progress
from kafka_lab.text import printable


class Cancellable(Protocol):
    def cancel(self) -> None: ...


class Watcher(Protocol):
    """Shows the progress of a thread that has no cell, and stops that thread by raising from either method."""

    def show_progress(self, text: str, fraction: float | None) -> None: ...

    def follow(self, playing: Cancellable | None) -> None:
        """Is told what to cancel for a stop, and None once that has ended."""


_watcher = ContextVar[Watcher | None]("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def stoppable(playing: Cancellable) -> Iterator[None]:
    """Lets this thread's watcher, if it has one, cancel what plays in the block."""
    watcher = _watcher.get()
    try:
        if watcher:
            watcher.follow(playing)
        yield
    finally:
        if watcher:
            watcher.follow(None)


def progress_display() -> AbstractContextManager[Progress]:
    """What it drew is gone once the block ends."""
    if watcher := _watcher.get():
        return nullcontext(watcher.show_progress)
    ipython: Any = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _in_a_cell(ipython.display)
    return _on_a_terminal() if sys.stderr.isatty() else nullcontext(lambda text, fraction: None)


def with_title(progress: Progress, title: str, done: int, total: int) -> Progress:
    """For one run among several."""
    return lambda text, fraction: progress(f"{done + 1} of {total}, {title}: {text}", (done + (fraction or 0)) / total)


@contextmanager
def _in_a_cell(ipython: Any) -> Iterator[Progress]:
    handle = ipython.display({"text/plain": ""}, raw=True, display_id=True)

    def show(text: str, fraction: float | None) -> None:
        text = printable(text)
        value = "" if fraction is None else f' value="{fraction:.2f}"'
        handle.update({"text/plain": text, "text/html": f"<progress{value}></progress> {escape(text)}"}, raw=True)

    try:
        yield show
    finally:
        handle.update({"text/plain": "", "text/html": ""}, raw=True)


@contextmanager
def _on_a_terminal() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console
    from rich.table import Column

    words = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (bars.SpinnerColumn(), bars.BarColumn(bar_width=16), words)
    console = Console(stderr=True)
    bar = bars.Progress(*columns, console=console, transient=True, expand=True, redirect_stdout=False)
    task = bar.add_task("", total=1)

    def show(text: str, fraction: float | None) -> None:
        bar.update(task, description=printable(text), completed=fraction or 0)
        bar.start()  # Only now, since a notebook's `!kafka-lab` cannot erase even an empty bar.

    try:
        yield show
    finally:
        bar.live.stop()
