"""`course check` passes a course that works, and finds each false statement in one that does not."""

import json

import pytest
import written_course
from terminal import as_json, kafka_lab
from written_course import change, notebook

from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.full

OPEN = "import json\nfrom kafka_lab.course import Lesson\nlesson = Lesson({!r})"
WRONG = """
    predictions:
      vague:
        ask: What happens?
        claim: quiet/fine
        choices:
          - {text: No loss., expect: {lost: 0}}
          - {text: No duplicates., expect: {duplicated: 0}}
        explain: Both.
    exercises:
      backwards:
        goal: Store each once.
        may_change: [producer, consumer_app]
        trials: [{claim: lost-ack/harm}]
        hints: None.
        solution: lesson.check("backwards", producer=dict(retries=5), consumer_app=read)
        explain: It is the wrong way round.
    myths:
      sums: {says: One and one make three., explain: They do not., code: print(1 + 1), prints: "3"}
    causes:
      resent: {text: A retry., signs: two offsets.}
    incidents:
      7:
        page: Charged twice.
        claim: lost-ack/harm
        shows: {expect: {duplicated: 1..}}
        cause: resent
        hint: Look at the topic.
        fixes:
          - {text: Retry more., with: {producer.retries: 9}, cures: true, reply: It does not work.}
          - {text: Idempotence., with: {producer.enable.idempotence: true}, reply: It works.}
        explain: A retry.
"""
READ = """
    def read(consumer, process):
        while True:
            for message in consumer.consume(20, timeout=0.1):
                assert json.loads(message.value())
                process(message)
"""


@pytest.fixture(autouse=True)
def one_cluster_at_a_time():
    supervisor.down()


def checked(*arguments, status):
    checks = as_json("course", "check", *arguments, status=status)["checks"]
    return {(each["about"], each["what"]): each for each in checks}


def test_a_new_course_passes_and_leaves_the_author_s_lab_and_folder_alone(team, lab_home):
    before = sorted(team.rglob("*"))
    checks = checked(team, status=0)
    assert len(checks) == 11 and {each["state"] for each in checks.values()} == {"ok"}
    assert "In crash: " in checks["lost-refunds", "repair: the starter fails"]["detail"]
    assert sorted(team.rglob("*")) == before and not list(lab_home.glob("progress*.json"))


def test_each_false_statement_fails_at_its_line(tmp_path):
    starter = 'lesson.check("backwards", producer={"enable.idempotence": True}, consumer_app=read)'
    shown = "for call in (lesson.predict, lesson.run):\n    call('vague')"
    files = {
        "scenarios/quiet.yaml": """
            steps: [send: 5]
            claims:
              - {name: fine, says: Nothing is lost., clients: librdkafka, expect: {lost: 0}}
              - {name: harm, says: All is lost., clients: librdkafka, expect: {lost: 5}}
        """,
        "lessons/wrong.yaml": WRONG,
        "lessons/wrong.ipynb": notebook(OPEN.format("wrong"), READ, shown, starter, "lesson.incident(7)"),
        "lessons/copied.ipynb": notebook(OPEN.format("04-acks"), "@lesson.button('Go')\ndef go(): 1 / 0"),
        "lessons/broken.ipynb": notebook("# Text", OPEN.format("broken") + "\nlesson.words('nonsense')"),
    }
    folder = written_course.course(tmp_path / "my course", files, ["wrong", "copied", "broken"]).folder
    checks = checked(folder, status=1)
    failed = {key: f"{each['where']}: {each['detail']}" for key, each in checks.items() if each["state"] != "ok"}
    expected = {
        ("quiet", "harm holds on librdkafka"): "quiet.yaml, line 4: lost is 0",
        ("wrong", "the notebook shows all of the lesson"): 'wrong.ipynb: It never calls lesson.myth("sums").',
        ("wrong", "vague: exactly one choice happens"): "line 2: The run matches 'No loss.' and 'No duplicates.'",
        ("wrong", "backwards: the starter fails"): "line 10: It passes every trial",
        ("wrong", "backwards: the solution passes"): "line 15: 10 messages were processed more than once",
        ("wrong", "sums: the evidence holds"): "line 18: The code does not print '3'",
        ("wrong", "incident 7: fix 1 works"): "line 29: 10 messages were processed more than once",
        ("wrong", "incident 7: fix 2 does not work"): "line 30: This fix works",
        ("copied", "the notebook shows all of the lesson"): 'never calls Lesson("copied"), only Lesson("04-acks")',
        ("copied", "its buttons work"): "Go: ZeroDivisionError",
        ("broken", "the notebook runs from top to bottom"): "broken.ipynb, cell 2",
    }
    assert failed.keys() == expected.keys()
    assert {key: said for key, said in failed.items() if expected[key] not in said} == {}


