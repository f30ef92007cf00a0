"""What the parts of one worker share: its job, its pipe to the run, what its app is doing, and its faults."""

import json
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from kafka_lab.clients.message_tracker import MessageTracker
from kafka_lab.clients.protocol import Job
from kafka_lab.history.encoding import to_dict
from kafka_lab.history.events import ClientNotice, NoticeKind, Received, WorkerChanged, WorkerEvent

NOTICE_INTERVAL_S = 1.0
BLOCKED_AFTER_S = 0.5


class Context:
    """A write to the pipe is complete before the worker goes on, so a SIGKILL loses no evidence."""

    def __init__(self, job: Job, pipe_descriptor: int) -> None:
        self.job = job
        self.tracker, self.activity, self.faults = MessageTracker(), Activity(self), WorkerFaults(self)
        self._pipe = os.fdopen(pipe_descriptor, "w", encoding="utf-8")
        self._lock = threading.Lock()
        self._noticed: dict[str, float] = {}

    def emit(self, kind: Callable[..., WorkerEvent | WorkerChanged], /, **fields: Any) -> None:
        event = kind(t=time.monotonic(), worker=self.job.worker, **fields)
        self._write(to_dict(event))
        self.tracker.note(event)

    def notice(self, kind: NoticeKind, text: str) -> None:
        """A client can run into the same thing thousands of times a second, so repeats are thinned out."""
        now = time.monotonic()
        if now - self._noticed.get(kind, -NOTICE_INTERVAL_S) >= NOTICE_INTERVAL_S:
            self._noticed[kind] = now
            self.emit(ClientNotice, kind=kind, text=text)

    def signal(self, name: str, /, **fields: object) -> None:
        self._write({"signal": name, **fields})

    def _write(self, message: dict[str, Any]) -> None:
        with self._lock:
            try:
                self._pipe.write(json.dumps(message) + "\n")
                self._pipe.flush()
            except BrokenPipeError:
                os._exit(0)


class RetryContext(Context):
    """For an app's second consumer, which reads the retry topic in a group of its own.

    Events about assignments, commits and seeks name no topic, and are taken to be the first consumer's.
    """

    def __init__(self, first: Context) -> None:
        vars(self).update(vars(first))
        self.job = replace(first.job, reads=first.job.topics["retry"], group=first.job.retry_group)

    def emit(self, kind: Callable[..., WorkerEvent | WorkerChanged], /, **fields: Any) -> None:
        if kind is Received:
            super().emit(kind, **fields)


class AppInterrupt(KeyboardInterrupt):
    """Ends a consumer app's endless loop from inside its poll, as Ctrl-C would."""


class Activity:
    """Where the app's time goes: into a call that the lab gave it, or elsewhere."""

    def __init__(self, context: Context) -> None:
        self.asked_to_stop = False
        self.stopping = threading.Event()
        """Set once a poll is to raise AppInterrupt."""
        self.polling_thread = threading.main_thread()
        self._context = context
        self._calls: dict[object, tuple[str, float]] = {}
        self._last_call = time.monotonic()
        self._reported: object = None

    def before_poll(self) -> None:
        """An app may go on polling while it handles the interrupt, as one does that waits for its last job."""
        self.polling_thread = threading.current_thread()
        if self.stopping.is_set() and not isinstance(sys.exception(), AppInterrupt):
            raise AppInterrupt

    @contextmanager
    def inside(self, call: str = "") -> Iterator[None]:
        """Give a name to a call that waits for a broker, and none to one in which the app is meant to rest."""
        token = object()
        self._calls[token] = (call, time.monotonic())
        try:
            yield
        finally:
            self._last_call = time.monotonic()
            del self._calls[token]

    @property
    def absent_for(self) -> float:
        return 0 if self._calls else time.monotonic() - self._last_call

    @property
    def waiting_for_a_broker(self) -> bool:
        return any(name.endswith("()") for name, _ in list(self._calls.values()))

    def running(self, call: str) -> bool:
        return any(name == call for name, _ in list(self._calls.values()))

    def blocked_in(self) -> str:
        """The call that has been waiting for a broker for a while. The first look at each leaves a notice."""
        for token, (call, since) in list(self._calls.items()):
            if call.endswith("()") and time.monotonic() - since > BLOCKED_AFTER_S:
                if token is not self._reported:
                    self._reported = token
                    self._context.notice("blocked", f"is blocked in {call}")
                return call
        return ""


class WorkerFaults:
    """Faults inside a worker: a halt at a chosen message, a slow handler, a failing one."""

    def __init__(self, context: Context) -> None:
        self.stalled = False
        self._context = context
        self._stall: tuple[int | str, str] | None = None
        self._slow_ms = 0
        self._failing: tuple[Collection[int], int] | None = None
        self._failures: Counter[int] = Counter()
        self._healed = threading.Event()

    def stall(self, at: int | str, point: str) -> None:
        self._stall = (at, point)

    def cancel_stall(self) -> None:
        self._stall = None

    def slow(self, ms: int) -> None:
        self._slow_ms = ms

    def fail(self, at: list[int], times: int) -> None:
        self._failing = (set(at), times)

    def heal(self) -> None:
        self._stall, self._slow_ms, self._failing = None, 0, None
        healed, self._healed = self._healed, threading.Event()
        healed.set()

    def note_batch(self, ids: Sequence[int]) -> None:
        if (stall := self._stall) and stall[0] == "mid-batch" and len(ids) >= 10:
            self._stall = (ids[5], stall[1])

    def reach(self, point: str, ids: Collection[int]) -> None:
        """Halts here, until it is healed, if this is the place of the stall."""
        healed, stall = self._healed, self._stall
        if stall and stall[1] == point and stall[0] in ids:
            self._stall, self.stalled = None, True
            self._context.emit(WorkerChanged, state="stalled", id=stall[0], detail=point)
            try:
                with self._context.activity.inside():
                    healed.wait()
            finally:  # An app's own SIGTERM handler can raise here.
                self.stalled = False
            self._context.emit(WorkerChanged, state="thawed")

    def delay_handler(self) -> None:
        if self._slow_ms:
            self._healed.wait(self._slow_ms / 1000)

    def fails(self, id: int) -> bool:
        failing = self._failing
        if failing is None or (failing[0] and id not in failing[0]):
            return False
        self._failures[id] += 1
        return not failing[1] or self._failures[id] <= failing[1]
