"""Waiting for a condition of the user's own, which is any function."""

import inspect
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import TypeVar

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import waiting
from kafka_lab.runtime.waiting import Met, NotYet, TimedOut
from kafka_lab.supervisor import client as supervisor
from kafka_lab.text import listing

T = TypeVar("T")
_INTERVAL_S = 0.05
_MOST_SHOWN = 300


class Expected(Enum):
    TRUE = "any true value"

    def __repr__(self) -> str:
        return f"<{self.value}>"


def wait_until(condition: Callable[[], T], equals: object, timeout: float) -> T:
    """See `Cluster.wait_until`."""
    __tracebackhide__ = True
    if not callable(condition):
        raise BadInput(f"wait_until takes a function, not {_shown(condition)}. Put `lambda:` before the condition.")
    if inspect.iscoroutinefunction(condition):
        raise BadInput("wait_until takes a plain function, and cannot await an async one.")
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout >= 0:
        raise BadInput(f"timeout takes a number of seconds, not {timeout!r}.")
    results: list[T] = []

    def met() -> Met:
        try:
            results[:] = [value := condition()]
        except LabError as error:
            return NotYet(f"it last raised: {str(error).removesuffix('.')}")
        holds = value if equals is Expected.TRUE else value == equals
        return True if holds else NotYet(f"it last returned {_shown(value)}")

    wanted = "be true" if equals is Expected.TRUE else f"return {_shown(equals)}"
    try:
        waiting.wait_until(f"{_name_of(condition)} to {wanted}", met, timeout, _INTERVAL_S)
    except TimedOut as late:
        raise LabError(f"{late}{_faults_in_words()}".replace("?.", "?")) from None
    return results[0]


def _name_of(condition: Callable[[], object]) -> str:
    if inspect.isfunction(condition) and condition.__name__ == "<lambda>":
        return f"the condition at {Path(condition.__code__.co_filename).name}:{condition.__code__.co_firstlineno}"
    return f"{name}()" if (name := getattr(condition, "__name__", "")) else "the condition"


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"


def _faults_in_words() -> str:
    """A fault that was never healed is the usual reason for a wait in vain."""
    status = supervisor.status()
    faults = [f"{node['role']} {node['id']} is {node['state']}" for node in status["nodes"] if node["state"] != "up"]
    faults += [fault["text"] for fault in status["faults"]]
    return f" At that time, {listing(faults)}." if faults else ""
