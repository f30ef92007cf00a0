"""What the command line does, and refuses, before any cluster starts."""

import json
import os

import pytest
from terminal import as_json, kafka_lab
from written_history import leader_dies

from kafka_lab.runner import histories
from kafka_lab.scenarios import contents, library


@pytest.fixture(autouse=True)
def unused_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path / "home"))
    yield
    assert not list(tmp_path.glob("home/cluster/supervisor.log")), "a cluster was started"


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run leader-died", "Did you mean leader-dies"),
        ("run missing.yaml", "missing.yaml"),
        ("run no-fault --set consumer.auto.commit=false", "enable.auto.commit"),
        ("run no-fault --set producer.acks", "KEY=VALUE"),
        ("run no-fault --set producer.acks=0 --set producer.acks=1", "set twice"),
        ("run no-fault --set producer.acks=1 --set producer.enable.idempotence=true", "needs acks=all"),
        ("run no-fault --set topic.replication.factor=4", "topic.replication.factor"),
        ("run no-fault --client go", "librdkafka or java"),
        ("run no-fault --html /no/such/place.html", "place.html"),
        ("verify no-fault nothing", "no scenario 'nothing'"),
        ("report missing.jsonl", "missing.jsonl"),
        ("kill 4", "no node 4"),
        ("isolate 1 7", "no node 7"),
        ("up --kafka 3.8", "no Kafka '3.8'. Choose 4.4 or 3.9."),
        ("fetch --kafka latest", "no Kafka 'latest'"),
        ("tool topic", "Did you mean topics"),
        ("tool topics --list --bootstrap-server 127.0.0.1:1", "talk only to the lab"),
        ("tool topics --list -bootstrap-c=127.0.0.1:1", "talk only to the lab"),
        ("tool dump-log --topic nothing", "no log nothing-0"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, message):
    done = kafka_lab(*command.split(), status=2)
    assert message in done.stderr and len(done.stderr.splitlines()) == 1 and not done.stdout


def test_with_no_cluster_there_is_nothing_to_break_or_stop():
    assert as_json("status")["running"] is as_json("down")["running"] is as_json("heal")["running"] is False
    assert "kafka-lab up" in kafka_lab("kill", 1, status=1).stderr


@pytest.mark.parametrize("command", ["status", "list", "--help", "--version"])
def test_a_command_that_only_asks_loads_none_of_the_large_libraries(command):
    imports = kafka_lab(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    large = {"asyncio", "pydantic", "jinja2", "psutil", "filelock", "ruamel.yaml", "kafka", "kafka_lab.history.events"}
    assert "click" in loaded and not loaded & large


def test_list_and_schema():
    listed = as_json("list")["scenarios"]
    assert [scenario["name"] for scenario in listed] == library.names()
    assert listed == [*map(contents.entry_of, library.catalogue())]
    assert library.load("leader-dies").question in kafka_lab("list").stdout
    assert "steps" in json.loads(kafka_lab("schema").stdout)["properties"]


@pytest.mark.full
def test_runs_lists_the_newest_first_and_names_a_damaged_history():
    assert "no runs yet" in kafka_lab("runs").stdout
    history = leader_dies().save(histories.folder() / "older.jsonl")
    os.utime(history, (1, 1))
    (histories.folder() / "newer.jsonl").write_text("not a history")
    damaged, sound = as_json("runs")["runs"]
    assert "newer.jsonl is not a kafka-lab history" in damaged["problem"]
    assert (sound["history"], sound["counts"]["lost"]) == (str(history), 1)
    assert "1 lost" in kafka_lab("runs").stdout and as_json("runs", "--limit", 1) == {"runs": [damaged], "total": 2}


def test_a_saved_run_gives_a_report_a_story_and_a_page(tmp_path):
    history = leader_dies().save(tmp_path / "run.jsonl")
    assert as_json("report", history, "--html", tmp_path / "run.html")["lost"]["broker"] == [1]
    assert "What happens?" in (tmp_path / "run.html").read_text()
    assert kafka_lab("report", history, "--why", 0).stdout.startswith("Message 0 was delivered once.")
