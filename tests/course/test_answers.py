"""Answers that a learner might write get the verdict that they deserve, and for the right reason.

`answers/` has a file for each lesson. An answer has a `cell`, or `settings` for `lesson.check`. A wrong one names a
trial that it `fails`, and a pattern for what the card `says` there. `in_ci: true` brings it into CI.
"""

import re
from pathlib import Path

import pytest
from built_in import COURSE, material_of
from course.marking import check, describe, problems
from ruamel.yaml import YAML

from kafka_lab.course import answers

WRITTEN = {
    file.stem: YAML(typ="safe").load(file) for file in sorted(Path(__file__).with_name("answers").glob("*.yaml"))
}
EXERCISES = [(each.name, name) for each in COURSE.notebooks for name in material_of(each.name).exercises]


def cell_of(exercise, answer):
    return answer.get("cell") or f"lesson.check({exercise!r}, **{answer['settings']!r})"


def every(wrong):
    cases = [
        pytest.param(
            lesson,
            exercise,
            answer,
            id=f"{lesson}:{exercise}:{name}",
            marks=pytest.mark.full if answer.get("in_ci") else pytest.mark.slow,
        )
        for lesson, exercises in WRITTEN.items()
        for exercise, named in exercises.items()
        for name, answer in named.items()
        if ("fails" in answer) == wrong
    ]
    return pytest.mark.parametrize(("lesson", "exercise", "answer"), cases)


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_each_exercise_has_wrong_answers_and_a_right_one_of_its_own(lesson, name):
    exercise, written = material_of(lesson).exercises[name], WRITTEN[lesson][name].values()
    wrong = sum("fails" in each for each in written)
    assert 3 <= wrong < len(written)
    own = [answers.of_cell(exercise, cell) for cell in (exercise.starter, exercise.solution)]
    for each in written:
        answer = answers.of_cell(exercise, cell_of(name, each))
        assert not any(answers.same(answer, other) for other in own)
        for trial in filter(None, [*exercise.trials, exercise.crash_map]):
            trial.plan(answer)


@every(wrong=True)
def test_a_wrong_answer_fails(lesson, exercise, answer):
    card = check(lesson, exercise, cell_of(exercise, answer))
    assert re.search(answer["says"], problems(card, answer["fails"])), describe(card)


@every(wrong=False)
def test_a_right_answer_passes(lesson, exercise, answer):
    card = check(lesson, exercise, cell_of(exercise, answer))
    assert card.wait() is True, describe(card)
