"""Free play without a view: steady traffic, buttons, switches, and giving way."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from independent import assert_agrees_with_the_topic

import kafka_lab as kl
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios import library


@pytest.fixture
def playing():
    run = Run(make_plan(library.free_play()))
    with ThreadPoolExecutor(1) as thread:
        run.result = thread.submit(run.play)
        try:
            wait_until("traffic", lambda: run.phase == "playing" or NotYet(run.status or run.phase), 180)
            yield run
        finally:
            run.cancel()


def press(run, label):
    run.act(next(button.steps for button in run.plan.scenario.buttons if button.label == label))


@pytest.mark.full
def test_a_switch_acts_while_traffic_flows(playing):
    press(playing, "Kill the leader")
    playing.change({"producer.acks": "all"})
    with playing.lock:
        switched_at = len(playing.ledger.messages)
    press(playing, "Kill the leader")
    playing.finish()
    playing.result.result(180)
    report = kl.Report.load(playing.history)
    assert report.lost["broker"] and max(report.ids("lost")) < switched_at < report.counts.sent
    assert_agrees_with_the_topic(report)


@pytest.mark.slow
def test_no_button_is_taken_for_a_disturbance(playing):
    for button in playing.plan.scenario.buttons:
        playing.act(button.steps)
    playing.finish()
    playing.result.result(180)
    assert kl.Report.load(playing.history).disturbances == []


def test_a_switch_that_the_client_would_refuse_changes_nothing(playing):
    with pytest.raises(kl.BadInput, match="needs acks=all"):
        playing.change({"producer.enable.idempotence": True})
    assert playing.setup["producer.enable.idempotence"] == "false" and playing.phase == "playing"


@pytest.mark.full
def test_free_play_settles_and_gives_way_to_a_newcomer(playing):
    assert kl.run("no-fault").counts.delivered == 300
    ledger = playing.result.result(180)
    assert ledger.settled and ledger.counts().delivered == ledger.counts().sent
