"""From what learners did in their cards, through their files, to the room's page and table."""

import csv
import json
import re
import shutil
from itertools import count
from pathlib import Path

import pytest
import written_course
from built_in import material_of, progress
from terminal import as_json, kafka_lab

from kafka_lab.course import Lesson, material
from kafka_lab.course.material import Myth
from kafka_lab.course.progress import ProgressFile
from kafka_lab.course.room import output, results
from kafka_lab.course.room.exporting import results_of
from kafka_lab.course.room.room import Room, gather
from kafka_lab.errors import BadInput

ACKS, VOTE, EXERCISE = "04-acks", "prediction/leader-dies", "exercise/keep-every-order"
CHOICES = [each.text for each in material_of(ACKS).predictions["leader-dies"].choices]
RIGHT = CHOICES[3]


def voted(choice):
    return {"chose": CHOICES[choice], "locked": True, "done": True, "right": choice == 3, "happened": RIGHT}


@pytest.fixture
def learner(tmp_path, monkeypatch):
    """Gives the results file of a new learner who did this in lesson 04."""
    monkeypatch.chdir(tmp_path)
    numbers = count(1)

    def export(name, vote=None, exercise=None):
        progress.path.unlink(missing_ok=True)
        progress.open_lesson(ACKS, [EXERCISE])
        for item, facts in ((VOTE, vote), (EXERCISE, exercise)):
            progress.record(ACKS, item, **facts or {})
        results_of(progress, name).save(file := Path(f"{next(numbers)}.json"))
        return file

    return export


@pytest.fixture
def four(learner):
    return [
        learner("Dana", voted(0), {"tries": 4, "done": False, "hints": 2}),
        learner("ben", voted(3), {"tries": 1, "done": True}),
        learner("Ana", voted(0), {"tries": 2, "done": True, "hints": 1, "saw_solution": True}),
        learner("Chen", {"chose": CHOICES[2]}),
    ]


def room_of(files, names=True):
    return Room(*gather(files, None), names=names)


def table_of(room):
    with output.save_table(room, Path("room.csv")).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_room_has_people_votes_and_what_was_missed(four):
    room = as_json("results", *four)
    assert [(each["name"], each["passed"]) for each in room["people"]] == [
        ("Ana", 1),
        ("ben", 1),
        ("Chen", 0),
        ("Dana", 0),
    ]
    assert [list(each["counts"].values()) for each in room["votes"]] == [[2, 0, 1, 1]]
    assert room["votes"][0]["answer"] == RIGHT
    missed = [(each["lesson"], each["name"], each["missed"], each["of"]) for each in room["missed"]]
    assert missed == [(ACKS, "leader-dies", 3, 4), (ACKS, "keep-every-order", 2, 3)]
    said = kafka_lab("results", ".", "--html", "room.html", "--csv", "room.csv").stdout
    assert re.search(r"Ana +✓ 2 tries, 1 hint, saw the solution\n.*\n +Chen +·\n +Dana +✗ 4 tries, 2 hints", said)
    assert "✗ not yet<small>4 tries, 2 hints" in Path("room.html").read_text()
    assert table_of(room_of(four))[3:] == [
        ["Chen", "0", "0", "not begun", "", "", "", CHOICES[2]],
        ["Dana", "0", "0", "not passed", "4", "2", "no", CHOICES[0]],
    ]


def test_votes_before_any_run_give_nothing_away(learner):
    room = room_of([file := learner("Ana", {"chose": CHOICES[0]}), learner("Ben", {"chose": RIGHT})])
    assert room.to_dict()["votes"][0]["answer"] is None and not room.missed
    assert material_of(ACKS).exercises["keep-every-order"].hints[0] not in file.read_text()


def test_what_a_learner_does_after_the_result_does_not_count(learner):
    learner("Ana", voted(1), {"tries": 1, "done": True})
    prediction = Lesson(ACKS).predict("leader-dies")
    for _ in range(2):
        prediction.act("again")
        prediction.act("choose", "3")
        progress.record(ACKS, VOTE, **voted(3))
    exercise = Lesson(ACKS).check("keep-every-order", producer={"acks": 1, "retries": 0})
    exercise.act("hint", "1")
    exercise.act("solution", "show")
    exercise.record_try()
    [lesson] = results_of(progress, "Ana").lessons
    assert (lesson.votes[0].chose, lesson.votes[0].right, lesson.exercises[0].summary) == (CHOICES[1], False, "✓ 1 try")
    assert re.search(r"keep-every-order +✓ 1 try\n", kafka_lab("progress").stdout)


