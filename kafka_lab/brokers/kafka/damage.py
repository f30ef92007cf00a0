"""What a power cut, a dead disk and a torn write do to a dead broker's files.

These are the only faults that the lab emulates. A killed process loses nothing, because the page cache belongs to the
operating system, so the lab removes by hand what the broker had not flushed.
"""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from kafka_lab.brokers.kafka.segments import segment_files, whole_batches
from kafka_lab.history.events import RemovalCause

CHECKPOINT = "recovery-point-offset-checkpoint"


def recovery_points(data: Path) -> dict[str, int]:
    """By a partition's folder name, the offset below which the broker knows that all is on disk."""
    try:
        lines = (data / CHECKPOINT).read_text(encoding="utf-8").splitlines()[2:]
    except FileNotFoundError:
        return {}
    return {f"{topic}-{partition}": int(offset) for topic, partition, offset in map(str.split, lines)}


def checkpoint_time(data: Path) -> int:
    try:
        return (data / CHECKPOINT).stat().st_mtime_ns
    except FileNotFoundError:
        return 0


def inflict(cause: RemovalCause, data: Path, partitions: Collection[str]) -> None:
    """`partitions` are folder names. Those that this broker does not have are passed over."""
    flushed = recovery_points(data)
    for folder in filter(Path.exists, (data / name for name in partitions)):
        if cause == "disk-lost":
            shutil.rmtree(folder)
        elif cause == "torn":
            _tear(folder)
        else:
            _lose_unflushed(folder, flushed.get(folder.name, 0))
    # Without this file the broker checks its logs as it starts, and tells the controller not to trust them.
    (data / ".kafka_cleanshutdown").unlink(missing_ok=True)


def _lose_unflushed(folder: Path, recovery_point: int) -> None:
    for segment in segment_files(folder):
        with segment.open("rb") as file:
            cut = next((at for at, batch in whole_batches(file, 0) if batch.last_offset >= recovery_point), None)
        if cut is not None:
            _end_log(segment, cut)
            return


def _tear(folder: Path) -> None:
    for segment in reversed(segment_files(folder)):
        with segment.open("rb") as file:
            middles = [at + batch.size_in_bytes // 2 for at, batch in whole_batches(file, 0)]
        if middles:
            _end_log(segment, middles[-1])
            return


def _end_log(segment: Path, size: int) -> None:
    os.truncate(segment, size)
    for path in list(segment.parent.glob("[0-9]*")):
        later = path.name.partition(".")[0] > segment.stem
        if later or (path.stem == segment.stem and path.suffix.endswith("index")):
            path.unlink()