@pytest.mark.slow
def test_an_answer_sees_the_notebook_s_names_as_its_cell_does(tmp_path):
    data = """
        exercises:
          order:
            goal: Lose nothing.
            may_change: [consumer_app, consumer]
            trials: [{claim: consumer-crash/harm, expect: {duplicated: 0..}}]
            hints: None.
            solution: |
              def handle(consumer, process, batch):
                  list(map(process, batch))
                  consumer.commit(asynchronous=False)

              lesson.check("order", consumer=settings, consumer_app=loop)
            explain: The commit comes last.
    """
    loop = """
        settings = {"enable.auto.commit": False}

        def loop(consumer, process):
            while True:
                if batch := consumer.consume(20, timeout=0.1):
                    handle(consumer, process, batch)
    """
    starter = """
        def handle(consumer, process, batch):
            consumer.commit(asynchronous=False)
            list(map(process, batch))

        lesson.check("order", consumer=settings, consumer_app=loop)
    """
    cells = notebook(OPEN.format("intro"), loop, starter, "settings = loop = handle = None")
    course = written_course.course(tmp_path, {"lessons/intro.yaml": data, "lessons/intro.ipynb": cells})
    assert len(checked(course.folder, status=0)) == 4


@pytest.mark.slow
def test_a_starter_that_does_not_run_and_a_solution_that_does_not_repair_both_fail(team):
    change(team / "services/refunds/refunds.py", "import json", "import jsn")
    change(team / "solutions/refunds/refunds.py", " PRIMARY KEY", "")
    change(team / "lessons/lost-refunds.ipynb", "process(message)", "proces(message)")
    checks = checked(team, "lost-refunds", status=1)
    failed = {what: each["detail"] for (_, what), each in checks.items() if each["state"] == "failed"}
    assert "proces" in failed.pop("move-the-commit: the starter fails")
    assert "jsn" in failed.pop("repair: the starter fails")
    assert "In redelivery" in failed.pop("repair: the solution passes") and not failed


@pytest.mark.slow
def test_its_export_has_its_pictures_its_service_and_a_page_for_every_link(team, tmp_path):
    (team / "lessons/shop map.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    lesson = json.loads((team / "lessons/lost-refunds.ipynb").read_text())
    lesson["cells"][0] |= {
        "source": "![](shop%20map.svg) ![](attachment:a.png)",
        "attachments": {"a.png": {"image/png": "AAAA"}},
    }
    (team / "lessons/lost-refunds.ipynb").write_text(json.dumps(lesson))
    kafka_lab("--course", team, "export", site := tmp_path / "site", "lost-refunds", cwd=tmp_path)
    page = (site / "lost-refunds.html").read_text()
    assert "data:image/png;base64,AAAA" in page and "PRIMARY KEY" in page and "✗" not in page
    assert str(tmp_path) not in page and "<h1>payments</h1>" in (site / "index.html").read_text()
    for file in ("shop map.svg", "programs/lost-refunds-repair/refunds.py", "09-commits.html", "04-acks.html"):
        assert (site / file).is_file()
