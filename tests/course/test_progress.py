"""The progress file: what counts as done, and what becomes of a file that is damaged, newer or shared."""

import json
import subprocess
import sys

import pytest
from built_in import progress
from terminal import as_json, kafka_lab

from kafka_lab.errors import BadInput, LabError

ON_CALL, CAPSTONE, DRILL = "17-on-call", "18-capstone", "19-interview-drill"


def state_of(lesson):
    return next((e.state, e.done, e.total) for e in progress.overview().lessons if e.notebook.name == lesson)


def test_a_lesson_is_done_when_all_that_it_needs_is():
    assert state_of(ON_CALL) == ("new", 0, 0)
    progress.open_lesson(ON_CALL, ["incident/1", "incident/2"])
    progress.record(ON_CALL, "incident/1", done=True)
    progress.record(ON_CALL, "incident/2", hints=1)
    progress.record(ON_CALL, "prediction/extra", done=True)
    assert state_of(ON_CALL) == ("started", 1, 2)
    progress.record(ON_CALL, "incident/2", done=True)
    assert state_of(ON_CALL) == ("done", 2, 2)
    assert progress.entries(ON_CALL)["incident/2"] == {"hints": 1, "done": True}


def test_the_learner_continues_where_they_were_and_then_along_their_path():
    assert progress.overview().next.name == "00-start-here"
    progress.open_lesson(CAPSTONE, ["exercise/order-service"])
    assert progress.overview().next.name == CAPSTONE
    progress.record(CAPSTONE, "exercise/order-service", done=True)
    assert progress.overview().next.name == DRILL
    progress.choose_path("workshop")
    assert progress.overview().next.name == "00-start-here"
    with pytest.raises(BadInput, match="interview"):
        progress.choose_path("intervew")


def test_a_file_of_format_1_keeps_opening(lab_home):
    (lab_home / "progress.json").write_text(
        '{"format": 1, "path": "first-week", "last": "18-capstone", "lessons": {'
        '"18-capstone": {"needs": ["exercise/order-service"], "items": {"exercise/order-service": {"done": true}}},'
        '"99-withdrawn": {"needs": [], "items": {}}}}'
    )
    assert (state_of(CAPSTONE), progress.overview().path) == (("done", 1, 1), "first-week")


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"format": 1, "path": "", "la',
        b"\xff\x00\xfe",
        b"[]",
        b"[" * 100_000,
        b'{"format": 1, "path": "", "last": "", "lessons": {"18-capstone": {"needs": [], "items": {"a": 1}}}}',
    ],
    ids=["empty", "cut off", "binary", "a list", "deep", "wrong inside"],
)
def test_a_damaged_file_is_kept_aside_with_a_message(lab_home, damage):
    for number in (1, 2):
        (lab_home / "progress.json").write_bytes(damage)
        progress.record(CAPSTONE, "exercise/order-service", tries=number)
        aside = lab_home / f"progress.damaged-{number}.json"
        assert aside.read_bytes() == damage
        assert str(aside) in progress.overview().notice
        assert progress.entries(CAPSTONE) == {"exercise/order-service": {"tries": number}}


def test_a_newer_release_s_file_is_left_alone(lab_home):
    (file := lab_home / "progress.json").write_text('{"format": 2}')
    with pytest.raises(LabError, match="newer kafka-lab"):
        progress.record(CAPSTONE, "exercise/order-service", done=True)
    assert file.read_text() == '{"format": 2}'


def test_a_write_that_breaks_off_leaves_the_old_file(lab_home):
    progress.record(CAPSTONE, "exercise/order-service", done=True)
    before = (lab_home / "progress.json").read_bytes()
    with pytest.raises(TypeError):
        progress.record(CAPSTONE, "exercise/order-service", unwritable=object())
    assert (lab_home / "progress.json").read_bytes() == before


def test_several_kernels_lose_none_of_each_other_s_marks():
    code = (
        "import sys; from kafka_lab.course import progress, syllabus\n"
        "progress = progress.ProgressFile(syllabus.built_in())\n"
        f"for n in range(20): progress.record({DRILL!r}, f'question/{{sys.argv[1]}}{{n}}', done=True)"
    )
    kernels = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [kernel.wait() for kernel in kernels] == [0, 0, 0]
    assert len(progress.entries(DRILL)) == 60


def test_the_command_shows_it(lab_home):
    progress.open_lesson(ON_CALL, ["incident/1", "incident/2"])
    progress.record(ON_CALL, "incident/1", done=True)
    lines = kafka_lab("progress").stdout.splitlines()
    assert next(line for line in lines if ON_CALL in line).rstrip().endswith("1 of 2")
    assert lines[-1].endswith("Continue with 17-on-call.ipynb.")
    (lab_home / "progress.json").write_text("{")
    assert "progress.damaged-1.json" in as_json("progress")["notice"]
    progress.choose_path("interview")
    assert json.loads((lab_home / "progress.json").read_text())["format"] == 1
