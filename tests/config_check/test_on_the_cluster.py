"""The check itself, with real clients and brokers."""

import json

import pytest
from checked import CASES, read_config
from terminal import as_json, kafka_lab

import kafka_lab as kl
from kafka_lab.api.check import tried
from kafka_lab.config_check import plans
from kafka_lab.config_check.sources import edited
from kafka_lab.config_check.trials import OWN_SCENARIOS
from kafka_lab.runner.claims import check_claim
from kafka_lab.scenarios import library

ACKS_1 = {"leader-dies": "lost", "lost-ack": "duplicated"}
CONSUMER_DEFAULTS = {"consumer-crash": "lost", "offset-reset": "lost"}
HARMS = {
    "aiokafka-auto-commit": {"consumer-crash": "lost"},
    "broker-overrides-in-command": {"lone-replica": "lost"},
    "compose-creates-its-topic": {"disk-lost": "lost"},
    "configmap-holds-json": ACKS_1,
    "dotnet-comments-and-client": {},
    "dotnet-connection-and-group-only": CONSUMER_DEFAULTS,
    "helm-broker-values": {"shrunken-isr": "lost", "unclean-election": "lost"},
    "quarkus-no-channel-keys": ACKS_1,
    "spring-own-keys-auto-commit": {},
    "stream-beside-kafka-template": {"fire-and-forget": "lost", "leader-dies": "lost"},
    "stream-binder-drops-auto-commit": {},
    "stream-default-acks-by-version": ACKS_1,
    "stream-output-with-a-group": ACKS_1,
    "compose-broker-map": {"shrunken-isr": "lost", "unclean-election": "lost"},
    "env-file": ACKS_1,
    "java-acks1-disables-idempotence": ACKS_1,
    "java-cloud-jaas": {"offset-reset": "lost"},
    "librdkafka-code-running-keys": {},
    "librdkafka-ini-sections-aliases": {
        "lost-ack": "duplicated",
        "retries-run-out": "failed",
        "retry-reorder": "reordered",
    },
    "producer-config-dump": {"retries-run-out": "failed"},
    "python-confluent-dicts": ACKS_1,
    "quarkus-channels": ACKS_1,
    "several-files": {"lone-replica": "lost"},
    "spring-properties-unbound-keys": {"retries-run-out": "failed"},
    "spring-yaml-profiles": ACKS_1,
    "strimzi-topic": {"lone-replica": "lost"},
    "topics-describe": {},
}
"""For each sample, the faults that must do harm, and which. Every other fault must do none."""
QUICK_TRIALS = ("lost-ack", "consumer-crash", "offset-reset")
OWN_CLAIMS = {
    f"{scenario.name}/{claim.name}": pytest.param(
        scenario, claim, marks=[pytest.mark.slow] if scenario.name == "forced-election" else []
    )
    for scenario in map(library.load, sorted(OWN_SCENARIOS.iterdir()))
    for claim in scenario.claims
}


@pytest.mark.full
def test_acks_1_loses_messages_and_the_printed_fix_stops_that(tmp_path):
    sample = CASES["java-acks1-disables-idempotence"].files["producer.properties"]
    text = sample.replace("retries=5\n", "sasl.jaas.config=x required password='fake-secret';\n")
    (file := tmp_path / "producer.properties").write_text(text)
    done = kafka_lab("check", file, "--json", "--fail-on", "lost", "--html", tmp_path / "check.html", status=3)
    findings = {each["scenario"]: each for each in json.loads(done.stdout)["findings"]}
    assert list(findings) == ["leader-dies", "lost-ack"]
    lost = findings["leader-dies"]
    assert (lost["counts"]["lost"], lost["fix"], lost["counts_after_fix"]["lost"]) == (100, {"producer.acks": "all"}, 0)
    assert all(each["proved"] for each in findings.values())
    assert file.read_text() == text
    histories = [each[key] for each in findings.values() for key in ("history", "history_after_fix")]
    kept = "".join((tmp_path / each).read_text() for each in ("check.html", *histories))
    assert "acks=all" in kept and "fake-secret" not in kept + done.stdout + done.stderr

    (edit,), lines = lost["edits"], text.split("\n")
    lines[edit["line"] - 1] = edit["text"]
    file.write_text("\n".join(lines))
    after = as_json("check", file, "--fail-on", "lost,duplicated")
    assert after["findings"] == [] and [each["scenario"] for each in after["passed"]] == list(findings)


@pytest.mark.full
def test_a_consumer_on_librdkafkas_defaults():
    result = kl.check(text="from confluent_kafka import Consumer\nConsumer({'group.id': 'g'})")
    assert [(each.scenario, each.fix, each.proved) for each in result.findings] == [
        ("consumer-crash", {"consumer.enable.auto.offset.store": "false"}, True),
        ("offset-reset", {"consumer.auto.offset.reset": "earliest"}, True),
    ]
    for shown in (repr(result), result._repr_html_()):
        assert all(words in shown for words in ("can lose messages", "store_offsets", "auto_commit", "Not tried"))


