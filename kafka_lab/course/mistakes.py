"""Finds what is wrong in a course without running any of it. Each message names a file and a line."""

import ast
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from kafka_lab.course import copies, material, notebook_file, program_files, words
from kafka_lab.course.material import Exercise, Incident, Material, Prediction
from kafka_lab.course.programs import ServiceExercise
from kafka_lab.course.service_files import ServiceFiles
from kafka_lab.course.syllabus import LESSONS, Course, Notebook
from kafka_lab.course.tracked_files import Content
from kafka_lab.course.trials import Answer, Trial, cite
from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.history.brokers import KAFKA
from kafka_lab.runtime.course_folder import MANIFEST
from kafka_lab.scenarios import documents, library
from kafka_lab.scenarios.documents import Misplaced
from kafka_lab.scenarios.settings import SECTIONS
from kafka_lab.scenarios.values import find
from kafka_lab.services.files import read_service

_PICTURE = re.compile(rb"!\[[^\]]*\]\((?!https?:|data:)")
Place = list[object]
Check = tuple[Place, Callable[[], object]]
"""It raises BadInput for a mistake at that place, or Misplaced for one at a place under it."""


def in_course(course: Course) -> list[str]:
    """The course has to be the one in use."""
    found = list(_in_other_files(course))
    copied = {*copies.other_files(course), *(each.file for each in (*course.notebooks, *course.others))}
    for notebook in course.own:
        try:
            found += [*_in_links(course, notebook, copied), *in_data_file(notebook)]
        except BadInput as error:
            found.append(str(error))
    # A scenario that cannot be read is named once, and not again for each citation.
    return [each for each in dict.fromkeys(found) if not any(other != each and other in each for other in found)]


def in_data_file(notebook: Notebook) -> Iterator[str]:
    """Raises BadInput if the file cannot be read at all."""
    held, data = material.read(notebook)
    for place, check in _checks(held, notebook):
        try:
            check()
        except BadInput as error:
            yield f"{documents.where(notebook.data_file, data, place)}: {error}"
        except Misplaced as error:
            yield f"{documents.where(notebook.data_file, data, [*place, *error.path])}: {error.cause}"


def _in_other_files(course: Course) -> Iterator[str]:
    readers: list[Callable[[], object]] = [partial(words.own_words, course)]
    for read in readers + [partial(library.load, name) for name, _ in library.course_files()]:
        try:
            read()
        except BadInput as error:
            yield str(error)
    names = [each.name for each in course.own]
    for path in filter(Path.is_file, sorted(course.folder.glob(f"{LESSONS}/[!.]*.y*ml"))):
        content = Content(path.read_bytes())
        if not path.with_suffix(".ipynb").exists() and copies.is_data(path.name, content):
            yield f"{path}, line 1: no notebook has this data file's name.{did_you_mean(path.stem, names)}"
        for number, line in enumerate(content.data.splitlines() if path.stem in names else (), 1):
            if _PICTURE.search(line):
                yield f"{path}, line {number}: a card cannot show a picture from a file. Put it in the notebook's text."


def _in_links(course: Course, notebook: Notebook, copied: Collection[str]) -> Iterator[str]:
    """A link into `programs` is followed once the notebook has run, since its cells write the files there."""
    for cell, line, link in notebook_file.links(notebook.original):
        file, where = posixpath.normpath(link), f"{notebook.original}, cell {cell}, line {line}"
        if file.startswith(f"{program_files.ROOT}/") or any(f"{each}/".startswith(f"{file}/") for each in copied):
            continue
        if file.startswith("..") or (course.folder / LESSONS / file).exists():
            advice = f"List it in {MANIFEST}." if file.endswith(".ipynb") else f"Put it in the folder {LESSONS}."
            yield f"{where}: a learner gets no copy of {link}. {advice}"
        else:
            yield f"{where}: there is no {LESSONS}/{file}.{did_you_mean(file, copied)}"


def _checks(held: Material, notebook: Notebook) -> Iterator[Check]:
    for name, prediction in held.predictions.items():
        yield ["predictions", name, "claim"], partial(_plays, prediction.claim)
        yield ["predictions", name, "choices"], partial(_choices, prediction)
    for name, exercise in held.exercises.items():
        yield ["exercises", name], partial(_exercise, name, exercise)
        for index, trial in enumerate(exercise.trials):
            yield ["exercises", name, "trials", index, "claim"], partial(_trial, trial)
    for name, service in held.services.items():
        yield ["services", name], partial(_service, notebook, service)
    for key, items in (("myths", held.myths), ("questions", held.questions)):
        for name, item in items.items():
            for index, reference in enumerate(item.claims):
                yield [key, name, "claims", index], partial(_plays, reference)
    for number, incident in held.incidents.items():
        yield ["incidents", number], partial(_incident, incident, held)


