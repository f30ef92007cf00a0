"""The lab on Kafka 3.9."""

import pytest
from built_in import record_of
from terminal import as_json, kafka_lab

import kafka_lab as kl
from kafka_lab.config_check.trials import OWN_SCENARIOS
from kafka_lab.course.cards.claims import ClaimsCard
from kafka_lab.history.file import read_history
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor.tools import TOOLS


@pytest.fixture
def earlier():
    """Other tests take whichever cluster is running, so this one must not outlast its test."""
    supervisor.down()
    yield kl.start(kafka="3.9")
    supervisor.down()


@pytest.mark.full
def test_a_run_on_3_9_and_what_is_refused_there(earlier):
    assert as_json("up")["kafka"] == "3.9.2"
    with pytest.raises(kl.LabError, match=r"running Kafka 3\.9, not 4\.4\. Run `kafka-lab down` first"):
        kl.start(kafka="4.4")

    report = kl.run("lost-ack")
    assert report.settled and report.counts.duplicated
    assert read_history(report.history)[0].cluster.release == "3.9.2"
    assert report.settings.effective["cluster.eligible.leader.replicas"] == "false"

    with pytest.raises(kl.BadInput, match=r"app\.group=share needs share groups, which Kafka 3\.9 lacks"):
        kl.run("skipped-failure", claim="share-group")
    with pytest.raises(kl.BadInput, match="needs the new consumer protocol"):
        kl.compare("no-fault", {"consumer.group.protocol": ["classic", "consumer"]})
    assert "needs share groups" in kafka_lab("tool", "share-groups", "--list", status=2).stderr
    card = ClaimsCard(record_of("04"), references=["last-replica/eligible-leaders"])
    card.prove("last-replica/eligible-leaders")
    assert "Left out. cluster.eligible.leader.replicas=true needs" in repr(card)
    assert as_json("runs")["runs"][0]["history"] == str(report.history), "nothing that was refused began a run"


@pytest.mark.slow
def test_kafkas_own_tools_are_those_of_3_9(earlier):
    topic = kl.run("no-fault").topic
    uses = {
        "topics": (["--describe", "--topic", topic], "ReplicationFactor: 3"),
        "consumer-groups": (["--describe", "--all-groups"], f"{topic}-readers"),
        "console-producer": (["--topic", topic], ""),
        "console-consumer": (["--topic", topic, "--from-beginning", "--timeout-ms", 5000], "by hand"),
        "dump-log": (["--topic", topic, "--print-data-log"], "payload: by hand"),
        "get-offsets": (["--topic", topic], f"{topic}:0:"),
        "configs": (["--describe", "--all", "--topic", topic], "min.insync.replicas=1"),
        "log-dirs": (["--describe"], f"{topic}-0"),
        "leader-election": (["--election-type", "preferred", "--topic", topic, "--partition", 0], "Valid replica"),
        "transactions": (["list"], "TransactionalId"),
        "metadata-quorum": (["describe", "--status"], "LeaderId"),
    }
    assert set(uses) == {name for name in TOOLS if "share" not in name}
    for name, (arguments, expected) in uses.items():
        done = kafka_lab("tool", name, *arguments, input="by hand\n")
        assert expected in done.stdout and "NoClassDefFound" not in done.stderr, (name, done)
    assert "3.9.2" in kafka_lab("tool", "topics", "--version").stdout


@pytest.mark.slow
def test_check_proves_min_isr_2_without_eligible_leader_replicas(earlier):
    result = kl.check(text="Topic: t PartitionCount: 1 ReplicationFactor: 3 Configs: min.insync.replicas=1")
    assert [(each.scenario, each.proved) for each in result.findings] == [("forced-election", True)], result
    assert "Kafka 3.9 has no eligible leader replicas" in repr(result)
    with_min_isr_2 = kl.run(OWN_SCENARIOS / "lone-replica.yaml", topic={"min.insync.replicas": 2})
    assert with_min_isr_2.lost["broker"], "which is why the check does not offer that cure here"
    verified = as_json("verify", OWN_SCENARIOS / "lone-replica.yaml", "--client", "librdkafka")
    assert [each["name"] for each in verified["claims"] + verified["left_out"]] == ["harm", "min-isr-2"]
    assert verified["left_out"][0]["reason"] == "This claim needs eligible leader replicas, which Kafka 3.9 lacks."


@pytest.mark.slow
def test_every_claim_that_3_9_can_run_holds_there(earlier):
    for scenario in as_json("list")["scenarios"]:
        if not scenario["name"].startswith("rabbit"):
            assert as_json("verify", scenario["name"])["claims"]
