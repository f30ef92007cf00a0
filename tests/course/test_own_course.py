"""A team's course: which one is in use, what its names mean, and whose progress is whose."""

import json
import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest
import written_course
from built_in import COURSE, progress
from nbclient import NotebookClient
from terminal import as_json, kafka_lab
from written_course import MANIFEST, change, notebook

from kafka_lab.course import Lesson, copies, mistakes, new_course, program_files, syllabus
from kafka_lab.course.progress import ProgressFile
from kafka_lab.errors import BadInput
from kafka_lab.scenarios import library

ROOT = Path(__file__).parents[2]


def in_docs(page, containing):
    blocks = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    return next(block for block in blocks if containing in block)


@pytest.mark.parametrize("name", ["payments", "Zoë's café: 2027", "2027", "kafka", "a/b/null", "..."])
def test_a_new_course_has_no_mistake_whatever_it_is_called(tmp_path, monkeypatch, name):
    new_course.write(tmp_path / name)
    monkeypatch.chdir(tmp_path / name)
    course = syllabus.current()
    assert (course.title, mistakes.in_course(course)) == (Path(name).name, [])
    assert copies.lessons_folder(course, tmp_path) not in (tmp_path / "kafka-lessons", course.folder)


def test_a_new_course_replaces_nothing(team):
    before = (team / MANIFEST).read_text()
    assert "is not empty" in kafka_lab("course", "new", team, status=2).stderr
    assert (team / MANIFEST).read_text() == before


@pytest.mark.full
def test_the_built_in_course_passes_the_same_reading():
    assert "no mistake" in kafka_lab("course", "check", COURSE.folder, "--dry-run").stdout


def test_the_examples_in_the_docs_read(team):
    (team / MANIFEST).write_text(in_docs("your-own-course.md", "paths:"))
    data = in_docs("your-own-course.md", "services:") + in_docs("writing-lessons.md", "incidents:")
    (team / "lessons/lost-refunds.yaml").write_text(data + in_docs("writing-lessons.md", "predictions:"))
    assert mistakes.in_course(syllabus.current()) == []
    assert "Some customers were never charged" in repr(Lesson("lost-refunds").incident(1))


def test_its_lessons_scenarios_and_words_are_used_by_name(team):
    lesson = Lesson("lost-refunds")
    assert "pay back" in lesson.words("Refunds", "ISR").data
    assert "The consumer commits a batch" in repr(lesson.claims("refunds-crash/harm", "leader-dies/harm"))
    assert re.search(r"00 Start here.*09 Commits.*The refunds", repr(lesson.paths()), re.DOTALL)
    assert "75 minutes" in repr(lesson.paths())
    change(team / "scenarios/refunds-crash.yaml", "The refund service crashed.", "Edited.")
    assert library.load("refunds-crash").question.startswith("Edited.")
    with pytest.raises(BadInput, match=r"Did you mean refunds-crash\?"):
        library.load("refund-crash")


