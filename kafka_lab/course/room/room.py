"""Several learners' results, side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kafka_lab.course.room import results
from kafka_lab.course.room.results import Exercise, Results, Vote
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

MOST_FILES = 2000


@dataclass
class ExerciseColumn:
    name: str
    text: str
    by_person: dict[int, Exercise] = field(default_factory=dict)
    """Those who have begun it, by their row."""
    kind = "exercise"

    @property
    def passed(self) -> int:
        return sum(each.passed for each in self.by_person.values())

    @property
    def missed(self) -> int:
        """Those who have tried it and not passed, opened its solution first, or named a wrong cause."""
        every = self.by_person.values()
        return sum(bool((each.tries and not each.passed) or each.saw_solution or each.wrong_causes) for each in every)


@dataclass
class VoteColumn:
    name: str
    text: str
    kind: str
    counts: dict[str, int] = field(default_factory=dict)
    """By choice."""
    by_person: dict[int, Vote] = field(default_factory=dict)
    """Those who have voted, by their row."""

    @property
    def answer(self) -> str:
        """Empty unless somebody has seen it, and all who have saw the same."""
        seen = {each.answer for each in self.by_person.values() if each.answer}
        return seen.pop() if len(seen) == 1 else ""

    @property
    def missed(self) -> int:
        """A vote with no run is judged by what the others saw."""
        answer, every = self.answer, self.by_person.values()
        return sum(bool(answer) and each.chose != answer if each.right is None else not each.right for each in every)

    @property
    def usual_mistake(self) -> str:
        wrong = Counter({choice: count for choice, count in self.counts.items() if count and choice != self.answer})
        return wrong.most_common(1)[0][0] if wrong and self.answer else ""


@dataclass
class LessonColumns:
    name: str
    title: str
    position: int
    exercises: dict[str, ExerciseColumn] = field(default_factory=dict)
    votes: dict[tuple[str, str], VoteColumn] = field(default_factory=dict)

    @property
    def voted(self) -> list[VoteColumn]:
        """The predictions and myths that somebody has answered."""
        return [each for each in self.votes.values() if each.by_person and each.kind != "question"]


@dataclass(frozen=True)
class Person:
    name: str
    passed: int
    lessons_done: int


class Room:
    def __init__(self, every: Sequence[Results], left_out: Sequence[str], names: bool) -> None:
        """With no names, the rows are in the order of exercises passed, which does not give them away."""
        self.title, self.left_out, self.names = every[0].title, left_out, names
        ordered = sorted(every, key=lambda each: each.name.casefold() if names else (-_passed(each), each.progress_id))
        labels = _labels(ordered) if names else (f"Learner {row + 1}" for row in range(len(ordered)))
        self.people = [
            Person(label, _passed(each), sum(lesson.done for lesson in each.lessons))
            for label, each in zip(labels, ordered, strict=True)
        ]
        labs = defaultdict[str, list[str]](list)
        for person, each in zip(self.people, ordered, strict=True):
            labs[each.progress_id].append(person.name)
        self.notes = [
            f"{listing(pair)} saved their results from one lab. Each of them is counted."
            for pair in labs.values()
            if len(pair) > 1
        ]
        lessons: dict[str, LessonColumns] = {}
        # The newest file comes first, so the texts are those of the newest version of the course.
        for row, each in sorted(enumerate(ordered), key=lambda pair: pair[1].saved, reverse=True):
            _add(lessons, row, each)
        self.lessons = sorted(lessons.values(), key=lambda lesson: lesson.position)

    @cached_property
    def missed(self) -> list[tuple[LessonColumns, ExerciseColumn | VoteColumn]]:
        """What most people missed comes first."""
        every: list[tuple[LessonColumns, ExerciseColumn | VoteColumn]] = []
        for lesson in self.lessons:
            every += [(lesson, each) for each in lesson.votes.values() if each.missed]
            every += [(lesson, each) for each in lesson.exercises.values() if each.missed]
        return sorted(every, key=lambda pair: (-pair[1].missed, len(pair[1].by_person)))

    def to_dict(self) -> dict[str, Any]:
        def exercises_of(row: int) -> Iterator[dict[str, Any]]:
            for lesson in self.lessons:
                begun = (each.by_person[row] for each in lesson.exercises.values() if row in each.by_person)
                yield from ({"lesson": lesson.name} | each.model_dump(exclude={"goal"}) for each in begun)

        def about(lesson: LessonColumns, column: ExerciseColumn | VoteColumn) -> dict[str, Any]:
            return {"lesson": lesson.name, "kind": column.kind, "name": column.name, "text": column.text}

        return {
            "course": self.title,
            "people": [vars(each) | {"exercises": list(exercises_of(row))} for row, each in enumerate(self.people)],
            "votes": [
                about(lesson, each) | {"counts": each.counts, "answer": each.answer or None}
                for lesson in self.lessons
                for each in lesson.voted
            ],
            "missed": [about(*pair) | {"missed": pair[1].missed, "of": len(pair[1].by_person)} for pair in self.missed],
            "notes": self.notes,
            "left_out": self.left_out if self.names else len(self.left_out),
        }


def gather(paths: Sequence[Path], course: str | None) -> tuple[list[Results], list[str]]:
    """The results to show, and a sentence on each file that is left out.

    `course` is the key of the one to show. With None, that is the course which most of the learners took.
    """
    files = [each for path in paths for each in (_in_folder(path) if path.is_dir() else [path])]
    if len(files) > MOST_FILES:
        raise BadInput(f"These are {len(files):,} files, and the limit is {MOST_FILES:,}. Give fewer at a time.")
    left_out, read = [], []
    for file in files:
        try:
            read.append((file, results.read(file)))
        except BadInput as error:
            left_out.append(str(error))
    newest: dict[tuple[str, tuple[str, str]], tuple[Path, Results]] = {}
    for file, each in sorted(read, key=lambda pair: pair[1].saved, reverse=True):
        other, kept = newest.setdefault((each.course, each.learner), (file, each))
        if kept is not each:
            how = "an earlier export of" if each.saved < kept.saved else "a copy of"
            left_out.append(f"{file} was given twice." if file == other else f"{file} is {how} {other}.")
    sizes = Counter(key for key, _ in newest)
    course = course or max((each.course for _, each in read), key=sizes.__getitem__, default="")
    others = ((file, each) for file, each in newest.values() if each.course != course)
    left_out += [f"{file} is from another course: {each.title[:80]} ({each.course[:80]})." for file, each in others]
    return [each for _, each in newest.values() if each.course == course], left_out


def _in_folder(folder: Path) -> list[Path]:
    if not (found := sorted(folder.glob("[!.]*.json"))):
        raise BadInput(f"{folder} has no file whose name ends in .json. Name the results files themselves.")
    return found


def _passed(each: Results) -> int:
    return sum(exercise.passed for lesson in each.lessons for exercise in lesson.exercises)


def _labels(ordered: Sequence[Results]) -> Iterator[str]:
    seen = Counter[str]()
    for each in ordered:
        seen[each.name] += 1
        yield each.name if seen[each.name] == 1 else f"{each.name} ({seen[each.name]})"


def _add(lessons: dict[str, LessonColumns], row: int, person: Results) -> None:
    for given in person.lessons:
        lesson = lessons.setdefault(given.name, LessonColumns(given.name, given.title, given.position))
        for exercise in given.exercises:
            column = lesson.exercises.setdefault(exercise.name, ExerciseColumn(exercise.name, exercise.goal))
            if exercise.begun:
                column.by_person[row] = exercise
        for vote in given.votes:
            first = VoteColumn(vote.name, vote.ask, vote.kind, dict.fromkeys(vote.choices, 0))
            votes = lesson.votes.setdefault((vote.kind, vote.name), first)
            if vote.chose and row not in votes.by_person:
                votes.by_person[row] = vote
                votes.counts[vote.chose] = votes.counts.get(vote.chose, 0) + 1
