"""What a user of release 16fe17a has on disk must go on opening. No test here needs a cluster.

That release made the files in `16fe17a/`: the histories on real brokers, the progress through its cards, and the lesson
by its own copying, after which a cell was edited and a note added. It ran `my-night-shift.yaml`, which gave
`own-scenario.jsonl`. `reported.json` is what it said about them, and `choices.json` has the texts by which its progress
stored predictions. Never make them again with later code.
"""

import ast
import base64
import gzip
import inspect
import json
import re
import shutil
from dataclasses import asdict, is_dataclass
from pathlib import Path

import pytest
from built_in import COURSE, material_of
from pydantic import BaseModel
from terminal import as_json, kafka_lab

import kafka_lab as kl
from kafka_lab.course import Lesson
from kafka_lab.history.encoding import to_dict
from kafka_lab.scenarios.conditions import Condition, Happened
from kafka_lab.scenarios.steps import BaseStep

STORED = Path(__file__).with_name("16fe17a")
REPORTED = json.loads((STORED / "reported.json").read_bytes())
SCENARIO = STORED / "my-night-shift.yaml"
LESSON = "05-retries-and-duplicates.ipynb"


# No public name does what these three do. When a module moves, only they have to follow.


def events_of(report):
    return report._ledger.events


def load_scenario(path):
    from kafka_lab.scenarios.library import load

    return load(path)


def copy_lessons(folder):
    """What plain `kafka-lab` does before it starts the cluster."""
    from kafka_lab.course.copies import copy_lessons

    return copy_lessons(COURSE, folder)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    path = tmp_path / "home"
    path.mkdir()
    monkeypatch.setenv("KAFKA_LAB_HOME", str(path))
    return path


@pytest.fixture(params=REPORTED["histories"])
def name(request):
    return request.param


@pytest.fixture
def then(name):
    return REPORTED["histories"][name]


@pytest.fixture
def history(name, tmp_path):
    path = tmp_path / name.removesuffix(".gz")
    content = (STORED / name).read_bytes()
    path.write_bytes(gzip.decompress(content) if name.endswith(".gz") else content)
    return path


def test_every_stored_history_is_tested():
    assert {path.name for path in STORED.glob("*.jsonl*")} == set(REPORTED["histories"])


def test_a_history_gives_the_same_report(history, then):
    now = as_json("report", history)
    now["counts"] = {count: now["counts"][count] for count in then["report"]["counts"]}
    assert {key: now[key] for key in then["report"]} == then["report"]


def test_the_same_messages_are_behind_each_count(history, then):
    report = kl.Report.load(history)
    assert {count: report.ids(count) for count in then["ids"]} == then["ids"]


def test_every_event_is_read(history, then):
    written = [json.loads(line) for line in history.read_text(encoding="utf-8").splitlines()[1:]]
    read = events_of(kl.Report.load(history))
    assert len(read) == then["events"]
    assert [(to_dict(event)["event"], event.t) for event in read] == [(e["event"], e.get("t", 0)) for e in written]


def test_each_harmed_message_has_its_story(history, then):
    report = kl.Report.load(history)
    harmed = {id for ids in then["ids"].values() for id in ids}
    assert harmed
    for id in harmed:
        story = report.why(id)
        assert str(id) in story.headline
        assert len(story.lines) >= 2


