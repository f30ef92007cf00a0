"""What an app is given, held against the installed confluent-kafka: a new method or argument there fails these tests.

Each tour makes every call of one class. It runs on the bare library too, so what it expects is what the library does.
"""

import inspect
import sys
import time
from collections import Counter
from functools import partial
from types import SimpleNamespace

import confluent_kafka
import pytest
from client_api import REQUIRED, Watched, api, noted
from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_END,
    OFFSET_INVALID,
    TIMESTAMP_CREATE_TIME,
    AcknowledgeType,
    IllegalStateException,
    KafkaError,
    KafkaException,
    Message,
    Messages,
    TopicPartition,
)

import kafka_lab as kl
from kafka_lab.clients.consumer import Consumer
from kafka_lab.clients.producer import Producer
from kafka_lab.clients.share import ShareConsumer
from kafka_lab.history import events as ev
from kafka_lab.history.file import read_history
from kafka_lab.history.message_ids import id_of, value_of

CLIENTS = ["librdkafka", "java"]
JAVA_LACKS = {
    "Producer": {"purge", "set_sasl_credentials"},
    "Consumer": {"store_offsets", "set_sasl_credentials"},
    "ShareConsumer": {"set_sasl_credentials"},
}
HEADERS = [("trace", b"first"), ("trace", b"second"), ("empty", b""), ("null", None)]
SENT = 8


@pytest.mark.parametrize("given", [Producer, Consumer, ShareConsumer])
def test_each_method_has_the_parameters_and_defaults_of_the_library(given):
    for method, expected in api(given.__name__).items():
        parameters = list(inspect.signature(getattr(given, method)).parameters.values())[1:]
        assert [each.name for each in parameters] == list(expected), method
        for each in parameters:
            assert each.kind is each.POSITIONAL_OR_KEYWORD
            if expected[each.name] is not ...:
                assert (REQUIRED if each.default is each.empty else each.default) == expected[each.name], method


def check_metadata(client, topic):
    cluster = client.list_topics(topic, timeout=30)
    assert list(cluster.topics) == [topic] and cluster.topics[topic].error is None
    assert cluster.cluster_id == client.cluster_id(timeout=30)
    assert sorted(cluster.brokers) == [1, 2, 3] and cluster.brokers[1].host == "127.0.0.1"
    partition = cluster.topics[topic].partitions[0]
    assert partition.id == 0 and partition.leader in partition.isrs and sorted(partition.replicas) == [1, 2, 3]
    assert {topic, "__consumer_offsets"} <= set(client.list_topics().topics)


def refused(call, *arguments, **options):
    with pytest.raises(KafkaException) as raised:
        call(*arguments, **options)
    return raised.value.args[0]


def tour_producer(producer, messages, topic, stamp, group_metadata):
    """Sends each message once in a transaction that it commits, and the first one before that in one that it aborts."""
    reports = []
    values = [message.value for message in messages]

    def note(error, message):
        reports.append((error, message))

    with producer:
        assert producer and len(producer) == 0 and producer.poll(timeout=0) == 0
        check_metadata(producer, topic)
        producer.set_sasl_credentials("nobody", "nothing")
        producer.purge(in_queue=False, in_flight=False, blocking=False)
        assert refused(producer.begin_transaction).code() == KafkaError._STATE
        while True:
            try:
                producer.init_transactions(0.001)
                break
            except KafkaException as exception:
                assert exception.args[0].retriable() and not exception.args[0].txn_requires_abort()

        producer.begin_transaction()
        producer.produce(topic, values[0])
        assert producer.flush() == 0
        producer.abort_transaction(30)

        producer.begin_transaction()
        producer.produce(topic, values[0], b"key", 0, note, None, stamp, HEADERS)
        assert len(producer) > 0
        while len(producer):
            producer.poll(0.1)
        ((error, report),) = reports
        assert error is None and type(report) is Message and report.error() is None and report.latency() > 0
        assert (report.topic(), report.partition(), report.key(), report.value()) == (topic, 0, b"key", values[0])
        assert report.offset() > 0 and report.timestamp() == (TIMESTAMP_CREATE_TIME, stamp)

        producer.produce(topic=topic, value=values[1].decode(), key="é", on_delivery=note, headers={"text": "é"})
        while len(reports) < 2:
            assert producer.poll() > 0
        for wrong in ({"value": 5}, {"headers": {"number": 5}}, {"timestamp": 1.5}, {"partition": "0"}):
            with pytest.raises(TypeError):
                producer.produce(topic, **wrong)
        with pytest.raises(TypeError):
            producer.produce_batch(topic, values)
        own = []
        batch = [{"value": values[2], "key": "k"}, {"value": values[3], "callback": lambda *report: own.append(report)}]
        assert producer.produce_batch(topic, batch, 0, note) == 2 and "_error" not in batch[0]
        assert producer.produce_batch(topic, [{"value": value} for value in values[4:]], on_delivery=note) == SENT - 4
        assert producer.flush(timeout=30) == 0 and len(own) == 1 and len(reports) == SENT - 1
        producer.send_offsets_to_transaction([TopicPartition(topic, 0, 1)], group_metadata, 30)
        producer.commit_transaction(30)
    assert producer.close() is True and len(producer) == 0
    for call in (producer.flush, partial(producer.poll, 0), partial(producer.produce, topic, values[0])):
        with pytest.raises(RuntimeError, match="closed"):
            call()


