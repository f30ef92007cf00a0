"""Apps in styles that the lab's own do not use. Each verdict follows from the code and the scenario."""

import asyncio
import itertools
import json
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from confluent_kafka import OFFSET_END, KafkaException, TopicPartition

import kafka_lab as kl

pytestmark = pytest.mark.slow
MANUAL = {"enable.auto.commit": False}
THIRTY = [{"send": 30}, {"wait": "answered"}, {"wait": "caught-up"}]
WAITING = [{"send": 30}, {"wait": "replicated"}, {"start": "consumer"}, {"wait": "caught-up"}]


@pytest.fixture
def run(tmp_path):
    def run(steps, **options):
        if not isinstance(steps, str):
            (path := tmp_path / "styles.yaml").write_text(json.dumps({"steps": steps}))
        report = kl.run(steps if isinstance(steps, str) else path, **options)
        print(report)
        assert report.settled, report.reason
        return report

    return run


def harm(report):
    counts = vars(report.counts)
    return {name: counts[name] for name in ("lost", "duplicated", "failed", "discarded", "pending") if counts[name]}


def test_asyncio_tasks_that_finish_long_after_the_poll(run):
    def service(consumer, process):
        async def handle(message):
            await asyncio.sleep(1.5)
            process(message)

        async def main():
            async with asyncio.TaskGroup() as tasks:
                while True:
                    for message in await asyncio.to_thread(consumer.consume, 10, 0.1):
                        tasks.create_task(handle(message))

        asyncio.run(main())

    report = run(THIRTY, consumer={"auto.commit.interval.ms": 20}, consumer_app=service)
    assert harm(report) == {} and "crash" not in str(report)


def test_a_generator_pipeline_whose_last_chunk_never_fills(run):
    def pipeline(consumer, process):
        records = filter(None, iter(lambda: consumer.poll(0.1), object()))
        while chunk := list(itertools.islice(records, 8)):
            list(map(process, chunk))
            consumer.commit(chunk[-1], asynchronous=False)

    report = run(THIRTY, consumer=MANUAL, consumer_app=pipeline)
    assert harm(report) == {"pending": 6} and "restart" in report.why(27).headline


def test_a_class_that_closes_on_an_error_and_so_commits_past_its_batch(run):
    class Service:
        def __call__(self, consumer, process):
            with closing(consumer):
                while True:
                    for message in consumer.consume(10, 1):
                        process(message)

    steps = [{"fail": {"at": [13], "times": 1}}, *WAITING]
    report = run(steps, app={"consumers": 0}, consumer={"auto.commit.interval.ms": 600_000}, consumer_app=Service())
    assert report.lost["consumer"] == list(range(13, 20)) and harm(report) == {"lost": 7}
    assert "close()" in str(report.why(15)) and "process(message)" in str(report.why(15))


def test_a_debouncer_that_keeps_only_the_newest_of_each_key(run):
    def debounce(consumer, process):
        while True:
            newest = {message.key(): message for message in consumer.consume(30, 1)}
            for message in newest.values():
                process(message)
            if newest:
                consumer.commit(asynchronous=False)

    report = run(WAITING, app={"consumers": 0, "keys": 3}, consumer=MANUAL, consumer_app=debounce)
    assert report.lost["consumer"] == list(range(27)) and "kill" not in str(report.why(4))


def test_a_consumer_that_skips_the_backlog_on_each_start(run):
    def only_news(consumer, process, topic):
        def skip(consumer, partitions):
            consumer.assign([TopicPartition(topic, each.partition, OFFSET_END) for each in partitions])

        consumer.subscribe([topic], on_assign=skip)
        while True:
            if message := consumer.poll(0.1):
                process(message)

    report = run([*WAITING, {"send": 5}], app={"consumers": 0}, consumer_app=only_news)
    assert harm(report) == {"lost": 30} and "end of" in str(report.why(4)) and "latest" not in str(report.why(4))


def test_a_thread_for_each_partition_that_stores_offsets(run):
    def per_partition(consumer, process):
        lanes = defaultdict(lambda: ThreadPoolExecutor(1))

        def handle(message):
            time.sleep(0.1)
            process(message)
            consumer.store_offsets(message=message)

        while True:
            for message in consumer.consume(50, 0.1):
                lanes[message.partition()].submit(handle, message)

    settings = {"topic": {"partitions": 3}, "app": {"keys": 6}, "consumer": {"enable.auto.offset.store": False}}
    report = run(THIRTY, **settings, consumer_app=per_partition)
    assert harm(report) == {} and (report.counts.reordered, report.measures.final_lag) == (0, 0)


def test_a_commit_of_the_offset_itself_repeats_one_on_a_clean_restart(run):
    def off_by_one(consumer, process):
        try:
            while True:
                if message := consumer.poll(0.1):
                    process(message)
                    here = TopicPartition(message.topic(), message.partition(), message.offset())
                    consumer.commit(offsets=[here], asynchronous=False)
        except KeyboardInterrupt:
            sys.exit(0)

    report = run([*THIRTY, {"restart": "consumer"}], consumer=MANUAL, consumer_app=off_by_one)
    assert report.duplicated["consumer"] == [29] and harm(report) == {"duplicated": 1}
    assert "29" in str(report.why(29).lines[-2:])


def test_a_producer_in_a_with_block_with_a_thread_that_polls(run):
    def service(producer, source):
        done = threading.Event()

        def serve_reports():
            while not done.is_set():
                producer.poll(0.05)

        threading.Thread(target=serve_reports).start()
        with producer:
            for order in source:
                report = lambda error, _, order=order: error and source.failed(order)  # noqa: E731 (a usual style)
                producer.produce(topic=order.topic, value=order.value.decode(), callback=report)
            done.set()

    report = run("ignored-errors", producer_app=service)
    assert harm(report) == {"failed": 5}


def test_a_producer_that_sends_in_sevens_and_forgets_the_rest(run):
    def in_sevens(producer, source):
        for chunk in zip(*[source] * 7, strict=False):
            producer.produce_batch(chunk[0].topic, [{"value": each.value} for each in chunk])
            producer.flush()

    report = run(THIRTY, producer_app=in_sevens)
    assert report.lost["producer"] == [28, 29] and "never gave it" in report.why(28).headline


def test_a_producer_that_sends_again_when_flush_runs_out_of_time(run):
    def impatient(producer, source):
        for order in source:
            producer.produce(order.topic, json.dumps({"type": "order", "data": json.loads(order.value)}), key="shop")
            if order.id == 30 and producer.flush(0.3):
                producer.produce(order.topic, order.value, key="shop")
            producer.poll(0)
        producer.flush()

    steps = [*THIRTY, {"hold": "acks"}, {"send": 1}, {"heal": "links"}]
    report = run(steps, producer={"enable.idempotence": True}, producer_app=impatient)
    assert report.duplicated["producer"] == [30] and "sent it again" in report.why(30).headline


def test_a_transaction_that_is_aborted_on_an_error_and_never_sent_again(run):
    def in_transactions(producer, source):
        producer.init_transactions()
        for order in source:
            producer.begin_transaction()
            try:
                producer.produce(order.topic, order.value)
                producer.flush()
                if order.id % 10 == 3:
                    raise KafkaException("the order is not valid")
                producer.commit_transaction()
            except KafkaException:
                producer.abort_transaction()

    report = run(THIRTY, producer={"transactional.id": "shop"}, producer_app=in_transactions)
    assert report.ids("discarded") == [3, 13, 23] and harm(report) == {"discarded": 3}
