"""Reads what a replica holds from its segment files, which works on a dead broker too."""

import os
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from kafka.record.default_records import DefaultRecordBatch

from kafka_lab.history.events import Record, RemovalCause
from kafka_lab.history.message_ids import id_of, key_text

_FINGERPRINT = 21
"""A batch opens with its offset, length, leader epoch, format and checksum: these bytes tell it from any other."""
_SMALLEST_BATCH = 61


class Batch(NamedTuple):
    position: int
    size: int
    fingerprint: bytes
    next_offset: int
    records: tuple[Record, ...]


Parsed = dict[bytes, tuple[Record, ...]]
"""Records by their batch's fingerprint. Replicas share one, so that a batch is decoded once, not three times."""


def whole_batches(file: BinaryIO, position: int) -> Iterator[tuple[int, Any]]:
    """Each batch with its position, up to the first that is half written or corrupt."""
    file.seek(position)
    while len(start := file.read(12)) == 12:
        length = struct.unpack_from(">i", start, 8)[0]
        if 12 + length < _SMALLEST_BATCH or len(rest := file.read(length)) < length:
            return
        batch = DefaultRecordBatch(start + rest)
        if not batch.validate_crc():
            return
        yield position, batch
        position += 12 + length


def segment_files(folder: Path) -> list[Path]:
    """Oldest first. A file is named for the offset at which it begins."""
    return sorted(folder.glob("*.log"))


FindIds = Callable[[Any], Iterable[int | None]]
"""Gives the ids of the messages that a record holds."""


def lab_id(record: Any) -> Iterable[int | None]:
    return [id_of(record.value, record.headers)]


def _records(batch: Any, find_ids: FindIds) -> tuple[Record, ...]:
    """A record that holds several messages stands here once for each."""
    epoch, producer = batch.leader_epoch, batch.producer_id
    if batch.is_control_batch:
        return tuple(Record(r.offset, None, epoch, producer, -1, "commit" if r.commit else "abort") for r in batch)
    kind: Literal["plain", "transactional"] = "transactional" if batch.is_transactional else "plain"
    numbered, shift = batch.has_sequence, batch.base_sequence - batch.base_offset
    return tuple(
        Record(r.offset, id, epoch, producer, r.offset + shift if numbered else -1, kind, key_text(r.key))
        for r in batch
        for id in find_ids(r) or [None]
    )


Stamp = tuple[int, int, int]


@dataclass
class Change:
    removed: dict[RemovalCause, list[int]] = field(default_factory=lambda: defaultdict(list))
    appended: list[Record] = field(default_factory=list)


class ReplicaLog:
    """Follows one replica. Each `read` costs only what has changed since the last."""

    def __init__(self, folder: Path, parsed: Parsed, find_ids: FindIds = lab_id) -> None:
        self.folder, self._find_ids = folder, find_ids
        self.start = 0
        self.end = 0
        """The offset that the next record would get."""
        self._active = 0
        self._parsed = parsed
        self._stamps: dict[int, Stamp] = {}
        self._batches: dict[int, list[Batch]] = {}

    def diverges_from(self, other: "ReplicaLog") -> bool:
        """For two logs of the same length. Only active segments count, since each broker cleans the rest by itself."""
        mine, theirs = self._batches.get(self._active), other._batches.get(other._active)
        return bool(mine and theirs and mine[-1].fingerprint != theirs[-1].fingerprint)

    def read(self, cause: RemovalCause | None = None) -> Change:
        """`cause` is for when the lab itself has just damaged the files."""
        try:
            stamps = self._list()
            if stamps is None or stamps == self._stamps:
                return Change()
            changed = {base: self._reread(base) for base in sorted(stamps) if stamps[base] != self._stamps.get(base)}
            gone = [
                batch
                for base, batches in sorted(self._batches.items())
                if base in changed or base not in stamps
                for batch in batches[changed[base][0] if base in changed else 0 :]
            ]
            if gone and not _same_files(stamps, self._list()):
                return Change()  # The broker is moving files about. The next read sees how that came out.
        except FileNotFoundError:
            return Change()
        self._stamps = stamps
        self._batches = {base: self._batches.get(base, []) for base in stamps}
        for base, (kept, fresh) in changed.items():
            self._batches[base][kept:] = fresh
        self.start, self._active = min(stamps, default=0), max(stamps, default=0)
        newest = self._batches.get(self._active)
        self.end = newest[-1].next_offset if newest else self._active
        found = [record for _, fresh in changed.values() for batch in fresh for record in batch.records]
        return self._compare([record for batch in gone for record in batch.records], found, cause)

    def _compare(self, gone: list[Record], found: list[Record], cause: RemovalCause | None) -> Change:
        if not gone:
            return Change(appended=found)
        survivors = set(gone).intersection(found)  # Compaction copies the records that it keeps into a new file.
        change = Change(appended=[record for record in found if record not in survivors])
        reused_from = min((record.offset for record in change.appended), default=self.end)
        for record in gone:
            if record in survivors:
                continue
            if cause:
                change.removed[cause].append(record.offset)
            elif record.offset < self.start:
                change.removed["retention"].append(record.offset)
            elif record.offset < min(self._active, reused_from):
                change.removed["compaction"].append(record.offset)
            else:
                change.removed["truncated"].append(record.offset)
        return change

    def _list(self) -> dict[int, Stamp] | None:
        """None in the middle of the renames that end a compaction."""
        if not self.folder.exists():
            return {}
        stamps = {}
        with os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith(".log.swap"):
                    return None
                if entry.name.endswith(".log"):
                    status = entry.stat()
                    stamps[int(entry.name.removesuffix(".log"))] = (status.st_ino, status.st_size, status.st_mtime_ns)
        return stamps

    def _reread(self, base: int) -> tuple[int, list[Batch]]:
        """How many of the known batches are still in place, and those that follow them."""
        known = self._batches.get(base, [])
        kept = len(known)
        with (self.folder / f"{base:020}.log").open("rb") as file:
            size = os.fstat(file.fileno()).st_size

            def fingerprint_at(position: int) -> bytes:
                return os.pread(file.fileno(), _FINGERPRINT, position)

            while kept:
                last = known[kept - 1]
                if last.position + last.size <= size and fingerprint_at(last.position) == last.fingerprint:
                    break
                kept -= 1
            fresh = []
            for position, batch in whole_batches(file, known[kept - 1].position + known[kept - 1].size if kept else 0):
                fingerprint = struct.pack(
                    ">qiibI", batch.base_offset, batch.size_in_bytes - 12, batch.leader_epoch, batch.magic, batch.crc
                )
                if fingerprint not in self._parsed:
                    self._parsed[fingerprint] = _records(batch, self._find_ids)
                fresh.append(
                    Batch(position, batch.size_in_bytes, fingerprint, batch.next_offset, self._parsed[fingerprint])
                )
        return kept, fresh


def _same_files(before: dict[int, Stamp], after: dict[int, Stamp] | None) -> bool:
    """Whether no segment was replaced or removed. New ones at the end do not matter."""
    if after is None:
        return False
    last = max(before, default=-1)
    return {base: stamp[0] for base, stamp in after.items() if base <= last} == {
        base: stamp[0] for base, stamp in before.items()
    }
