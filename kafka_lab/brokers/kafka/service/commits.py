"""Stops a service at the moment when a commit leaves it, so that the lab can see what work that commit covers."""

import asyncio
import signal
from contextlib import suppress

from kafka_lab.history.participants import ParticipantId
from kafka_lab.proxy.links import LINKS, Rule
from kafka_lab.proxy.server import Proxy
from kafka_lab.proxy.service import Instance
from kafka_lab.runtime import process_tree

COMMITS = ("OffsetCommit", "EndTxn")
_SLICE_S = 0.002
_ANSWER_S = 1.0


class CommitCatcher:
    """For one commit. It sends SIGSTOP, lets the commit pass, and holds the writes that are still on their way.

    A fast service would be idle at almost every commit. With a `pause`, it runs only for a moment after each pause.
    """

    def __init__(self, proxy: Proxy, instance: Instance, pause: float) -> None:
        self._proxy, self._worker = proxy, instance.worker
        self._groups = process_tree.groups_under(instance.root)
        self._hold = Rule("", "hold", "", LINKS["produce"], worker=instance.worker)
        self._caught, self._answered = asyncio.Event(), asyncio.Event()
        self._slowing = asyncio.create_task(self._slow_down(pause))

    def on_frame(self, worker: ParticipantId, api: str, is_response: bool) -> None:
        if worker != self._worker or api not in COMMITS:
            return
        if is_response and self._caught.is_set():
            self._answered.set()
        elif not is_response and not self._caught.is_set():
            process_tree.signal_groups(self._groups, signal.SIGSTOP)
            self._slowing.cancel()
            self._caught.set()
            self._proxy.add(self._hold)

    async def wait(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._caught.wait(), seconds)
            await asyncio.wait_for(self._answered.wait(), _ANSWER_S)
        return self._caught.is_set()

    def release(self) -> None:
        self._slowing.cancel()
        if self._caught.is_set():
            self._proxy.lift(self._hold)
        process_tree.signal_groups(self._groups, signal.SIGCONT)

    async def _slow_down(self, pause: float) -> None:
        while pause:
            await asyncio.sleep(_SLICE_S)
            process_tree.signal_groups(self._groups, signal.SIGSTOP)
            await asyncio.sleep(pause)
            process_tree.signal_groups(self._groups, signal.SIGCONT)
