"""The `kafka_cluster` fixture, in test runs of their own."""

import json
import os
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest

import kafka_lab as kl
from kafka_lab.runtime import processes
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

ROOT = Path(__file__).parents[1]
(PLUGIN,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pytest11"].values()
BREAKS_THINGS = """
import pytest
from confluent_kafka import Consumer, TopicPartition

@pytest.fixture
def broken(kafka_cluster):
    status = kafka_cluster.status()
    assert status["faults"] == [] and {node["state"] for node in status["nodes"]} == {"up"}
    with pytest.raises(ValueError, match="no topic"):
        kafka_cluster.leader("of-a-test")
    with pytest.raises(ValueError, match="no group"):
        kafka_cluster.lag("of-a-test")
    kafka_cluster.create_topic("of-a-test")
    with Consumer({"bootstrap.servers": kafka_cluster.bootstrap_servers, "group.id": "of-a-test"}) as consumer:
        consumer.commit(offsets=[TopicPartition("of-a-test", 0, 0)], asynchronous=False)
    kafka_cluster.hold()
    kafka_cluster.freeze(2)
    yield kafka_cluster
"""
HANGS = f"""{BREAKS_THINGS}
import os, sys, time

def test_hangs(broken):
    if os.fork() == 0:  # As multiprocessing would start a consumer. It outlives pytest.
        sys.stdin.read()
        os._exit(0)
    print("hanging", flush=True)
    time.sleep(600)
"""


def begin(folder, source, *options):
    (folder / "test_theirs.py").write_text(source)
    return subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", PLUGIN, "-s", *options],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def output_of(folder, source, *options):
    with begin(folder, source, *options) as run:
        return run.communicate(timeout=600)[0]


def until_it_hangs(run):
    assert any("hanging" in line for line in run.stdout)


def state(cluster):
    """The faults, the nodes' states, the holder, and the topics and groups."""
    status, survey = cluster.call(protocol.GetStatus()), cluster.call(protocol.GetSurvey())
    names = [sorted(each["name"] for each in survey[kind] or ()) for kind in ("topics", "groups")]
    return status["faults"], [node["state"] for node in status["nodes"]], status["holder"], *names


@pytest.fixture
def as_it_was(cluster):
    """The state of a cluster that the user had running, with a topic of their own."""
    with supervisor.connect() as holder:
        holder.call(protocol.HoldCluster("a test"))
    kl.Cluster().create_topic("the-users-own")
    return state(cluster)


def test_a_run_that_does_not_use_it_loads_nothing_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path / "home"))
    at_exit = "import atexit, json, sys\natexit.register(lambda: print(json.dumps([*sys.modules])))\ndef test(): pass"
    loaded = set(json.loads(output_of(tmp_path, at_exit).splitlines()[-1]))
    without = json.loads(output_of(tmp_path, at_exit, "-p", f"no:{PLUGIN}").splitlines()[-1])
    assert loaded.difference(without) <= {"kafka_lab", PLUGIN} <= loaded
    assert {name for name in loaded if name.startswith(("kafka", "confluent", "psutil"))} == {"kafka_lab", PLUGIN}
    assert not (tmp_path / "home").exists()


def test_an_unknown_release_is_one_message(tmp_path):
    output = output_of(tmp_path, "def test(kafka_cluster): pass", "--kafka-lab-release", "2.8")
    assert "\nkafka_cluster: The lab has no Kafka '2.8'. Choose 4.4 or 3.9.\n" in output and "1 error" in output
    assert "releases.py" not in output


@pytest.mark.full
def test_each_test_gets_a_clean_cluster_however_the_last_one_ended(tmp_path, cluster, as_it_was):
    tests = """
@pytest.fixture
def erring(broken):
    raise RuntimeError

@pytest.fixture
def client(broken):
    yield
    assert broken.status()["faults"] == [], "it is healed before a client is closed"

def test_fails(broken):
    assert False

def test_errs(erring):
    pass

def test_passes(client):
    pass

def test_plays_a_run(kafka_cluster):
    import kafka_lab as kl
    assert kl.run("no-fault").settled
"""
    assert "1 failed, 2 passed, 1 error" in (output := output_of(tmp_path, BREAKS_THINGS + tests)), output
    assert state(cluster) == as_it_was


@pytest.mark.full
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_cluster_that_was_running_is_left_as_it_was(tmp_path, cluster, as_it_was, ending):
    with begin(tmp_path, HANGS) as run:
        until_it_hangs(run)
        assert state(cluster) != as_it_was
        run.send_signal(ending)
        run.wait(120)
        kl.Cluster().wait_until(lambda: state(cluster), equals=as_it_was)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_cluster_that_the_tests_started_ends_with_them(tmp_path, other_home, ending):
    with begin(tmp_path, HANGS) as run:
        until_it_hangs(run)
        first = psutil.Process(supervisor.status()["supervisor_pid"])
        started = [first, *first.children(recursive=True)]
        run.send_signal(ending)
        run.wait(120)
        assert len(started) >= 5
        kl.Cluster().wait_until(lambda: list(filter(processes.is_alive, started)), equals=[], timeout=20)
    assert "the tests that started it" in supervisor.status()["ended"]


@pytest.mark.slow
def test_xdists_workers_take_turns_on_one_cluster(tmp_path, other_home):
    tests = """
@pytest.mark.parametrize("number", range(6))
def test(broken, number, worker_id):
    status = broken.status()
    assert len(status["faults"]) == 1 and status["holder"].endswith(f"[{number}]")
    open(f"{worker_id}-{status['supervisor_pid']}.seen", "w").close()
"""
    assert "6 passed" in (output := output_of(tmp_path, BREAKS_THINGS + tests, "-p", "xdist.plugin", "-n", "2")), output
    workers, supervisors = zip(*(path.stem.split("-") for path in tmp_path.glob("*.seen")), strict=True)
    assert (len(set(workers)), len(set(supervisors))) == (2, 1)
    assert not supervisor.status()["running"]


@pytest.mark.slow
def test_a_test_may_stop_the_cluster_and_the_release_can_be_chosen(tmp_path, other_home):
    tests = """
def test_stops_it(kafka_cluster):
    kafka_cluster.down()

def test_gets_another(kafka_cluster):
    assert kafka_cluster.status()["kafka"] == "3.9.2"
"""
    assert "2 passed" in (output := output_of(tmp_path, tests, "--kafka-lab-release", "3.9")), output
    assert not supervisor.status()["running"]


@pytest.mark.full
def test_the_example_in_the_docs_passes(tmp_path, cluster):
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/pytest.md").read_text(), re.DOTALL | re.MULTILINE)
    assert "= 2 passed" in (output := output_of(tmp_path, "\n".join(examples))), output
