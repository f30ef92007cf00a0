"""The learner's copies, across upgrades."""

import json

import pytest
import written_course
from built_in import COURSE, LESSONS_FOLDER
from terminal import kafka_lab
from written_course import notebook

from kafka_lab.course import copies, notebook_file, syllabus
from kafka_lab.errors import LabError

ACKS, ORDER, DISK = "04-acks.ipynb", "06-order.ipynb", "08-the-disk.ipynb"


@pytest.fixture
def release(tmp_path):
    """Gives a version of a course whose lessons all hold one text."""

    def install(text, *names):
        files = {f"lessons/{name}": notebook(text) for name in names}
        return written_course.course(tmp_path / "course", files, [name.removesuffix(".ipynb") for name in names])

    return install


@pytest.fixture
def target(tmp_path):
    return tmp_path / "my course" / "kafka-lessons"


def held(folder):
    texts = {file.name: file.read_text() for file in folder.glob("*.ipynb")}
    return {name: json.loads(text)["cells"][0]["source"] if text[0] == "{" else text for name, text in texts.items()}


def test_an_upgrade_adds_and_replaces_all_but_what_the_learner_changed(release, target):
    old = release("old", ACKS, ORDER, DISK)
    assert copies.copy_lessons(old, target) == []
    (target / ACKS).write_text("mine")
    (target / ORDER).unlink()
    (target / "notes.ipynb").write_text("my notes")
    assert copies.copy_lessons(old, target) == []
    new = release("new", ACKS, ORDER, DISK, "09-commits.ipynb")
    for _ in range(2):
        assert copies.copy_lessons(new, target) == [ACKS]
        assert held(target) == {
            **{ACKS: "mine", "notes.ipynb": "my notes"},
            **{ORDER: "new", DISK: "new", "09-commits.ipynb": "new"},
        }


@pytest.mark.parametrize("record", ["", "{", "[]", '{"copied": 3}'])
def test_with_a_damaged_record_nothing_is_overwritten(release, target, record):
    copies.copy_lessons(release("old", ACKS), target)
    (target / ".kafka-lab.json").write_text(record)
    assert copies.copy_lessons(release("new", ACKS), target) == [ACKS]
    assert held(target) == {ACKS: "old"}


def test_a_fresh_copy_goes_beside_the_learner_s_and_ends_the_reminder(release, target):
    copies.copy_lessons(release("old", ACKS), target)
    (target / ACKS).write_text("mine")
    new = release("new", ACKS)
    copies.fresh_copy(new, new.find("4"), target).write_text("mine too")
    copies.fresh_copy(new, new.find(target / ACKS), target)
    assert copies.copy_lessons(new, target) == []
    assert held(target) == {ACKS: "mine", "04-acks-fresh.ipynb": "mine too", "04-acks-fresh-2.ipynb": "new"}


def test_a_fresh_copy_of_no_lesson_is_refused(tmp_path):
    assert "Did you mean 04-acks?" in kafka_lab("fresh", "04-aks", status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_place_that_cannot_be_written_is_named(release, target):
    target.parent.write_text("a file")
    with pytest.raises(LabError, match=r"Cannot copy the lessons to .*my course"):
        copies.copy_lessons(release("old", ACKS), target)


@pytest.mark.full
def test_the_command_finds_the_folder_from_outside_and_from_inside(target):
    copies.copy_lessons(COURSE, target)
    kafka_lab("fresh", "18", cwd=target.parent)
    kafka_lab("fresh", "18", cwd=target)
    kafka_lab("fresh", "kafka-lessons/18-capstone.ipynb", cwd=target.parent)
    original = (LESSONS_FOLDER / "18-capstone.ipynb").read_text()
    assert [file.read_text() for file in target.glob("18-capstone*")] == [original] * 4


def test_a_learner_gets_the_pictures_but_no_data_file_draft_or_output(tmp_path, target):
    saved = json.loads(notebook("lesson.run('x')", metadata={"kernelspec": {"name": "conda-ours"}, "widgets": {}}))
    saved["cells"][0] |= {"execution_count": 3, "outputs": [{"output_type": "stream", "text": "the answer"}]}
    files = {"intro.ipynb": json.dumps(saved), "intro.yaml": "", "img/a b.svg": "<svg/>", "settings.yaml": "a: 1"}
    files |= {"draft.ipynb": notebook(), "programs/intro-x/solved.py": "", ".ipynb_checkpoints/a": ""}
    backups = ("intro.yaml~", "intro.yaml.orig", "intro copy.yaml", ".intro.yaml.swp", "old/intro.yml", "draft.yml")
    files |= dict.fromkeys(backups, "exercises: {}") | {"old/intro.ipynb": notebook(), "intro.ipynb.bak": ""}
    course = written_course.course(tmp_path / "course", {f"lessons/{name}": text for name, text in files.items()})
    copies.copy_lessons(course, target)
    got = {path.relative_to(target).as_posix() for path in target.rglob("[!.]*.*") if path.parent.name != copies.OTHERS}
    assert got == {"intro.ipynb", "img/a b.svg", "settings.yaml"} and not list(target.glob("*.swp"))
    copy = (target / "intro.ipynb").read_text()
    assert "the answer" not in copy and "conda-ours" not in copy and "widgets" not in copy


def test_every_link_between_lessons_works_in_a_team_s_course(tmp_path, target):
    files = {
        "lessons/intro.ipynb": notebook(
            "# See [acks](04-acks.ipynb) and [order](./06-order.ipynb#keys) [a][r]\n\n[r]: 09-commits.ipynb"
        )
    }
    course = written_course.course(tmp_path / "course", files, paths="paths: {all: [intro, 04-acks]}")
    copies.copy_lessons(course, target)
    assert {file.name for file in target.glob("*.ipynb")} == {"intro.ipynb", ACKS}
    links = [file.parent / link for file in target.rglob("*.ipynb") for _, _, link in notebook_file.links(file)]
    assert len(links) > 100 and [link for link in links if not link.is_file()] == []


def test_courses_of_one_name_get_folders_of_their_own(tmp_path):
    teams = [written_course.course(tmp_path / id, name="kafka", id=id) for id in ("a1", "b2")]
    for course in (*teams, COURSE):
        copies.copy_lessons(course, copies.lessons_folder(course, tmp_path))
    folders = [copies.lessons_folder(course, tmp_path) for course in (*teams, COURSE)]
    assert [folder.name for folder in folders] == ["kafka-a1-lessons", "kafka-b2-lessons", "kafka-lessons"]
    assert [syllabus.current(folder) for folder in folders] == [*teams, COURSE]
    inside = written_course.course(tmp_path / "team-lessons")
    assert copies.lessons_folder(inside, tmp_path).name == "team-a1-lessons"
