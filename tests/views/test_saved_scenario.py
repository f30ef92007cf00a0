"""From a history of free play to a scenario's steps, claim and text. No test here needs a cluster."""

from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from terminal import kafka_lab
from written_history import History, leader_dies

import kafka_lab as kl
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.plan import make_plan
from kafka_lab.scenarios import documents, library
from kafka_lab.scenarios.files import read_scenario
from kafka_lab.scenarios.steps import Steps
from kafka_lab.scenarios.writing import entry, written
from kafka_lab.views.saved_scenario.clicks import Recording
from kafka_lab.views.saved_scenario.saving import Saving, unused_name
from kafka_lab.views.saved_scenario.script import script_of
from kafka_lab.views.saved_scenario.text import scenario_text
from kafka_lab.views.saved_scenario.verdict import judge

STORED = Path(__file__).parents[1] / "stored" / "16fe17a"
BUTTONS = {button.label: [written(step) for step in button.steps] for button in library.free_play().buttons}
REST = [{"send": 20}, {"wait": "caught-up"}]


class FreePlay(History):
    def __init__(self, settings=None):
        super().__init__(settings or {"producer.acks": "1"})
        self.events[0] = replace(self.events[0], free_play=True, started="2026-05-04T10:00:00")
        self.write().process()

    def click(self, *steps, label=""):
        for number, step in enumerate(steps):
            self.add(ev.StepBegan(step=step, number=number, button=label))
        return self

    def press(self, label):
        return self.click(*BUTTONS[label], label=label).add(ev.Pressed(label=label, active=False))

    def switch_client(self, client, settings):
        return self.add(ev.Configured(chosen=settings, effective=settings | {"client": client}))

    def later(self):
        self.events.append(ev.Caption(text="A while later", t=self.events[-1].t + 2))
        return self

    @property
    def script(self):
        return script_of(Recording(self.ledger))

    @property
    def steps(self):
        return [line for line in self.script.lines if isinstance(line, dict)]


