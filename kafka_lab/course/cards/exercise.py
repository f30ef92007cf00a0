"""An exercise: the cluster plays each fault against the answer. Hints and the solution wait until asked for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kafka_lab.course import answers
from kafka_lab.course.app_source import source_with_helpers
from kafka_lab.course.cards import markup
from kafka_lab.course.cards.card import Card, RunResult
from kafka_lab.course.material import Exercise
from kafka_lab.course.progress import LessonRecord
from kafka_lab.course.trials import Answer, CrashTrial
from kafka_lab.errors import AppError, LabError
from kafka_lab.runner.crashes import CrashRuns
from kafka_lab.views.crash_map import CrashMap, embedded
from kafka_lab.views.page_file import write_page


@dataclass(frozen=True)
class CrashMapResult:
    map: CrashMap
    problems: list[str]
    html: str
    """With the story of the worst failing line open."""
    void: list[str]


def map_crashes(trial: CrashTrial, runs: CrashRuns) -> CrashMapResult:
    map = CrashMap(runs.play())
    html = embedded(map, next(iter(trial.failing(map)), None))
    return CrashMapResult(map, trial.problems(map), html, runs.void)


class HelpedCard(Card, ABC):
    """What every kind of exercise has."""

    def __init__(self, lesson: LessonRecord, name: str, hints: Sequence[str]) -> None:
        super().__init__(lesson, f"exercise/{name}")
        self.hints = hints
        self.solution_shown = False
        self._no_verdict: LabError | None = None

    @property
    @abstractmethod
    def passed(self) -> bool: ...

    def wait(self) -> bool:  # type: ignore[override]
        """Whether the answer passed. Raises LabError if the lab itself could not come to a verdict."""
        super().wait()
        if self._no_verdict:
            raise self._no_verdict
        return self.passed

    def on_hint(self, number: str) -> None:
        entry = self.entry
        if (read := entry.get("hints", 0)) < int(number) <= len(self.hints):
            before = {"hints_before_passing": entry.get("hints_before_passing", read)} if entry.get("done") else {}
            self.record(hints=int(number), **before)

    def on_solution(self, wanted: str) -> None:
        self.solution_shown = wanted == "show"
        if self.solution_shown and not self.entry.get("done"):
            self.record(saw_solution=True)

    def record_try(self) -> None:
        """Experiments after a pass are not counted."""
        if not (entry := self.entry).get("done"):
            self.record(tries=entry.get("tries", 0) + 1, done=self.passed)


class ExerciseCard(HelpedCard):
    template = "exercise.html"

    def __init__(self, lesson: LessonRecord, name: str, exercise: Exercise, answer: Answer) -> None:
        super().__init__(lesson, name, exercise.hints)
        self.exercise, self.answer = exercise, answer
        self.allowed = answers.allowed(exercise)
        self.untouched = answers.is_starter(exercise, answer)
        self.results: list[RunResult] = []
        self.crash_map: CrashMapResult | None = None
        self.saved: Path | None = None
        self._plans = [trial.plan(answer) for trial in exercise.trials]
        self._crash_plan = exercise.crash_map.plan(answer) if exercise.crash_map else None
        self._crash_runs: CrashRuns | None = None

    @property
    def marked(self) -> bool:
        return len(self.results) == len(self._plans) and bool(self.crash_map) == bool(self._crash_plan)

    @property
    def passed(self) -> bool:
        return self.marked and not any(result.problems for result in self.outcomes)

    @property
    def outcomes(self) -> list[RunResult | CrashMapResult]:
        return [*self.results, *filter(None, [self.crash_map])]

    def on_stop(self, value: str) -> None:
        super().on_stop(value)
        if self.busy and self._crash_runs:
            self._crash_runs.cancel()

    def on_check(self, _: str) -> None:
        if not self.busy and not self.marked:
            self.results, self.crash_map, self.saved, self._no_verdict = [], None, None, None
            self.begin(self._mark)

    def on_export(self, _: str) -> None:
        path = Path(self.exercise.export).absolute()
        code = {name: source_with_helpers(app) for name, app in self.answer.apps.items()}
        page = markup.render("export.html", card=self, code=code, style=markup.STYLE, now=datetime.now().astimezone())
        self.saved = write_page(path, page)

    def _mark(self) -> None:
        try:
            for trial, plan in zip(self.exercise.trials, self._plans, strict=True):
                self.results.append(self.play(plan, trial.problems))
            if self.exercise.crash_map and self._crash_plan:
                self.draw()
                with self._lock:
                    if self._stopping:
                        return
                    self._crash_runs = CrashRuns(self._crash_plan, lambda text, _: self.show_status(text))
                self.crash_map = map_crashes(self.exercise.crash_map, self._crash_runs)
        except AppError:
            if not self._stopping:
                self.record_try()
            raise
        except LabError as error:
            self._no_verdict = None if self._stopping else error
            raise
        self.record_try()
