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
_LINK = re.compile(r"(?<=\]\()[\w-]+\.ipynb")


def lessons_folder(course: Course, here: Path | None = None) -> Path:
    """No two courses get the same one."""
    here = here or Path.cwd()
    if _holder(here) == course.key:
        return here
    usual = here / f"{course.name}-lessons"
    return usual if _holder(usual) in (None, course.key) else here / f"{course.key}-lessons"


def place_of(notebook: Notebook, course: Course) -> Path:
    """Within the folder of copies."""
    return Path(OTHERS, notebook.file) if notebook in course.others else Path(notebook.file)


def copy_lessons(course: Course, target: Path) -> list[str]:
    """Returns the files that were left alone although the course has a newer version of them."""
    contents = _other_files(course) | {
        place_of(notebook, course).as_posix(): _content(notebook, course)
        for notebook in (*course.notebooks, *course.others)
    }
    try:
        if not course.built_in:
            origin = json.dumps({"key": course.key, "folder": str(course.folder)})
            tracked_files.write(target / ORIGIN, Content(origin.encode()))
        return tracked_files.update(target, contents, target / COPIED, restore=True)
    except OSError as error:
        raise LabError(
            f"Cannot copy the lessons to {target}: {error.strerror}. Start kafka-lab in a writable directory."
        ) from None


def fresh_copy(course: Course, notebook: Notebook, target: Path) -> Path:
    """Writes the lesson as the course has it now, under a name that is still free."""
    if not (target / COPIED).exists():
        existed = (target / place_of(notebook, course)).exists()
        copy_lessons(course, target)  # A lesson needs the pictures and files that come with it.
        if not existed:
            return target / place_of(notebook, course)
    place, content = place_of(notebook, course), _content(notebook, course)
    suffixes = ("" if number == 0 else "-fresh" if number == 1 else f"-fresh-{number}" for number in count())
    copy = next(path for suffix in suffixes if not (path := (target / place).with_stem(place.stem + suffix)).exists())
    try:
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


def _other_files(course: Course) -> dict[str, Content]:
    """Pictures and the like. A data file has the solutions, and a notebook that is not listed may be a draft."""
    stems = {each.stem for each in course.folder.glob(f"{LESSONS}/*.ipynb")}
    private = {f"{stem}.{ending}" for stem in stems for ending in ("ipynb", "yaml", "yml")}
    found = tracked_files.contents(course.folder / LESSONS) if (course.folder / LESSONS).is_dir() else {}
    return {name: each for name, each in found.items() if name not in private and not name.startswith("programs/")}


def _content(notebook: Notebook, course: Course) -> Content:
    places = {each.file: place_of(each, course) for each in (*course.notebooks, *course.others)}
    folder = places[notebook.file].parent

    def moved(link: re.Match[str]) -> str:
        there = places.get(link[0])
        if not there or there.parent == folder:
            return link[0]
        return f"../{there}" if folder.name else there.as_posix()

    return Content(_LINK.sub(moved, notebook_file.text(notebook.original)).encode(errors="replace"))