def _plays(reference: str) -> None:
    cite(reference).plan()


def _trial(trial: Trial) -> None:
    if not trial.steps:
        raise BadInput("A trial needs a scenario with steps, and this one has only buttons.")


def _choices(prediction: Prediction) -> None:
    for index, choice in enumerate(prediction.choices):
        if choice.text in [each.text for each in prediction.choices[:index]]:
            raise Misplaced([index], "two choices have this text.")
        if not (choice.expect or choice.events or choice.never) and choice.settles:
            raise Misplaced([index], "every run would match this choice. Add, for example, `expect: {lost: 0}`.")


def _exercise(name: str, exercise: Exercise) -> None:
    for index, key in enumerate(exercise.may_change):
        try:
            if key not in (*SECTIONS, "producer_app", "consumer_app") and find(key).key != key:
                raise BadInput(f"Write this setting as {find(key).key}.")
        except BadInput as error:
            raise Misplaced(["may_change", index], error) from None
    for key, cell in (("starter", exercise.starter), ("solution", exercise.solution)):
        try:
            ast.parse(TransformerManager().transform_cell(cell))  # type: ignore[no-untyped-call]
        except (SyntaxError, ValueError) as error:
            raise Misplaced([key], f"the {key} is not valid Python: {error}.".replace("<unknown>, ", "its ")) from None
        if (checked := material.exercises_checked_in(cell)) and name not in checked:
            raise Misplaced([key], f'the {key} checks {checked[0]}. It has to call lesson.check("{name}", ...).')


def _service(notebook: Notebook, exercise: ServiceExercise) -> None:
    files = ServiceFiles(notebook.folder, exercise)
    if not files.file.is_file():
        raise Misplaced(["service"], f"there is no file {files.file}. The path starts at the course's folder.")
    if files.file.parent == notebook.folder or files.file.is_relative_to(notebook.folder / LESSONS):
        raise Misplaced(["service"], "a learner gets a copy of the service's whole folder, so give it one in services.")
    if not files.solution_folder.is_dir():
        raise Misplaced(["solution"], f"there is no folder {files.solution_folder}, with the files that it changes.")
    if files.solution_folder.is_relative_to(notebook.folder / LESSONS) or files.file.is_relative_to(
        files.solution_folder
    ):
        raise Misplaced(["solution"], "put the solution in a folder of its own, such as one in solutions.")
    in_the_course = files.solution_folder.is_relative_to(notebook.folder)  # A course inside a service is not copied.
    if files.solution_folder.is_relative_to(folder := files.file.parent) and not (
        in_the_course and notebook.folder.is_relative_to(folder)
    ):
        raise Misplaced(["solution"], "a learner gets a copy of the service's whole folder, so move this out of it.")
    if not files.solution:
        raise Misplaced(["solution"], f"no file in {exercise.solution} differs from the service's.")
    for index, name in enumerate(exercise.given):
        if name not in files.starter:
            raise Misplaced(["given", index], f"the service has no file {name}.{did_you_mean(name, files.starter)}")
        if name in files.solution:
            raise Misplaced(["given", index], f"the solution changes {name}, so a learner has to be able to.")
    read_service(files.file)


def _incident(incident: Incident, held: Material) -> None:
    if incident.cause not in held.causes:
        raise Misplaced(["cause"], f"`causes` has no {incident.cause}.{did_you_mean(incident.cause, held.causes)}")
    if not any(fix.cures for fix in incident.fixes):
        raise Misplaced(["fixes"], "no fix has `cures: true`, so a learner could not resolve the incident.")
    plan = incident.plan(Answer())
    if plan.scenario.broker != KAFKA.name or "stage" in plan.setup.roles or plan.setup["topic.partitions"] != "1":
        raise BadInput("An incident's logs and graphs show one Kafka partition, with a producer and a consumer.")
    for index, fix in enumerate(incident.fixes):
        try:
            incident.fixed(fix).plan(Answer())
        except BadInput as error:
            raise Misplaced(["fixes", index], error) from None
