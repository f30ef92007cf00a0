"""Apps that keep work for later. Nothing is lost while it can still arrive."""

import atexit
import copy
import json
import queue
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import TopicPartition

import kafka_lab as kl
from kafka_lab.history import events as ev
from kafka_lab.history.file import read_history
from kafka_lab.runner import settle

pytestmark = pytest.mark.full
MANUAL = {"enable.auto.commit": False}
EAGER = {"auto.commit.interval.ms": 20}


@pytest.fixture
def run(tmp_path):
    def run(*steps, first=(), broker="kafka", **options):
        script = [*first, {"send": 30}, {"wait": "answered"}, {"wait": "caught-up"}, *steps]
        (path := tmp_path / "thirty.yaml").write_text(json.dumps({"broker": broker, "steps": script}))
        return kl.run(path, **options)

    return run


@pytest.fixture
def short_timeouts(monkeypatch):
    """For apps that never let go: they are ended sooner, with the same result."""
    monkeypatch.setattr(settle, "HOLDING_SECONDS", 0.3)


def fates(report):
    assert report.settled, report.reason
    return {
        fate: count
        for fate in ("delivered", "duplicated", "lost", "pending")
        if (count := getattr(report.counts, fate))
    }


def slow_jobs(consumer, process):
    def work(messages):
        time.sleep(1.5)
        for message in messages:
            process(message)

    with ThreadPoolExecutor(1) as pool:
        while True:
            messages = consumer.consume(num_messages=50, timeout=0.5)
            if not messages:
                continue
            consumer.pause(consumer.assignment())
            job = pool.submit(work, messages)
            while not job.done():
                consumer.poll(0.2)
            consumer.commit(asynchronous=False)
            consumer.resume(consumer.assignment())


@pytest.mark.parametrize("client", ["librdkafka", "java"])
def test_a_consumer_that_pauses_and_works_in_a_thread_loses_nothing(run, client):
    assert fates(run(client=client, consumer=MANUAL, consumer_app=slow_jobs)) == {"delivered": 30}


def test_a_wait_for_a_count_lasts_until_the_thread_has_reached_it(run):
    report = run({"wait": {"processed": 30}}, {"say": "now"}, consumer=MANUAL, consumer_app=slow_jobs)
    events = read_history(report.history)
    then = next(event.t for event in events if isinstance(event, ev.Caption))
    assert sum(isinstance(event, ev.Processed) and event.t < then for event in events) == 30


def sink(consumer, process, seconds=None, on_exit=False, commits=True):
    rows, written = [], time.monotonic()

    def write():
        for row in rows:
            process(row)
        if rows and commits:
            consumer.commit(asynchronous=False)
        rows.clear()

    try:
        while True:
            if (message := consumer.poll(0.1)) is not None and not message.error():
                rows.append(message)
            if len(rows) >= 25 or (seconds and time.monotonic() - written > seconds):
                write()
                written = time.monotonic()
    finally:
        if on_exit:
            write()
        consumer.close()


def test_a_sink_s_timer_is_waited_for_even_when_auto_commit_is_past_its_rows(run):
    report = run(consumer=EAGER, consumer_app=lambda consumer, process: sink(consumer, process, 2, commits=False))
    assert fates(report) == {"delivered": 30}


def test_what_a_sink_writes_on_its_way_out_counts(run, short_timeouts):
    report = run(consumer=MANUAL, consumer_app=lambda consumer, process: sink(consumer, process, on_exit=True))
    assert fates(report) == {"delivered": 30} and report.measures.final_lag == 0


def test_what_a_sink_never_writes_or_commits_is_pending_and_says_why(run, short_timeouts):
    report = run(consumer=MANUAL, consumer_app=lambda consumer, process: sink(consumer, process))
    assert fates(report) == {"delivered": 25, "pending": 5}
    assert "restart" in report.why(27).headline and "restart" in str(report)


def test_what_a_sink_never_writes_is_lost_once_close_has_committed_it(run, short_timeouts):
    report = run(consumer_app=lambda consumer, process: sink(consumer, process, commits=False))
    assert fates(report) == {"delivered": 25, "lost": 5}


def test_a_loop_that_retries_later_is_waited_for(run):
    def retry_later(consumer, process):
        later = []
        while True:
            due = [entry for entry in later if entry[0] < time.monotonic()]
            later = [entry for entry in later if entry not in due]
            for message in [message for _, message in due] + consumer.consume(10, 0.1):
                try:
                    process(message)
                except ConnectionError:
                    later.append((time.monotonic() + 1.5, message))

    report = run(first=[{"fail": {"at": [3, 29], "times": 1}}], consumer=EAGER, consumer_app=retry_later)
    assert fates(report) == {"delivered": 30}


def test_a_loop_that_keeps_only_the_offset_and_seeks_back_later_is_waited_for(run):
    def seek_later(consumer, process, topic):
        back = None
        while True:
            if back and back[0] < time.monotonic():
                consumer.seek(TopicPartition(topic, 0, back[1]))
                back = None
            message = consumer.poll(0.1)
            if message is None or back:
                continue
            try:
                process(message)
                consumer.commit(message, asynchronous=False)
            except ConnectionError:
                back = (time.monotonic() + 1.5, message.offset())

    report = run(first=[{"fail": {"at": [26], "times": 1}}], consumer=MANUAL, consumer_app=seek_later)
    assert fates(report) == {"delivered": 30}