def read(text, tmp_path):
    (file := tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    return read_scenario(file)


def test_every_step_of_the_catalogue_reads_back_as_it_was_written(tmp_path):
    for scenario in library.catalogue():
        steps = [step for claim in scenario.claims for step in scenario.steps_of(claim)][:150]
        lines = "".join(f"- {entry(*next(iter(written(step).items())))}\n" for step in steps)
        (file := tmp_path / "steps.yaml").write_text(f"steps:\n{lines}")
        from_file = TypeAdapter(Steps).validate_python(documents.read(file, "scenario")["steps"])
        assert [(type(each), vars(each)) for each in from_file] == [(type(each), vars(each)) for each in steps]


def test_a_button_becomes_its_steps_with_a_fixed_send(tmp_path):
    run = FreePlay().press("Drop requests").settle()
    fault = [{"drop": "produce"}, {"send": 25}, {"wait": "answered-or-blocked"}, {"heal": "links"}]
    assert run.steps == [*REST, *fault, *REST]
    text = scenario_text(run.script, run.ledger)
    assert "  # Drop requests\n  - drop: produce\n" in text and "The run sent 1 message, and counted no harm." in text
    assert read(text, tmp_path).settings == {"producer.acks": "1"}


@pytest.mark.parametrize("label", BUTTONS)
def test_no_step_waits_for_traffic_that_a_scenario_lacks(label, tmp_path):
    run = FreePlay().press(label).settle()
    assert "sent:" not in scenario_text(run.script, run.ledger)
    steps = run.steps
    if {"wait": {"isr": 1}} in steps:
        assert {"send": 20} in steps[steps.index({"cut": "replication"}) : steps.index({"wait": {"isr": 1}})]
    Saving(run.ledger)


def test_switches_before_the_first_fault_are_the_settings_and_later_ones_are_steps():
    run = FreePlay().configure({"producer.acks": "all"}).configure({"producer.acks": "0", "producer.retries": "3"})
    run.press("Drop requests").configure({"producer.acks": "1"}).configure({"producer.acks": "all"})
    run.press("Drop requests").configure({"producer.acks": "0"}).settle()
    assert run.script.settings == {"producer.acks": "0", "producer.retries": "3"}
    assert [step for step in run.steps if "set" in step] == [
        {"set": {"producer.acks": "all", "producer.retries": "default"}}
    ]


def test_the_file_plays_on_the_client_of_the_run(tmp_path):
    run = FreePlay().switch_client("java", {"producer.max.block.ms": "900"}).press("Lose an ack")
    run.switch_client("librdkafka", {"producer.socket.timeout.ms": "900"}).press("Lose an ack").settle()
    plan = make_plan(read(scenario_text(run.script, run.ledger), tmp_path))
    assert plan.setup.client == "java"
    assert (plan.setups[-1].client, plan.setups[-1].chosen) == ("librdkafka", {"producer.socket.timeout.ms": "900"})


def test_a_broker_that_was_left_down_stays_down_while_messages_flow():
    run = FreePlay().click({"kill": "broker-1"}, label="Kill broker 1").node(1).elect(2, (2, 3))
    run.later().write(1, 1).process(1, 1).settle()
    assert "Kill broker 1 (the leader)" in run.script.lines
    assert run.steps[2:5] == [{"kill": "broker-1"}, {"wait": "new-leader"}, {"send": 20}]
    assert not [step for step in run.steps if {"start", "heal"} & step.keys()]


def test_nothing_is_sent_during_an_outage_that_was_paused():
    run = FreePlay().click({"kill": "broker-3"}).node(3).elect(1, (1, 2)).later().click({"heal": "all"})
    run.node(3, "up", "started").settle()
    assert run.steps[2:6] == [{"kill": "broker-3"}, {"wait": {"isr": 2}}, {"heal": "all"}, {"wait": "in-sync"}]


def test_a_message_that_a_kill_caught_by_chance_is_caught_on_purpose():
    run = FreePlay().later().send(1).store(1, 1, on=[1]).ack(1, 1).click({"kill": "broker-1"}).node(1).elect(2, (2, 3))
    run.add(ev.Settling()).node(1, "up", "started").remove("truncated", 1, on=[1]).add(ev.RunEnded(settled=True))
    held = [{"hold": "replication"}, {"send": 5}, {"wait": "stored"}, {"kill": "broker-1"}, {"heal": "links"}]
    assert run.steps[2:7] == held


@pytest.mark.parametrize("came", [True, False])
def test_a_slow_auto_commit_comes_before_the_crash_only_if_it_did_in_the_run(came):
    run = FreePlay({"consumer.auto.commit.interval.ms": "5000"})
    run.click({"wait": "stalled"}, {"wait": ["committed", {"elapsed": 2000}]}, label="Crash")
    (run if came else run.later()).add(ev.StepBegan(step={"kill": "consumer"}, number=2, button="Crash")).settle()
    commit = {"wait": ["committed", {"elapsed": 7000}]}
    assert run.steps[2:-2] == [commit, {"wait": "stalled"}, *[commit] * came, {"kill": "consumer"}]


def test_a_long_run_keeps_two_presses_of_a_kind():
    run = FreePlay()
    for _ in range(200):
        run.press("Lose an ack").press("Drop requests")
    assert run.settle().script.faults == ["Lose an ack", "Drop requests"] * 2
    assert run.script.notes == ["Presses that only repeated an earlier one are left out: 396."]


def test_a_run_with_more_steps_than_a_file_takes_is_refused():
    run = FreePlay()
    for retries in range(100):
        run.configure({"producer.retries": str(retries)}).press("Lose an ack")
    with pytest.raises(kl.BadInput, match="a scenario takes at most 1,000"):
        Saving(run.ledger)


@pytest.mark.parametrize(
    "text",
    ["a\n  - kill: brokers", "x: [y], #z", '"\\', "no", "007", "\x1b[2J\u2028\x85\ufffe", "Größe\xa0🙂", "&a *b"],
)
def test_a_users_text_stays_text(text, tmp_path):
    run = FreePlay().click({"say": text}, {"send": {"count": 1, "keys": [text]}}, label=text).settle()
    file = scenario_text(run.script, run.ledger)
    scenario = read(file, tmp_path)
    assert [step.action for step in scenario.steps] == ["send", "wait", "say", "send", "send", "wait"]
    assert (scenario.steps[2].text, scenario.steps[3].keys) == (text, (text,)) and text in scenario.happens
    assert all(line.isprintable() for line in file.split("\n"))


def losing(*lost, duplicated=(), sent=4):
    history = History({"producer.acks": "0"})
    for id in range(sent):
        if id in lost:
            history.send(id).report(id)
        else:
            history.write(id, id).process(id, id)
        if id in duplicated:
            history.process(id, id)
    return history.settle().ledger


@pytest.fixture
def plan(tmp_path):
    return make_plan(read("producer: {linger.ms: 100}\nsteps: [send: 2, send: 2]", tmp_path))


def test_the_claim_is_exact_when_whole_sends_are_harmed_each_time(plan):
    verdict = judge(losing(1, sent=9), [losing(2, 3)] * 3, plan)
    assert (verdict.name, verdict.expect) == ("harm", {"sent": 4, "lost.producer": 2, "duplicated": 0})
    assert verdict.says == "Of 4 messages, 2 are lost in the producer. None is duplicated."


@pytest.mark.parametrize("replays", [[(3,)] * 3, [(2, 3), (2, 3), (0, 1)]], ids=["part of a send", "other messages"])
def test_counts_that_agree_only_by_chance_are_a_range(plan, replays):
    verdict = judge(losing(1), [losing(*each) for each in replays], plan)
    assert (verdict.name, verdict.expect["lost.producer"]) == ("harm", "1..")


@pytest.mark.parametrize(
    ("replays", "name", "remark"),
    [
        ([losing()] * 3, "replay", "The run had 1 lost in the producer, and the replays had none."),
        ([losing(2, 3, duplicated=[0, 1])] * 3, "replay", "The replays had 2 duplicated by the consumer, and the run"),
        ([losing(2, 3), losing(), losing(2, 3)], "", "Only some of the replays showed this harm of the run: 0 to 2"),
        ([History().add(ev.WaitTimedOut(waited_for="x", saw="y")).settle().ledger], "", "waited in vain for x"),
        ([History().add(ev.RunEnded(settled=False, reason="Stuck.")).ledger], "", "did not settle. Stuck."),
    ],
)
def test_other_harm_than_the_runs_is_never_claimed_as_its_harm(plan, replays, name, remark, tmp_path):
    verdict = judge(losing(1), replays, plan)
    assert not verdict.same and remark in " ".join(verdict.remarks)
    text = scenario_text(FreePlay().press("Drop requests").script, losing(1), verdict, 3)
    assert "does not show the same harm" in text
    assert [claim.name for claim in read(text, tmp_path).claims] == [name] * bool(name)


def test_nothing_is_claimed_of_a_consumer_whose_coordinator_may_have_been_gone(plan):
    def with_two_down(ledger):
        downs = [ev.NodeChanged(node=node, state="down", cause="killed") for node in (2, 3)]
        return Ledger.of([ledger.events[0], *downs, *ledger.events[1:]])

    both, repeated = (with_two_down(losing(*lost, duplicated=[0])) for lost in ((2, 3), ()))
    assert judge(both, [both] * 5, plan).expect == {"sent": 4, "lost.producer": 2}
    verdict = judge(repeated, [repeated] * 5, plan)
    assert (verdict.same, verdict.name) == (True, "") and "depends on timing" in verdict.remarks[0]


def test_a_run_with_no_harm_claims_that(plan):
    verdict = judge(losing(), [losing()] * 3, plan)
    assert (verdict.name, verdict.expect) == ("no-harm", {"sent": 4, "lost": 0, "duplicated": 0, "failed": 0})


@pytest.mark.parametrize(
    ("ending", "words"), [([], "had not ended"), ([ev.RunEnded(settled=False)], "had not settled when it ended")]
)
def test_the_file_says_when_the_runs_counts_were_not_final(ending, words):
    run = FreePlay().click(*BUTTONS["Drop requests"][:2], label="Drop requests").fault("drop", "produce", "dropped")
    for event in ending:
        run.add(event)
    assert words in scenario_text(run.script, run.ledger).replace("\n# ", " ")
    assert run.steps[2:4] == [{"drop": "produce"}, {"send": 25}] and {"heal": "links"} not in run.steps


def with_a_service():
    run = FreePlay()
    run.events = [replace(run.events[0], service=ev.ServiceFacts("billing", {"rows": ""}))]
    return run


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        (leader_dies, "Only free play"),
        (FreePlay, "no fault and no harm"),
        (lambda: FreePlay({"app.consumer": "your own"}).press("Lose an ack"), "your own consumer_app"),
        (with_a_service, "your own service"),
        (lambda: FreePlay().click({"explode": "leader"}), "a step that this kafka-lab does not know"),
        (lambda: FreePlay({"producer.acks": "7"}).press("Lose an ack"), "no scenario can have. producer.acks"),
    ],
)
def test_a_run_that_no_file_can_hold_is_refused(history, cause, tmp_path):
    with pytest.raises(kl.BadInput, match=cause):
        kl.Report.load(history().save(tmp_path / "run.jsonl")).save_scenario(tmp_path / "mine.yaml")
    assert not (tmp_path / "mine.yaml").exists()


