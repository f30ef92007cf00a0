"""One learner's results file. It holds the questions too, so that reading it needs no course."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from kafka_lab.errors import BadInput
from kafka_lab.runtime.output_files import FileKind, open_output
from kafka_lab.text import counted

FORMAT = 1
KIND = "kafka-lab results"
MOST_BYTES, LONGEST_NAME = 2_000_000, 100
_FILE = FileKind("results file", re.compile(rb'\{\s*"kind": "kafka-lab results"'))
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Exercise(BaseModel):
    """Or an incident, whose tries are the fixes that were tried. Nothing after the first pass is counted."""

    name: str
    goal: str
    passed: bool = False
    tries: Count = 0
    hints: Count = 0
    saw_solution: bool = False
    wrong_causes: Count = 0

    @classmethod
    def of(cls, name: str, goal: str, entry: Mapping[str, Any]) -> Self:
        """From its entry in a progress file."""
        kept = {key: entry[key] for key in ("tries", "saw_solution", "wrong_causes") if key in entry}
        hints = entry.get("hints_before_passing", entry.get("hints", 0))
        return cls(name=name, goal=goal, passed=bool(entry.get("done")), hints=hints, **kept)

    @property
    def effort(self) -> str:
        tries = f"{self.tries} {'try' if self.tries == 1 else 'tries'}"
        amounts = ((self.hints, "hint"), (self.wrong_causes, "wrong cause"))
        parts = [tries] * bool(self.tries) + [counted(*each) for each in amounts if each[0]]
        return ", ".join(parts + ["saw the solution"] * self.saw_solution)

    @property
    def summary(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self.effort}".strip()

    @property
    def begun(self) -> bool:
        return bool(self.passed or self.tries or self.hints or self.saw_solution or self.wrong_causes)


class Vote(BaseModel):
    """The first answer to a prediction or a myth, or the learner's own mark for a drill question."""

    kind: Literal["prediction", "myth", "question"]
    name: str
    ask: str
    choices: list[str]
    chose: str = ""
    right: bool | None = None
    """None until the learner has seen the result."""
    answer: str = ""
    """The right choice, once they have seen it."""


class LessonResults(BaseModel):
    name: str
    title: str
    position: Count
    """In the course's order."""
    done: bool
    exercises: list[Exercise]
    votes: list[Vote]


class Results(BaseModel):
    kind: str = KIND
    format: int = FORMAT
    course: str
    """Its key."""
    title: str
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    progress_id: str
    saved: AwareDatetime
    lessons: list[LessonResults]

    @property
    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    @property
    def learner(self) -> tuple[str, str]:
        """Two people may have one name, and a pair may share one laptop."""
        return self.progress_id, self.name.casefold()

    def save(self, path: Path) -> None:
        with open_output(path, _FILE) as file:
            earlier = read(path) if path.is_file() and path.stat().st_size else self
            if earlier.learner != self.learner:
                raise BadInput(
                    f"{path} holds other results, with the name {earlier.name}. Give your file another name."
                )
            file.write(self.text.encode())


def read(path: Path) -> Results:
    """Raises BadInput with a sentence that begins with the path."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise BadInput(f"{path} is larger than 2 MB, the limit for a results file.")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is damaged, or is not a results file. Ask for a new export.") from None
    if not isinstance(data, dict) or data.get("kind") != KIND:
        raise BadInput(f"{path} is not a results file. `kafka-lab progress --export FILE --name NAME` writes one.")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise BadInput(f"{path} was written by a newer kafka-lab. Upgrade this one to read it.")
    try:
        return Results.model_validate(data)
    except ValidationError as errors:
        place = ".".join(map(str, errors.errors()[0]["loc"]))
        raise BadInput(f"{path} is damaged at {place}. Ask for a new export.") from None