def next_message(consumer):
    while (message := consumer.poll(timeout=0.1)) is None:
        pass
    assert message.error() is None
    return message


def tour_consumer(consumer, process, topic, stamp):
    """Reads what `tour_producer` sent. It comes to the end of the log only once, when it processes everything."""
    place, calls = partial(TopicPartition, topic, 0), []
    listeners = {name: lambda _, each, name=name: calls.append(name) for name in ("on_assign", "on_revoke", "on_lost")}
    assert consumer.memberid() is None and consumer.assignment() == []
    consumer.incremental_assign([place(OFFSET_BEGINNING)])
    assert id_of(next_message(consumer).value()) == 0
    consumer.incremental_unassign([place()])
    assert consumer.assignment() == []

    with pytest.raises(TypeError):
        consumer.subscribe(topic)
    consumer.subscribe([topic], **listeners)
    first = next_message(consumer)
    start = first.offset()
    assert calls == ["on_assign"] and consumer.assignment() == [place()] and consumer.memberid()
    assert type(first) is Message and len(first) == len(first.value()) and id_of(first.value()) == 0
    assert (first.key(), first.headers(), first.timestamp()) == (b"key", HEADERS, (TIMESTAMP_CREATE_TIME, stamp))
    assert first.leader_epoch() >= 0 and first.latency() is None and first.delivery_count() is None
    assert consumer.consumer_group_metadata() is not None
    consumer.set_sasl_credentials("nobody", "nothing")
    check_metadata(consumer, topic)

    assert consumer.position(partitions=[place()])[0].offset == start + 1
    assert consumer.position([TopicPartition(topic, 9)])[0].offset == OFFSET_INVALID
    assert consumer.committed([place()], timeout=30)[0].offset == OFFSET_INVALID
    consumer.store_offsets(message=first)
    (done,) = consumer.commit(asynchronous=False)
    assert (done.topic, done.partition, done.offset, done.error) == (topic, 0, start + 1, None)
    (second,) = consumer.consume(num_messages=1, timeout=30)
    assert (second.key(), second.headers()) == ("é".encode(), [("text", "é".encode())])
    consumer.store_offsets(offsets=[place(start + 2)])
    assert consumer.commit(second, None, False)[0].offset == start + 2
    assert consumer.commit(offsets=[place(start, "a note")], asynchronous=False)[0].offset == start
    assert [(each.offset, each.metadata) for each in consumer.committed([place()])] == [(start, "a note")]
    with pytest.raises(ValueError, match="mutually exclusive"):
        consumer.commit(first, [place(1)])
    with pytest.raises(TypeError):
        consumer.commit([place(1)])
    with pytest.raises(ValueError, match="num_messages"):
        consumer.consume(2_000_000, 0)
    assert consumer.consume(0, 0) == []

    low, high = consumer.get_watermark_offsets(place(), timeout=30)
    assert low == 0 and high > SENT
    assert consumer.get_watermark_offsets(place(), cached=True)[1] in (high, high - 1)  # With or without the marker.
    times = [consumer.offsets_for_times([place(ms)], timeout=30)[0].offset for ms in (0, stamp + 10**9)]
    assert times == [0, OFFSET_END]

    consumer.pause([place(), TopicPartition(topic, 9)])
    assert consumer.poll(0.1) is None
    consumer.resume(partitions=[place()])
    for offset in (start, OFFSET_BEGINNING, OFFSET_INVALID):
        consumer.seek(place(offset))
        assert next_message(consumer).offset() == start
    refused(consumer.seek, TopicPartition(topic, 9, 0))

    consumer.unsubscribe()
    while "on_revoke" not in calls:
        assert consumer.poll(0.05) is None
    assert consumer.poll(0.05) is None and consumer.assignment() == []

    consumer.assign([place(start + 1)])
    assert next_message(consumer).offset() == start + 1
    consumer.unsubscribe()
    assert consumer.assignment() == [place()]
    consumer.unassign()
    assert consumer.assignment() == [] and consumer.poll(0.05) is None

    consumer.subscribe([f"^{topic[:-1]}.$"], listeners["on_assign"])
    with consumer:
        for _ in range(SENT):
            message = next_message(consumer)
            process(message)
            assert consumer.commit(message=message) is None
        assert message.headers() is None
        references = sys.getrefcount(message)
        assert references == 2, "only the variable and the argument refer to a message that has been processed"
        assert calls == ["on_assign", "on_revoke", "on_assign"]
        yield
    consumer.close()
    for call in (consumer.assignment, consumer.unsubscribe, consumer.commit, partial(consumer.subscribe, [topic])):
        with pytest.raises(RuntimeError, match="closed"):
            call()