@pytest.mark.full
def test_listing_it_shows_it_and_runs_none_of_its_code(team, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    change(team / "lessons/lost-refunds.yaml", "      def refunds(", f"      {trap}\n      def refunds(")
    (team / "lessons/lost-refunds.ipynb").write_text(notebook(f'{trap}\nlesson.check("move-the-commit")'))
    for name in ("sitecustomize.py", "json.py", "services/refunds/refunds.py"):
        (team / name).write_text(trap)
    ProgressFile(syllabus.current()).open_lesson("lost-refunds", [])
    listed = as_json("--course", team, "list", cwd=tmp_path)
    assert listed["course"]["scenarios"] == ["refunds-crash"] == [each["name"] for each in listed["scenarios"]][-1:]
    assert "lost-refunds" in kafka_lab("list", "--course", team / MANIFEST, cwd=tmp_path).stdout
    assert as_json("progress", "--course", "payments-lessons", cwd=tmp_path)["count"] == {"done": 1, "total": 3}
    kafka_lab("progress", "--export", "mine.json", "--name", "A")
    kafka_lab("course", "check", team, "--dry-run")
    assert not (tmp_path / "ran").exists()


def test_each_course_has_its_own_progress_wherever_it_is_moved(team, tmp_path, monkeypatch):
    new_course.write(twin := tmp_path / "other team" / "payments")
    card = Lesson("09").predict(next(iter(Lesson("09")._material.predictions)))
    monkeypatch.chdir(twin)
    card.act("choose", "1")
    assert ProgressFile(syllabus.current()).entries("09-commits") == progress.entries("09-commits") == {}
    assert ProgressFile(syllabus.load(team.rename(tmp_path / "moved"))).entries("09-commits")
    assert "--course FOLDER" in kafka_lab("progress", cwd=tmp_path / "payments-lessons", status=2).stderr


@pytest.mark.full
def test_the_option_beats_the_folder_and_the_folder_beats_the_variable(team, tmp_path):
    other = written_course.course(tmp_path / "other")
    environment = os.environ | {"KAFKA_LAB_COURSE": str(other.folder)}
    Lesson("lost-refunds")
    assert as_json("progress", env=environment, cwd="programs")["course"] == "payments"
    assert as_json("progress", env=environment, cwd=tmp_path)["course"] == "team"
    assert as_json("progress", "--course", other.folder)["course"] == "team"
    assert f"add --course {team}" in kafka_lab("progress", cwd=tmp_path).stdout


def test_a_manifest_in_a_folder_that_anybody_can_write_to_is_not_used(tmp_path):
    written_course.course(tmp_path / "shared").folder.chmod(0o1777)
    assert syllabus.current(tmp_path / "shared" / "mine") == COURSE


@pytest.mark.parametrize("path", ["ours/04-acks", "ours/04-acks.ipynb", "./04-acks", "04-acks.ipynb", "../x/04"])
def test_a_path_never_opens_the_built_in_lesson_of_its_name(tmp_path, monkeypatch, path):
    monkeypatch.chdir(
        written_course.write(tmp_path, dict.fromkeys(["ours/04-acks.ipynb", "04-acks.ipynb"], notebook()))
    )
    with pytest.raises(BadInput, match="is not a lesson of this course"):
        Lesson(path)


def test_a_team_s_lesson_with_a_built_in_name_is_the_team_s(tmp_path, monkeypatch):
    myth = "myths: {ours: {says: Ours., explain: It is., source: 'https://example.org'}}"
    course = written_course.course(tmp_path / "team", {"lessons/04-acks.yaml": myth}, ["04-acks", "04-more"])
    with pytest.raises(BadInput, match=f"kafka-lab --course {course.folder}"):
        Lesson(str(course.folder / "lessons/04-acks.ipynb"))
    monkeypatch.chdir(course.folder / "lessons")
    assert "Ours." in repr(Lesson("04-acks.ipynb").myth("ours"))
    with pytest.raises(BadInput, match="04 can be 04-acks or 04-more"):
        Lesson("04")
    (course.folder / "lessons/06-order.ipynb").write_text(notebook())
    with pytest.raises(BadInput, match="list it under `lessons`"):
        Lesson("06-order")


MISTAKES = [
    (MANIFEST, "title:", "titel:", "Did you mean title?"),
    (MANIFEST, "minutes: 25", "minutes: soon", "minutes cannot be 'soon'"),
    (MANIFEST, 'name: "payments"', "name: Our course", "cannot be a name"),
    (MANIFEST, 'name: "payments"', "format: 2\nname: payments", "Upgrade it"),
    (MANIFEST, "  lost-refunds:", "  lost-refund:", "Did you mean lost-refunds?"),
    (MANIFEST, "  lost-refunds:", "  04-acks:", "put it only in a path"),
    (MANIFEST, "- 09-commits", "- 09", "Did you mean 09-commits?"),
    (MANIFEST, "- 09-commits", "- lessons/09-commits.ipynb", "whole names, and not files"),
    (MANIFEST, "- 09-commits", "- 00-start-here", "twice"),
    (MANIFEST, "    minutes", "\tminutes", "has a tab"),
    ("glossary.yaml", "refund: Money", "other:\nrefund: Money", "needs its meaning"),
    ("scenarios/refunds-crash.yaml", "- kill: consumer", "- kill: consumr", "Did you mean consumer?"),
    ("services/refunds/service.yaml", "  topic:", "  topics:", "Did you mean topic?"),
    ("lessons/lost-refunds.ipynb", ' "cells"', '<<<<<<< HEAD\n "cells"', "merge conflict"),
    *(
        ("lessons/lost-refunds.yaml", *mistake)
        for mistake in [
            ("claim: refunds-crash/harm", "claim: refund-crash/harm", "Did you mean refunds-crash?"),
            ("- claim: refunds-crash/harm", "- claim: refunds-crash/loss", "no claim called 'loss'"),
            ("refunds-crash/commit-after]", "refunds-crash]", "A claim is cited as"),
            ("expect: {lost: 1..}", "expect: {lots: 1..}", "cannot expect lots"),
            ("text: Some refunds are paid twice.", "text: Every refund is paid once.", "two choices"),
            ("may_change: [consumer_app]", "may_change: [acks]", "needs a section"),
            ("solution: |\n      def refunds(", "solution: |\n      def refunds((", "not valid Python"),
            (
                "solution: |\n",
                "solution: |\n      lesson.check('other')\n    starter: |\n",
                "the solution checks other",
            ),
            ("ask: The service", "ask: See ![](a.png). The service", "cannot show a picture"),
            ("questions:", "incidents: {first: {}}\nquestions:", "An incident has a number"),
            ("  move-the-commit:", "  move-it:", 'no cell that calls lesson.check("move-it"'),
            ("service: services/refunds/service.yaml", "service: services/refunds", "there is no file"),
            ("solution: solutions/refunds", "solution: services/refunds", "a folder of its own"),
            ("trials: [no-fault, crash,", "trials: [no-fault, crashes,", "Did you mean crash?"),
            ("trials: [no-fault, crash,", "given: refunds.py\n    trials: [crash,", "the solution changes refunds.py"),
        ]
    ),
]


@pytest.mark.parametrize(("file", "old", "new", "cause"), MISTAKES, ids=[each[-1] for each in MISTAKES])
def test_a_mistake_is_named_once_with_its_file_and_line(team, file, old, new, cause):
    line = change(team / file, old, new)
    try:
        [found] = mistakes.in_course(syllabus.current())
    except BadInput as error:
        found = str(error)
    assert f"{team / file}, line {line}: " in found and cause in found


def test_a_path_does_not_pass_over_a_notebook_that_is_not_listed(team):
    (team / "lessons/09-commits.ipynb").write_text(notebook())
    with pytest.raises(BadInput, match=r"line \d+: lessons/09-commits.ipynb exists, but"):
        syllabus.current()


@pytest.mark.full
def test_the_check_names_every_mistake_before_it_runs_anything(team):
    shutil.copy(team / "scenarios/refunds-crash.yaml", team / "scenarios/leader-dies.yml")
    shutil.copy(team / "lessons/lost-refunds.yaml", team / "lessons/lost-refund.yaml")
    change(team / "lessons/lost-refunds.ipynb", "09-commits.ipynb", "09-commit.ipynb")
    change(team / "lessons/lost-refunds.ipynb", "Why?", "![](../map.png)")
    said = kafka_lab("course", "check", team, status=2).stderr
    assert "4 mistakes" in said and "Checking" not in said
    for part in ("a built-in scenario", "lost-refund.yaml, line 1", "cell 6, line 3", "no copy of ../map.png"):
        assert part in said


def test_a_learner_who_opens_a_broken_lesson_is_told_where_it_is_broken(team):
    line = change(team / "lessons/lost-refunds.yaml", "claim: refunds-crash/harm", "claim: gone/harm")
    with pytest.raises(BadInput, match=rf"lost-refunds\.yaml, line {line}: There is no scenario 'gone'"):
        Lesson("lost-refunds")


def test_a_manifest_as_an_editor_on_windows_saves_it(team):
    before = syllabus.current()
    (team / MANIFEST).write_bytes((team / MANIFEST).read_text().replace("\n", "\r\n").encode("utf-16"))
    assert syllabus.current() == before


def test_a_starter_may_be_in_any_style(team):
    cell = """
        from kafka_lab.course import Lesson
        mine = Lesson(name="lost-refunds")
        def loop(consumer, process): ...
        card = mine.check(name='move-the-commit', consumer_app=loop)
        passed = card.wait()
    """
    (team / "lessons/lost-refunds.ipynb").write_text(notebook("# lesson.check('move-the-commit')", cell))
    names = {"__name__": "__main__"}
    exec(json.loads(notebook(cell))["cells"][0]["source"], names)
    assert names["card"].untouched and not names["passed"]


def test_a_copy_of_a_built_in_lesson_reads_the_files_that_its_cells_write(tmp_path):
    files = {f"lessons/{file.name}": file.read_text() for file in COURSE.folder.glob("lessons/21-*")}
    course = written_course.course(tmp_path, files, ["21-real-clients"])
    assert program_files.folder_of(course.find("21"), "shutdown") == Path("programs/21-shutdown")


@pytest.mark.full
def test_a_helper_in_another_cell_is_part_of_the_answer(team):
    helper = "def handle(message, process):\n    {}"
    loop = "def loop(consumer, process):\n    handle(consumer.poll(), process)"
    check = 'print(lesson.check("move-the-commit", consumer_app=loop).untouched)'
    (team / "lessons/lost-refunds.ipynb").write_text(notebook(check))
    setup = """
        from kafka_lab.course import Lesson
        from kafka_lab.course.cards.exercise import ExerciseCard
        ExerciseCard.on_check = lambda card, value: None  # Only whether it would be marked matters here.
        lesson = Lesson("lost-refunds")
    """
    cells = (setup, helper.format("pass"), loop, check, check, helper.format("process(message)"), check)
    executed = NotebookClient(nbformat.reads(notebook(*cells), 4), kernel_name="python3").execute()
    assert "".join(each.text for cell in executed.cells for each in cell.outputs).split() == ["True", "True", "False"]
