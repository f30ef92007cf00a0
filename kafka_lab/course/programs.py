"""Exercises whose answer is a whole program, or a repaired service. The trials of `kafka-lab try` mark them."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from kafka_lab.course.shortfalls import shortfall
from kafka_lab.errors import BadInput
from kafka_lab.history.events import Appended, Failed, WorkerChanged
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.claims import figures
from kafka_lab.scenarios.fields import Model, listed, one_of
from kafka_lab.scenarios.model import Expectations, Span
from kafka_lab.services.outcomes import TrialResult
from kafka_lab.services.trial import Steps, Trial, first, trials
from kafka_lab.text import counted

SERVICE_FILE = "service.yaml"
Files = dict[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")], str]
Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Observed = Annotated[bool | str, BeforeValidator(lambda value: value if isinstance(value, bool) else str(value))]
"""Without this, `acks: 1` would be read as true."""
_HARMS = ("lost", "duplicated", "failed", "discarded", "pending")
_ON_THE_WIRE = {
    "acks": "`acks`",
    "idempotence": "idempotence",
    "transactions": "the use of transactions",
    "isolation_level": "`isolation.level`",
}


class ProgramTrial(Model):
    """One of the trials of `kafka-lab try`, and what has to be true of each effect after it."""

    short = "name"
    name: Annotated[str, one_of("trial", trials())]
    title: str = ""
    steps: Steps | None = None
    """In place of the trial's own."""
    new_group: bool = False
    """Whether the program's group starts with no committed offset."""
    topics: dict[str, dict[str, str]] = Field(default={})
    """Settings that topics of the service file have in this trial only."""
    expect: Expectations = Field(default={})
    """If it allows `pending`, the program may get stuck."""
    dead_letters: int | None = None
    """How many records the dead-letter topic has to hold, at least. A poison pill is in no other count."""
    error_responses: int = 0
    """How many HTTP requests have to get no 2xx response, at least. Such a message may have its effect all the same."""
    may_exit: bool = True
    """Whether the program may end by itself, after which the lab starts it again."""
    must_stop: bool = False
    """Whether the program has to exit after SIGTERM. If it does not, the lab kills it."""
    _noun: str = "program"

    def worded(self, text: str) -> str:
        """A sentence of `kafka-lab try`, in the exercise's words."""
        return re.sub(r"(?<=[Tt]he )service(?! file)", self._noun, text)

    @property
    def played(self) -> Trial:
        trial = trials()[self.name]
        changes: dict[str, object] = {"new_group": True} if self.new_group else {}
        if self.topics:
            changes["topics"] = self.topics
        if self.steps is not None:
            changes |= {"steps": self.steps, "http_steps": None, "happens": self.happens}
        return trial.model_copy(update=changes) if changes else trial

    @property
    def happens(self) -> str:
        return self.title or self.worded(trials()[self.name].happens)

    @property
    def goal(self) -> dict[str, Span]:
        """Every message has each effect exactly once, but for the harms that `expect` allows by name."""
        return dict.fromkeys(_HARMS, Span(0, 0)) | self.expect

    def problems(self, result: TrialResult) -> list[str]:
        run = next(iter(result.ledgers.values()))  # The ledgers differ only in their effects.
        found = [self.worded(result.reason)] if result.stuck and "pending" not in self.expect else []
        for effect, ledger in result.ledgers.items():
            seen, which = figures(ledger), f"In `{effect}`: " if len(result.ledgers) > 1 else ""
            missed = (name for name, span in self.goal.items() if seen[name] not in span)
            known = (name for name in missed if result.settled or name in ("lost", "duplicated"))
            found += [which + shortfall(name, seen[name], self.goal[name]) for name in known]
        if result.settled and (held := _dead_letters(run)) < (self.dead_letters or 0):
            found.append(
                f"The dead-letter topic holds {counted(held, 'record')}. To pass, it must hold {self.dead_letters}."
            )
        if result.settled and (errors := len(run.events_of(Failed))) < self.error_responses:
            got = counted(errors, "request")
            found.append(f"{got} got an error response. To pass, at least {self.error_responses} must get one.")
        if result.exits and not self.may_exit:
            found.append(
                f"The {self._noun} exited by itself {counted(result.exits, 'time')}. To pass, it must keep running."
            )
        if self.must_stop and any(each.state == "killed" and each.detail for each in run.events_of(WorkerChanged)):
            found.append(f"The {self._noun} did not exit after SIGTERM, so the lab killed it. To pass, it must exit.")
        return found


class TriedExercise(Model):
    goal: str
    trials: Annotated[tuple[ProgramTrial, ...], BeforeValidator(listed), Field(min_length=1)]
    observed: dict[Literal["acks", "idempotence", "transactions", "isolation_level"], Observed] = Field(default={})
    """What the program's requests have to show when nothing goes wrong."""
    hints: Names = Field(min_length=1)
    explain: str

    @field_validator("trials")
    @classmethod
    def _begin_with_no_fault(cls, given: tuple[ProgramTrial, ...]) -> tuple[ProgramTrial, ...]:
        if given[0].name != first().name:
            return ProgramTrial(name=first().name), *given
        if given[0].played is not first():
            raise BadInput("The first trial is no-fault, with its own steps. The others go by what it shows.")
        return given

    def problems_on_the_wire(self, seen: Mapping[str, object]) -> list[str]:
        def told(value: object) -> str:
            return "not visible" if value is None else "on" if value is True else f"`{value}`" if value else "off"

        whose = self.trials[0].worded("In the service's requests")
        return [
            f"{whose}, {_ON_THE_WIRE[name]} is {told(seen[name])}. To pass, it must be {told(value)}."
            for name, value in self.observed.items()
            if seen[name] != value
        ]


class Program(TriedExercise):
    """The learner writes it in the notebook's cells."""

    service: str = ""
    """The text of a service file. An exercise in which the learner writes that file has it in its starter."""
    given: Files = Field(default={})
    """Files that the program needs, and that the learner does not change."""
    starter: Files = Field(min_length=1)
    solution: Files = Field(min_length=1)
    """Those of the starter's files that it changes."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.solution.keys() <= self.starter.keys():
            raise BadInput("Each file of the solution has to be a file of the starter.")
        if bool(self.service) == (SERVICE_FILE in self.starter):
            raise BadInput(f"A program has either a service, or {SERVICE_FILE} in its starter.")
        if self.starter.keys() & self.given.keys():
            raise BadInput("A file of the starter cannot be given too.")
        return self

    @property
    def fixed(self) -> dict[str, str]:
        """The files that the lesson supplies."""
        return self.given | ({SERVICE_FILE: self.service} if self.service else {})

    @property
    def noun(self) -> str:
        """What the learner writes."""
        return "program" if self.service else "service file"


class ServiceExercise(TriedExercise):
    """The learner repairs a copy of a service's folder. Both paths start at the course's folder."""

    service: str
    """Its service file."""
    solution: str
    """A folder with the files that the solution changes or adds."""
    given: Names = ()
    """Files in the service's folder that the learner does not change."""

    @model_validator(mode="after")
    def _speaks_of_a_service(self) -> Self:
        for trial in self.trials:
            trial._noun = "service"
        return self


def _dead_letters(ledger: Ledger) -> int:
    topic = ledger.started.topics.get("dead-letters")
    appends = (each for each in ledger.events_of(Appended) if each.topic == topic)
    data = ("plain", "transactional")
    return len({(each.partition, record.offset) for each in appends for record in each.records if record.kind in data})
