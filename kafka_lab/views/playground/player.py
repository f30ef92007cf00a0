"""Plays one run on threads of its own, so that no cell and no click ever waits for the cluster."""

import threading
import time
from collections import deque
from collections.abc import Callable
from math import inf
from queue import SimpleQueue
from typing import Generic, TypeVar

from kafka_lab.errors import LabError
from kafka_lab.runner.base import BaseRun
from kafka_lab.runtime.waiting import NotYet, wait_until

FRAME_SECONDS = 0.1
IDLE_FACTOR = 3
"""After a picture, rest this many times as long as it took, so that a large run still gets most of the processor."""

R = TypeVar("R", bound=BaseRun)
_newest: list[BaseRun] = []
"""The run that a view of this kernel started last."""


class Player(Generic[R]):
    def __init__(self, run: R, draw: Callable[["Player[R]"], None], ended: Callable[["Player[R]"], None]) -> None:
        self.run = run
        self.problem = ""
        """What went wrong last, in the run or in an action."""
        self.queued: deque[str] = deque()
        """The labels of the actions that are not done yet, the running one first."""
        self.done = 0
        self.over = threading.Event()
        self._draw, self._ended = draw, ended
        self._actions: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._wake = threading.Event()
        self._ahead: list[BaseRun] = []
        self._threads = [
            threading.Thread(target=work, name=f"kafka-lab-playground{work.__name__}", daemon=True)
            for work in (self._play, self._act, self._watch)
        ]

    def start(self) -> None:
        self._ahead = _newest.copy()
        _newest[:] = [self.run]
        for thread in self._threads:
            thread.start()

    def do(self, label: str, action: Callable[[], None]) -> None:
        """Actions run in the order of the clicks: a fault never overtakes the switch that was flipped before it."""
        self.queued.append(label)
        self._actions.put(action)
        self.redraw()

    def redraw(self) -> None:
        self._wake.set()

    def join(self, timeout: float | None = None) -> bool:
        for thread in self._threads:
            thread.join(timeout)
        return not any(thread.is_alive() for thread in self._threads)

    def _play(self) -> None:
        try:
            while self._ahead:
                self._wait_for(self._ahead.pop())
            self.run.play()
        except LabError as error:
            self.problem = str(error)
        finally:
            self.over.set()
            self._actions.put(None)
            self.redraw()

    def _wait_for(self, ahead: BaseRun) -> None:
        """Views ask for the cluster in the order in which they were started, so Run All plays from top to bottom."""
        wait_until("the view above", lambda: ahead.phase != "starting" or NotYet("it is starting"), timeout=inf)

    def _act(self) -> None:
        for action in iter(self._actions.get, None):
            try:
                if self.run.phase == "playing":
                    action()
            except LabError as error:
                if self.run.phase == "playing":
                    self.problem = str(error)
            finally:
                self.queued.popleft()
                self.done += 1
                self.redraw()

    def _watch(self) -> None:
        while not self.over.is_set():
            self._wake.clear()
            began = time.monotonic()
            self._draw(self)
            self._wake.wait(max(FRAME_SECONDS, IDLE_FACTOR * (time.monotonic() - began)))
        self._ended(self)
