"""Counts a service's effects. Each line, row or record that holds a message's id is one effect of that message."""

import glob
import shutil
import sqlite3
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kafka_lab.errors import BadInput
from kafka_lab.history.service_ids import ServiceIds
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.services.environment import Environment
from kafka_lab.services.process import run_command

_REST_FACTOR = 4
"""After a read, wait this many times as long as it took, so that the service keeps most of the processor."""
_TIMEOUT_S = 30
_COMMAND_INTERVAL_S = 0.25
_TRIES_AT_A_COPY = 5


class EffectReader(ABC):
    interval = 0.0

    def __init__(self, ids: ServiceIds) -> None:
        self._ids, self._due = ids, 0.0
        self.problem = ""
        """Why the last read failed. Early in a trial a table may not exist yet."""

    def read(self, now: bool) -> Counter[int] | None:
        """How often each id is there. None if that cannot be told, or unless `now`, if the last read is recent."""
        began = time.monotonic()
        if began < self._due and not now:
            return None
        try:
            found, self.problem = self._count(), ""
        except BadInput as error:
            found, self.problem = None, str(error)
        ended = time.monotonic()
        self._due = ended + max(self.interval, _REST_FACTOR * (ended - began))
        return found

    @abstractmethod
    def _count(self) -> Counter[int]: ...

    def _in_lines(self, lines: Iterable[bytes]) -> Counter[int]:
        return Counter(id for line in lines for id in self._ids.find(line))


class Files(EffectReader):
    def __init__(self, ids: ServiceIds, name: str, path: Path) -> None:
        super().__init__(ids)
        self._name, self._pattern = name, glob.escape(str(path)).replace("[*]", "*")

    def _count(self) -> Counter[int]:
        found: Counter[int] = Counter()
        try:
            for path in map(Path, glob.glob(self._pattern, recursive=True, include_hidden=True)):  # noqa: PTH207
                with suppress(FileNotFoundError):
                    if path.is_file():
                        with path.open("rb") as lines:
                            found += self._in_lines(lines)
        except OSError as error:
            raise BadInput(f"The file of the effect {self._name} cannot be read: {error.strerror}.") from None
        return found


class Rows(EffectReader):
    """It reads a copy. A lock of the lab's could make the service's write fail, and a stopped service keeps its own."""

    def __init__(self, ids: ServiceIds, name: str, path: Path, query: str, environment: Environment) -> None:
        super().__init__(ids)
        self._name, self._path, self._query, self._environment = name, path, query, environment

    def _count(self) -> Counter[int]:
        if not self._path.exists():
            return Counter()
        deadline = time.monotonic() + _TIMEOUT_S
        try:
            with TemporaryDirectory() as folder, closing(sqlite3.connect(self._copy(Path(folder)))) as database:
                database.text_factory = bytes
                database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
                return self._in_lines(b" ".join(map(_as_text, row)) for row in database.execute(self._query))
        except (OSError, sqlite3.Error) as error:
            cause = self._environment.masked(getattr(error, "strerror", None) or str(error))
            raise BadInput(f"The query of the effect {self._name} failed: {cause.rstrip('.')}.") from None

    def _copy(self, folder: Path) -> Path:
        """With its journal, so that SQLite rolls back in the copy what was not committed."""
        files = {suffix: self._path.with_name(self._path.name + suffix) for suffix in ("", "-journal", "-wal")}
        for _ in range(_TRIES_AT_A_COPY):
            before = list(map(_stamp, files.values()))
            for suffix, file in files.items():
                (folder / f"copy{suffix}").unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(file, folder / f"copy{suffix}")
            if before == list(map(_stamp, files.values())):
                return folder / "copy"
        raise BadInput(f"The database of the effect {self._name} changed each time that the lab copied it.")


class Printed(EffectReader):
    interval = _COMMAND_INTERVAL_S

    def __init__(self, ids: ServiceIds, name: str, command: Sequence[str], environment: Environment) -> None:
        super().__init__(ids)
        self._name, self._command, self._environment = name, command, environment

    def _count(self) -> Counter[int]:
        what = f"The command of the effect {self._name}"
        return self._in_lines(run_command(what, self._command, self._environment, _TIMEOUT_S).splitlines())


class Records(EffectReader):
    """Those that a read_committed consumer gets. One that compaction or retention has removed could be read once."""

    def __init__(self, ids: ServiceIds, topic: str, ledger: Ledger) -> None:
        super().__init__(ids)
        self._topic, self._ledger = topic, ledger

    def _count(self) -> Counter[int]:
        return Counter(
            copy.record.id
            for (topic, _), partition in self._ledger.all_partitions.items()
            if topic == self._topic
            for copy in partition.between(0, partition.high)
            if copy.record.id is not None and copy.counts
            if not copy.gone or copy.expired
        )


def reader_of(name: str, ids: ServiceIds, environment: Environment, ledger: Ledger) -> EffectReader:
    def path_of(text: str) -> Path:
        return environment.service.folder / environment.expand([text])[0]

    effect = environment.service.effects[name]
    if effect.topic:
        return Records(ids, effect.topic, ledger)
    if effect.sqlite:
        return Rows(ids, name, path_of(effect.sqlite.file), environment.expand([effect.sqlite.query])[0], environment)
    if effect.command:
        return Printed(ids, name, effect.command, environment)
    return Files(ids, name, path_of(effect.file or ""))


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def _as_text(value: object) -> bytes:
    """A UUID may be stored as its 16 bytes."""
    if isinstance(value, bytes):
        return value + b" " + value.hex().encode() if len(value) == 16 else value
    return str(value).encode()
