"""What a lesson's notebook calls. Learners keep their notebooks, so every name here has to go on working."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from IPython.display import Markdown, display

from kafka_lab.clients.serialization import App
from kafka_lab.course import answers, app_source, material, mistakes, program_files, syllabus
from kafka_lab.course.cards.button import ButtonCard
from kafka_lab.course.cards.card import Card, PathsCard
from kafka_lab.course.cards.claims import ClaimsCard, MythCard
from kafka_lab.course.cards.drill import DrillCard
from kafka_lab.course.cards.exercise import ExerciseCard, HelpedCard
from kafka_lab.course.cards.incident import IncidentCard
from kafka_lab.course.cards.prediction import PredictionCard, Reveal
from kafka_lab.course.cards.program import ProgramCard, ServiceCard
from kafka_lab.course.programs import Program
from kafka_lab.course.progress import LessonRecord, ProgressFile
from kafka_lab.course.service_files import ServiceFiles
from kafka_lab.course.words import entries
from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.scenarios.values import flat
from kafka_lab.text import listing
from kafka_lab.views.progress import progress_display
from kafka_lab.views.report import Report

Settings = Mapping[str, object]
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[[], object])
AnyCard = TypeVar("AnyCard", bound=Card)
newest: dict[tuple[str, str], Card] = {}
"""The card that each item had last. A cell that runs again drops its output and tells nobody."""
called: set[tuple[str, str]] = set()
"""The items that this kernel has shown, each with its lesson. An empty item stands for opening the lesson."""


class Lesson:
    """One notebook's predictions and exercises, and the learner's progress in it: `Lesson("04-acks")`."""

    def __init__(self, name: str) -> None:
        self._course = syllabus.current()
        self._notebook = self._course.find(name)
        self._name = self._notebook.name
        self._record = LessonRecord(ProgressFile(self._course), self._notebook)
        for mistake in () if self._notebook.built_in else mistakes.in_data_file(self._notebook):
            raise BadInput(mistake)
        self._record.file.open_lesson(self._name, self._material.needs)
        program_files.guard_cells(program_files.folder_of(self._notebook, each) for each in self._material.programs)
        for exercise, service in self._material.services.items():
            folder = program_files.folder_of(self._notebook, exercise)
            if outdated := ServiceFiles(self._notebook.folder, service).supply(folder):
                print(
                    f"The course has a newer version of {listing(outdated)}, which you have changed. "
                    f"To get it, rename the folder {folder}, and run this cell again."
                )
        called.add((self._name, ""))
        if notice := self._record.file.notice():
            print(notice)

    def predict(self, name: str) -> Card:
        """Asks what will happen, and records the answer."""
        prediction = self._find("prediction", self._material.predictions, name)
        return self._replace_card(PredictionCard(self._record, name, prediction))

    def run(self, name: str) -> Report:
        """Plays what a prediction is about, and shows the prediction beside the result."""
        prediction = self._find("prediction", self._material.predictions, name)
        asked = newest.get((self._name, f"prediction/{name}"))
        called.add((self._name, f"run/{name}"))
        reveal = Reveal(self._record, name, prediction)
        with progress_display() as shown:
            report = reveal.play(shown)
        display(reveal)  # type: ignore[no-untyped-call]
        if asked:
            asked.draw()
        return report

    def check(
        self,
        name: str,
        *,
        producer: Settings | None = None,
        consumer: Settings | None = None,
        topic: Settings | None = None,
        queue: Settings | None = None,
        cluster: Settings | None = None,
        app: Settings | None = None,
        producer_app: App | None = None,
        consumer_app: App | None = None,
    ) -> HelpedCard:
        """Has the cluster mark an exercise. The arguments are those of `kl.run`. An unchanged starter waits.

        An exercise that is a whole program or a service takes only its name, and reads the learner's files.
        The cell does not block. `wait()` on the result does, and returns whether the answer passed.
        """
        sections = {"producer": producer, "consumer": consumer, "topic": topic, "queue": queue, "cluster": cluster}
        answers.hand_in(name, **sections, app=app, producer_app=producer_app, consumer_app=consumer_app)
        exercise = self._find("exercise", self._material.all_exercises, name)
        settings = flat(**sections, app=app)
        card: ExerciseCard | ProgramCard | ServiceCard
        if isinstance(exercise, material.Exercise):
            answer = answers.checked(exercise, settings, producer_app=producer_app, consumer_app=consumer_app)
            card = self._replace_card(ExerciseCard(self._record, name, exercise, answer))
        elif settings or producer_app or consumer_app:
            raise BadInput(f'This exercise checks a whole program. Put your settings in it, and call check("{name}").')
        elif isinstance(exercise, Program):
            card = self._replace_card(ProgramCard(self._record, name, exercise))
        else:
            card = self._replace_card(ServiceCard(self._record, name, exercise))
        if not card.untouched:
            card.on_check("")
        return card

    def myth(self, name: str) -> Card:
        """A statement to believe or not. The evidence runs once the learner has chosen."""
        return self._replace_card(MythCard(self._record, name, self._find("myth", self._material.myths, name)))

    def incident(self, number: int) -> Card:
        """One of this lesson's incidents, or if it has none, of the on-call lesson's. It waits until it is started."""
        held = material.with_incidents(self._notebook)
        if number not in held.incidents:
            raise BadInput(f"There is no incident {number!r}. The incidents are {listing(held.incidents)}.")
        return self._replace_card(IncidentCard(self._record, number, held.incidents[number], held.causes))

    def drill(self, *, design: bool = False, seconds: int | None = None) -> Card:
        """A round of this lesson's interview questions, or of its design questions. Missed ones come first."""
        questions = {name: each for name, each in self._material.questions.items() if each.design == design}
        if not questions:
            raise BadInput(f"{self._name} has no such questions. The interview drill is lesson 19.")
        if seconds is not None and not (isinstance(seconds, int) and seconds > 0):
            raise BadInput(f"seconds is the time for one answer, such as 60, not {seconds!r}.")
        return self._replace_card(DrillCard(self._record, questions, design, seconds))

    def claims(self, *references: str) -> Card:
        """Scenarios' claims, such as `leader-dies/harm`, each with a button that runs it."""
        return ClaimsCard(self._record, references=references)

    def button(self, label: str) -> Callable[[Function], Function]:
        """A decorator that shows a button. A click calls the function, and its results are saved with the notebook."""
        if not isinstance(label, str) or not label.strip():
            raise BadInput('A button needs a label, as in @lesson.button("Run it").')

        def show(function: Function) -> Function:
            self._replace_card(ButtonCard(self._record, label, function)).show_in_cell()
            return function

        return show

    def code(self, app: str) -> Markdown:
        """The source of one of the lab's apps: the code that a run with that app runs."""
        return Markdown(f"```python\n{app_source.source_of(app)}\n```")  # type: ignore[no-untyped-call]

    def words(self, *words: str) -> Markdown:
        """Entries of the glossary. With no word, all of them."""
        lines = (f"- **{word}**: {meaning}" for word, meaning in entries(self._course, words).items())
        return Markdown("\n".join(lines))  # type: ignore[no-untyped-call]

    def paths(self) -> Card:
        """The map of the course: a path for each audience, and how far the learner is."""
        return PathsCard(self._record)

    def __repr__(self) -> str:
        return f"Lesson({self._name!r})"

    @property
    def _material(self) -> material.Material:
        return material.load(self._notebook)

    def _find(self, kind: str, items: Mapping[str, Item], name: str) -> Item:
        if name not in items:
            hint = did_you_mean(str(name), items) or f" It has: {', '.join(items) or 'none'}."
            raise BadInput(
                f"{self._name} has no {kind} {name!r}.{hint} "
                f"`kafka-lab fresh {self._name}` gives a clean copy of the notebook."
            )
        return items[name]

    def _replace_card(self, card: AnyCard) -> AnyCard:
        if old := newest.get((self._name, card.item)):
            old.act("stop")
        newest[self._name, card.item] = card
        called.add((self._name, card.item))
        return card
