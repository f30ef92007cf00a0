"""Faults inside a worker: a halt at a chosen message, a slow handler, a failing one."""

import threading
from collections import Counter
from collections.abc import Collection, Sequence

from kafka_lab.clients.activity import Activity
from kafka_lab.clients.channel import Channel
from kafka_lab.history.events import WorkerChanged


class WorkerFaults:
    def __init__(self, channel: Channel, activity: Activity) -> None:
        self.stalled = False
        self._channel, self._activity = channel, activity
        self._stall: tuple[int | str, str] | None = None
        self._slow_ms = 0
        self._failing: tuple[Collection[int], int] | None = None
        self._failures: Counter[int] = Counter()
        self._healed = threading.Event()

    def stall(self, at: int | str, point: str) -> None:
        self._stall = (at, point)

    def disarm(self) -> None:
        self._stall = None

    def slow(self, ms: int) -> None:
        self._slow_ms = ms

    def fail(self, at: list[int], times: int) -> None:
        self._failing = (set(at), times)

    def heal(self) -> None:
        self._stall, self._slow_ms, self._failing = None, 0, None
        healed, self._healed = self._healed, threading.Event()
        healed.set()

    def see_batch(self, ids: Sequence[int]) -> None:
        if (stall := self._stall) and stall[0] == "mid-batch" and len(ids) >= 10:
            self._stall = (ids[5], stall[1])

    def reach(self, point: str, ids: Collection[int]) -> None:
        """Halts here, until it is healed, if this is the place of the stall."""
        healed, stall = self._healed, self._stall
        if stall and stall[1] == point and stall[0] in ids:
            self._stall, self.stalled = None, True
            self._channel.emit(WorkerChanged, state="stalled", id=stall[0], detail=point)
            with self._activity.inside():
                healed.wait()
            self.stalled = False
            self._channel.emit(WorkerChanged, state="thawed")

    def linger(self) -> None:
        if self._slow_ms:
            self._healed.wait(self._slow_ms / 1000)

    def fails(self, id: int) -> bool:
        failing = self._failing
        if failing is None or (failing[0] and id not in failing[0]):
            return False
        self._failures[id] += 1
        return not failing[1] or self._failures[id] <= failing[1]
