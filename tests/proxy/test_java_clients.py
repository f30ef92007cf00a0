"""Java's clients speak newer versions of the protocol than librdkafka does."""

import subprocess

import pytest

from kafka_lab.history.events import ProduceRefused, ProduceRequested
from kafka_lab.runtime import jars, java

pytestmark = pytest.mark.full


def tool(run, name, *arguments, text=""):
    where = ["--bootstrap-server", run.cluster.bootstrap_servers, "--topic", run.topic]
    command = java.command_line(jars.fetch("tools"), f"org.apache.kafka.tools.{name}", *where, *arguments)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True, timeout=180).stdout


def test_the_proxy_reads_a_java_producers_requests(begin):
    run = begin({"max.message.bytes": "200"})
    lines = '{"id": 0}\n' + "x" * 300 + "\n"
    tool(run, "ConsoleProducer", "--command-property", "client.id=producer-1", "--batch-size", "0", text=lines)
    run.until("its connections to close", lambda: not run.unanswered)
    assert len(run.seen(ProduceRequested, worker="producer-1")) >= 2
    assert run.seen(ProduceRefused, error="MESSAGE_TOO_LARGE")
    assert run.ids(run.led.leader) == [0]


def test_a_java_share_consumer_reads(begin):
    run = begin(share_reset="earliest")
    run.send(run.producer(), range(3))
    output = tool(run, "consumer.ConsoleShareConsumer", "--group", run.group, "--max-messages", "3")
    assert output.splitlines() == ['{"id": 0}', '{"id": 1}', '{"id": 2}']
