"""What cannot run on RabbitMQ is refused by name, before anything starts."""

import pytest
from terminal import kafka_lab

import kafka_lab as kl
from kafka_lab.runner.plan import make_plan
from kafka_lab.scenarios import library


@pytest.fixture(autouse=True)
def unused_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path / "home"))
    yield
    assert not (tmp_path / "home/cluster/supervisor.log").exists(), "a cluster was started"


@pytest.mark.parametrize(
    ("scenario", "arguments", "message"),
    [
        ("rabbit-publish", {"producer": {"acks": "all"}}, "producer.acks is a setting for Kafka.*producer.confirm"),
        ("rabbit-ack", {"topic": {"partitions": 2}}, "topic.partitions is a setting for Kafka"),
        ("rabbit-ack", {"client": "java"}, "java is a client of Kafka, and this runs on RabbitMQ"),
        ("rabbit-ack", {"app": {"consumers": 2}}, "one consumer at a time"),
        (
            "rabbit-ack",
            {"consumer_app": lambda channel, process, topic: None},
            "channel, process.*prefetch",
        ),
        ("rabbit-restart", {"queue": {"type": "quorum", "durable": False}}, "needs queue.durable=true"),
        ("rabbit-ack", {"consumer": {"worker.thread": True}}, "needs consumer.auto.ack=false"),
        ("leader-dies", {"queue": {"durable": True}}, "queue.durable is a setting for RabbitMQ"),
        ("leader-dies", {"client": "pika"}, "pika is a client of RabbitMQ"),
    ],
)
def test_settings_and_clients_of_the_other_broker(scenario, arguments, message):
    with pytest.raises(kl.BadInput, match=message):
        kl.run(scenario, **arguments)


@pytest.mark.parametrize(
    ("broker", "step", "message"),
    [
        ("rabbitmq", "kill: leader", "leader has no meaning on RabbitMQ"),
        ("rabbitmq", "wait: replicated", "replicated has no meaning"),
        ("rabbitmq", "hold: replication", "replication has no meaning"),
        ("rabbitmq", "cut-power: broker-1", "cut-power has no meaning"),
        ("rabbitmq", "start: consumer-2", "consumer-2 has no meaning"),
        ("rabbitmq", "set: {queue.durable: true}", "cannot change during a run"),
        ("kafka", "send: {count: 1, unroutable: true}", "unroutable is for a scenario with `broker: rabbitmq`"),
    ],
)
def test_steps_of_the_other_broker(broker, step, message, tmp_path):
    (file := tmp_path / "mine.yaml").write_text(f"broker: {broker}\nsteps:\n  - send: 1\n  - {step}\n")
    with pytest.raises(kl.BadInput, match=f"line 4: .*{message}"):
        library.load(file)


def test_settings_pick_the_apps():
    setup = make_plan("rabbit-ack", {"producer.confirm": "transactions", "consumer.auto_ack": "off"}).setup
    assert (setup["app.producer"], setup["app.consumer"]) == ("publish_in_transactions", "ack_after_work")
    assert "queue.durable" in make_plan("rabbit-ack", {"queue.type": "quorum"}).setup.implied


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "title"),
    [("run rabbit-ack", "RabbitMQ"), ("verify rabbit-ack", "RabbitMQ"), ("up --metrics", "Prometheus")],
)
def test_without_the_server_one_line_says_how_to_get_it(command, title, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
    said = " ".join(kafka_lab(*command.split(), status=1).stderr.split())
    assert f"{title} is not installed. Install micromamba, mamba or conda, and run `kafka-lab fetch`" in said
