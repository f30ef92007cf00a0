"""The learner's own functions in the place of the lab's apps."""

import json
import time

import pytest
from confluent_kafka import KafkaError, KafkaException, TopicPartition

import kafka_lab as kl
from kafka_lab.clients import serialization

MANUAL = {"enable.auto.commit": False}


@pytest.mark.full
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


@pytest.mark.full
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


@pytest.mark.full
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


@pytest.mark.full
@pytest.mark.parametrize("poison", [{"send": {"count": 1, "undecodable": True}}, {"tombstone": "mia"}], ids=str)
def test_a_loop_that_cannot_decode_a_record_is_stuck_and_a_misspelt_name_is_a_bug(poison, tmp_path):
    def billing(consumer, process):
        while True:
            if (message := consumer.poll(0.1)) is not None:  # A tombstone is falsy, because its length is 0.
                json.loads(message.value().decode())
                process(message)
                consumer.commit(message, asynchronous=False)

    def misspelt(consumer, process):
        while True:
            if (message := consumer.poll(0.1)) and message.offset() == 3:
                print(mesage)  # noqa: F821

    steps = [{"send": 2}, {"wait": "caught-up"}, poison, {"send": 3}]
    file = tmp_path / "poison.yaml"
    file.write_text(json.dumps({"question": "What happens?", "consumer": MANUAL, "steps": steps}))
    report = kl.run(file, consumer_app=billing)
    assert (report.settled, report.counts.delivered, report.counts.lost) == (False, 2, 0)
    assert "crashes each time" in report.reason and "never committed past offset 2" in str(report.why(4))
    with pytest.raises(kl.AppError, match="NameError"):
        kl.run(file, consumer_app=misspelt)


@pytest.mark.full
def test_a_record_that_cannot_be_decoded_crashes_the_reader_of_the_retry_topic_too():
    """After the first crash, the app meets that record only in the retry topic."""

    def billing(consumer, process, producer, retry_topic, retry_consumer):
        while True:
            if message := consumer.poll(0.1):
                try:
                    json.loads(message.value())
                    process(message)
                except ValueError:
                    producer.produce(retry_topic, message.value(), message.key())
                    producer.flush()
                consumer.commit(message, asynchronous=False)
            if message := retry_consumer.poll(0):
                json.loads(message.value())
                process(message)
                retry_consumer.commit(message, asynchronous=False)

    report = kl.run("poison-pill", consumer_app=billing)
    assert (report.settled, report.counts.lost) == (False, 0)
    assert "Message 20 is pending" in str(report.why(20)) and "crashes each time" in report.reason


@pytest.mark.full
def test_a_share_group_has_no_offsets_to_age():
    with pytest.raises(kl.BadInput, match="share group"):
        kl.run("offsets-expire", app={"group": "share"}, consumer={"enable.auto.commit": "default"})
