"""After each accident nothing is left running that should not be, and the next run works."""

import json
import os
import signal

import psutil
import pytest
from terminal import COMMAND_TIMEOUT_S, as_json, begin, on_a_terminal

from kafka_lab.runtime.processes import is_alive
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor


@pytest.fixture
def stuck_run(tmp_path):
    """A run that has frozen a broker, and will go on for minutes."""
    (file := tmp_path / "long.yaml").write_text("steps: [send: 5, freeze: 2" + ", wait: {elapsed: 60000}" * 5 + "]")

    def condition():
        assert run.poll() is None, run.communicate()
        return "frozen" in [node["state"] for node in supervisor.status()["nodes"]] or NotYet("no broker is frozen")

    with begin("run", file) as run:
        try:
            wait_until("the run's fault", condition, COMMAND_TIMEOUT_S, interval=0.1)
            yield run
        finally:
            run.kill()


def await_their_end(processes):
    wait_until(
        "processes to end", lambda: (not (left := [each for each in processes if is_alive(each)])) or NotYet(str(left))
    )


def assert_all_delivered(report):
    assert report["settled"] and report["counts"]["delivered"] == report["counts"]["sent"] > 0


def workers_of(run):
    workers = psutil.Process(run.pid).children()
    return [worker for worker in workers if worker.pid != supervisor.status()["supervisor_pid"]]


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.killpg, signal.SIGINT, 130), pytest.param(os.kill, signal.SIGKILL, -9, marks=pytest.mark.full)],
    ids=["ctrl-c", "kill"],
)
def test_a_run_is_interrupted(stuck_run, send, number, status):
    workers = workers_of(stuck_run)
    assert workers
    send(stuck_run.pid, number)
    _, errors = stuck_run.communicate(timeout=COMMAND_TIMEOUT_S)
    assert stuck_run.returncode == status and errors == "", "a pipe gets no progress"
    await_their_end(workers)
    wait_until(
        "healing",
        lambda: (
            (not (left := [node for node in supervisor.status()["nodes"] if node["state"] != "up"]))
            or NotYet(str(left))
        ),
    )
    assert_all_delivered(as_json("run", "no-fault"))


@pytest.mark.full
def test_a_second_run_waits_its_turn(stuck_run):
    with on_a_terminal("run", "no-fault", "--json") as (second, screen):
        wait_until(
            "the second run to queue", lambda: supervisor.status()["waiting"] or NotYet("none waits"), COMMAND_TIMEOUT_S
        )
        screen.await_text("Waiting for long, which is using the cluster")
        stuck_run.terminate()
        output, _ = second.communicate(timeout=COMMAND_TIMEOUT_S)
    assert screen.text.count("\n") == 1, "its progress is one line"
    assert_all_delivered(json.loads(output))


@pytest.mark.full
def test_the_supervisor_is_killed_under_a_run(stuck_run):
    status, workers = supervisor.status(), workers_of(stuck_run)
    nodes = [psutil.Process(node["pid"]) for node in status["nodes"]]
    os.kill(status["supervisor_pid"], signal.SIGKILL)
    _, errors = stuck_run.communicate(timeout=COMMAND_TIMEOUT_S)
    assert stuck_run.returncode == 1 and "supervisor has died" in errors and "Traceback" not in errors
    assert_all_delivered(as_json("run", "no-fault"))
    await_their_end([*workers, *nodes])
