"""An incident: it happens on the cluster, the learner names its cause, and the cluster tries a fix."""

from collections.abc import Mapping
from functools import partial

from kafka_lab.course.cards.card import Card, RunResult
from kafka_lab.course.material import Cause, Incident
from kafka_lab.course.progress import LessonRecord
from kafka_lab.course.trials import Answer
from kafka_lab.errors import LabError


class IncidentCard(Card):
    template = "incident.html"
    tools = ("Checkout's log", "Billing's log", "The cluster's log", "Graphs", "The topic", "Settings", "Code")

    def __init__(self, lesson: LessonRecord, number: int, incident: Incident, causes: Mapping[str, Cause]) -> None:
        super().__init__(lesson, f"incident/{number}")
        self.number, self.incident, self.causes = number, incident, causes
        self.happened: RunResult | None = None
        self.tool = ""
        self.hinted = False
        self.named: list[str] = []
        self.tried: dict[int, RunResult] = {}
        self.trying: int | None = None

    @property
    def diagnosed(self) -> bool:
        return self.incident.cause in self.named

    @property
    def resolved(self) -> bool:
        return any(not result.problems for result in self.tried.values())

    def on_start(self, _: str) -> None:
        if not self.happened:
            self.begin(self._happen)

    def on_tool(self, tool: str) -> None:
        """With no name, it closes the one that is open."""
        self.tool = tool

    def on_hint(self, _: str) -> None:
        self.hinted = True
        self._count(hints=1)

    def on_cause(self, name: str) -> None:
        if not self.diagnosed and name not in self.named:
            self.named.append(name)
            self._count(wrong_causes=self.entry.get("wrong_causes", 0) + (not self.diagnosed))

    def on_fix(self, number: str) -> None:
        if int(number) not in self.tried:
            self.begin(partial(self._try, int(number)))

    def on_fix_again(self, history: str) -> None:
        """The button names the run to replace."""
        for number, result in list(self.tried.items()):
            if result.history.name == history:
                self.begin(partial(self._try, number))

    def show_status(self, status: str) -> None:
        """Once it plays, a run's progress names its faults."""
        secret = not self.happened and self._run and self._run.phase in ("playing", "settling")
        super().show_status("The shop is accepting purchases, and something is going wrong" if secret else status)

    def _happen(self) -> None:
        result = self.play(self.incident.plan(Answer(), f"incident-{self.number}"), self.incident.shows.problems)
        if result.problems:
            raise LabError(f"The incident did not go as planned, so start it again. Its history is {result.history}.")
        self.happened = result

    def _try(self, number: int) -> None:
        self.trying = number
        try:
            trial = self.incident.fixed(self.incident.fixes[number])
            self.tried[number] = self.play(trial.plan(Answer(), f"incident-{self.number}-fix"), trial.problems)
        finally:
            self.trying = None
        self._count(tries=self.entry.get("tries", 0) + 1, done=self.resolved)

    def _count(self, **facts: object) -> None:
        """Experiments after it was resolved are not counted."""
        if not self.entry.get("done"):
            self.record(**facts)
