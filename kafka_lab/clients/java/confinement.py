"""Lets any thread call an object that only one thread may touch.

confluent-kafka's Consumer is thread-safe, and KafkaConsumer is not. A lock would not do: an `on_revoke` often waits
for worker threads, which commit before they end, and KafkaConsumer belongs to the polling thread all that while.
"""

import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Inbox = SimpleQueue[tuple[str, Any, "Inbox | None"]]
"""Holds ("call", a function, the inbox for its outcome), ("returned", a value, None) or ("raised", an error, None)."""


class Confinement:
    """One thread that makes every call, in the order in which they were asked for."""

    def __init__(self, name: str) -> None:
        self.shared = False
        """Whether a second thread has called."""
        self._first: threading.Thread | None = None
        self._inbox: Inbox = SimpleQueue()
        self._callers: list[Inbox] = []
        self._thread = threading.Thread(target=_serve, args=(self._inbox,), name=name, daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], T]) -> T:
        """Runs a function on the confining thread. Meanwhile the caller runs what that gives to `call_back`."""
        thread = threading.current_thread()
        if thread is self._thread:
            return function()
        self._first = self._first or thread
        self.shared |= thread is not self._first
        inbox: Inbox = SimpleQueue()
        self._inbox.put(("call", partial(self._on_behalf_of, inbox, function), inbox))
        result: T = _serve(inbox)
        return result

    def call_back(self, function: Callable[[], object]) -> None:
        """Runs a function on the thread whose call is being made, and meanwhile makes the calls of all threads."""
        outcome: Inbox = SimpleQueue()

        def run_and_wake() -> None:
            _run(function, outcome)
            self._inbox.put(("returned", None, None))

        self._callers[-1].put(("call", run_and_wake, SimpleQueue()))
        _serve(self._inbox)
        _serve(outcome)

    def _on_behalf_of(self, caller: Inbox, function: Callable[[], T]) -> T:
        self._callers.append(caller)
        try:
            return function()
        finally:
            self._callers.pop()


def _serve(inbox: Inbox) -> Any:
    """Makes the calls that arrive, until an outcome does. While it waits it keeps nothing, such as a message."""
    while True:
        kind, content, reply = inbox.get()
        try:
            if kind == "returned":
                return content
            if kind == "raised":
                raise content
            assert reply
            _run(content, reply)
        finally:
            del content, reply


def _run(function: Callable[[], object], reply: Inbox) -> None:
    try:
        reply.put(("returned", function(), None))
    except BaseException as exception:
        reply.put(("raised", exception, None))
