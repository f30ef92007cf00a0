"""A broker is frozen from outside, as a busy machine would starve it. The lab knows nothing of that."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from built_in import material_of, progress, record_of
from click.testing import CliRunner

import kafka_lab as kl
from kafka_lab.cli import verify
from kafka_lab.course import Lesson
from kafka_lab.course.cards.prediction import Reveal
from kafka_lab.errors import AppError
from kafka_lab.history.events import BrokerFenced
from kafka_lab.runner import undisturbed
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios import library
from kafka_lab.supervisor import client as supervisor

SOLUTION = {"replication.factor": 3, "min.insync.replicas": 2, "unclean.leader.election.enable": False}
FENCED = "with no planned fault to explain it, the controller fenced broker 3"


@pytest.fixture
def starve(monkeypatch):
    """`starve(2)` freezes broker 3 as the second run from now begins its steps. It returns the runs so far."""
    runs, chosen, play = [], [], Run.play

    def freeze(run):
        wait_until("the steps", lambda: run.phase in ("playing", "settling") or NotYet(run.phase), 300, 0.001)
        pid = next(node["pid"] for node in supervisor.status()["nodes"] if node["id"] == 3)
        os.kill(pid, signal.SIGSTOP)
        try:
            time.sleep(3.5)
            wait_until("the fencing", lambda: fenced(run) or NotYet("broker 3 still counts as alive"))
        finally:
            os.kill(pid, signal.SIGCONT)

    def play_starved(run):
        runs.append(run)
        if len(runs) not in chosen:
            return play(run)
        with ThreadPoolExecutor() as pool:
            freezing = pool.submit(freeze, run)
            try:
                return play(run)
            finally:
                freezing.result()

    monkeypatch.setattr(Run, "play", play_starved)
    return lambda *numbers: chosen.extend(numbers) or runs


def fenced(run):
    return any(isinstance(event, BrokerFenced) and event.node == 3 for event in list(run.ledger.events))


@pytest.mark.full
def test_a_solution_passes_although_a_trial_is_disturbed(starve):
    starve(2)
    card = Lesson("07").check("safe-and-open", topic=SOLUTION)
    card.wait()
    assert card.passed
    assert "Try 1 was void and is played again." in repr(card) and FENCED in repr(card)
    assert progress.entries("07-replication")["exercise/safe-and-open"] == {"tries": 1, "done": True}


@pytest.mark.slow
def test_if_every_try_is_disturbed_there_is_no_mark_and_no_try_is_counted(starve, monkeypatch):
    monkeypatch.setattr(undisturbed, "MOST_TRIES", 2)
    runs = starve(1, 2)
    card = Lesson("07").check("safe-and-open", topic=SOLUTION)
    with pytest.raises(kl.LabError, match="There is no verdict"):
        card.wait()
    assert (len(runs), card.marked, card.passed) == (2, False, False)
    assert "Try 2 was void. " in repr(card) and "There is no verdict" in repr(card)
    assert not progress.entries("07-replication").get("exercise/safe-and-open")


@pytest.mark.slow
def test_a_prediction_is_judged_by_an_undisturbed_run(starve):
    starve(1)
    name = "05-retries-and-duplicates"
    reveal = Reveal(record_of(name), *next(iter(material_of(name).predictions.items())))
    assert reveal.play().disturbances == reveal.surprises == []
    assert FENCED in repr(reveal) and FENCED in reveal._repr_html_()


@pytest.mark.slow
def test_verify_plays_a_void_try_again_and_a_failed_one_never(starve, tmp_path, monkeypatch):
    monkeypatch.setattr(undisturbed, "MOST_TRIES", 2)
    claims = [f"{{says: It is {sent}., expect: {{sent: {sent}}}, clients: librdkafka}}" for sent in (5, 6, 7)]
    (file := tmp_path / "mine.yaml").write_text(f"steps: [send: 5, wait: replicated]\nclaims: [{', '.join(claims)}]")
    runs = starve(1, 4, 5)
    result = CliRunner().invoke(verify.verify, [str(file), "--json"])
    reported = json.loads(result.stdout)["claims"]
    counts = [(each["held"], len(each["failures"]), len(each["void"]), len(each["no_verdict"])) for each in reported]
    assert (result.exit_code, len(runs), counts) == (1, 5, [(1, 0, 1, 0), (0, 1, 0, 0), (0, 0, 2, 1)])


@pytest.mark.slow
def test_a_plain_run_names_the_disturbance_and_is_played_once(starve):
    runs = starve(1)
    report = kl.run("no-fault")
    assert len(runs) == 1
    assert FENCED in report.disturbances[0] and "This run was disturbed." in repr(report)


@pytest.mark.slow
def test_an_apps_exception_in_an_undisturbed_run_is_raised_at_once(starve):
    def mistaken(consumer, process):
        raise ValueError("my mistake")

    runs, plan = starve(), make_plan(library.load("no-fault"), consumer_app=mistaken)
    with pytest.raises(AppError, match="my mistake"):
        undisturbed.play_undisturbed(lambda: Run(plan))
    assert len(runs) == 1
