import time

import pytest

from kafka_lab.errors import BadInput
from kafka_lab.history.events import Committed, FaultChanged, Intercepted, ProduceRefused, ProduceRequested, Watermark
from kafka_lab.supervisor import protocol

ALONE = {"replication.factor": "1"}


def test_dropped_requests_with_acks_0_are_lost_one_by_one(begin):
    run = begin(ALONE)
    producer = run.producer({"acks": 0, "batch.num.messages": 1}, name="producer-1/extra")
    run.cluster.call(protocol.FaultOnLink("drop", "produce", times=3))
    run.send(producer, range(10))
    run.until("the requests", lambda: len(run.seen(ProduceRequested, worker="producer-1")) == 10)
    run.clients.pop().close()
    del producer
    run.until("the broker to close the connection", lambda: not run.unanswered)
    assert run.ids(1) == list(range(3, 10))
    assert len(run.seen(Intercepted, action="drop", direction="request")) == 3
    assert [event.active for event in run.seen(FaultChanged)] == [True, False]


def test_a_dropped_request_is_sent_again_once_the_link_heals(begin):
    run = begin(ALONE)
    run.cluster.call(protocol.FaultOnLink("drop", "produce", worker="producer"))
    producer = run.producer({"acks": 1, "linger.ms": 0})
    run.send(producer, [0], wait=False)
    run.until("the request", lambda: run.unanswered == {"producer-1": 1})
    assert run.ids(1) == []
    run.cluster.call(protocol.HealLinks())
    run.send(producer, [])
    run.cluster.call(protocol.Observe())
    assert run.ids(1) == [0]


@pytest.mark.parametrize(("idempotent", "stored"), [(False, [0, 0]), (True, [0])])
def test_a_cut_takes_a_held_reply_with_it(begin, idempotent, stored):
    run = begin(ALONE)
    producer = run.producer({"enable.idempotence": idempotent, "linger.ms": 0})
    held = run.cluster.call(protocol.FaultOnLink("hold", "acks"))
    run.send(producer, [0], wait=False)
    run.until("the reply", lambda: run.seen(Intercepted, fault=held))
    assert run.cluster.call(protocol.Observe()) == {"producer-1": 1}
    assert run.cluster.call(protocol.GetStatus())["faults"] == [{"name": held, "text": "acknowledgements are held"}]
    run.cluster.call(protocol.FaultOnLink("cut", "acks", times=1))
    run.cluster.call(protocol.HealLinks([held]))
    run.send(producer, [])
    run.cluster.call(protocol.Observe())
    assert run.ids(1) == stored


def test_a_cut_request_never_arrives(begin):
    run = begin(ALONE)
    producer = run.producer({"retries": 0})
    run.cluster.call(protocol.FaultOnLink("cut", "produce", times=1))
    run.send(producer, [0])
    run.send(producer, [1])
    run.cluster.call(protocol.Observe())
    assert run.ids(1) == [1]
    assert [error is None for error in run.reports] == [False, True]


def test_held_requests_die_with_their_sender(begin):
    run = begin(ALONE)
    run.cluster.call(protocol.FaultOnLink("hold", "produce", worker="producer-1"))
    run.send(run.producer({"acks": 0}, name="producer-1.2"), [0])
    run.until("the request", lambda: run.unanswered == {"producer-1.2": 1})
    run.clients.pop().close()
    run.until("the connection to close", lambda: not run.unanswered)
    run.send(run.producer(name="producer-2"), [1])
    run.cluster.call(protocol.HealLinks())
    run.cluster.call(protocol.Observe())
    assert run.ids(1) == [1]


def test_a_delay_keeps_the_order(begin):
    run = begin(ALONE)
    producer = run.producer({"acks": 1, "batch.num.messages": 1})
    run.cluster.call(protocol.FaultOnLink("delay", "produce", ms=300, times=1))
    started = time.monotonic()
    run.send(producer, range(20))
    assert time.monotonic() - started >= 0.3
    run.cluster.call(protocol.Observe())
    assert run.ids(1) == list(range(20))


def test_commits_and_fetches_can_be_held(begin):
    run = begin(ALONE)
    run.send(run.producer(), range(5))
    run.cluster.call(protocol.FaultOnLink("hold", "fetch", worker="consumer-1"))
    consumer = run.consumer()
    run.until("an assignment", lambda: not consumer.poll(0.05) and consumer.assignment())
    assert consumer.poll(0.5) is None
    run.cluster.call(protocol.HealLinks())
    assert len(consumer.consume(5, 60)) == 5
    run.cluster.call(protocol.FaultOnLink("hold", "commits"))
    consumer.commit()
    run.until("the commit", lambda: run.seen(Intercepted, request="OffsetCommit", worker="consumer-1.2"))
    assert not run.seen(Committed)
    run.cluster.call(protocol.HealLinks())
    run.until("the offset", lambda: run.seen(Committed, offset=5))
    assert run.seen(Watermark)[-1].high == 5


@pytest.mark.full
def test_cut_replication_shrinks_the_isr_until_writes_are_refused(begin):
    run = begin({"min.insync.replicas": "2"})
    run.sync()
    run.cluster.call(protocol.FaultOnLink("cut", "replication"))
    run.send(run.producer({"acks": 1}), [0])
    run.until("the leader to be alone", lambda: run.led.isr == (run.led.leader,))
    run.send(run.producer({"retries": 0}, name="producer-2"), [1])
    run.cluster.call(protocol.Observe())
    assert run.seen(ProduceRefused, worker="producer-2", error="NOT_ENOUGH_REPLICAS")
    assert "not in sync" in run.cluster.call(protocol.InSync()).saw
    run.cluster.call(protocol.HealAll())
    run.sync()
    assert run.ids(2) == [0]


@pytest.mark.full
def test_a_leader_cut_from_the_cluster_goes_on_acknowledging(begin):
    run = begin()
    producer = run.producer({"acks": 1, "topic.metadata.refresh.interval.ms": 300_000})
    run.send(producer, [0])
    run.sync()
    zombie = run.led.leader
    run.cluster.call(protocol.FaultOnLink("cut", "cluster", nodes=[zombie]))
    run.until("a new leader", lambda: run.led.leader != zombie)
    run.send(producer, [1])
    run.cluster.call(protocol.ChangeTopic({"retention.ms": "600000"}))
    run.cluster.call(protocol.HealAll())
    run.sync()
    assert run.reports == [None, None]
    assert (run.ids(zombie), run.causes()) == ([0], {"truncated"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"action": "hodl", "link": "acks"}, "Did you mean hold"),
        ({"action": "hold", "link": "replicas"}, "Did you mean replication"),
        ({"action": "hold", "link": "acks", "nodes": [4]}, "no node 4"),
        ({"action": "hold", "link": "client", "request": "Prodcue"}, "Did you mean Produce"),
        ({"action": "delay", "link": "acks"}, "needs `ms`"),
    ],
)
def test_bad_link_faults_are_refused(cluster, arguments, message):
    with pytest.raises(BadInput, match=message):
        cluster.call(protocol.FaultOnLink(**arguments))