def test_myths_drills_and_incidents_count_by_the_first_answer(learner, monkeypatch):
    myth = Myth(says="Kafka is a queue.", explain="It is a log.", source="https://example.org")
    with_myth = material_of("16").model_copy(update={"myths": {"queue": myth}})
    monkeypatch.setattr(
        material, "load", lambda each, load=material.load: with_myth if each.number == "16" else load(each)
    )
    card = Lesson("16").myth("queue")
    for belief in ("yes", "no"):
        card.act("again")
        card.act("believe", belief)
        card.wait()
    drill = Lesson("19").drill()
    for mark in ("missed", "known"):
        for action in (("start",), ("reveal",), ("mark", mark), ("end",)):
            drill.act(*action)
    incident = Lesson("workshop").incident(9)
    for action in (("hint",), ("cause", "expired"), ("cause", "expired"), ("cause", incident.incident.cause)):
        incident.act(*action)
    room = Room([results_of(progress, "Ana")], [], names=True)
    assert {(lesson.name, each.kind) for lesson, each in room.missed} == {
        ("16-myths", "myth"),
        ("19-interview-drill", "question"),
        ("workshop-90", "exercise"),
    }
    assert "✗ 1 hint, 1 wrong cause" in output.in_words(room).plain


def test_progress_from_the_first_release_exports_with_today_s_choices(learner):
    shutil.copy(Path(__file__).parents[1] / "stored/16fe17a/progress.json", progress.path)
    room = Room([results_of(progress, "Ana")], [], names=True).to_dict()
    assert room["votes"][0]["counts"][CHOICES[1]] == 1
    assert [each["name"] for each in room["missed"]] == ["leader-dies", "acks"]
    assert [(each["tries"], each["hints"]) for each in room["people"][0]["exercises"]] == [(1, 1)]


@pytest.mark.full
def test_each_bad_file_is_named_and_the_rest_are_shown(four, tmp_path):
    text = four[0].read_text()
    wrong = json.loads(text)
    wrong["lessons"][0]["exercises"][0]["tries"] = "many"
    results_of(ProgressFile(written_course.course(tmp_path / "team")), "Eve").save(Path("other.json"))
    bad = {
        "cut.json": (text[:200], "is damaged"),
        "deep.json": ("[" * 100_000, "is damaged"),
        "inside.json": (json.dumps(wrong), "is damaged at lessons.0.exercises.0.tries"),
        "newer.json": ('{"kind": "kafka-lab results", "format": 2}', "was written by a newer"),
        "progress.json": (progress.path.read_text(), "is not a results file"),
        "huge.json": (" " * 2_000_001, "is larger than 2 MB"),
        "copy.json": (text, f"is a copy of {four[0]}"),
        "earlier.json": (re.sub(r'"saved": "\d{4}', '"saved": "2001', text), f"is an earlier export of {four[0]}"),
    }
    written_course.write(tmp_path, {name: content for name, (content, _) in bad.items()})
    Path("huge.json").write_text(bad["huge.json"][0])
    done = kafka_lab("results", "other.json", *four, four[1], *bad, "gone.json", "--json")
    assert len(json.loads(done.stdout)["people"]) == 4
    causes = {name: cause for name, (_, cause) in bad.items()}
    causes |= {"other.json": "is from another course: team", four[1]: "was given twice", "gone.json": "cannot be read"}
    assert [name for name, cause in causes.items() if f"\n{name} {cause}" not in done.stderr] == []
    assert as_json("results", "other.json", *four, "--course", "team")["people"][0]["name"] == "Eve"
    assert "cut.json is damaged" in kafka_lab("results", "cut.json", status=2).stderr


