"""The cluster agrees with every lesson's data file."""

import pytest
from built_in import COURSE, material_of
from course.marking import check, describe, problems

from kafka_lab.course import answers
from kafka_lab.course.cards.claims import output_of
from kafka_lab.runner.claims import figures

LESSONS = {each.name: material_of(each.name) for each in COURSE.notebooks}
EXERCISES = {f"{lesson}:{name}": (lesson, name) for lesson in LESSONS for name in LESSONS[lesson].exercises}
MYTHS = {f"{lesson}:{name}": myth for lesson in LESSONS for name, myth in LESSONS[lesson].myths.items() if myth.code}
every_exercise = pytest.mark.parametrize(("lesson", "name"), EXERCISES.values(), ids=EXERCISES)


@every_exercise
def test_starter_and_solution_are_allowed_answers(lesson, name):
    exercise = LESSONS[lesson].exercises[name]
    starter, solution = (answers.of_cell(exercise, cell) for cell in (exercise.starter, exercise.solution))
    assert not answers.same(starter, solution)
    for trial in filter(None, [*exercise.trials, exercise.crash_map]):
        trial.plan(starter)
        trial.plan(solution)


@pytest.mark.full
@every_exercise
def test_the_starter_fails(lesson, name):
    assert problems(check(lesson, name, LESSONS[lesson].exercises[name].starter))


@pytest.mark.full
@every_exercise
def test_the_solution_passes(lesson, name):
    card = check(lesson, name, LESSONS[lesson].exercises[name].solution)
    assert card.wait() is True, describe(card)


@pytest.mark.full
def test_each_of_the_capstone_s_faults_does_its_own_harm_to_the_starter():
    card = check("18-capstone", "order-service", LESSONS["18-capstone"].exercises["order-service"].starter)
    harms = ("lost.broker", "duplicated.producer", "lost.producer", "lost.consumer", "lost.consumer")
    assert problems(card, len(harms))
    for harm, played in zip(harms, card.results, strict=True):
        assert figures(played.ledger)[harm] > 0, played.history


@pytest.mark.full
@pytest.mark.parametrize("myth", MYTHS.values(), ids=MYTHS)
def test_a_real_client_or_broker_answers_as_the_myth_says(myth):
    assert myth.prints in output_of(myth.code)
