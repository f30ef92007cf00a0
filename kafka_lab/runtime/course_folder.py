"""Which course's folder is in use. Lessons, progress and the names of scenarios all depend on it."""

import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kafka_lab.errors import BadInput

MANIFEST = "kafka-course.yaml"
COPIED = ".kafka-lab.json"
"""Every folder of a learner's copies has this file."""
ORIGIN = ".kafka-course.json"
"""A folder of copies also has this one, unless they are copies of the built-in course."""
VARIABLE = "KAFKA_LAB_COURSE"
_chosen: Path | None = None


class Origin(NamedTuple):
    key: str
    folder: str


def choose(given: Path) -> None:
    """For this process. Those that it starts get the course too, unless they work in another course's folder."""
    global _chosen
    _chosen = named(given)
    os.environ[VARIABLE] = str(_chosen)


def is_chosen() -> bool:
    return _chosen is not None


def named(given: Path) -> Path:
    """The course's folder, from a user's path to that folder, to its manifest or to a learner's copies of it."""
    path = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111 (Path's own raises for an unknown user)
    folder = path.parent if path.name == MANIFEST else path
    if origin := origin_of(folder):
        return Path(origin.folder)
    if not _has(folder, MANIFEST):
        raise BadInput(f"{given} is not a course: there is no {folder / MANIFEST}. `kafka-lab course new` makes one.")
    return folder


def current(here: Path | None = None) -> Path | None:
    """None stands for the built-in course."""
    if _chosen:
        return _chosen
    with suppress(OSError):  # The working directory may have been deleted.
        if found := enclosing(here or Path.cwd()):
            return course_of(found)
    return named(Path(given)) if (given := os.environ.get(VARIABLE)) else None


def enclosing(place: Path) -> Path | None:
    """The nearest folder of a course or of copies. Anybody can write to a sticky one such as /tmp, so it is neither."""
    for folder in (place, *place.parents):
        if any(_has(folder, name) for name in (MANIFEST, ORIGIN, COPIED)) and not folder.stat().st_mode & stat.S_ISVTX:
            return folder
    return None


def course_of(folder: Path) -> Path | None:
    """For a folder that `enclosing` found."""
    if _has(folder, MANIFEST):
        return folder
    origin = origin_of(folder)
    return Path(origin.folder) if origin else None


def origin_of(copies: Path) -> Origin | None:
    if not _has(copies, ORIGIN):
        return None
    with suppress(OSError, ValueError):
        match json.loads((copies / ORIGIN).read_bytes()):
            case {"key": str(key), "folder": str(folder)}:
                return Origin(key, folder)
    raise BadInput(f"{copies / ORIGIN} is damaged. Delete it, and start again with `kafka-lab --course FOLDER`.")


def _has(folder: Path, name: str) -> bool:
    return os.path.isfile(folder / name)  # noqa: PTH113 (Path's own raises for a folder that may not be read)