@pytest.mark.full
def test_quarkus_ignoring_failures_is_a_finding(monkeypatch):
    monkeypatch.setattr(plans, "TRIALS", [trial for trial in plans.TRIALS if trial.name == "handler-fails"])
    (finding,) = kl.check(text="mp.messaging.incoming.paid.failure-strategy=ignore").findings
    assert (finding.counts.lost, finding.proved, finding.counts_after_fix.discarded) == (3, True, 3)
    assert [edit.text for edit in finding.edits] == ["mp.messaging.incoming.paid.failure-strategy=dead-letter-queue"]


@pytest.mark.full
@pytest.mark.parametrize(("line", "repeated"), [("consumer.group-id=g", 45), ("consumer.max-poll-records=10", 5)])
def test_a_spring_listener_repeats_what_it_has_done_of_one_poll(line, repeated, monkeypatch):
    monkeypatch.setattr(plans, "TRIALS", [trial for trial in plans.TRIALS if trial.crashes_consumer])
    (crash,) = kl.check(text=f"spring.kafka.{line}").passed
    assert (crash.counts.lost, crash.counts.duplicated) == (0, repeated)


@pytest.mark.full
def test_a_build_does_not_pass_while_a_text_is_dropped(tmp_path):
    (tmp_path / "kafka.conf").write_text("sasl.username=u\nenable.idempotence=true")
    (tmp_path / "topic.txt").write_text("")  # The command that was to fill it failed.
    command = ("check", "kafka.conf", "topic.txt", "--fail-on", "lost")
    failed = kafka_lab(*command, cwd=tmp_path, status=1)
    assert failed.stdout.startswith("Tried: the producer. Not tried: your code, a consumer, a topic and topic.txt.")
    assert (
        "not complete" in failed.stdout and "no more than" not in failed.stdout and "--skip topic.txt" in failed.stderr
    )
    kafka_lab(*command, "--skip", "topic.txt", cwd=tmp_path)


def assert_harms_are_found_and_cleared(name, harms):
    case = CASES[name]
    before = read_config(case.files, **case.options)
    result = tried(before)
    harmed = result.findings + result.cautions
    assert {each.scenario: each.harm for each in harmed} == harms, result
    assert harmed or result.passed
    assert not result.unsettled and all(each.proved for each in harmed), result
    if harms:
        edits = [edit for each in harmed for edit in each.edits]
        files = {source.name: edited(source, edits).text.encode() for source in before.request.sources}
        after = tried(read_config(files, **case.options))
        # A fix can bring another fault to bear: with acks=all few retries run out, and more retries can duplicate.
        assert not harms.keys() & {each.scenario for each in after.findings + after.cautions}, after
        assert after.passed and not after.unsettled and not (result.findings and after.findings), after


@pytest.mark.full
def test_the_fix_of_an_env_file_clears_its_duplicates(monkeypatch):
    monkeypatch.setattr(plans, "TRIALS", [trial for trial in plans.TRIALS if trial.name in QUICK_TRIALS])
    assert_harms_are_found_and_cleared("env-file", {"lost-ack": "duplicated"})


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "error" not in case.expected])
def test_each_sample_shows_its_harms_and_its_fixes_clear_them(name):
    assert_harms_are_found_and_cleared(name, HARMS[name])


@pytest.mark.full
@pytest.mark.parametrize(("scenario", "claim"), OWN_CLAIMS.values(), ids=OWN_CLAIMS)
def test_the_checks_own_scenarios_do_what_they_claim(scenario, claim):
    outcome = check_claim(scenario, claim, "librdkafka")
    assert outcome.held, (outcome.problems, outcome.history)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "scenario", "harm"),
    [
        ("sasl.username=u\nacks=0", "fire-and-forget", "lost"),
        (
            "sasl.username=u\ntransactional.id=t\nisolation.level=read_uncommitted",
            "aborted-transaction",
            "aborted_but_processed",
        ),
        ("mp.messaging.incoming.a.enable.auto.commit=true", "consumer-crash", "lost"),
        ("Topic: t PartitionCount: 1 ReplicationFactor: 1 Configs: ", "disk-lost", "lost"),
    ],
    ids=["acks-0", "aborted", "quarkus", "one-replica"],
)
def test_a_harm_that_no_case_has(text, scenario, harm, monkeypatch):
    monkeypatch.setattr(plans, "TRIALS", [trial for trial in plans.TRIALS if trial.name == scenario])
    result = kl.check(text=text)
    assert [(each.harm, each.proved) for each in result.findings + result.cautions] == [(harm, True)], result
