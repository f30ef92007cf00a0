"""Gives the learner a copy of a course's lessons, and never overwrites one that they have changed."""

import json
import re
from itertools import count
from pathlib import Path

from kafka_lab.course import notebook_file, syllabus, tracked_files
from kafka_lab.course.syllabus import LESSONS, Course, Notebook
from kafka_lab.course.tracked_files import Content
from kafka_lab.errors import LabError
from kafka_lab.runtime.course_folder import COPIED, MANIFEST, ORIGIN, origin_of

OTHERS = "more-lessons"
"""Holds the built-in lessons that a team's course leaves out, so that links to them work."""
_DATA = re.compile(rb"^(\xef\xbb\xbf)?(predictions|exercises|programs|myths|incidents|questions):|^ +solution:", re.M)


def lessons_folder(course: Course, here: Path | None = None) -> Path:
    """No two courses get the same one."""
    here = here or Path.cwd()
    if _holder(here) == course.key:
        return here
    usual = here / f"{course.name}-lessons"
    return usual if _holder(usual) in (None, course.key) else here / f"{course.key}-lessons"


def copy_lessons(course: Course, target: Path) -> list[str]:
    """Returns the files that were left alone although the course has a newer version of them."""
    places = _places(course)
    contents = other_files(course) | {place.as_posix(): _content(each, places) for each, place in places.items()}
    try:
        _note_origin(course, target)
        return tracked_files.update(target, contents, target / COPIED, restore=contents)
    except OSError as error:
        raise LabError(
            f"Cannot copy the lessons to {target}: {error.strerror}. Start kafka-lab in a writable directory."
        ) from None


def fresh_copy(course: Course, notebook: Notebook, target: Path) -> Path:
    """Writes the lesson as the course has it now, under a name that is still free."""
    places = _places(course)
    place, content = places[notebook], _content(notebook, places)
    if not (target / COPIED).exists():
        existed = (target / place).exists()
        copy_lessons(course, target)  # A lesson needs the pictures and files that come with it.
        if not existed:
            return target / place
    suffixes = ("" if number == 0 else "-fresh" if number == 1 else f"-fresh-{number}" for number in count())
    copy = next(path for suffix in suffixes if not (path := (target / place).with_stem(place.stem + suffix)).exists())
    try:
        _note_origin(course, target)
        tracked_files.write(copy, content)
        tracked_files.mark_seen(target, place.as_posix(), content, target / COPIED)
    except OSError as error:
        raise LabError(f"Cannot write {copy}: {error.strerror}.") from None
    return copy


def _holder(folder: Path) -> str | None:
    """The key of the course whose copies a folder holds. A course's own folder holds none, and is not free."""
    if origin := origin_of(folder):
        return origin.key
    if (folder / MANIFEST).exists():
        return ""
    return syllabus.built_in().key if folder.name == "kafka-lessons" or (folder / COPIED).exists() else None


def other_files(course: Course) -> dict[str, Content]:
    """Pictures and the like. Drafts, data files, and the backups that editors make of them have the answers."""
    folder = course.folder / LESSONS
    data_files = [each.data_file for each in course.own]
    return {
        name: each
        for name, each in (tracked_files.contents(folder) if folder.is_dir() else {}).items()
        if not (re.search(r"^programs/|(^|/)\.|\.ipynb", name) or folder / name in data_files or is_data(name, each))
    }


def is_data(name: str, content: Content) -> bool:
    return bool(re.search(r"\.ya?ml", name) and _DATA.search(content.data))


def _note_origin(course: Course, target: Path) -> None:
    if not course.built_in:
        origin = json.dumps({"key": course.key, "folder": str(course.folder)})
        tracked_files.write(target / ORIGIN, Content(origin.encode()))


def _places(course: Course) -> dict[Notebook, Path]:
    """Within the folder of copies."""
    return {each: Path(each.file) for each in course.notebooks} | {
        each: Path(OTHERS, each.file) for each in course.others
    }


def _content(notebook: Notebook, places: dict[Notebook, Path]) -> Content:
    folder, by_name = places[notebook].parent, {each.name: place for each, place in places.items()}

    def moved(link: re.Match[str]) -> str:
        there = by_name.get(link[2])
        if not there or there.parent == folder:
            return link[0]
        return f"{link[1]}{'../' if folder.name else ''}{there.as_posix()}"

    return Content(notebook_file.LESSON_LINK.sub(moved, notebook_file.text(notebook.original)).encode(errors="replace"))