def tour_share(consumer, process, topic):
    """Releases message 0 once, rejects message 1, and accepts the others."""
    committed, waiting = set(), set(range(SENT))

    def note(offsets, exception):
        assert exception is None
        committed.update(offsets.get(TopicPartition(topic, 0), ()))

    with consumer:
        consumer.set_sasl_credentials("nobody", "nothing")
        consumer.unsubscribe()
        assert consumer.subscription() == []
        with pytest.raises(IllegalStateException):
            consumer.poll(0)
        consumer.subscribe(topics=[topic])
        assert consumer.subscription() == [topic]
        with pytest.raises(TypeError):
            consumer.set_acknowledgement_commit_callback("not callable")
        consumer.set_acknowledgement_commit_callback(callback=note)
        while waiting:
            messages = consumer.poll(timeout=0.1)
            assert isinstance(messages, Messages) and isinstance(messages[:1], Messages)
            assert messages.count() == len(messages.records()) and messages.is_empty() == (not messages)
            for message in messages:
                id = id_of(message.value())
                assert type(message) is Message
                if id == 0 and message.delivery_count() == 1:
                    consumer.acknowledge(message, ack_type=AcknowledgeType.RELEASE)
                    continue
                if id == 1:
                    consumer.acknowledge_offset(topic, 0, message.offset(), AcknowledgeType.REJECT)
                else:
                    process(message)
                    consumer.acknowledge(message)
                waiting.remove(id)
            if messages:
                with pytest.raises(IllegalStateException):
                    consumer.acknowledge_offset(topic, 0, 1000)
                assert consumer.commit_sync(timeout=30) == {TopicPartition(topic, 0): None}
        assert consumer.commit_async() is None
        while len(committed) < SENT:
            consumer.poll(0.05)
        consumer.set_acknowledgement_commit_callback(None)
        yield
    consumer.close()
    with pytest.raises(IllegalStateException):
        consumer.subscription()


def until_stopped(tour, consumer):
    """Polls where the tour yields. When the lab ends the app, the tour goes on with its closing calls."""
    next(tour)
    try:
        while True:
            consumer.poll(0.1)
    finally:
        assert next(tour, "ended") == "ended"


def history(report, kind):
    return [event for event in read_history(report.history) if isinstance(event, kind)]


def assert_all_was_used(file, client, *names):
    for name in names:
        assert noted(file, name) == (set(), JAVA_LACKS[name] if client == "java" else set())