def test_namesakes_and_a_pair_at_one_laptop_are_all_shown(learner):
    files = [learner("Ana"), learner("Ana"), Path("pair.json")]
    results_of(progress, "Ben").save(files[2])
    assert [each.name for each in room_of(files).people] == ["Ana", "Ana (2)", "Ben"]
    assert "and Ben saved their results from one lab" in output.in_words(room_of(files)).plain


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_again_on_windows_reads_the_same(learner, encoding):
    before = results.read(file := learner("Zoë 東京", voted(0)))
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert results.read(file) == before


def test_a_file_of_format_1_keeps_opening(tmp_path):
    (file := tmp_path / "ana.json").write_text("""{"kind": "kafka-lab results", "format": 1, "course": "kafka-built-in",
        "title": "A course", "name": "Ana", "progress_id": "1", "saved": "2027-01-01T10:00:00Z", "lessons": [{
        "name": "a", "title": "A", "position": 0, "done": true, "exercises": [{"name": "b", "goal": "Fix it.",
        "passed": true, "tries": 3, "hints": 2, "saw_solution": true, "wrong_causes": 1}], "votes": [{"name": "c",
        "kind": "prediction", "ask": "Lost?", "choices": ["Yes", "No"], "chose": "No", "right": false,
        "answer": "Yes"}]}]}""")
    said = output.in_words(room_of([file])).plain
    assert "✓ 3 tries, 2 hints, 1 wrong cause, saw the solution" in said and "0 ✓ Yes" in said


def test_names_and_questions_stay_text(learner):
    names = ["<script>alert(1)</script>", '=HYPERLINK("x")', "+1", "-1", "@SUM(A1)", "007", 'a,"b"', "[bold]Zoë"]
    files = [learner(name, voted(0), {"tries": 1}) for name in names]
    forged = json.loads(files[0].read_text()) | {
        "name": "\t=1\x1b[2J\n",
        "title": "</title><img src=x>",
        "saved": "2999-01-01T00:00:00Z",
    }
    forged["lessons"][0]["votes"][0] |= {"ask": "![a](http://example.org/a.png) <img src=x>", "chose": "=1+1"}
    Path("forged.json").write_text(json.dumps(forged))
    room = room_of([*files, Path("forged.json")])
    page = output.save_page(room, Path("room.html")).read_text()
    assert "<script" not in page and "<img" not in page and "&lt;script&gt;alert" in page
    assert "\x1b" not in output.in_words(room).plain and "[bold]Zoë" in output.in_words(room).plain
    rows = table_of(room)[1:]
    assert not [cell for row in rows for cell in (row[0], row[-1]) if re.match(r"\s*[-=+@\d]", cell)]
    assert set(names) < {row[0].removeprefix("'") for row in rows}


def test_with_no_names_none_is_left_anywhere(four):
    Path("Zelda.json").write_text("{")
    done = kafka_lab("results", *four, "Zelda.json", "--no-names", "--html", "room.html", "--csv", "room.csv")
    shown = [done.stdout, done.stderr, json.dumps(as_json("results", *four, "Zelda.json", "--no-names"))]
    for text in (*shown, Path("room.html").read_text(), Path("room.csv").read_text()):
        assert not re.search(r"\b(Ana|ben|Chen|Dana|Zelda)\b", text)
    assert "1 file left out" in Path("room.html").read_text() and "1 file" in done.stderr
    assert [each.passed for each in room_of(four, names=False).people] == [1, 1, 0, 0]


@pytest.mark.full
def test_no_other_file_is_overwritten(four):
    Path("notes.txt").write_text("mine")
    before = four[0].read_bytes()
    for file in ("notes.txt", four[0]):
        for arguments in (
            ["progress", "--name", "A", "--export"],
            ["results", ".", "--csv"],
            ["results", ".", "--html"],
        ):
            kafka_lab(*arguments, file, status=2)
    assert (Path("notes.txt").read_text(), four[0].read_bytes()) == ("mine", before)
    assert as_json("progress", "--export", four[3], "--name", "chen")["file"] == str(four[3].absolute())


@pytest.mark.parametrize("name", ["", "  ", "x" * 101, "a\x1bb", "\udcff"])
def test_a_name_that_is_no_name_is_refused(name):
    with pytest.raises(BadInput, match="A name is plain text"):
        results_of(progress, name)
