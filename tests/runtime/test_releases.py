"""Choosing a release, and what each can run. No cluster is needed."""

import pytest

from kafka_lab.brokers.kafka import nodes
from kafka_lab.brokers.kafka.nodes import engine
from kafka_lab.errors import BadInput
from kafka_lab.runner.plan import make_plan
from kafka_lab.runtime import releases
from kafka_lab.scenarios import library

EARLIER = releases.choose("3.9")


def test_a_release_is_chosen_by_name_by_version_or_by_the_environment(monkeypatch):
    assert releases.choose("3.9.2") == releases.choose(3.9) == EARLIER != releases.choose() == releases.LATEST
    monkeypatch.setenv("KAFKA_LAB_RELEASE", "3.9")
    assert (releases.choose(), releases.choose("4.4")) == (EARLIER, releases.LATEST)
    for unknown in ("", "3", "3.9.0", "3.90"):
        with pytest.raises(BadInput, match=f"no Kafka '{unknown}'. Choose 4.4 or 3.9"):
            releases.choose(unknown)
    monkeypatch.setenv("KAFKA_LAB_RELEASE", "5")
    with pytest.raises(BadInput, match="which KAFKA_LAB_RELEASE names"):
        releases.choose()


def test_containers_follow_the_release(monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_RELEASE", "3.9")
    assert engine.image(releases.of(nodes.release("container"))) == "apache/kafka:3.9.2"
    monkeypatch.setenv("KAFKA_LAB_IMAGE", "mine:1")
    assert (engine.image(EARLIER), nodes.release("container")) == ("mine:1", "3.9")


def test_the_claims_that_3_9_cannot_run_are_those_that_the_docs_name():
    left_out = []
    for scenario in library.catalogue():
        for claim in scenario.claims:
            try:
                make_plan(scenario, client=claim.clients[0], claim=claim).check_release(EARLIER)
            except releases.NeedsNewerKafka:
                left_out.append(f"{scenario.name}/{claim.name}")
    assert left_out == ["last-replica/eligible-leaders", "rebalance/new-protocol", "skipped-failure/share-group"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [send: 1]\nclaims: [{says: x, needs: share-groups, expect: {lost: 0}}]", "claim needs share groups"),
        ("steps: [set: {cluster.elr: true}]", "cluster.eligible.leader.replicas=true needs eligible"),
        ("steps: [start: {target: consumer-2, with: {consumer.group.protocol: consumer}}]", "needs the new consumer"),
    ],
)
def test_what_a_claim_or_a_later_step_needs_is_known_before_the_run(text, message, tmp_path):
    (file := tmp_path / "mine.yaml").write_text(text)
    plan = make_plan(file, claim=next(iter(library.load(file).claims), None))
    plan.check_release(releases.LATEST)
    with pytest.raises(releases.NeedsNewerKafka, match=f"{message}.* Kafka 3.9 lacks.*up --kafka 4.4"):
        plan.check_release(EARLIER)


def test_a_setup_keeps_its_release_through_a_change():
    setup = make_plan("no-fault").setup.on(EARLIER).changed({"producer.acks": 1})
    assert setup["cluster.eligible.leader.replicas"] == "false" and setup.given("cluster") == {}
    with pytest.raises(releases.NeedsNewerKafka):
        setup.changed({"cluster.eligible.leader.replicas": True})
