"""Files that a learner gets a copy of. A record of their checksums shows which ones the learner has changed."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from kafka_lab.errors import BadInput
from kafka_lab.runtime.course_folder import COPIED, MANIFEST

MOST_FILES, MOST_BYTES = 10_000, 200 << 20
_SKIPPED = {".git", ".ipynb_checkpoints", "__pycache__", ".DS_Store", ".venv", ".gradle", ".idea"}


class Content(NamedTuple):
    data: bytes
    executable: bool = False

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def contents(folder: Path) -> dict[str, Content]:
    """Every file under a folder, by its path within it. A course inside it is left out, and so are tools' own files."""
    files: dict[str, Path] = {}
    seen = size = 0
    try:
        for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
            folders[:] = [name for name in folders if name not in _SKIPPED and not _is_the_labs(Path(parent, name))]
            kept = (Path(parent, name) for name in names if name not in _SKIPPED and not name.startswith(".kafka-"))
            for path in filter(Path.is_file, kept):
                files[path.relative_to(folder).as_posix()] = path
                size += path.stat().st_size
            if (seen := seen + 1) + len(files) > MOST_FILES or size > MOST_BYTES:
                raise BadInput(f"{folder} is too large to copy. The limit is {MOST_FILES:,} files and 200 MB.")
        return {name: Content(path.read_bytes(), os.access(path, os.X_OK)) for name, path in sorted(files.items())}
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None


def update(target: Path, newest: Mapping[str, Content], record: Path, restore: Collection[str]) -> list[str]:
    """Returns the files that the learner has changed, and that have a newer version.

    `restore` names those that come back if the learner has deleted them.
    """
    copied, outdated = _read_record(record), []
    for name in copied.keys() - newest.keys():
        if (target / name).resolve().is_relative_to(target.resolve()) and _checksum(target / name) == copied.pop(name):
            (target / name).unlink()
    for name, content in newest.items():
        theirs = _checksum(target / name)
        if theirs in (copied.get(name), content.checksum) or (name in restore and theirs is None):
            if theirs != content.checksum:
                write(target / name, content)
            copied[name] = content.checksum
        elif copied.get(name) != content.checksum:
            outdated.append(name)
    _write_record(record, copied)
    return outdated


def mark_seen(target: Path, name: str, newest: Content, record: Path) -> None:
    """The learner has the newest version beside a file that they changed, and need not be told of it again."""
    if _checksum(target / name) != (copied := _read_record(record)).get(name):
        _write_record(record, copied | {name: newest.checksum})


def write(path: Path, content: Content) -> None:
    """Half a file would pass for one that the learner had changed, and never be replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".kafka-draft-{os.getpid()}-{path.name}")
    draft.touch(0o777 if content.executable else 0o666)
    draft.write_bytes(content.data)
    draft.replace(path)


def _write_record(record: Path, copied: dict[str, str]) -> None:
    write(record, Content(json.dumps({"format": 1, "copied": copied}, indent=1).encode()))


def _read_record(record: Path) -> dict[str, str]:
    """With no record, every file that is there counts as changed."""
    try:
        return dict(json.loads(record.read_bytes())["copied"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _checksum(path: Path) -> str | None:
    return Content(path.read_bytes()).checksum if path.exists() else None


def _is_the_labs(folder: Path) -> bool:
    return (folder / MANIFEST).exists() or (folder / COPIED).exists()


def _raise(error: OSError) -> None:
    raise error
