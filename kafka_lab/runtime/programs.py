"""A server program that the supervisor runs beside Kafka, together with whatever that program starts."""

import asyncio
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from kafka_lab.errors import LabError
from kafka_lab.runtime import directories, processes


class Program:
    def __init__(self, title: str, log: Path) -> None:
        """It runs in the log's folder."""
        self._title, self._log = title, log
        self._process: asyncio.subprocess.Process | None = None

    @property
    def pid(self) -> int | None:
        """None while it is not running."""
        return self._process.pid if self._process and self._process.returncode is None else None

    async def start(
        self, command: Sequence[object], environment: Mapping[str, str] | None = None, inherited: Sequence[int] = ()
    ) -> None:
        try:
            with self._log.open("a") as log:
                self._process = await asyncio.create_subprocess_exec(
                    *map(str, command),
                    cwd=self._log.parent,
                    env=environment,
                    stdout=log,
                    stderr=log,
                    pass_fds=inherited,
                )
        except OSError as error:
            raise LabError(f"Cannot start {self._title}: {command[0]}: {error.strerror}.") from None
        processes.note(directories.cluster(), self._process.pid)

    def check(self) -> None:
        """Raises if it has ended."""
        if self.pid is None:
            raise LabError(f"{self._title} has exited. Its log, {self._log}, ends:\n{end_of_log(self._log)}")

    def signal_all(self, number: signal.Signals) -> None:
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    async def end(self, gracefully: bool = False) -> None:
        if not self._process:
            return
        family = self._family()
        if gracefully and self.pid:
            self._process.terminate()
            await self._process.wait()
        await asyncio.to_thread(processes.kill, family)
        await self._process.wait()
        processes.forget(directories.cluster(), self._process.pid)

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            if self.pid:
                root = psutil.Process(self.pid)
                return [root, *root.children(recursive=True)]
        return []


def end_of_log(path: Path, lines: int = 12) -> str:
    """The last lines that say something: a Java stack's frames, or routine news, would crowd out an error."""
    text = path.read_text(encoding="utf-8", errors="replace")
    useful = [line for line in text.splitlines() if line and not line.startswith("\t") and " INFO " not in line[:20]]
    return "\n".join(line[:400] for line in useful[-lines:])
