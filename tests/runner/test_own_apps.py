"""The learner's own functions in the place of the lab's apps."""

import time

import pytest
from confluent_kafka import KafkaError, KafkaException, TopicPartition

import kafka_lab as kl
from kafka_lab.clients import serialization

MANUAL = {"enable.auto.commit": False}


@pytest.mark.parametrize("client", ["librdkafka", "java"])
def test_the_ledger_judges_what_the_apps_do_and_printing_does_no_harm(client, capfd):
    skipped = 7

    def send_the_first_twice(producer, source):
        for message in source:
            print("sending", message.id, "{not an event}\n" * 100)
            for _ in range(2 if message.id == 0 else 1):
                producer.produce(message.topic, message.value)
        producer.flush()

    def skip_one(consumer, process):
        while True:
            message = consumer.poll(0.1)
            if message and message.value() != b'{"id": %d}' % skipped:
                process(message)

    report = kl.run("no-fault", client=client, producer_app=send_the_first_twice, consumer_app=skip_one)
    assert report.settled and report.counts.delivered == 298
    assert report.duplicated["producer"] == [0] and report.lost["consumer"] == [skipped]
    assert "sending" not in capfd.readouterr().out


def test_a_commit_after_each_message_survives_the_crash():
    def commit_each(consumer, process):
        while True:
            for message in consumer.consume(20, timeout=0.1):
                process(message)
                consumer.commit(message, asynchronous=False)

    assert kl.run("consumer-crash", consumer=MANUAL, consumer_app=commit_each).counts.delivered == 100


def test_an_exception_comes_back_with_its_own_traceback():
    def careless(consumer, process):
        while True:
            for message in consumer.consume(20, timeout=0.1):
                process(message.offset() / 0)

    with pytest.raises(kl.AppError) as raised:
        kl.run("no-fault", consumer_app=careless)
    text = str(raised.value)
    assert "in careless" in text and "process(message.offset() / 0)" in text and "ZeroDivisionError" in text
    assert "worker.py" not in text
    assert kl.run("no-fault").counts.delivered == 300


def test_what_java_lacks_is_refused_by_name():
    def stores(consumer, process):
        consumer.store_offsets()

    with pytest.raises(kl.AppError, match=r"Java client has no store_offsets"):
        kl.run("no-fault", client="java", consumer_app=stores)


def hangs(consumer, process):
    time.sleep(3600)


def returns(consumer, process):
    pass


def takes_nothing(producer, source):
    time.sleep(3600)


@pytest.mark.parametrize(
    ("apps", "reason"),
    [
        pytest.param({"consumer_app": hangs}, "has not polled its consumer", marks=pytest.mark.full),
        pytest.param({"producer_app": takes_nothing}, "has not taken a message", marks=pytest.mark.full),
        ({"consumer_app": returns}, "Your consumer_app returned"),
    ],
    ids=["hangs", "takes-nothing", "returns"],
)
def test_an_app_that_does_not_do_its_job_ends_the_run_with_a_reason(apps, reason):
    report = kl.run("no-fault", **apps)
    assert not report.settled and reason in report.reason
    assert report.counts.lost == report.counts.delivered == 0


def test_an_app_can_use_confluent_kafka_s_classes_that_its_cell_imported():
    def app(consumer, process):
        return TopicPartition, KafkaError, KafkaException

    assert serialization.deserialize(serialization.serialize(app, "consumer", "librdkafka").payload)(None, None) == app(
        None, None
    )
