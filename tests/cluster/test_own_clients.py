"""The cluster, as a client that is not the lab's meets it."""

from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

import kafka_lab as kl
from kafka_lab.runtime.waiting import wait_until

pytestmark = pytest.mark.full


@pytest.fixture
def lab():
    lab = kl.start()
    lab.heal()
    return lab


def client(lab, **settings):
    return {"bootstrap.servers": lab.bootstrap_servers, "log_level": 0, **settings}


def send(lab, topic, count, **where):
    errors = []
    with Producer(client(lab)) as producer:
        for _ in range(count):
            producer.produce(topic, b"an order", on_delivery=lambda error, _: errors.append(error), **where)
        producer.flush(60)
    assert errors == [None] * count


def surveyed(cluster, kind, name):
    return next((each for each in cluster.survey()[kind] or () if each["name"] == name), {})


def test_lag_counts_partitions_and_topics_with_no_commit(lab, cluster):
    def until(**wanted):
        def obstacle():
            group = surveyed(cluster, "groups", "packers")
            return "" if wanted.items() <= group.items() else f"it is {group}"

        wait_until(f"the group to have {wanted}", obstacle)

    lab.create_topic("parcels", {"partitions": 2})
    lab.create_topic("letters")
    send(lab, "parcels", 10, partition=0)
    send(lab, "parcels", 20, partition=1)
    send(lab, "letters", 3)
    with closing(Consumer(client(lab, **{"group.id": "packers", "enable.auto.commit": False}))) as consumer:
        consumer.commit(offsets=[TopicPartition("parcels", 0, 4)], asynchronous=False)
        until(lag=26, without_commit=1, topics=["parcels"])
        consumer.subscribe(["parcels", "letters"])
        wait_until("an assignment", lambda: "" if consumer.poll(0.1) or consumer.assignment() else "there is none")
        until(lag=29, without_commit=2, topics=["letters", "parcels"])
