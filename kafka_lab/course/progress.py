"""How far the learner is. Each course has one JSON file in the lab's home, which several kernels may change at once."""

import itertools
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from kafka_lab.course.syllabus import Course, Notebook
from kafka_lab.errors import BadInput, LabError, did_you_mean
from kafka_lab.runtime.directories import home

FORMAT = 1
Entry = dict[str, Any]
"""What is known about one item, such as `exercise/no-loss`. It counts once its `done` is true."""


@dataclass(frozen=True)
class LessonProgress:
    notebook: Notebook
    state: Literal["new", "started", "done"]
    done: int
    total: int
    """The items that the lesson needs. 0 until it has been opened."""
    entries: dict[str, Entry]


@dataclass(frozen=True)
class Overview:
    lessons: tuple[LessonProgress, ...]
    path: str
    on_path: tuple[LessonProgress, ...]
    """Every count of lessons that a learner sees is a count of these."""
    next: Notebook | None
    """Where to continue: the lesson last worked on, or once that is done, the next on the path that is not."""
    notice: str
    """Says so while a damaged file lies aside."""

    @property
    def count(self) -> dict[str, int]:
        return {"done": sum(each.state == "done" for each in self.on_path), "total": len(self.on_path)}


@dataclass(frozen=True)
class ProgressFile:
    course: Course

    @property
    def path(self) -> Path:
        return home() / ("progress.json" if self.course.built_in else f"progress-{self.course.key}.json")

    def overview(self) -> Overview:
        with self._locked():
            stored = self._read()
        lessons = {each.name: _progress_in(each, stored["lessons"].get(each.name)) for each in self.course.notebooks}
        path = next((path for path in self.course.paths if path.name == stored["path"]), self.course.paths[0])
        last, names = stored["last"], [notebook.name for notebook in path.notebooks]
        after = names.index(last) if last in names else 0
        unfinished = (
            lessons[name].notebook
            for name in (last, *names[after:], *names[:after])
            if name in lessons and lessons[name].state != "done"
        )
        on_path = tuple(lessons[name] for name in names)
        return Overview(tuple(lessons.values()), path.name, on_path, next(unfinished, None), self.notice())

    def notice(self) -> str:
        aside = ", ".join(map(str, sorted(home().glob(f"{self.path.stem}.damaged-*.json"))))
        return aside and (
            f"Your progress file was damaged, so the lab started a new one. The old one is kept as {aside}. "
            "Delete that file to remove this message."
        )

    def open_lesson(self, lesson: str, needs: Iterable[str]) -> None:
        with self._editing() as stored:
            _lesson(stored, lesson)["needs"] = list(needs)

    def choose_path(self, name: str) -> None:
        known = [path.name for path in self.course.paths]
        if name not in known:
            raise BadInput(f"There is no path {name!r}.{did_you_mean(name, known)} It can be {', '.join(known)}.")
        with self._editing() as stored:
            stored["path"], stored["last"] = name, ""

    def entries(self, lesson: str) -> dict[str, Entry]:
        with self._locked():
            return dict(_lesson(self._read(), lesson)["items"])

    def record(self, lesson: str, item: str, **facts: object) -> None:
        """Adds to what is known about the item."""
        with self._editing() as stored:
            _lesson(stored, lesson)["items"].setdefault(item, {}).update(facts)

    def id(self) -> str:
        """A random one, by which two exports of this file are known to be one learner's."""
        with self._editing() as stored:
            return str(stored.setdefault("id", uuid.uuid4().hex))

    def other_courses(self) -> list[str]:
        """The folders of the teams' courses that this home also has progress in."""
        folders = []
        for path in sorted(set(home().glob("progress-*.json")) - {self.path}):
            with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
                folders.append(str(json.loads(path.read_bytes())["folder"]))
        return [folder for folder in dict.fromkeys(folders) if folder != str(self.course.folder)]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(home() / "progress.lock"):
                yield
        except OSError as error:
            raise LabError(f"Cannot save your progress in {self.path}: {error.strerror}.") from None

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        with self._locked():
            stored = self._read() | ({} if self.course.built_in else {"folder": str(self.course.folder)})
            yield stored
            draft = self.path.with_suffix(".draft")
            with draft.open("w", encoding="utf-8") as file:
                json.dump(stored, file, indent=1)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)

    def _read(self) -> dict[str, Any]:
        empty = {"format": FORMAT, "path": "", "last": "", "lessons": {}}
        try:
            stored = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return empty
        except (ValueError, RecursionError):
            stored = None
        match stored:
            case {"format": int(newer)} if newer > FORMAT:
                raise LabError(f"{self.path} was written by a newer kafka-lab. Upgrade this one to keep your progress.")
            case {"format": 1, "path": str(), "last": str(), "lessons": dict(lessons)}:
                if all(map(_is_valid, lessons.values())):
                    return dict(stored)
        names = (self.path.with_suffix(f".damaged-{number}.json") for number in itertools.count(1))
        self.path.rename(next(name for name in names if not name.exists()))
        return empty


@dataclass(frozen=True)
class LessonRecord:
    """One lesson's part of a progress file. A card keeps to it, whichever folder its kernel moves to."""

    file: ProgressFile
    notebook: Notebook

    def entries(self) -> dict[str, Entry]:
        return self.file.entries(self.notebook.name)

    def record(self, item: str, **facts: object) -> None:
        self.file.record(self.notebook.name, item, **facts)


def _lesson(stored: dict[str, Any], name: str) -> Any:
    stored["last"] = name
    return stored["lessons"].setdefault(name, {"needs": [], "items": {}})


def _progress_in(notebook: Notebook, lesson: dict[str, Any] | None) -> LessonProgress:
    if lesson is None:
        return LessonProgress(notebook, "new", 0, 0, {})
    needs, entries = lesson["needs"], lesson["items"]
    done = sum(bool(entries.get(item, {}).get("done")) for item in needs)
    return LessonProgress(notebook, "done" if done == len(needs) else "started", done, len(needs), entries)


def _is_valid(lesson: object) -> bool:
    match lesson:
        case {"needs": list(needs), "items": dict(items)}:
            return all(isinstance(need, str) for need in needs) and all(isinstance(e, dict) for e in items.values())
    return False
