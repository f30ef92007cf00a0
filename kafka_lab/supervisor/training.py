"""Builds Java's class caches while nobody uses the cluster. A low priority alone does not keep a run at its speed."""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path

from kafka_lab.runtime import process_tree, processes

QUIET_SECONDS = 3
"""Runs that follow each other more closely than this do not start a build that the next one would end."""


class Training:
    def __init__(self, notes: Path) -> None:
        self._notes = notes
        self._idle, self._in_use = asyncio.Event(), asyncio.Event()
        self._builder: asyncio.subprocess.Process | None = None
        self.set_in_use(False)

    def set_in_use(self, in_use: bool) -> None:
        """A build is killed, and begins again later. A paused one would keep its memory, and the cache's lock."""
        (self._idle if in_use else self._in_use).clear()
        (self._in_use if in_use else self._idle).set()
        if in_use:
            self._kill()

    async def run(self) -> None:
        """Returns once a build has ended by itself, even if it failed."""
        while True:
            await self._idle.wait()
            try:
                await asyncio.wait_for(self._in_use.wait(), QUIET_SECONDS)
            except TimeoutError:
                if await self._build():
                    return

    async def _build(self) -> bool:
        command = (sys.executable, "-m", "kafka_lab.brokers.kafka.class_cache")
        builder = self._builder = await asyncio.create_subprocess_exec(*command, start_new_session=True)
        processes.note(self._notes, builder.pid)
        with suppress(OSError):  # Where Linux divides the processor between sessions first, only this priority counts.
            Path(f"/proc/{builder.pid}/autogroup").write_text("19")
        if self._in_use.is_set():
            self._kill()
        await builder.wait()
        processes.forget(self._notes, builder.pid)
        killed, self._builder = self._builder is None, None
        return not killed

    def _kill(self) -> None:
        builder, self._builder = self._builder, None
        if builder and builder.returncode is None:
            process_tree.signal_groups([builder.pid], signal.SIGKILL)
