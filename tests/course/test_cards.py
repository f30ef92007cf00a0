"""Predictions, exercises and myths, on a small lesson of the tests' own."""

import builtins
import dis
import re
from functools import partial
from types import CodeType

import pytest
from built_in import material_of, progress
from written_history import History, leader_dies

from kafka_lab.course import Lesson, answers, app_source, material
from kafka_lab.course.cards import markup
from kafka_lab.course.cards.card import RunResult
from kafka_lab.course.syllabus import Notebook
from kafka_lab.course.trials import Answer, cite
from kafka_lab.errors import BadInput
from kafka_lab.history import events as ev

NAME = "05-retries-and-duplicates"
DATA = """
predictions:
  reply:
    ask: What happens?
    claim: lost-ack/harm
    choices:
      - {text: Nothing bad., expect: {duplicated: 0}, reply: The retry is stored too.}
      - {text: Duplicates., expect: {duplicated: 1..}}
    explain: The broker cannot know it again.
exercises:
  once:
    goal: Store each order once.
    may_change: [producer, consumer_app]
    export: once.html
    trials: [{claim: lost-ack/harm}]
    starter: |
      def read(consumer, process):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  process(message)

      lesson.check("once", producer={"acks": "all"}, consumer_app=read)
    hints: [Number the batches., It begins with idem.]
    solution: |
      lesson.check("once", producer={"enable.idempotence": True})
    explain: The secret of it.
myths:
  sums:
    says: One and one make three.
    explain: They make two.
    code: print("<b>", 1 + 1)
    prints: "2"
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    (tmp_path / f"{NAME}.yaml").write_text(DATA)
    monkeypatch.setattr(Notebook, "data_file", property(lambda notebook: tmp_path / f"{notebook.name}.yaml"))
    monkeypatch.chdir(tmp_path)
    return Lesson("5")


def read(consumer, process):
    # A comment is no answer.
    while True:
        for message in consumer.consume(20, timeout=0.1):
            process(message)


def test_the_calls_that_kept_notebooks_make():
    calls = ["button", "check", "claims", "code", "drill", "incident", "myth", "paths", "predict", "run", "words"]
    assert [name for name in dir(Lesson) if not name.startswith("_")] == calls


def test_an_unchanged_starter_waits_and_gives_hints_one_at_a_time(lesson):
    card = lesson.check("once", producer={"acks": "all"}, consumer_app=read)

    def shown():
        return [text for text in ("Number the batches", "idem.", "enable.idempotence", "secret") if text in repr(card)]

    assert (card.busy, shown()) == (False, [])
    card.act("hint", "1")
    assert shown() == ["Number the batches"]
    for number in "231":
        card.act("hint", number)
    assert shown() == ["Number the batches", "idem."]
    card.act("solution", "show")
    assert len(shown()) == 4
    assert progress.entries(NAME)["exercise/once"] == {"hints": 2, "saw_solution": True}


def test_a_starter_that_imports_a_module_is_known_again_in_ipython():
    starter = "import json\ndef read(consumer, process):\n    json.loads('1')\nlesson.check('x', consumer_app=read)"
    exercise, shell = material.Exercise.model_construct(may_change=["consumer_app"]), {}
    for statement in starter.replace("\n    ", " ").splitlines()[:2]:
        exec(statement, shell)
    assert answers.same(Answer(apps={"consumer_app": shell["read"]}), answers.of_cell(exercise, starter))


def test_bad_calls_say_what_to_do(lesson):
    for call, message in (
        (partial(lesson.check, "once", topic={"min.insync.replicas": 2}), "You may change the producer's settings and"),
        (partial(lesson.check, "once", producer={"aks": 1}), "acks"),
        (partial(lesson.check, "once", consumer_app="read"), "function"),
        (partial(lesson.check, "onse"), r"no exercise 'onse'.*once.*kafka-lab fresh 05"),
        (partial(lesson.claims, "lost-ack"), "is cited as"),
        (partial(lesson.code, "commit_after"), "commit_after_work"),
        (partial(Lesson, "77"), "no lesson '77'"),
        (lesson.drill, "lesson 19"),
    ):
        with pytest.raises(BadInput, match=message):
            call()


@pytest.mark.parametrize(
    ("data", "message"), [("myths: a: b", "not valid YAML"), ("myths: {a: {says: b}}", "line 1: explain is missing")]
)
def test_a_mistake_in_a_data_file_is_located(lesson, tmp_path, data, message):
    (tmp_path / "06-order.yaml").write_text(data)
    with pytest.raises(BadInput, match=rf"06-order\.yaml.*{message}"):
        Lesson("06")


def test_a_myth_runs_its_evidence_once_the_learner_has_chosen(lesson):
    card = lesson.myth("sums")
    assert "They make two" not in card.html()
    card.act("believe", "yes")
    card.wait()
    assert "This is a myth: it is false.\nYou were wrong to believe it." in repr(card)
    assert "&lt;b&gt; 2" in card.html()


@pytest.mark.parametrize(
    ("name", "verdict", "label", "result"),
    [
        (
            "error-means-not-stored",
            "This is a myth: it is false.",
            "What really happens:",
            "so the statement is false.",
        ),
        ("retry-reorders", "This is true.", "The evidence:", "so the statement is true."),
    ],
)
def test_a_run_s_tick_says_what_it_means_for_the_myth(name, verdict, label, result, tmp_path):
    card, history = Lesson("16").myth(name), leader_dies()
    card.record(believed=False)
    card.proofs[card.myth.claims[0]] = proof = RunResult(history.ledger, history.save(tmp_path / "run.jsonl"), [])
    recorded = markup.render("recorded/myth.html", card=card, play_claim=lambda _: proof, save_replay=lambda _: "")
    for html in (card.html(), recorded):
        (ticked,) = re.findall("✓[^<]*", html)
        assert ticked.endswith(result)
        assert html.index(verdict) < html.index(label) < html.index(ticked)
    assert ("<s>" in card.html()) is not card.myth.holds


def test_a_starter_with_a_renamed_variable_still_waits_and_one_with_another_parameter_does_not():
    exercise = material_of("03-sending").exercises["nightly-job"]
    starter = answers.of_cell(exercise, exercise.starter)
    assert "for purchase in source" in exercise.starter
    assert answers.same(starter, answers.of_cell(exercise, exercise.starter.replace("purchase", "item")))
    assert not answers.same(starter, answers.of_cell(exercise, exercise.starter.replace("source", "database")))


@pytest.mark.parametrize("name", app_source.APPS)
def test_a_listed_app_can_be_pasted_into_a_cell(name):
    source, cell = app_source.source_of(name), {}
    exec(source, cell)
    assert cell[name].__annotations__ == {}
    assert globals_of(cell[name].__code__) <= {*cell, *vars(builtins)}


def globals_of(code):
    own = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return own.union(*(globals_of(each) for each in code.co_consts if isinstance(each, CodeType)))


@pytest.mark.full
def test_a_prediction_is_set_beside_the_result_and_then_stands(lesson, capsys):
    card = lesson.predict("reply")
    card.act("choose", "1")
    card.act("choose", "0")
    assert "stored too" not in card.html()
    assert lesson.run("reply").counts.duplicated > 0
    assert "You predicted: Nothing bad.\nThe cluster: Duplicates." in capsys.readouterr().out
    card.act("choose", "1")
    entry = progress.entries(NAME)["prediction/reply"]
    assert (entry["chose"], entry["right"]) == ("Nothing bad.", False)


@pytest.mark.full
def test_doing_nothing_fails_and_a_mistake_in_the_code_is_shown(lesson):
    def idle(consumer, process):
        while True:
            for _ in consumer.consume(20, timeout=0.1):
                print("<seen>")
                consumer.commit(asynchronous=True)

    def mistaken(consumer, process):
        raise ValueError("<my mistake>")

    card = lesson.check("once", producer={"enable.idempotence": True}, consumer_app=idle)
    card.wait()
    assert card.marked and not card.passed
    assert "&lt;seen&gt;" in card.html()
    card = lesson.check("once", consumer_app=mistaken)
    card.wait()
    assert not card.passed and "ValueError: &lt;my mistake&gt;" in card.html()
    assert not progress.entries(NAME)["exercise/once"]["done"]


@pytest.mark.full
def test_a_cell_that_runs_again_stops_its_old_marking_and_the_page_is_one_file(lesson, tmp_path):
    old = lesson.check("once", producer={"acks": 1})
    card = lesson.check("once", producer={"enable.idempotence": True}, consumer_app=read)
    old.wait()
    card.wait()
    assert (old.marked, old.problem, card.passed) == (False, "", True)
    assert progress.entries(NAME)["exercise/once"] == {"tries": 1, "done": True}
    card.act("export")
    page = (tmp_path / "once.html").read_text()
    for text in ("1 of 1 trials passed", "producer.enable.idempotence=true", "A comment is no answer."):
        assert text in page
    assert not re.search(r' src="(?!data:)|<link', page)


def test_a_claim_shows_the_measure_that_it_rests_on():
    history = History().add(ev.Assigned(worker="consumer-1", topic="main", partitions=(0,))).write().process()
    history.add(ev.Assigned(worker="consumer-1", topic="main", partitions=()))
    ((label, value),) = cite("static-membership/harm").measured(history.ledger)
    assert "rebalance" in label and value == 1
    assert cite("retry-topic/harm").measured(history.ledger) == []
