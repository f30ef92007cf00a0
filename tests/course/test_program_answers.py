"""The cluster marks whole programs as they deserve: each starter, each solution, and what a learner might write.

`answers/programs/` has a file for each lesson. An answer starts from the solution, or with `from: starter` from the
starter. Its `files` replace whole files, and `replace` maps a text that occurs once in them to another. A wrong one
names a trial that it `fails`, by its name or its number from 1, and a pattern for what the card `says` there. The
answer `starter` is the unchanged starter, and `solution` the solution. `in_ci: true` brings an answer into CI.
"""

import re
import time
from pathlib import Path

import pytest
from built_in import COURSE, material_of
from ruamel.yaml import YAML

from kafka_lab.course import Lesson, program_files
from kafka_lab.services import files

FILES = sorted((Path(__file__).parent / "answers" / "programs").glob("*.yaml"))
WRITTEN = {file.stem: YAML(typ="safe").load(file) for file in FILES}
PROGRAMS = [(each.name, name) for each in COURSE.notebooks for name in material_of(each.name).programs]


def files_of(program, name, answer):
    from_starter = name == "starter" or answer.get("from") == "starter"
    texts = program.starter | ({} if from_starter else program.solution) | answer.get("files", {})
    for old, new in answer.get("replace", {}).items():
        assert sum(text.count(old) for text in texts.values()) == 1, (name, old)
        texts = {file: text.replace(old, new) for file, text in texts.items()}
    return texts


def write(folder, texts):
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        (folder / file).write_text(text)


def describe(card):
    lines = [
        f"{mark.trial.name}: {mark.problems} {mark.undecided} {mark.result and mark.result.history}\n{mark.output}"
        for mark in card.marks
    ]
    return "\n".join([*lines, card.problem])


@pytest.fixture
def card(lesson, exercise, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = files_of(material_of(lesson).programs[exercise], name, WRITTEN[lesson][exercise][name])
    write(program_files.folder_of(COURSE.find(lesson), exercise), texts)
    card = Lesson(lesson).check(exercise)
    if name == "starter":
        assert not card.busy
        card.act("check")
    return card


def every(wrong):
    cases = [
        pytest.param(
            lesson,
            exercise,
            name,
            id=f"{lesson}:{exercise}:{name}",
            marks=pytest.mark.full if answer.get("in_ci") else pytest.mark.slow,
        )
        for lesson, exercises in WRITTEN.items()
        for exercise, named in exercises.items()
        for name, answer in named.items()
        if ("fails" in answer) == wrong
    ]
    return pytest.mark.parametrize(("lesson", "exercise", "name"), cases)


@pytest.mark.parametrize(("lesson", "exercise"), PROGRAMS)
def test_each_program_has_wrong_answers_and_a_right_one_of_its_own(lesson, exercise, tmp_path):
    program, written = material_of(lesson).programs[exercise], WRITTEN[lesson][exercise]
    assert "fails" in written["starter"] and "fails" not in written["solution"]
    others = [answer for name, answer in written.items() if name not in ("starter", "solution")]
    assert 3 <= sum("fails" in answer for answer in others) < len(others)
    texts = [files_of(program, name, answer) for name, answer in written.items()]
    assert not any(program_files.same(one, other) for at, one in enumerate(texts) for other in texts[:at])
    write(tmp_path, program.fixed | program.starter)
    assert files.load(tmp_path / "service.yaml").effects


@every(wrong=True)
def test_a_wrong_program_fails(lesson, exercise, name, card):
    answer = WRITTEN[lesson][exercise][name]
    fails = answer["fails"]
    at = fails - 1 if isinstance(fails, int) else [trial.name for trial in card.program.trials].index(fails)
    while card.busy and len(card.marks) <= at:
        time.sleep(0.05)
    card.act("stop")
    assert card.wait() is False and len(card.marks) > at, describe(card)
    mark = card.marks[at]
    assert mark.problems and re.search(answer["says"], "\n".join([*mark.problems, mark.output])), describe(card)


@every(wrong=False)
def test_a_right_program_passes(lesson, exercise, name, card):
    assert card.wait() is True, describe(card)