@pytest.fixture
def scenario(tmp_path):
    file = tmp_path / "tour.yaml"
    file.write_text(f"app: {{consumers: 0}}\nsteps:\n- send: {SENT}\n- wait: answered\n- start: consumer\n")
    return file


@pytest.mark.full
@pytest.mark.parametrize("client", CLIENTS)
def test_every_call_of_a_producer_and_a_consumer(client, scenario, tmp_path):
    file, stamp = tmp_path / "calls.jsonl", int(time.time() * 1000) - 1234

    def send(producer, source, topic):
        if client == "java":
            from kafka_lab.clients.java.jvm import kafka

            metadata = kafka("clients.consumer.ConsumerGroupMetadata")(f"{topic}-other")
        else:
            other = confluent_kafka.Consumer({"group.id": f"{topic}-other", "log_level": 0})
            metadata = other.consumer_group_metadata()
        messages = [next(source) for _ in range(SENT)]
        tour_producer(Watched(producer, "Producer", file), messages, topic, stamp, metadata)
        assert list(source) == []

    def read(consumer, process, topic):
        until_stopped(tour_consumer(Watched(consumer, "Consumer", file), process, topic, stamp), consumer)

    consumer = {"enable.auto.commit": False, "isolation.level": "read_committed"}
    if client == "librdkafka":
        consumer["enable.auto.offset.store"] = False
    settings = {"producer": {"transactional.id": "tour"}, "consumer": consumer}
    report = kl.run(scenario, client=client, producer_app=send, consumer_app=read, **settings)

    assert report.settled and report.counts.delivered == SENT, report
    assert_all_was_used(file, client, "Producer", "Consumer")
    for kind in (ev.Produced, ev.DeliveryReport):
        assert Counter(event.id for event in history(report, kind)) == Counter([0, *range(SENT)])
    assert [event.id for event in history(report, ev.Received)] == [0, 0, 1, 0, 0, 0, 1, *range(SENT)]
    held = [event.partitions for event in history(report, ev.Assigned)]
    changes = [now for before, now in zip([None, *held], held, strict=False) if now != before]
    assert changes[:7] == [(0,), (), (0,), (), (0,), (), (0,)]
    assert [event.kind for event in history(report, ev.ClientNotice)].count("unsubscribed") == 1


@pytest.mark.full
@pytest.mark.parametrize("client", CLIENTS)
def test_every_call_of_a_share_consumer(client, scenario, tmp_path):
    file = tmp_path / "calls.jsonl"

    def read(consumer, process, topic):
        until_stopped(tour_share(Watched(consumer, "ShareConsumer", file), process, topic), consumer)

    report = kl.run(scenario, client=client, app={"group": "share"}, consumer_app=read)
    assert report.settled and (report.counts.delivered, report.counts.duplicated) == (SENT - 1, 0), report
    assert_all_was_used(file, client, "ShareConsumer")
    answers = Counter((event.id, event.answer) for event in history(report, ev.Acknowledged))
    assert answers == Counter([(0, "release"), (1, "reject"), *((id, "accept") for id in range(SENT) if id != 1)])


@pytest.mark.full
def test_the_bare_library_does_what_the_tours_expect():
    cluster, stamp, processed = kl.start(), int(time.time() * 1000) - 1234, []
    topic = cluster.create_topic("bare-library")
    common = {"bootstrap.servers": cluster.bootstrap_servers, "log_level": 0}
    manual = {"enable.auto.commit": False, "enable.auto.offset.store": False, "auto.offset.reset": "earliest"}
    other = confluent_kafka.Consumer(common | {"group.id": "other"})
    producer = confluent_kafka.Producer(common | {"transactional.id": "bare"})
    messages = [SimpleNamespace(value=value_of(id)) for id in range(SENT)]
    tour_producer(producer, messages, topic, stamp, other.consumer_group_metadata())
    other.close()
    consumer = confluent_kafka.Consumer(common | manual | {"group.id": "bare", "fetch.wait.max.ms": 20})
    list(tour_consumer(consumer, lambda message: processed.append(id_of(message.value())), topic, stamp))
    assert processed == list(range(SENT))
