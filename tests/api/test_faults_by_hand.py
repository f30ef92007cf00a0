"""Faults on the links of clients that are not the lab's, waiting, and lag."""

import time

import pytest
from confluent_kafka import Consumer, Producer
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

import kafka_lab as kl


@pytest.fixture
def lab():
    cluster = kl.start()
    yield cluster
    cluster.heal()


@pytest.fixture
def topic(lab):
    return lab.create_topic("by-hand", replace=True)


def connected(lab, topic, name, settings=()):
    """A producer that has sent one message, and the list of its delivery reports since."""
    reports = []
    own = {"bootstrap.servers": lab.bootstrap_servers, "client.id": name, "log_level": 0, "linger.ms": 0}
    producer = Producer(own | {"on_delivery": lambda error, _: reports.append(error)} | dict(settings))
    producer.produce(topic, b"first")
    assert producer.flush(60) == 0 and reports.pop() is None
    return producer, reports


def end_of(lab, topic):
    reader = KafkaConsumer(bootstrap_servers=lab.bootstrap_servers)
    try:
        return reader.end_offsets([TopicPartition(topic, 0)])[TopicPartition(topic, 0)]
    finally:
        reader.close()


@pytest.mark.full
def test_a_hold_keeps_one_client_waiting_until_its_block_ends(lab, topic):
    (held, reports), (free, _) = connected(lab, topic, "checkout"), connected(lab, topic, "other")
    slow = lab.delay("fetch", ms=1)
    with pytest.raises(ZeroDivisionError), lab.hold("produce", client="checkout") as fault:
        assert lab.status()["faults"][1] == {
            "name": fault.name,
            "text": "produce requests are held for the client checkout",
        }
        held.produce(topic, b"held")
        free.produce(topic, b"free")
        assert free.flush(60) == 0 and held.flush(0.2) == 1 and end_of(lab, topic) == 3
        raise ZeroDivisionError
    assert held.flush(60) == 0 and reports == [None] and end_of(lab, topic) == 4
    fault.heal()
    assert [each["name"] for each in lab.status()["faults"]] == [slow.name]


@pytest.mark.full
@pytest.mark.parametrize(("idempotence", "copies"), [(False, 2), (True, 1)])
def test_a_cut_acknowledgement_is_sent_again(lab, topic, idempotence, copies):
    producer, reports = connected(lab, topic, "checkout", {"enable.idempotence": idempotence})
    lab.cut("acks", client="checkout", broker=lab.leader(topic), times=1)
    producer.produce(topic, b"second")
    assert producer.flush(60) == 0 and reports == [None]
    assert end_of(lab, topic) == 1 + copies and lab.status()["faults"] == []


def test_kafka_python_meets_a_delay_and_a_drop(lab, topic):
    producer = KafkaProducer(bootstrap_servers=lab.bootstrap_servers, acks=0, enable_idempotence=False)
    patient = KafkaProducer(bootstrap_servers=lab.bootstrap_servers, client_id="patient")
    try:
        patient.send(topic, b"first").get(60)
        with lab.delay("acks", ms=400, client="patient"):
            began = time.monotonic()
            patient.send(topic, b"late").get(60)
            assert time.monotonic() - began >= 0.4
        lab.drop("produce", times=1)
        producer.send(topic, b"dropped").get(60)
        lab.wait_until(lambda: lab.status()["faults"], equals=[])
        assert patient.send(topic, b"last").get(60).offset == 2
    finally:
        producer.close()
        patient.close()


def test_lag_follows_commits_and_a_wait_says_what_it_saw(lab, topic):
    producer, _ = connected(lab, topic, "checkout")
    for _ in range(4):
        producer.produce(topic, b"more")
    assert producer.flush(60) == 0
    settings = {"group.id": "invoicing", "auto.offset.reset": "earliest", "enable.auto.commit": False}
    with Consumer({"bootstrap.servers": lab.bootstrap_servers, **settings}) as consumer:
        consumer.subscribe([topic])
        first, *_, last = consumer.consume(5, 60)
        assert lab.lag("invoicing") == 5
        consumer.commit(first, asynchronous=False)
        with lab.hold("commits"):
            consumer.commit(last)
            with pytest.raises(kl.LabError) as late:
                lab.wait_until(lambda: lab.lag("invoicing"), equals=0, timeout=0.3)
        late.match(r"Waited 0.3 s for the condition at test_faults_by_hand.py:\d+ to return 0, but it last returned 4.")
        late.match("commits are held")
        assert lab.wait_until(lambda: lab.lag("invoicing"), equals=0) == 0
    with pytest.raises(kl.LabError, match=r"last raised: There is no group 'invoicng'. Did you mean invoicing\?$"):
        lab.wait_until(lambda: lab.lag("invoicng") == 0, timeout=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lab: lab.hold("commit"), "Did you mean commits"),
        (lambda lab: lab.hold(1), "no link called 1"),
        (lambda lab: lab.hold(client=""), "client takes a name"),
        (lambda lab: lab.cut(broker=4), "no node 4"),
        (lambda lab: lab.cut(broker=[]), "broker takes"),
        (lambda lab: lab.cut(broker="leader"), "broker takes"),
        (lambda lab: lab.cut(broker=100), "No client talks to the controller"),
        (lambda lab: lab.cut("replication", client="checkout"), "has no client"),
        (lambda lab: lab.drop(times=0), "times takes"),
        (lambda lab: lab.drop(request="Hartbeat"), "Did you mean Heartbeat"),
        (lambda lab: lab.drop(direction="up"), "no direction called up"),
        (lambda lab: lab.delay(ms=0.5), "ms takes"),
        (lambda lab: lab.lag(None), "takes a group's id"),
        (lambda lab: lab.wait_until(False), "Put `lambda:` before"),
        (lambda lab: lab.wait_until(dict, timeout="5"), "timeout takes"),
    ],
)
def test_bad_input_is_refused_before_the_cluster_is_asked(call, message, tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path))
    with pytest.raises(kl.BadInput, match=message):
        call(kl.Cluster())
    assert not list(tmp_path.iterdir())


def test_a_wait_returns_the_value_and_lets_the_conditions_own_errors_through():
    values = iter([None, [], "there"])
    assert kl.Cluster().wait_until(lambda: next(values)) == "there"
    with pytest.raises(KeyError):
        kl.Cluster().wait_until(lambda: {}["missing"])
