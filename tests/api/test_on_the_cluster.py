"""`run`, `compare` and `start`, on the real cluster."""

import json

import nbformat
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from nbclient import NotebookClient

import kafka_lab as kl
from kafka_lab.runtime.waiting import NotYet, wait_until


@pytest.mark.full
def test_compare_runs_each_value_and_draws_it():
    comparison = kl.compare("fire-and-forget", {"producer.acks": [0, 1]})
    lost = comparison["acks=0"].counts.lost
    assert lost > 0 and comparison["acks=1"].counts.lost == 0
    bars = {trace.name: list(trace.x) for trace in comparison.plot().data}
    assert bars["lost"] == [lost, 0]
    assert all(value > 0 for value in bars["median latency, ms"] + bars["messages a second"])


@pytest.mark.full
def test_compare_crosses_bundles_with_clients():
    bundles = {"fast": {"producer.acks": 1}}
    comparison = kl.compare(["no-fault"], {**bundles, "client": ["librdkafka", "java"]}, topic={"partitions": 2})
    assert [(label, report.client) for _, label, report in comparison] == [
        ("fast, librdkafka", "librdkafka"),
        ("fast, java", "java"),
    ]
    assert all(report.settings.chosen["topic.partitions"] == "2" for *_, report in comparison)
    assert "acks=1 silently turned idempotence off" in str(comparison["fast, java"])


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"producer.acks": ["all", 1], "producer.idempotence": [True]}, "cannot run with acks=1, enable.idempotence"),
        ({"producer.acks": [1, 2]}, "producer.acks cannot be '2'"),
        ({"producer.akcs": [1]}, "Did you mean producer.acks"),
        ({"producer.acks": "all"}, "needs a list"),
        ({"producer.acks": []}, "one or more values"),
        ({"producer.acks": ["all", -1]}, "each different"),
        ({"producer.acks": [1], "safe": {"producer.acks": "all"}}, "varied twice"),
        ({"client": ["librdkafka", "go"]}, "no client 'go'"),
        ({"producer.retries": range(10**9)}, "at most 200"),
        (["producer.acks"], "is a mapping"),
    ],
)
def test_compare_checks_everything_before_the_first_run(vary, message, tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path))
    with pytest.raises(kl.BadInput, match=message):
        kl.compare("no-fault", vary)
    assert not list(tmp_path.iterdir())


@pytest.mark.full
def test_your_own_clients_on_a_cluster_that_you_break():
    cluster = kl.start()
    servers = {"bootstrap.servers": cluster.bootstrap_servers, "log_level": 0}
    for _ in range(2):
        topic = cluster.create_topic("orders", {"min.insync.replicas": 2}, replace=True)
        producer = Producer(servers)
        producer.produce(topic, b"order")
        assert producer.flush(60) == 0

    cluster.kill(old := cluster.leader(topic))
    assert {node["id"]: node["state"] for node in cluster.status()["nodes"]}[old] == "down"
    wait_until("a new leader", lambda: cluster.leader(topic) or NotYet("there is none"))
    cluster.heal()
    assert {node["state"] for node in cluster.status()["nodes"]} == {"up"}

    consumer = Consumer(servers | {"group.id": "mine"})
    consumer.assign([TopicPartition(topic, 0, 0)])
    assert consumer.poll(60).value() == b"order"
    assert consumer.get_watermark_offsets(TopicPartition(topic, 0), cached=True)[1] == 1, "the topic began empty"
    consumer.close()
    with pytest.raises(kl.BadInput, match="Did you mean orders"):
        cluster.leader("order")


@pytest.mark.full
def test_in_a_notebook_results_display_themselves_and_errors_are_one_message():
    sources = [
        "import kafka_lab as kl\nreport = kl.run('no-fault')\nreport",
        "report.why(3)",
        "kl.compare('no-fault', {'producer.acks': [1]})",
        "kl.run('no-fault', consumer={'auto.commit': False})",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=300, startup_timeout=120, allow_errors=True).execute()
    (progress, report), (story,), (_, chart, table), (error,) = (cell.outputs for cell in notebook.cells)
    assert not any(progress.data.values()), "the progress bar is gone"
    assert "<img" in report.data["text/html"] and "0 lost" in report.data["text/plain"]
    assert "Message 3 was delivered once" in story.data["text/html"]
    assert "acks=1" in json.dumps(chart.data["application/vnd.plotly.v1+json"]) and "acks=1" in table.data["text/html"]
    assert len(error.traceback) == 1 and "enable.auto.commit" in error.traceback[0]
