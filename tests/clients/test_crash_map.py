"""Crash maps on the real cluster. Each expected count follows from the code: the second batch is messages 20 to 39."""

import json
import queue
import threading

import pytest

import kafka_lab as kl
from kafka_lab.runner import histories
from kafka_lab.supervisor import protocol

MANUAL = {"enable.auto.commit": False}
full, slow = pytest.mark.full, pytest.mark.slow


def harms(crashes):
    """By line, for those that are not safe."""
    return {line.text: (line.lost, line.duplicated) for line in crashes.lines if line.mark != "safe"}


def charge(process, message):
    process(message)


def commit_after(consumer, process):
    while True:
        messages = consumer.consume(20, timeout=0.1)
        for message in messages:
            charge(process, message)  # <b>bold</b>
        if messages:
            consumer.commit(asynchronous=False)


@full
def test_a_commit_after_the_batch_repeats_what_was_done_of_it(cluster, tmp_path):
    kept = histories.kept()
    crashes = kl.crash_map(consumer_app=commit_after, consumer=MANUAL)
    assert harms(crashes) == {
        "for message in messages:": (0, 20),
        "charge(process, message)  # <b>bold</b>": (0, 19),
        "if messages:": (0, 20),
        "consumer.commit(asynchronous=False)": (0, 20),
        "process(message)": (0, 19),
    }
    assert [line.text for line in crashes.lines if line.mark == "safe"] == [
        "while True:",
        "messages = consumer.consume(20, timeout=0.1)",
    ]
    helper = crashes.lines[-1]
    assert (helper.function, helper.kills) == ("charge", 3)
    assert "Message 20 was duplicated" in helper.why().headline and f"line {helper.number}" in str(helper.why())
    assert "repeats 20" in str(crashes) and "def charge(process, message):" in str(crashes)
    page = crashes.save(tmp_path / "map.html").read_text()
    assert "&lt;b&gt;bold" in page and "<b>bold" not in page
    assert histories.kept() == kept
    cluster.call(protocol.HoldCluster("a look at the topics and groups"))
    assert "crash-map" not in json.dumps(cluster.call(protocol.GetSurvey()))


def one_at_a_time(consumer, process):
    while True:
        if message := consumer.poll(0.1):
            process(message)


@full
def test_auto_commit_can_lose_and_can_repeat_at_the_same_line():
    crashes = kl.crash_map(consumer_app=one_at_a_time, consumer={"auto.commit.interval.ms": 600_000})
    assert harms(crashes)["process(message)"] == (1, 39)
    assert harms(crashes)["while True:"] == (0, 40)


@slow
def test_java_s_auto_commit_never_loses():
    crashes = kl.crash_map(consumer_app=one_at_a_time, client="java", consumer={"auto.commit.interval.ms": 600_000})
    assert (crashes.lost, crashes.duplicated) == (0, 40)


@slow
def test_an_asynchronous_commit_before_the_work_loses_the_batch():
    def eager(consumer, process):
        while True:
            if messages := consumer.consume(20, timeout=0.1):
                consumer.commit()
                [process(message) for message in messages]

    assert kl.crash_map(consumer_app=eager, consumer=MANUAL).lost == 20


@slow
def test_under_latest_a_crash_before_the_first_commit_loses():
    crashes = kl.crash_map(consumer_app=commit_after, consumer=MANUAL | {"auto.offset.reset": "latest"})
    assert crashes.lost >= 20 and "no crash at all" not in str(crashes)
    assert {line.text: line.mark for line in crashes.lines}["process(message)"] == "loses"


@slow
def test_a_thread_s_lines_are_mapped_and_the_commit_gets_ahead_of_them():
    def hands_over(consumer, process):
        inbox = queue.Queue()

        def work():
            while message := inbox.get():
                process(message)

        threading.Thread(target=work, daemon=True).start()
        while True:
            for message in consumer.consume(20, timeout=0.1):
                inbox.put(message)
                consumer.commit(message, asynchronous=False)

    (line,) = [each for each in kl.crash_map(consumer_app=hands_over, consumer=MANUAL).lines if "process" in each.text]
    assert line.function == "work" and line.lost >= 20


@slow
def test_an_app_that_cannot_get_past_a_repeat_is_not_called_safe():
    def strict(consumer, process, database):
        database.execute("create table if not exists seen (id primary key)")
        while True:
            for message in consumer.consume(20, timeout=0.1):
                with database:
                    database.execute("insert into seen values (?)", [json.loads(message.value())["id"]])
                    process(message)
                consumer.commit(message, asynchronous=False)

    (line,) = [each for each in kl.crash_map(consumer_app=strict, consumer=MANUAL).lines if each.mark != "safe"]
    assert (line.mark, line.text) == ("unknown", "consumer.commit(message, asynchronous=False)")
    assert "IntegrityError" in line.doubt


@full
def test_a_producer_loses_only_what_it_has_given_to_its_buffer():
    def one_by_one(producer, source):
        for message in source:
            producer.produce(message.topic, message.value)
            producer.flush()

    assert harms(kl.crash_map(producer_app=one_by_one)) == {"producer.flush()": (1, 0)}


@slow
def test_an_outbox_repeats_and_never_loses_however_its_rows_are_numbered():
    def checkout(producer, source, database, topic):
        database.execute("create table if not exists orders (row integer primary key, name unique, sent)")

        def relay():
            for (name,) in database.execute("select name from orders where not sent").fetchall():
                producer.produce(topic, json.dumps({"id": int(name[6:])}))
            producer.flush()
            with database:
                database.execute("update orders set sent = 1")

        relay()
        for orders in source.batches():
            for order in orders:
                with database:
                    database.execute("insert into orders values (null, ?, 0)", [f"order-{order.id}"])
            relay()

    crashes = kl.crash_map(producer_app=checkout)
    assert (crashes.lost, crashes.duplicated) == (0, 20) and not any(line.doubt for line in crashes.lines)


@slow
def test_on_rabbitmq_a_crash_before_the_ack_repeats_one():
    crashes = kl.crash_map(queue={}, consumer={"auto_ack": False, "prefetch": 1})
    assert harms(crashes) == {"channel.basic_ack(method.delivery_tag)": (0, 1)}


def test_an_exception_with_no_crash_is_the_app_s_error():
    with pytest.raises(kl.AppError, match="ZeroDivisionError"):
        kl.crash_map(consumer_app=lambda consumer, process: 1 / 0)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([commit_after], {}, "consumer_app="),
        ([], {"consumer_app": commit_after, "app": {"consumers": 2}}, "one consumer"),
        ([], {"consumer_app": commit_after, "consumer": {"enable.auto.comit": False}}, "enable.auto.commit"),
    ],
)
def test_bad_calls_say_what_to_do(arguments, options, message):
    with pytest.raises(kl.BadInput, match=message):
        kl.crash_map(*arguments, **options)
