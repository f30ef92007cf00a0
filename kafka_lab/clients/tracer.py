"""Follows an app line by line, for a crash map: it reports each line that is reached, or kills the process at one."""

import linecache
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

from kafka_lab.clients import own_code
from kafka_lab.clients.context import Context
from kafka_lab.clients.job import Kill, Visit

_MOST_VISITS = 100
"""Of one line between two messages. A loop that computes something can come round a million times."""
_DEFINITIONS = ("def ", "async def ", "class ", "import ", "from ", "@")

Trace = Callable[[FrameType, str, Any], "Trace | None"]


class Tracer:
    def __init__(
        self,
        context: Context,
        kill: Kill | None,
        idle: Callable[[], bool],
        in_background: Callable[[], str],
        before_kill: Callable[[Kill], dict[str, object]],
    ) -> None:
        """`before_kill` runs with the app's thread halted, and gives what the run has to know of that moment."""
        self._context, self._kill = context, kill
        self._idle, self._in_background, self._before_kill = idle, in_background, before_kill
        self._visits: Counter[tuple[str, int, int, int]] = Counter()
        self._files: set[str] = set()
        self._killing = threading.Lock()
        self._app_file = ""
        self._app_module: str | None = None

    def start(self, app: object) -> None:
        """The app's own file counts as its author's even where it lies among installed packages."""
        self._app_file = getattr(getattr(app, "__code__", None), "co_filename", "")
        self._app_module = getattr(app, "__globals__", {}).get("__name__")
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Trace | None:
        code = frame.f_code
        if code.co_filename == "<string>":  # From `exec` or `python -c`, but also what libraries generate.
            written = own_code.is_written(code) and frame.f_globals.get("__name__") == self._app_module
        else:
            written = code.co_filename == self._app_file or own_code.is_own(code.co_filename)
        return self._on_line if written else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Trace | None:
        activity, holding = self._context.activity, self._context.holding
        if event != "line" or activity.asked_to_stop:
            return self._on_line
        code, handed, done = frame.f_code, holding.handed, holding.done
        key = (code.co_filename, frame.f_lineno, handed, done)
        if self._visits[key] >= (1 if self._idle() else _MOST_VISITS):
            return self._on_line
        self._visits[key] += 1
        visit = Visit(*key, number=self._visits[key])
        if not self._kill:
            self._report(visit, code)
        elif visit.is_at_or_after(self._kill.visit) and self._killing.acquire(blocking=False):
            self._die(self._kill, code)
        return self._on_line

    def _report(self, visit: Visit, code: CodeType) -> None:
        channel, holding = self._context.channel, self._context.holding
        if linecache.getline(visit.file, visit.line).lstrip().startswith(_DEFINITIONS):
            return
        if visit.file not in self._files:
            self._files.add(visit.file)
            channel.signal("source", file=visit.file, lines=linecache.getlines(visit.file))
        told = replace(
            visit,
            function=code.co_name,
            first_line=code.co_firstlineno,
            uncommitted=holding.done - holding.done_at_commit,
            in_background=self._in_background(),
        )
        channel.signal("visit", **vars(told))

    def _die(self, kill: Kill, code: CodeType) -> None:
        file, line = kill.visit.file, kill.visit.line
        at = own_code.line_in_words(line, code.co_name, linecache.getline(file, line).strip())
        self._context.channel.signal("dying", at=at, **self._before_kill(kill))
        os.kill(os.getpid(), signal.SIGKILL)
