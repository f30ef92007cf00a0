"""A prediction: recorded before the run, then set beside what the cluster did."""

from kafka_lab.course.cards import markup
from kafka_lab.course.cards.card import Card
from kafka_lab.course.material import Choice, Prediction
from kafka_lab.course.progress import LessonRecord
from kafka_lab.course.trials import cite
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.views.report import Report


class PredictionCard(Card):
    template = "prediction.html"

    def __init__(self, lesson: LessonRecord, name: str, prediction: Prediction) -> None:
        super().__init__(lesson, f"prediction/{name}")
        self.prediction = prediction

    def on_choose(self, number: str) -> None:
        """By its text, so that a later release may reorder the choices."""
        if not self.entry.get("locked"):
            self.record(chose=self.prediction.choices[int(number)].text)

    def on_again(self, _: str) -> None:
        """The first vote is kept for the room's page, since the learner has now seen the result."""
        if (entry := self.entry).get("locked"):
            first = entry.get("first") or {key: entry.get(key) for key in ("chose", "right", "happened")}
            self.record(chose="", locked=False, first=first)


class Reveal:
    """Made before the run, so that a choice made during it does not count."""

    def __init__(self, lesson: LessonRecord, name: str, prediction: Prediction) -> None:
        self._lesson, self._item, self.prediction = lesson, f"prediction/{name}", prediction
        text = lesson.entries().get(self._item, {}).get("chose")
        self.chosen = next((choice for choice in prediction.choices if choice.is_stored_as(text)), None)
        self.happened: list[Choice] = []
        self.surprises: list[str] = []
        self.void: list[str] = []

    def play(self, show: Progress | None = None) -> Report:
        """Raises Disturbed if every try was void, and the prediction then stays open."""
        cited = cite(self.prediction.claim)
        plan = cited.plan()
        run = play_undisturbed(lambda: Run(plan, show), self.void.append)
        assert run.ledger
        self.ledger = ledger = run.ledger
        self.happened = [choice for choice in self.prediction.choices if not choice.problems(ledger)]
        self.surprises = cited.problems(ledger)
        if self.chosen:
            as_expected = len(self.happened) == 1 and not self.surprises
            right, happened = (self.chosen in self.happened, self.happened[0].text) if as_expected else (None, "")
            facts = {"chose": self.chosen.text, "right": right, "happened": happened}
            self._lesson.record(self._item, locked=True, done=True, **facts)
        return Report(ledger, run.history)

    def __repr__(self) -> str:
        happened = " ".join(choice.text for choice in self.happened) or "None of the choices."
        predicted = self.chosen.text if self.chosen else "nothing."
        return "\n".join([f"You predicted: {predicted}", f"The cluster: {happened}", *self.void])

    def _repr_html_(self) -> str:
        return markup.standalone(markup.render("reveal.html", card=self))
