"""Reads a run's topic with kafka-python, which no worker uses, and checks the lab's counts against it."""

import json
from collections import Counter

from kafka import KafkaConsumer, TopicPartition
from written_history import miscounts

from kafka_lab.history.file import read_history
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor


def stored_ids(topic):
    """How often the log holds each id."""
    consumer = KafkaConsumer(bootstrap_servers=supervisor.status()["bootstrap_servers"], fetch_max_wait_ms=50)
    try:
        partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        ends, ids = consumer.end_offsets(partitions), Counter()

        def has_read_all():
            for records in consumer.poll(100).values():
                ids.update(json.loads(record.value)["id"] for record in records)
            unread = [each for each in partitions if consumer.position(each) < ends[each]]
            return not unread or NotYet(f"it has not read {unread}")

        wait_until("the end of the topic", has_read_all)
        return ids
    finally:
        consumer.close()


def assert_agrees_with_the_topic(report):
    """For a run with no transactions, retention or compaction, and a consumer that filters nothing."""
    assert report.settled, report.reason
    counts, stored = report.counts, stored_ids(report.topic)
    assert counts.pending == counts.discarded == 0
    assert not miscounts(read_history(report.history), counts, report.ids)
    assert not stored.keys() & {*report.lost["producer"], *report.lost["broker"]}
    processed = {*report.ids("delivered"), *report.ids("duplicated")}
    assert stored.keys() - {*report.ids("failed")} == processed | {*report.lost["consumer"]}
    assert {id for id in processed if stored[id] > 1} >= {*report.duplicated["producer"]}
    if not report.lost["consumer"] and report.settings.effective["consumer.enable.auto.commit"] == "false":
        assert sorted(id for id, copies in stored.items() if copies > 1) == report.duplicated["producer"]