def test_the_page_renders(history, then, tmp_path):
    report = kl.Report.load(history)
    page = report.save(tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.lower().startswith("<!doctype html>")
    assert page.rstrip().endswith("</html>")
    assert f"<title>{then['report']['scenario']}" in page
    run = json.loads(gzip.decompress(base64.b64decode(re.search(r'<script id="run"[^>]*>([^<]+)', page)[1])))
    assert run["steps"]
    assert {str(id) for ids in then["ids"].values() for id in ids} <= set(run["stories"])


def test_progress_stands_where_it_stood(home):
    shutil.copy(STORED / "progress.json", home)
    now = as_json("progress")
    begun = {each["name"]: [each["state"], each["done"], each["total"]] for each in now["lessons"]}
    now["lessons"] = {lesson: standing for lesson, standing in begun.items() if standing[0] != "new"}
    assert {key: now[key] for key in REPORTED["progress"]} == REPORTED["progress"]


def test_the_cards_remember_every_answer(home):
    shutil.copy(STORED / "progress.json", home)
    acks = Lesson("04-acks")
    assert "this prediction is locked" in repr(acks.predict("leader-dies"))
    assert "Hint 1." in repr(acks.check("keep-every-order", producer={"acks": 1, "retries": 0}))
    drill = repr(Lesson("19-interview-drill").drill())
    assert "1 missed" in drill
    assert "2 known" in drill

    before, after = (json.loads((folder / "progress.json").read_bytes())["lessons"] for folder in (STORED, home))
    assert {lesson: after[lesson]["items"] for lesson in before} == {key: each["items"] for key, each in before.items()}


def as_written(value):
    """Only the keys that the file gave, by their names in it, so that a new optional key changes nothing."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        given = {fields[key].alias or key: as_written(getattr(value, key)) for key in sorted(value.model_fields_set)}
        if not isinstance(value, BaseStep):
            return given
        label = {"label": value.label} if value.label else {}
        return label | {value.action: given if value.has_options else given[value.short]}
    if isinstance(value, Condition):
        name = "event" if isinstance(value, Happened) else str(value).partition(":")[0]
        return {"name": name, "count": str(getattr(value, "number", 0)), "event": getattr(value, "event", "")}
    if is_dataclass(value):
        return {key: str(each) for key, each in asdict(value).items()}
    if isinstance(value, dict):
        return {key: as_written(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [as_written(each) for each in value]
    return value


def test_the_scenario_has_the_same_settings_steps_and_claims():
    assert as_written(load_scenario(SCENARIO)) == REPORTED["scenario"]


@pytest.mark.parametrize("claim", [None, *(claim["name"] for claim in REPORTED["scenario"]["claims"])])
def test_the_scenario_is_ready_to_play(claim):
    """A playground checks its scenario when it is made, and starts only when it is displayed."""
    view = kl.playground(SCENARIO, claim=claim)
    try:
        assert REPORTED["scenario"]["question"] in repr(view)
    finally:
        view.close()


@pytest.mark.parametrize(
    ("client", "settings"),
    [
        ("java", "{acks: 1, max.in.flight: 10}"),
        ("librdkafka", "{transactional.id: a, socket.timeout.ms: 70000}"),
    ],
)
def test_a_file_opens_although_its_client_refuses_one_claims_settings(tmp_path, client, settings):
    claim = f"{{name: odd, says: None is lost., clients: {client}, expect: {{lost: 0}}}}"
    (file := tmp_path / "mine.yaml").write_text(f"producer: {settings}\nsteps: [send: 1]\nclaims: [{claim}]\n")
    assert [claim.name for claim in load_scenario(file).claims] == ["odd"]
    with pytest.raises(kl.BadInput, match="The producer would not start"):
        kl.run(file, claim="odd", client=client)


@pytest.fixture
def lessons(tmp_path):
    return shutil.copytree(STORED / "lessons", tmp_path / "kafka-lessons")


def test_copying_leaves_the_edited_lesson_alone(lessons):
    assert copy_lessons(lessons) == [LESSON]
    assert (lessons / LESSON).read_bytes() == (STORED / "lessons" / LESSON).read_bytes()
    assert (lessons / "00-start-here.ipynb").is_file()


def test_a_fresh_copy_goes_beside_the_edited_lesson(lessons):
    kafka_lab("fresh", "05", cwd=lessons)
    assert (lessons / LESSON).read_bytes() == (STORED / "lessons" / LESSON).read_bytes()
    assert (lessons / LESSON.replace(".ipynb", "-fresh.ipynb")).is_file()


def lesson_code():
    cells = json.loads((STORED / "lessons" / LESSON).read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return ast.parse("\n".join(source for source in sources if not source.startswith("!")))


def lesson_calls(*owners):
    for node in ast.walk(lesson_code()):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=member)) if owner in owners:
                arguments = [ast.literal_eval(each) for each in node.args]
                yield owner, member, arguments, {each.arg: ast.literal_eval(each.value) for each in node.keywords}


def test_the_lessons_calls_still_fit():
    owners = {"kl": kl, "lesson": Lesson, "report": kl.Report, "cluster": kl.Cluster}
    calls = list(lesson_calls(*owners))
    assert {owner for owner, *_ in calls} == set(owners)
    for owner, member, arguments, keywords in calls:
        instance = [] if owner == "kl" else [None]
        assert inspect.signature(getattr(owners[owner], member)).bind(*instance, *arguments, **keywords)


def test_what_the_lesson_names_still_exists():
    """Its words, apps, predictions, exercises, claims and scenarios. A run is planned, and not played."""
    lesson = Lesson(LESSON.removesuffix(".ipynb"))
    for owner, member, arguments, keywords in lesson_calls("lesson", "kl"):
        if owner == "lesson":
            shown = getattr(lesson, "predict" if member == "run" else member)(*arguments, **keywords)
            assert getattr(shown, "data", None) or repr(shown)
        elif member != "start":
            kl.playground(*arguments, **keywords).close()


@pytest.mark.parametrize(("lesson", "predictions"), json.loads((STORED / "choices.json").read_bytes()).items())
def test_each_stored_prediction_is_still_the_same_choice(lesson, predictions):
    for name, texts in predictions.items():
        choices = material_of(lesson).predictions[name].choices
        found = [[number for number, choice in enumerate(choices) if choice.is_stored_as(text)] for text in texts]
        assert found == [[number] for number in range(len(texts))], name
