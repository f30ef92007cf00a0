"""The files of an exercise in which the learner repairs a service: the starter, the solution and the learner's copy."""

import difflib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from kafka_lab.course import tracked_files
from kafka_lab.course.programs import ServiceExercise
from kafka_lab.course.tracked_files import Content
from kafka_lab.errors import BadInput, LabError
from kafka_lab.text import listing

_RECORD = ".kafka-service.json"


class ServiceFiles:
    def __init__(self, course_folder: Path, exercise: ServiceExercise) -> None:
        self.exercise = exercise
        self.file = (course_folder / exercise.service).resolve()
        self.solution_folder = (course_folder / exercise.solution).resolve()

    @cached_property
    def starter(self) -> dict[str, Content]:
        return tracked_files.contents(self.file.parent)

    @cached_property
    def solution(self) -> dict[str, Content]:
        """The files that differ from the starter's."""
        every = tracked_files.contents(self.solution_folder).items()
        before = _data(self.starter)
        return {name: each for name, each in every if each.data != before.get(name)}

    @property
    def fixed(self) -> list[str]:
        """The service file says what is counted, so the learner may change it only if the solution does."""
        return [name for name in (self.file.name, *self.exercise.given) if name not in self.solution]

    @property
    def changes(self) -> dict[str, str]:
        """The solution as a diff of each file."""
        before = _data(self.starter)
        return {name: _diff(before.get(name, b""), each.data) for name, each in self.solution.items()}

    def supply(self, folder: Path) -> list[str]:
        """Makes or updates the learner's copy. Returns the files that they have changed, and that are outdated."""
        try:
            return tracked_files.update(folder, self.starter, folder / _RECORD, restore=self.fixed)
        except OSError as error:
            raise LabError(f"Cannot copy the service to {folder.absolute()}: {error.strerror}.") from None

    def is_untouched(self, folder: Path) -> bool:
        """Raises BadInput if the learner has changed a file that the exercise holds fixed."""
        theirs, starter = _data(tracked_files.contents(folder)), _data(self.starter)
        if changed := [name for name in self.fixed if theirs.get(name, b"").split() != starter[name].split()]:
            raise BadInput(
                f"In this exercise you may not change {listing(changed)}. Undo the change, "
                "or delete the file to get the original back, and then check again."
            )
        return theirs == starter

    def assemble(self, answer: Path | None, folder: Path) -> None:
        """Copies the learner's files, or with None the solution's. A build tool goes by their times, so these stay."""
        for name, content in (tracked_files.contents(answer) if answer else self.starter).items():
            tracked_files.write(folder / name, content)
            times = ((answer or self.file.parent) / name).stat()
            os.utime(folder / name, ns=(times.st_atime_ns, times.st_mtime_ns))
        for name, content in () if answer else self.solution.items():
            tracked_files.write(folder / name, content)


def _data(contents: Mapping[str, Content]) -> dict[str, bytes]:
    return {name: each.data for name, each in contents.items()}


def _diff(before: bytes, after: bytes) -> str:
    if b"\0" in before + after:
        return "This file is not text."
    old, new = (each.decode(errors="replace").splitlines() for each in (before, after))
    return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])
