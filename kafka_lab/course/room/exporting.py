"""Turns a learner's progress into their results."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from kafka_lab.course import material
from kafka_lab.course.material import Material
from kafka_lab.course.progress import Entry, LessonProgress, ProgressFile
from kafka_lab.course.room.results import LONGEST_NAME, Exercise, LessonResults, Results, Vote
from kafka_lab.errors import BadInput
from kafka_lab.text import escape_controls

_BELIEFS = {True: "True", False: "False", None: ""}
_MARKS = {True: "I knew it", False: "I missed it"}


def results_of(progress: ProgressFile, name: str) -> Results:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or name != escape_controls(name):
        raise BadInput(f"A name is plain text of 1 to {LONGEST_NAME} characters, such as your first name.")
    course, order = progress.course, progress.course.in_order
    lessons = [_lesson(each, order.index(each.notebook)) for each in progress.overview().lessons if each.state != "new"]
    saved = datetime.now(UTC)
    return Results(
        course=course.key, title=course.title, name=name, progress_id=progress.id(), saved=saved, lessons=lessons
    )


def _lesson(lesson: LessonProgress, position: int) -> LessonResults:
    held, entries = material.load(lesson.notebook), lesson.entries
    exercises = [
        Exercise.of(name, each.goal, entries.get(f"exercise/{name}", {})) for name, each in held.all_exercises.items()
    ]
    if held.incidents or any(item.startswith("incident/") for item in entries):
        exercises += [
            Exercise.of(f"incident {number}", each.page, entries.get(f"incident/{number}", {}))
            for number, each in material.with_incidents(lesson.notebook).incidents.items()
            if held.incidents or f"incident/{number}" in entries
        ]
    return LessonResults(
        name=lesson.notebook.name,
        title=lesson.notebook.heading,
        position=position,
        done=lesson.state == "done",
        exercises=exercises,
        votes=list(_votes(held, entries)),
    )


def _votes(held: Material, entries: Mapping[str, Entry]) -> Iterator[Vote]:
    for name, prediction in held.predictions.items():
        entry = entries.get(f"prediction/{name}", {})
        first = entry.get("first") or ({} if entry.get("done") and not entry.get("locked") else entry)
        texts = {stored: each.text for each in prediction.choices for stored in (each.was, each.text) if stored}
        chose, choices = texts.get(first.get("chose", ""), ""), [each.text for each in prediction.choices]
        right = first.get("right") if chose else None
        answer = chose if right else texts.get(first.get("happened", ""), "")
        yield Vote(
            kind="prediction", name=name, ask=prediction.ask, choices=choices, chose=chose, right=right, answer=answer
        )
    for name, myth in held.myths.items():
        entry = entries.get(f"myth/{name}", {})
        believed = entry.get("first_believed", entry.get("believed"))
        vote = Vote(kind="myth", name=name, ask=myth.says, choices=["True", "False"], chose=_BELIEFS[believed])
        seen = {"right": believed == myth.holds, "answer": _BELIEFS[myth.holds]}
        yield vote.model_copy(update={} if believed is None else seen)
    for name, question in held.questions.items():
        if entry := entries.get(f"question/{name}", {}):
            knew = bool(entry.get("done")) and not entry.get("missed")
            choices = list(_MARKS.values())
            yield Vote(kind="question", name=name, ask=question.ask, choices=choices, chose=_MARKS[knew], right=knew)
