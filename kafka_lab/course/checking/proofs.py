"""What a lesson's files state, each with the runs that prove it. They run in the kernel that has run its notebook."""

import json
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from kafka_lab.course import answers, lesson, material, notebook_file, program_files, syllabus
from kafka_lab.course.cards.button import ButtonCard
from kafka_lab.course.cards.claims import output_of
from kafka_lab.course.cards.exercise import ExerciseCard, HelpedCard
from kafka_lab.course.cards.program import ProgramCard, ServiceCard, TriedCard
from kafka_lab.course.material import Exercise, Incident, Material, Myth, Prediction
from kafka_lab.course.programs import Program, ServiceExercise
from kafka_lab.course.progress import LessonRecord, ProgressFile
from kafka_lab.course.syllabus import Notebook
from kafka_lab.course.trials import Answer, CitedClaim, cite
from kafka_lab.errors import AppError, BadInput, LabError
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.claims import check_claim
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.releases import NeedsNewerKafka
from kafka_lab.scenarios import documents
from kafka_lab.text import listing

AnyExercise = Exercise | Program | ServiceExercise
_solutions: dict[tuple[str, str], Answer | BadInput] = {}


class Refuted(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    what: str
    state: Literal["ok", "failed", "unknown"]
    detail: str
    where: str


@dataclass(frozen=True)
class Proof:
    what: str
    where: str
    run: Callable[[], str | None]
    """It may return what it saw. It raises Refuted if the statement is false."""

    def verdict(self) -> Verdict:
        try:
            return Verdict(self.what, "ok", self.run() or "", self.where)
        except NeedsNewerKafka as lack:
            return Verdict(self.what, "unknown", str(lack), self.where)
        except (Refuted, BadInput, AppError) as error:
            return Verdict(self.what, "failed", str(error), self.where)
        except LabError as error:
            return Verdict(self.what, "unknown", str(error), self.where)


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("post_run_cell", _keep_solutions)


def _keep_solutions(_: object) -> None:
    """A solution takes the place of its starter's cell, so it has to see the notebook's names as that cell did."""
    for key, card in lesson.newest.items():
        if isinstance(card, ExerciseCard) and key not in _solutions:
            try:
                _solutions[key] = answers.of_cell(card.exercise, card.exercise.solution)
            except BadInput as error:
                _solutions[key] = error


def print_verdict(name: str, index: int) -> None:
    """What the check asks the kernel for."""
    verdict = list(of_lesson(syllabus.current().find(name)))[index].verdict()
    print(f"\n{json.dumps(asdict(verdict))}")


def of_lesson(notebook: Notebook) -> Iterator[Proof]:
    held, data = material.read(notebook)

    def at(*place: object) -> str:
        return documents.where(notebook.data_file, data, place)

    yield Proof("the notebook shows all of the lesson", str(notebook.original), partial(_is_shown, notebook, held))
    if any(".button(" in source for source in notebook_file.sources(notebook.original, "code").values()):
        yield Proof("its buttons work", str(notebook.original), _buttons_work)
    for name, prediction in held.predictions.items():
        yield Proof(f"{name}: exactly one choice happens", at("predictions", name), partial(_one_choice, prediction))
    for name, exercise in held.all_exercises.items():
        key = next(key for key in ("exercises", "programs", "services") if name in getattr(held, key))
        card = partial(_marked, notebook, name, exercise)
        yield Proof(f"{name}: the starter fails", at(key, name, "starter"), partial(_fails, partial(card, False)))
        yield Proof(f"{name}: the solution passes", at(key, name, "solution"), partial(_passes, partial(card, True)))
    for name, myth in held.myths.items():
        if myth.claims or myth.code:
            yield Proof(f"{name}: the evidence holds", at("myths", name), partial(_has_evidence, myth))
    for number, incident in held.incidents.items():
        yield Proof(f"incident {number} happens", at("incidents", number, "shows"), partial(_happens, incident))
        for index, fix in enumerate(incident.fixes):
            what = f"incident {number}: fix {index + 1} {'works' if fix.cures else 'does not work'}"
            yield Proof(what, at("incidents", number, "fixes", index), partial(_cures, incident, index))


def holds(cited: CitedClaim) -> None:
    _confirmed(cited)


def _confirmed(cited: CitedClaim) -> Ledger:
    result = check_claim(cited.scenario, cited.claim, cited.client)
    _refute(result.problems)
    return result.ledger


def _played(plan: Plan) -> Ledger:
    run = play_undisturbed(lambda: Run(plan))
    assert run.ledger
    return run.ledger


def _refute(problems: list[str]) -> None:
    if problems:
        raise Refuted(" ".join(problems))


def _is_shown(notebook: Notebook, held: Material) -> None:
    """Whatever it does not show, a learner cannot finish."""
    name = notebook.name
    if (name, "") not in lesson.called:
        others = listing(f'Lesson("{other}")' for other, item in sorted(lesson.called) if not item)
        raise Refuted(f'It never calls Lesson("{name}"){others and f", only {others}"}, so it could never be done.')
    calls = {f"prediction/{each}": f'predict("{each}")' for each in held.predictions}
    calls |= {f"run/{each}": f'run("{each}")' for each in held.predictions}
    calls |= {f"exercise/{each}": f'check("{each}")' for each in held.all_exercises}
    calls |= {f"myth/{each}": f'myth("{each}")' for each in held.myths}
    calls |= {f"incident/{each}": f"incident({each})" for each in held.incidents}
    calls |= dict(
        ("design", "drill(design=True)") if q.design else ("drill", "drill()") for q in held.questions.values()
    )
    problems = [f"It never calls lesson.{call}." for item, call in calls.items() if (name, item) not in lesson.called]
    for each in held.all_exercises:
        card = lesson.newest.get((name, f"exercise/{each}"))
        if isinstance(card, ExerciseCard | TriedCard) and (card.problem or not card.untouched):
            problems.append(card.problem or f"What it hands to {each} is not the starter in the data file.")
    for cell, _, link in notebook_file.links(notebook.original):
        if program_files.ROOT in Path(link).parts[:1] and not Path(link).exists():
            problems.append(f"Cell {cell} links to {link}, which does not exist after the notebook has run.")
    _refute(problems)


def _buttons_work() -> None:
    buttons = [card for card in lesson.newest.values() if isinstance(card, ButtonCard)]
    for button in buttons:
        button.act("press", str(button.presses + 1))
        button.wait()
    _refute([f"{button.label}: {button.error}" for button in buttons if button.error])


def _one_choice(prediction: Prediction) -> str:
    ledger = _confirmed(cite(prediction.claim))
    happened = [choice.text for choice in prediction.choices if not choice.problems(ledger)]
    if len(happened) != 1:
        counts = ", ".join(f"{name} {count}" for name, count in asdict(ledger.counts()).items() if count)
        raise Refuted(f"The run matches {listing(map(repr, happened)) or 'no choice'}. Its counts are: {counts}.")
    return happened[0]


def _marked(notebook: Notebook, name: str, exercise: AnyExercise, solved: bool) -> tuple[bool, list[str]]:
    """Whether the learner's own card passes the starter or the solution, and what it says of each failed trial."""
    record = LessonRecord(ProgressFile(syllabus.current()), notebook)
    if isinstance(exercise, Exercise):
        if not isinstance(card := lesson.newest.get(key := (notebook.name, f"exercise/{name}")), ExerciseCard):
            raise Refuted("The notebook does not show this exercise.")
        if solved:
            if isinstance(solution := _solutions[key], BadInput):
                raise solution
            card = ExerciseCard(record, name, exercise, solution)
        passed = _passed(card)
        return passed, [" ".join(each.problems) for each in card.outcomes if each.problems]
    with TemporaryDirectory(prefix="kafka-lab-") as temporary, chdir(temporary):
        (folder := program_files.folder_of(notebook, name)).mkdir(parents=True)
        tried: TriedCard
        if isinstance(exercise, Program):
            program_files.supply(folder, exercise.starter | (exercise.solution if solved else {}))
            tried = ProgramCard(record, name, exercise)
        else:
            tried = ServiceCard(record, name, exercise)
            if solved:
                tried.files.assemble(None, folder)
        passed = _passed(tried)
    failed = (each for each in tried.marks if each.problems)
    said = [f"In {each.trial.name}: {' '.join(each.problems)}\n{each.cause}".strip() for each in failed]
    if isinstance(tried, ServiceCard) and not solved and tried.marks[0].problems and not tried.marks[0].result:
        raise Refuted(f"It does not run, so no trial shows a harm. {said[0]}")
    return passed, said


def _passed(card: HelpedCard) -> bool:
    card.act("check")
    passed = card.wait()
    if card.problem:
        raise Refuted(card.problem)
    return passed


def _fails(marked: Callable[[], tuple[bool, list[str]]]) -> str:
    passed, said = marked()
    if passed:
        raise Refuted("It passes every trial, so a learner has nothing to do. Add a trial that shows its harm.")
    return said[0].partition("\n")[0]


def _passes(marked: Callable[[], tuple[bool, list[str]]]) -> None:
    passed, said = marked()
    if not passed:
        raise Refuted("\n".join(said))


def _has_evidence(myth: Myth) -> None:
    if myth.code and myth.prints not in (printed := output_of(myth.code)):
        raise Refuted(f"The code does not print {myth.prints!r}. It prints:\n{printed[-1000:]}")
    for cited in map(cite, myth.claims):
        holds(cited)


def _happens(incident: Incident) -> None:
    ledger = _played(incident.plan(Answer()))
    _refute(incident.shows.problems(ledger))
    if not incident.problems(ledger):
        raise Refuted("With no fix, the run already meets `expect`, so every fix would seem to work.")


def _cures(incident: Incident, index: int) -> None:
    trial = incident.fixed(incident.fixes[index])
    problems = trial.problems(_played(trial.plan(Answer())))
    if incident.fixes[index].cures:
        _refute(problems)
    elif not problems:
        raise Refuted("This fix works. Add `cures: true` to it, and check its reply.")
