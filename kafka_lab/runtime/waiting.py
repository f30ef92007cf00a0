"""Waiting for a condition."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from kafka_lab.errors import LabError


@dataclass(frozen=True)
class NotYet:
    """False, with a clause that says what was seen instead. Conditions combine with `and`, `or` and `not`."""

    saw: str

    def __bool__(self) -> Literal[False]:
        return False


Met = Literal[True] | NotYet
"""What a condition returns."""


class TimedOut(LabError):
    def __init__(self, waited_for: str, saw: str, seconds: float) -> None:
        super().__init__(f"Waited {seconds:g} s for {waited_for}, but {saw}.")
        self.waited_for = waited_for
        self.saw = saw


def wait_until(what: str, condition: Callable[[], Met], timeout: float = 60, interval: float = 0.02) -> None:
    """`wait_until("a leader", lambda: has_leader() or NotYet("the partition is offline"))`"""
    deadline = time.monotonic() + timeout
    while not (met := condition()):
        if time.monotonic() > deadline:
            raise TimedOut(what, met.saw, timeout)
        time.sleep(interval)


async def async_wait_until(
    what: str, condition: Callable[[], Awaitable[Met]], timeout: float = 60, interval: float = 0.02
) -> None:
    deadline = time.monotonic() + timeout
    while not (met := await condition()):
        if time.monotonic() > deadline:
            raise TimedOut(what, met.saw, timeout)
        await asyncio.sleep(interval)
