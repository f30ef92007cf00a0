"""Exercises whose answer is in files: a program that the learner's cells have written, or a service to repair."""

from abc import abstractmethod
from contextlib import closing

from kafka_lab.course import program_files
from kafka_lab.course.cards.exercise import HelpedCard
from kafka_lab.course.program_marking import Mark, Marks, marks, service_marks
from kafka_lab.course.programs import Program, ServiceExercise, TriedExercise
from kafka_lab.course.progress import LessonRecord
from kafka_lab.course.service_files import ServiceFiles
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime.progress import Progress


class TriedCard(HelpedCard):
    def __init__(self, lesson: LessonRecord, name: str, exercise: TriedExercise) -> None:
        super().__init__(lesson, name, exercise.hints)
        self.trials, self.folder = exercise.trials, program_files.folder_of(lesson.notebook, name)
        self.marks: list[Mark] = []
        self.marked = False
        self.checks = 0
        self.untouched = True
        try:
            self._read()
        except BadInput as error:
            self.problem = str(error)

    @property
    def passed(self) -> bool:
        return self.marked and len(self.marks) == len(self.trials) and all(each.passed for each in self.marks)

    @property
    def failed(self) -> bool:
        return self.marked and any(each.problems for each in self.marks)

    def on_check(self, number: str) -> None:
        if not self.busy and int(number or self.checks + 1) == self.checks + 1:
            self.marks, self.marked, self._no_verdict = [], False, None
            self._read()
            self.checks += 1
            self.begin(self._mark)

    @abstractmethod
    def _read(self) -> None:
        """Looks at the learner's files, and sets `untouched`."""

    @abstractmethod
    def _marks(self, progress: Progress) -> Marks: ...

    def _mark(self) -> None:
        try:
            with closing(self._marks(lambda text, _: self.show_status(self.trials[0].worded(text)))) as played:
                for mark in played:
                    if self._stopping:
                        return
                    self.marks.append(mark)
                    self.draw()
        except LabError as error:
            self._no_verdict = None if self._stopping else error
            raise
        self.marked = True
        if self.passed or self.failed:
            self.record_try()
        else:
            reason = next(each.undecided for each in self.marks if each.undecided)
            self._no_verdict = LabError(f"A trial gave no result. {reason}")


class ProgramCard(TriedCard):
    template = "program.html"

    def __init__(self, lesson: LessonRecord, name: str, program: Program) -> None:
        self.program = program
        self.answer: dict[str, str] = {}
        super().__init__(lesson, name, program)

    def _read(self) -> None:
        self.answer = program_files.read(self.folder, self.program.starter)
        self.untouched = program_files.same(self.answer, self.program.starter)
        program_files.supply(self.folder, self.program.fixed)

    def _marks(self, progress: Progress) -> Marks:
        return marks(self.folder.name, self.program, self.answer, progress, self.adopt)


class ServiceCard(TriedCard):
    template = "service.html"

    def __init__(self, lesson: LessonRecord, name: str, exercise: ServiceExercise) -> None:
        self.exercise = exercise
        self.files = ServiceFiles(lesson.notebook.folder, exercise)
        super().__init__(lesson, name, exercise)

    def _read(self) -> None:
        self.files.supply(self.folder)
        self.untouched = self.files.is_untouched(self.folder)

    def _marks(self, progress: Progress) -> Marks:
        return service_marks(self.files, self.folder, progress, self.adopt)
