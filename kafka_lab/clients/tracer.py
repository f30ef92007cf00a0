"""Follows an app line by line, for a crash map: it reports each line that is reached, or kills the process at one."""

import linecache
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

from kafka_lab.clients import own_code
from kafka_lab.clients.consumer import Consumer
from kafka_lab.clients.context import Context
from kafka_lab.clients.database import saved_ids
from kafka_lab.clients.handler import IN_HANDLER
from kafka_lab.clients.message_tracker import app_threads
from kafka_lab.clients.producer import Producer
from kafka_lab.clients.profiles.profile import ClientProfile
from kafka_lab.clients.protocol import KillPoint, Visit
from kafka_lab.text import listing

_MAX_VISITS = 100
"""Of one line between two messages. A loop that computes something can come round a million times."""
_QUIET_S, _THREADS_TIMEOUT_S = 0.3, 5
_DEFINITIONS = ("def ", "async def ", "class ", "import ", "from ", "@")

TraceFunction = Callable[[FrameType, str, Any], "TraceFunction | None"]


class Tracer:
    def __init__(
        self, context: Context, kill: KillPoint | None, idle: Callable[[], bool], background: "Background"
    ) -> None:
        self._context, self._kill, self._idle, self._background = context, kill, idle, background
        self._visits: Counter[tuple[str, int, int, int]] = Counter()
        self._files: set[str] = set()
        self._killing = threading.Lock()

    def start(self, app: object) -> None:
        """The app's own file counts as its author's even where it lies among installed packages."""
        self._app_file = getattr(getattr(app, "__code__", None), "co_filename", "")
        self._app_module = getattr(app, "__globals__", {}).get("__name__")
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        code = frame.f_code
        if code.co_filename == "<string>":  # From `exec` or `python -c`, but also what libraries generate.
            written = own_code.is_written(code) and frame.f_globals.get("__name__") == self._app_module
        else:
            written = code.co_filename == self._app_file or own_code.is_own(code.co_filename)
        return self._on_line if written else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        activity, tracker = self._context.activity, self._context.tracker
        if event != "line" or activity.asked_to_stop:
            return self._on_line
        code, handed, done = frame.f_code, tracker.handed, tracker.done
        key = (code.co_filename, frame.f_lineno, handed, done)
        if self._visits[key] >= (1 if self._idle() else _MAX_VISITS):
            return self._on_line
        self._visits[key] += 1
        visit = Visit(*key, number=self._visits[key])
        if not self._kill:
            self._report(visit, code)
        elif visit.is_at_or_after(self._kill.visit) and self._killing.acquire(blocking=False):
            self._die(self._kill, code)
        return self._on_line

    def _report(self, visit: Visit, code: CodeType) -> None:
        context, tracker = self._context, self._context.tracker
        if linecache.getline(visit.file, visit.line).lstrip().startswith(_DEFINITIONS):
            return
        if visit.file not in self._files:
            self._files.add(visit.file)
            context.signal("source", file=visit.file, lines=linecache.getlines(visit.file))
        full = replace(
            visit,
            function=code.co_name,
            first_line=code.co_firstlineno,
            uncommitted=tracker.done - tracker.done_at_commit,
            in_background=self._background.under_way(),
        )
        context.signal("visit", **vars(full))

    def _die(self, kill: KillPoint, code: CodeType) -> None:
        """A message that the app has only just taken, and neither saved nor sent, is still its source's."""
        context, tracker, file, line = self._context, self._context.tracker, kill.visit.file, kill.visit.line
        if kill.late:
            with context.activity.inside(IN_HANDLER):
                self._background.let_finish()
        untouched = [id for id in tracker.latest if id in tracker.unsent]
        saved = saved_ids(context.job.database) if untouched and tracker.database else set()
        at = own_code.line_in_words(line, code.co_name, linecache.getline(file, line).strip())
        context.signal("dying", at=at, untouched=[id for id in untouched if id not in saved])
        os.kill(os.getpid(), signal.SIGKILL)


class Background:
    """What goes on beside an app's thread. A crash before that has had its turn does other harm than one after."""

    def __init__(self, context: Context, profile: ClientProfile, given: list[object]) -> None:
        self._context = context
        self._consumers = [each for each in given if isinstance(each, Consumer)]
        self._producers = [each for each in given if isinstance(each, Producer)]
        automatic = context.job.consumer.get("enable.auto.commit") != "false"
        self._on_a_timer = automatic and profile.commits_on_a_timer

    def under_way(self) -> str:
        """See `Visit.in_background`."""
        clauses = {
            "the other threads have gone on": app_threads(),
            "the buffer has been sent": any(map(len, self._producers)),
            "auto-commit has run" if self._on_a_timer else "the commit has arrived": self._commits(),
        }
        return listing(clause for clause, applies in clauses.items() if applies)

    def let_finish(self) -> None:
        if app_threads():
            self._await_other_threads()
        for producer in self._producers:
            producer.send_buffered()
        for consumer in self._consumers if self._commits() else ():
            consumer.finish_commits(auto=self._on_a_timer)

    def _commits(self) -> bool:
        tracker = self._context.tracker
        return bool(self._consumers and tracker.handed) and (self._on_a_timer or tracker.commits_asynchronously)

    def _await_other_threads(self) -> None:
        """Nothing tells that a thread has done all that it can, except that nothing has happened for a while."""
        context, deadline = self._context, time.monotonic() + _THREADS_TIMEOUT_S
        while time.monotonic() < deadline:
            before = context.tracker.events
            time.sleep(_QUIET_S)
            if context.tracker.events == before and not context.activity.waiting_for_a_broker:
                return