def test_a_sink_that_keeps_copies_of_its_messages_is_waited_for(run):
    def copies(consumer, process):
        while True:
            rows, until = [], time.monotonic() + 1.5
            while time.monotonic() < until:
                rows += map(copy.copy, consumer.consume(10, 0.1))
            for row in rows:
                process(row)

    assert fates(run(consumer=EAGER, consumer_app=copies)) == {"delivered": 30}


def test_rows_that_are_committed_on_a_timer_are_waited_for(run):
    def commit_rows_later(consumer, process, database):
        while True:
            until = time.monotonic() + 1.5
            while time.monotonic() < until:
                for message in consumer.consume(10, 0.1):
                    process(message)
            database.commit()

    assert fates(run(consumer=EAGER, consumer_app=commit_rows_later)) == {"delivered": 30}


def on_sigterm(consumer, process):
    stop, rows = threading.Event(), []
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    while not stop.is_set():
        rows += consumer.consume(10, 0.1)
    for row in rows:
        process(row)


def on_ctrl_c(consumer, process):
    rows = []
    try:
        while True:
            rows += consumer.consume(10, 0.1)
    except KeyboardInterrupt:
        consumer.poll(0)
        for row in rows:
            process(row)


def at_exit(consumer, process):
    rows = []
    atexit.register(lambda: [process(row) for row in rows])
    while True:
        rows += consumer.consume(10, 0.1)


def polls_in_a_thread(consumer, process):
    stop, rows = threading.Event(), []

    def poll():
        while not stop.is_set():
            rows.extend(consumer.consume(10, 0.1))

    (thread := threading.Thread(target=poll)).start()
    try:
        thread.join()
    finally:
        stop.set()
        for row in rows:
            process(row)


@pytest.mark.parametrize("app", [on_sigterm, on_ctrl_c, at_exit, polls_in_a_thread])
def test_each_usual_way_to_end_a_service_gets_its_turn(run, short_timeouts, app):
    assert fates(run(consumer=EAGER, consumer_app=app)) == {"delivered": 30}


def test_a_thread_that_waits_for_work_for_ever_does_not_keep_the_run_from_ending(run):
    def hands_over(consumer, process):
        inbox = queue.Queue()

        def work():
            for message in iter(inbox.get, None):
                time.sleep(0.03)
                process(message)

        threading.Thread(target=work).start()
        while True:
            for message in consumer.consume(50, 0.1):
                inbox.put(message)

    assert fates(run(consumer=EAGER, consumer_app=hands_over)) == {"delivered": 30}


def test_a_producer_that_sends_from_a_thread_is_waited_for(run):
    def hands_over(producer, source):
        outbox = queue.Queue()

        def send():
            time.sleep(1)
            for message in iter(outbox.get, None):
                producer.produce(message.topic, message.value)

        threading.Thread(target=send, daemon=True).start()
        for message in source:
            outbox.put(message)
        producer.flush()

    assert fates(run(producer_app=hands_over)) == {"delivered": 30}


def test_a_flush_at_exit_counts(run):
    def flushes_at_exit(producer, source):
        atexit.register(producer.flush)
        for message in source:
            producer.produce(message.topic, message.value)

    assert fates(run(producer={"linger.ms": 20_000}, producer_app=flushes_at_exit)) == {"delivered": 30}


def test_an_app_that_will_not_end_leaves_its_work_pending(run, short_timeouts, monkeypatch):
    def stubborn(consumer, process):
        rows = []
        try:
            while True:
                rows += consumer.consume(10, 0.1)
        finally:
            time.sleep(3600)

    monkeypatch.setattr(settle, "SHUTDOWN_SECONDS", 2)
    report = run(consumer=EAGER, consumer_app=stubborn)
    assert (report.settled, report.counts.pending) == (False, 30) and "time.sleep(3600)" in report.reason


@pytest.mark.parametrize("client", ["librdkafka", "java"])
def test_two_consumers_that_assign_one_partition_both_read_it(run, client):
    def by_hand(consumer, process, topic):
        consumer.assign([TopicPartition(topic, 0)])
        while True:
            if (message := consumer.poll(1.0)) is not None and not message.error():
                process(message)

    report = run(client=client, app={"consumers": 2}, consumer_app=by_hand)
    assert report.settled and report.duplicated["consumer"] == list(range(30))


def test_on_rabbitmq_what_has_no_ack_is_pending(run, short_timeouts):
    def in_dozens(channel, process, queue):
        bodies = []

        def on_message(channel, method, properties, body):
            bodies.append(body)
            if len(bodies) == 12:
                while bodies:
                    process(bodies.pop(0))
                channel.basic_ack(method.delivery_tag, multiple=True)

        channel.basic_consume(queue, on_message)
        try:
            channel.start_consuming()
        except KeyboardInterrupt:
            channel.stop_consuming()

    report = run(broker="rabbitmq", consumer_app=in_dozens)
    assert fates(report) == {"delivered": 24, "pending": 6} and "crashed" not in str(report)
