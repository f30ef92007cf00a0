"""Interview questions, a round at a time: answer aloud, compare, mark yourself, take the follow-up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Literal

from kafka_lab.course.cards.claims import ClaimsCard
from kafka_lab.course.material import Question
from kafka_lab.course.progress import LessonRecord

ROUND, DESIGN_ROUND = 10, 1
ANSWER_TIME_S, DESIGN_TIME_S = 45, 300
Stage = Literal["between", "asking", "marking", "following", "followed"]


class DrillCard(ClaimsCard):
    template = "drill.html"

    def __init__(
        self, lesson: LessonRecord, questions: Mapping[str, Question], design: bool, seconds: int | None
    ) -> None:
        super().__init__(lesson, "design" if design else "drill")
        self.questions, self.design = questions, design
        self.seconds = seconds or (DESIGN_TIME_S if design else ANSWER_TIME_S)
        self.themes = [] if design else list(dict.fromkeys(question.theme for question in questions.values()))
        self.theme = ""
        self.stage: Stage = "between"
        self.round: list[str] = []
        self.marks: dict[str, bool] = {}
        """Of this round."""
        self.at = 0
        self.asked = 0
        """In all rounds. A new number restarts the timer."""
        self.ticked: set[int] = set()

    @property
    def question(self) -> Question:
        return self.questions[self.round[self.at]]

    def piles(self) -> dict[str, list[str]]:
        """In the order of asking. The one that has waited longest comes first, and new ones mix the themes."""
        entries = self.lesson.entries()
        seen = {name: entries.get(f"question/{name}", {}) for name in self.questions}
        piles: dict[str, list[str]] = {"missed": [], "new": [], "known": []}
        ranks = defaultdict[str, Iterator[int]](count)
        rank = {name: next(ranks[question.theme]) for name, question in self.questions.items()}
        for name in sorted(seen, key=lambda name: (seen[name].get("turn", 0), rank[name])):
            if self.theme in ("", self.questions[name].theme):
                piles["new" if not seen[name] else "known" if seen[name].get("done") else "missed"].append(name)
        return piles

    def on_theme(self, theme: str) -> None:
        self.theme = theme

    def on_start(self, _: str) -> None:
        if self.stage == "between":
            waiting = [name for pile in self.piles().values() for name in pile]
            self.round, self.marks = waiting[: DESIGN_ROUND if self.design else ROUND], {}
            self._ask(0)

    def on_reveal(self, _: str) -> None:
        if self.stage in ("asking", "following"):
            self.stage = "marking" if self.stage == "asking" else "followed"

    def on_tick(self, number: str) -> None:
        self.ticked.add(int(number))

    def on_untick(self, number: str) -> None:
        self.ticked.discard(int(number))

    def on_mark(self, mark: str) -> None:
        if self.stage == "marking":
            name, self.stage = self.round[self.at], "following"
            self.marks[name] = mark == "known"
            turn = 1 + max((entry.get("turn", 0) for entry in self.lesson.entries().values()), default=0)
            missed = {} if self.marks[name] else {"missed": True}
            self.lesson.record(f"question/{name}", done=self.marks[name], turn=turn, **missed)

    def on_next(self, _: str) -> None:
        if self.stage in ("following", "followed"):
            self._ask(self.at + 1)

    def on_end(self, _: str) -> None:
        if self.stage != "between":
            self._ask(len(self.round))

    def _ask(self, at: int) -> None:
        self.on_stop("")
        self.at, self.asked, self.ticked = at, self.asked + 1, set()
        self.stage = "asking" if at < len(self.round) else "between"
