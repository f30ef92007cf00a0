"""A lesson's data file: all that its notebook must not give away. docs/writing-lessons.md describes it."""

import re
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from kafka_lab.course import notebook_file
from kafka_lab.course.manifest import Name
from kafka_lab.course.programs import Names, Program, ServiceExercise
from kafka_lab.course.syllabus import Notebook, built_in
from kafka_lab.course.trials import CrashTrial, Outcome, Trial
from kafka_lab.errors import BadInput
from kafka_lab.scenarios import documents
from kafka_lab.scenarios.documents import Misplaced
from kafka_lab.scenarios.fields import AtKey, Model, Settings
from kafka_lab.scenarios.steps import Steps

FORMAT = 1


class Choice(Outcome):
    """It is the right one if the run comes to it. No file says which that is."""

    text: str
    was: str = ""
    """Its text in an earlier release. A learner's progress stores a choice by its text."""
    reply: str = ""

    def is_stored_as(self, text: object) -> bool:
        return bool(text) and text in (self.text, self.was)


class Prediction(Model):
    ask: str
    claim: str
    choices: tuple[Choice, ...] = Field(min_length=2)
    explain: str


class Exercise(Model):
    goal: str
    may_change: Names
    """Sections, settings, `producer_app` and `consumer_app`."""
    trials: tuple[Trial, ...] = Field(min_length=1)
    crash_map: CrashTrial | None = None
    starter: str
    """A data file may leave it to the notebook's cell that checks this exercise."""
    hints: Names = Field(min_length=1)
    solution: str
    explain: str
    export: str = ""
    """The name of a page that the learner can save for somebody else to read."""


class Myth(Model):
    says: str
    holds: bool = False
    explain: str
    claims: Names = ()
    code: str = ""
    """A program that asks a real client or broker."""
    prints: str = ""
    """What its output has to contain."""
    source: str = Field(default="", pattern=r"^(https://\S+)?$")

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if not (self.claims or self.code or self.source) or bool(self.code) != bool(self.prints):
            raise BadInput("A myth needs claims, or code with what it prints, or a source.")
        return self


class Cause(Model):
    """One list serves all incidents, so that the choices give nothing away."""

    text: str
    signs: str
    """What an operator would see if this were it."""


class Fix(Model):
    text: str
    with_: Settings = Field(default={}, alias="with")
    replace: dict[str, Steps] = Field(default={})
    """By label, steps in place of the incident's."""
    cures: bool = False
    """Only the cluster marks a fix. This says which result the reply was written for."""
    reply: str


class Incident(Trial):
    """Its `expect` is what a fix has to reach."""

    page: str
    shows: Outcome
    """What happens with no fix."""
    cause: str
    hint: str
    fixes: tuple[Fix, ...] = Field(min_length=2)
    explain: str

    def fixed(self, fix: Fix) -> Trial:
        return self.model_copy(update={"with_": self.with_ | fix.with_, "replace": self.replace | fix.replace})


class Question(Model):
    theme: str
    ask: str
    design: bool = False
    points: tuple[str, ...] = Field(min_length=2)
    answer: str
    wrong: str
    follow_up: str
    follow_up_answer: str
    claims: Names = Field(min_length=1)


def _number(key: object) -> object:
    if not str(key).isdecimal():
        raise BadInput(f"An incident has a number, such as 1, and not {key!r}.")
    return key


class Material(Model):
    format: int = Field(default=FORMAT, ge=1)
    predictions: dict[str, Prediction] = Field(default={})
    exercises: dict[str, Exercise] = Field(default={})
    programs: dict[Name, Program] = Field(default={})
    services: dict[Name, ServiceExercise] = Field(default={})
    myths: dict[str, Myth] = Field(default={})
    causes: dict[str, Cause] = Field(default={})
    incidents: dict[Annotated[int, BeforeValidator(_number)], Incident] = Field(default={})
    questions: dict[str, Question] = Field(default={})

    @model_validator(mode="after")
    def _names_each_exercise_once(self) -> Self:
        for key, others in (("programs", self.exercises), ("services", self.exercises | self.programs)):
            for name in getattr(self, key).keys() & others.keys():
                raise AtKey(key, f"Two exercises are called {name}. Rename one.")
        return self

    @property
    def all_exercises(self) -> dict[str, Exercise | Program | ServiceExercise]:
        return {**self.exercises, **self.programs, **self.services}

    @property
    def needs(self) -> list[str]:
        """What makes the lesson done. Predictions count only where there is nothing else to do."""
        tasks = {
            "exercise": list(self.all_exercises),
            "myth": list(self.myths),
            "incident": list(map(str, self.incidents)),
            "question": list(self.questions),
        }
        needs = [f"{kind}/{name}" for kind, items in tasks.items() for name in items]
        return needs or [f"prediction/{name}" for name in self.predictions]


def load(notebook: Notebook) -> Material:
    return read(notebook)[0]


def with_incidents(notebook: Notebook) -> Material:
    """The lesson's own, or if it has no incidents, that of the built-in on-call lesson."""
    held = load(notebook)
    return held if held.incidents else load(built_in().find("17-on-call"))


def read(notebook: Notebook) -> tuple[Material, Any]:
    """Also gives the file's values, which know their lines."""
    if not notebook.data_file.exists():
        return Material(), {}
    return _read(notebook, notebook.data_file.stat().st_mtime_ns, notebook.original.stat().st_mtime_ns)


@lru_cache(256)
def _read(notebook: Notebook, *_changed: int) -> tuple[Material, Any]:
    data = documents.read(notebook.data_file, "lesson") or {}
    with documents.naming_lines(notebook.data_file, data):
        if not isinstance(data, dict):
            raise Misplaced([], "a data file has keys such as `predictions:`. See docs/writing-lessons.md.")
        exercises = data.get("exercises")
        for name, exercise in exercises.items() if isinstance(exercises, dict) else ():
            if isinstance(exercise, dict) and "starter" not in exercise:
                exercise["starter"] = _cell_that_checks(name, notebook)
        return documents.validate(Material, data, FORMAT), data


def exercises_checked_in(cell: str) -> list[str]:
    return re.findall(r"""(?m)^[^#\n]*?(?<!\bkl)\.check\(\s*(?:name\s*=\s*)?["']([^"']+)""", cell)


def _cell_that_checks(name: object, notebook: Notebook) -> str:
    for source in notebook_file.sources(notebook.original, "code").values():
        if str(name) in exercises_checked_in(source):
            return source
    raise Misplaced(["exercises", name], f'{notebook.file} has no cell that calls lesson.check("{name}", ...).')
