"""Reads a run's topic with kafka-python, which no worker uses, and checks the lab's counts against it."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from terminal import COMMAND_TIMEOUT_S
from written_history import miscounts

from kafka_lab.history.file import read_history
from kafka_lab.supervisor import client as supervisor

READER = Path(__file__).with_name("topic_reader.py")


def stored_ids(topic):
    """How often the log holds each id."""
    command = [sys.executable, READER, supervisor.status()["bootstrap_servers"], topic]
    return Counter(map(int, subprocess.check_output(command, timeout=COMMAND_TIMEOUT_S).split()))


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
