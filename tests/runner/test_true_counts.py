"""The lab's ids against those that an independent reader finds in the topic."""

import random

import pytest
from independent import assert_agrees_with_the_topic, stored_ids

import kafka_lab as kl
from kafka_lab.api.runs import play
from kafka_lab.runner.plan import make_plan

FIRST_FIVE = ("no-fault", "fire-and-forget", "leader-dies", "lost-ack", "consumer-crash")
CHOICES = {
    "producer.acks": [0, 1, "all"],
    "producer.retries": [0, 1, 5, "default"],
    "producer.enable.idempotence": [True, False, "default"],
    "producer.max.in.flight": [1, 5],
    "producer.linger.ms": [0, 50, 1000, 30000],
    "producer.batch.size": [1, 200, 1000000],
    "producer.compression.type": ["gzip", "snappy", "lz4", "zstd"],
    "producer.delivery.timeout.ms": [1500, 40000],
    "producer.request.timeout.ms": [300, 1000],
    "consumer.enable.auto.commit": [True, False],
    "consumer.auto.commit.interval.ms": [10, 60000],
    "consumer.enable.auto.offset.store": [False],
    "consumer.auto.offset.reset": ["earliest", "latest"],
    "consumer.group.protocol": ["consumer"],
    "topic.partitions": [2, 5],
    "topic.replication.factor": [1, 2],
    "topic.min.insync.replicas": [1, 2, 3],
    "topic.unclean.leader.election.enable": [True],
    "topic.flush.messages": [1],
    "app.keys": [1, 6],
}


def any_valid_plan(scenario, seed):
    chance = random.Random(f"{scenario} {seed}")
    while True:
        settings = {key: chance.choice(values) for key, values in CHOICES.items() if chance.random() < 0.35}
        try:
            return make_plan(scenario, settings, "java" if seed % 4 == 3 else "librdkafka")
        except kl.BadInput:
            continue


def test_leader_dies_loses_exactly_what_only_the_leader_had():
    report = kl.run("leader-dies")
    assert report.lost == {"producer": [], "broker": list(range(100, 200)), "consumer": []}
    assert stored_ids(report.topic) == dict.fromkeys([*range(100), *range(200, 300)], 1)


def test_a_lost_ack_stores_its_batch_twice():
    report = kl.run("lost-ack")
    assert report.duplicated == {"producer": list(range(20, 30)), "consumer": []}
    assert stored_ids(report.topic) == {id: 2 if 20 <= id < 30 else 1 for id in range(50)}


@pytest.mark.full
def test_what_the_network_swallows_is_in_no_log():
    report = kl.run("fire-and-forget")
    assert report.lost["producer"] == list(range(100, 200))
    assert_agrees_with_the_topic(report)


def test_what_a_crashed_consumer_skips_is_still_in_the_log():
    report = kl.run("consumer-crash")
    assert report.lost["consumer"] == list(range(45, 60))
    assert_agrees_with_the_topic(report)


@pytest.mark.full
@pytest.mark.parametrize("seed", (0, 3))
@pytest.mark.parametrize("scenario", FIRST_FIVE)
def test_a_scenario_settles_with_a_true_count_under_any_settings(scenario, seed):
    assert_agrees_with_the_topic(play(any_valid_plan(scenario, seed), lambda text, fraction: None))
