"""The call that docs/services.md advises for kafka-python."""

from contextlib import closing

import pytest
from kafka import KafkaConsumer, TopicPartition

import kafka_lab as kl


@pytest.mark.slow
def test_a_consumer_that_knows_its_topic_joins_once_though_its_polls_time_out():
    lab = kl.start()
    topic = lab.create_topic("slow-join", replace=True)
    consumer = KafkaConsumer(topic, bootstrap_servers=lab.bootstrap_servers, group_id="slow-join")

    def assignment():
        consumer.poll(timeout_ms=200)
        return consumer.assignment()

    with closing(consumer), lab.delay("client", request="SyncGroup", direction="response", ms=500):
        consumer.partitions_for_topic(topic)
        lab.wait_until(assignment, equals={TopicPartition(topic, 0)})
        assert consumer.group_metadata().generation_id == 1
