"""The learner's copies, across upgrades."""

import pytest
from terminal import kafka_lab

from kafka_lab.course import copies, syllabus
from kafka_lab.errors import BadInput, LabError

ACKS, ORDER, DISK = "04-acks.ipynb", "06-order.ipynb", "08-the-disk.ipynb"


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Installs a release whose lessons all hold one text."""
    originals = tmp_path / "originals"
    originals.mkdir()
    monkeypatch.setattr(syllabus, "originals", lambda: originals)

    def install(text, *names):
        for name in names:
            (originals / name).write_text(text)

    return install


@pytest.fixture
def target(tmp_path):
    return tmp_path / "my course" / "kafka-lessons"


def held(folder):
    return {file.name: file.read_text() for file in folder.glob("*.ipynb")}


def test_an_upgrade_adds_and_replaces_all_but_what_the_learner_changed(release, target):
    release("old", ACKS, ORDER, DISK)
    assert copies.copy_lessons(target) == []
    (target / ACKS).write_text("mine")
    (target / ORDER).unlink()
    (target / "notes.ipynb").write_text("my notes")
    assert copies.copy_lessons(target) == []
    release("new", ACKS, ORDER, DISK, "09-commits.ipynb")
    for _ in range(2):
        assert copies.copy_lessons(target) == [ACKS]
        assert held(target) == {
            **{ACKS: "mine", "notes.ipynb": "my notes"},
            **{ORDER: "new", DISK: "new", "09-commits.ipynb": "new"},
        }


@pytest.mark.parametrize("record", ["", "{", "[]", '{"copied": 3}'])
def test_with_a_damaged_record_nothing_is_overwritten(release, target, record):
    release("old", ACKS)
    copies.copy_lessons(target)
    (target / ".kafka-lab.json").write_text(record)
    release("new", ACKS)
    assert copies.copy_lessons(target) == [ACKS]
    assert held(target) == {ACKS: "old"}


def test_a_fresh_copy_goes_beside_the_learner_s_and_ends_the_reminder(release, target):
    release("old", ACKS)
    copies.copy_lessons(target)
    (target / ACKS).write_text("mine")
    release("new", ACKS)
    copies.fresh_copy("4", target).write_text("mine too")
    copies.fresh_copy(ACKS, target)
    assert copies.copy_lessons(target) == []
    assert held(target) == {ACKS: "mine", "04-acks-fresh.ipynb": "mine too", "04-acks-fresh-2.ipynb": "new"}


def test_a_fresh_copy_of_no_lesson_is_refused(release, target):
    release("old", ACKS)
    with pytest.raises(BadInput, match="04-acks"):
        copies.fresh_copy("04-aks", target)
    with pytest.raises(BadInput, match="This release has no 06-order"):
        copies.fresh_copy("06", target)
    assert not target.exists()


def test_a_place_that_cannot_be_written_is_named(release, target):
    release("old", ACKS)
    target.parent.write_text("a file")
    with pytest.raises(LabError, match=r"Cannot copy the lessons to .*my course"):
        copies.copy_lessons(target)


def test_the_command_finds_the_folder_from_outside_and_from_inside(target):
    copies.copy_lessons(target)
    kafka_lab("fresh", "18", cwd=target.parent)
    kafka_lab("fresh", "18", cwd=target)
    original = (syllabus.originals() / "18-capstone.ipynb").read_text()
    assert [file.read_text() for file in target.glob("18-capstone*")] == [original] * 3
