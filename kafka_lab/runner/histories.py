"""The histories that a lab keeps in its home, and the bound on them."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from kafka_lab.runtime import directories

MOST_FILES = 1000
MOST_BYTES = 1_000_000_000


def folder() -> Path:
    path = directories.home() / "histories"
    path.mkdir(exist_ok=True)
    return path


def kept() -> list[Path]:
    """Newest first."""
    return [path for _, _, path in _by_age()]


def new_path(topic: str, started: datetime) -> Path:
    """Makes room by deleting the oldest. To keep a history for good, copy it elsewhere."""
    total = 0
    for number, (_, size, path) in enumerate(_by_age(), 1):
        total += size
        if number >= MOST_FILES or total > MOST_BYTES:
            path.unlink(missing_ok=True)
    return folder() / f"{topic}_{started:%Y%m%d-%H%M%S}.jsonl"


def _by_age() -> list[tuple[float, int, Path]]:
    found = []
    for path in folder().glob("*.jsonl"):
        with suppress(FileNotFoundError):  # Another process has just deleted it.
            facts = path.stat()
            found.append((facts.st_mtime, facts.st_size, path))
    return sorted(found, reverse=True)
