"""Real runs of free play, saved as scenarios and then verified."""

import pytest
from free_play_runs import Person
from terminal import as_json

import kafka_lab as kl
from kafka_lab.runner.claims import check_claim
from kafka_lab.scenarios.files import read_scenario

KILL, ACK, DROP = "Kill the leader", "Lose an ack", "Drop requests"
CRASH, STRAND = "Crash the consumer", "Strand the leader"
SAFE = ("producer.acks=all", "producer.enable.idempotence=true")
MANUAL_COMMIT = "consumer.enable.auto.commit=false"


@pytest.fixture
def person(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = []
    yield lambda **arguments: people.append(Person(**arguments)) or people[-1]
    for each in people:
        each.view.close()


@pytest.mark.full
def test_the_command_saves_a_run_with_switches_and_verify_confirms_it(person, tmp_path):
    history = person().play(ACK, "producer.acks=0", DROP, MANUAL_COMMIT, CRASH).finish()
    saved = as_json("save-scenario", history, "night.yaml")
    harm = {"lost.producer": 25, "duplicated.producer": 10, "duplicated.consumer": 5}
    assert (saved["claim"], saved["expect"]) == ("harm", {"sent": 195, **harm})
    assert saved["file"] == str(tmp_path / "night.yaml") and saved["same_harm"]
    assert [(each["name"], each["held"]) for each in as_json("verify", "night.yaml")["claims"]] == [("harm", 1)]


@pytest.mark.full
def test_a_refusal_leaves_the_run_playing_and_stop_writes_no_file(person, tmp_path):
    user = person()
    assert "no fault and no harm" in user.save() and user.run.phase == "playing"
    user.play(ACK).click("save")
    user.until("a replay", lambda: "Replay 1" in user.view._canvas.controls["waiting"])
    user.click("cancel")
    assert user.saved() == "Saving was stopped, and no file was written." and not [*tmp_path.iterdir()]


@pytest.mark.slow
def test_a_run_that_was_closed_is_saved_with_a_note(person):
    user = person().play(ACK)
    user.view.close()
    assert user.view.wait(300)
    saved = kl.Report.load(user.run.history).save_scenario("closed.yaml")
    assert saved.claim == "harm" and "these counts were not final" in saved.summary


@pytest.mark.slow
def test_a_saved_java_run_plays_on_java_until_it_switches(person):
    user = person(client="java").play(CRASH, "client=librdkafka", CRASH)
    assert 'The claim "harm"' in user.save()
    counts = kl.run("incident.yaml").counts
    assert (counts.duplicated, counts.lost) == (5, 15)


RUNS = {
    "kill": ([KILL], {"lost.broker": 25}),
    "kill twice": ([KILL, KILL], {"lost.broker": 50}),
    "ack": ([ACK], {"duplicated.producer": 10}),
    "drop": (["producer.acks=0", DROP], {"lost.producer": 25}),
    "crash": ([MANUAL_COMMIT, CRASH], {"duplicated.consumer": 5}),
    "strand": (["producer.acks=all", "topic.min.insync.replicas=1", STRAND], {"lost.broker": 45}),
    "no retries": (["producer.retries=0", ACK, DROP], {"failed": 25}),
    "safe": ([*SAFE, KILL, ACK, DROP, STRAND], {"lost": 0, "duplicated": 0}),
    "left down": (["kill 1", 4, "kill-now 3", 2], {"lost.broker": 25}),
    "paused": (["pause", "stop 1", 1, "resume", 2, "start 1", 1, ACK], {"duplicated.producer": 10}),
}


@pytest.mark.slow
@pytest.mark.parametrize("client", ["librdkafka", "java"])
@pytest.mark.parametrize("name", RUNS)
def test_the_saved_claim_holds_five_times(person, tmp_path, name, client):
    moves, expected = RUNS[name]
    summary = person(client=client).play(*moves).save()
    scenario = read_scenario(tmp_path / "incident.yaml")
    (claim,) = scenario.claims
    assert claim.name == ("no-harm" if name == "safe" else "harm"), summary
    assert {kind: (claim.expect[kind].low, claim.expect[kind].high) for kind in expected} == {
        kind: (count, count) for kind, count in expected.items()
    }
    assert [check_claim(scenario, claim, client).problems for _ in range(5)] == [[]] * 5