@pytest.mark.full
def test_the_command_refuses_a_history_of_an_earlier_release_and_a_damaged_one(tmp_path):
    refusal = kafka_lab("save-scenario", STORED / "free-play.jsonl", tmp_path / "mine.yaml", status=2)
    assert "An earlier kafka-lab wrote it" in " ".join(refusal.stderr.split())
    history = FreePlay().press("Lose an ack").settle().save(tmp_path / "run.jsonl")
    history.write_text(history.read_text().replace('"step":{', '"step":[', 1))
    assert "damaged" in kafka_lab("save-scenario", history, tmp_path / "mine.yaml", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run.jsonl"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("incident.yaml", "does not overwrite"),
        ("incident-2.yaml", "does not overwrite"),
        ("run.jsonl", "does not overwrite"),
        ("mine.html", "ends in .yaml"),
        ("nowhere/mine.yaml", "No such file or directory"),
    ],
)
def test_a_file_is_never_overwritten(name, cause, tmp_path):
    (tmp_path / "incident.yaml").write_text("mine")
    (tmp_path / "incident-2.yaml").symlink_to(tmp_path / "gone")
    report = kl.Report.load(FreePlay().press("Lose an ack").settle().save(tmp_path / "run.jsonl"))
    with pytest.raises(kl.BadInput, match=cause):
        report.save_scenario(tmp_path / name)
    assert (tmp_path / "incident.yaml").read_text() == "mine" and unused_name(tmp_path).name == "incident-3.yaml"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("client: jva\nsteps: [send: 1]", "line 1: There is no client 'jva'. Did you mean java?"),
        ("broker: rabbitmq\nclient: java\nsteps: [send: 1]", "line 2: java is a client of Kafka"),
        ("broker: rabbitmq\nsteps: [switch-client: java]", "switch-client has no meaning on RabbitMQ"),
    ],
)
def test_a_wrong_client_in_a_file_is_refused(text, cause, tmp_path):
    with pytest.raises(kl.BadInput, match=cause):
        read(text, tmp_path)
