"""The learner's copy of a service to repair, and how the cluster marks it."""

import os
import shutil
from pathlib import Path

import pytest
import written_course
from written_course import change

from kafka_lab.course import Lesson, tracked_files
from kafka_lab.errors import BadInput

MINE = Path("programs/lost-refunds-repair")


def check():
    return Lesson("lost-refunds").check("repair")


def test_the_learner_gets_the_service_s_whole_folder_and_not_its_solution(team):
    service = written_course.write(team / "services/refunds", {"bin/run": "", ".env": "", ".git/HEAD": ""})
    (service / "bin/run").chmod(0o555)
    card = check()
    assert set(tracked_files.contents(MINE)) == {"bin/run", ".env", "refunds.py", "service.yaml"}
    assert os.access(MINE / "bin/run", os.X_OK) and (MINE / "bin/run").stat().st_mode & 0o200
    assert card.untouched and not card.busy and "PRIMARY KEY" not in repr(card)
    card.act("solution", "show")
    assert "+database.execute(" in repr(card) and "import sqlite3" not in repr(card)


def test_a_course_inside_the_service_s_repository_is_not_copied_with_it(team, tmp_path, monkeypatch):
    repository = shutil.move(team / "services/refunds", tmp_path / "repository")
    course = Path(shutil.move(team, repository / "onboarding"))
    change(course / "lessons/lost-refunds.yaml", "services/refunds/service.yaml", "../service.yaml")
    monkeypatch.chdir(course / "lessons")
    assert check().untouched and set(tracked_files.contents(MINE)) == {"refunds.py", "service.yaml"}


def test_an_update_keeps_what_the_learner_changed_or_deleted(team, capsys):
    service = written_course.write(team / "services/refunds", {"a.py": "old", "b.py": "old", "c.py": "old", "e.py": ""})
    Lesson("lost-refunds")
    (MINE / "a.py").write_text("mine")
    (MINE / "b.py").unlink()
    (service / "e.py").unlink()
    written_course.write(service, {"a.py": "new", "b.py": "new", "c.py": "new", "d.py": "new"})
    Lesson("lost-refunds")
    assert {file.name: file.read_text() for file in MINE.glob("?.py")} == {"a.py": "mine", "c.py": "new", "d.py": "new"}
    assert "a newer version of a.py and b.py" in capsys.readouterr().out


def test_a_solution_inside_the_service_s_folder_is_refused(team):
    shutil.move(team / "solutions/refunds", team / "services/refunds/solved")
    change(team / "lessons/lost-refunds.yaml", "solution: solutions/refunds", "solution: services/refunds/solved")
    with pytest.raises(BadInput, match="move this out of it"):
        Lesson("lost-refunds")
    assert not MINE.exists()


def test_a_changed_service_file_is_refused_and_comes_back_once_deleted(team):
    Lesson("lost-refunds")
    change(MINE / "service.yaml", "SELECT refund_id", "SELECT DISTINCT refund_id")
    card = check()
    card.act("check")
    assert card.wait() is False and "you may not change service.yaml" in repr(card) and not card.entry
    (MINE / "service.yaml").unlink()
    assert not check().problem and "DISTINCT" not in (MINE / "service.yaml").read_text()


def test_a_folder_past_the_limit_is_refused(team):
    with (team / "services/refunds/dump.sql").open("wb") as file:
        file.truncate(tracked_files.MOST_BYTES + 1)
    with pytest.raises(BadInput, match=r"line \d+: .* is too large to copy"):
        Lesson("lost-refunds")


@pytest.mark.full
def test_half_a_repair_fails_and_one_in_a_new_file_passes(team):
    Lesson("lost-refunds")
    early = "    if batch:\n        consumer.commit(asynchronous=False)\n"
    change(MINE / "refunds.py", early, "")
    (MINE / "refunds.py").write_text((MINE / "refunds.py").read_text() + early)
    card = check()
    assert card.wait() is False and "processed more than once" in card.marks[-1].problems[0]
    assert "program" not in repr(card).replace(str(MINE), "")
    seen = "def seen(db, id):\n    return db.execute('SELECT 1 FROM paid WHERE refund_id = ?', [id]).fetchone()"
    written_course.write(MINE, {"store/ids.py": seen})
    change(MINE / "refunds.py", "import time\n", "import time\nfrom store.ids import seen\n")
    change(
        MINE / "refunds.py",
        "    with database:",
        "    if seen(database, refund['refundId']): return\n    with database:",
    )
    card.act("check", "2")
    assert card.wait() is True, repr(card)
    assert card.entry == {"tries": 2, "done": True}
