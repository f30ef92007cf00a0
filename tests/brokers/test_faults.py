import os
import signal
import time

import pytest

from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.events import NO_LEADER, NodeChanged, Watermark
from kafka_lab.history.message_ids import value_of
from kafka_lab.runtime.waiting import NotYet
from kafka_lab.scenarios.setup import resolve
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol


def states(run, node):
    return [(event.state, event.cause) for event in run.seen(NodeChanged, node=node)]


@pytest.mark.full
def test_a_frozen_follower_does_not_cut_the_lab_s_producers_off_from_the_leader(begin):
    """Each asks a broker of its own choice for metadata, so it takes many for some to be waiting for the frozen one."""
    run, settings = begin(), resolve({"producer.linger.ms": 0}, "librdkafka").given("producer")
    producers = [run.producer(settings) for _ in range(30)]
    for id, producer in enumerate(producers):
        run.send(producer, [id])
    run.cluster.call(protocol.Fault("freeze", [3]))
    time.sleep(3.5)  # Longer than three refresh intervals, and than librdkafka's next look at what has expired.
    run.until("the ISR to shrink", lambda: 3 not in run.led.isr)
    for id, producer in enumerate(producers, 30):
        producer.produce(run.topic, value_of(id))
    assert not any(producer.flush(20) for producer in producers)


def test_a_killed_leader_takes_what_only_it_had(begin):
    run = begin()
    producer = run.producer({"acks": 1})
    run.send(producer, range(10))
    run.sync()
    leader = run.led.leader
    run.cluster.call(protocol.FaultOnLink("hold", "replication"))
    run.send(producer, range(10, 20))
    with supervisor.connect() as terminal:
        terminal.call(protocol.Fault("kill", [leader]))
    run.cluster.call(protocol.HealLinks())
    assert run.ids(leader) == list(range(20))
    run.until("a new leader", lambda: run.led.leader not in (leader, NO_LEADER))
    run.send(producer, range(20, 30))
    run.cluster.call(protocol.HealAll())
    run.sync()
    assert run.ids(1) == run.ids(2) == run.ids(3) == [*range(10), *range(20, 30)]
    assert run.causes() == {"truncated"}
    assert run.seen(Watermark)[-1].high == 20
    assert states(run, leader) == [("down", "killed"), ("starting", "started"), ("up", "started")]


@pytest.mark.full
@pytest.mark.parametrize(
    ("action", "state", "cure"), [("freeze", "frozen", "thawed"), ("isolate", "isolated", "reconnected")]
)
def test_a_silent_leader_is_replaced_and_returns(begin, action, state, cure):
    run = begin()
    run.sync()
    leader = run.led.leader
    run.cluster.call(protocol.Fault(action, [leader]))
    run.until("a new leader", lambda: run.led.leader != leader)
    run.cluster.call(protocol.ChangeTopic({"min.insync.replicas": "2"}))
    run.send(run.producer(), range(5))
    assert run.cluster.call(protocol.InSync()) == NotYet(f"broker {leader} is {state}")
    assert run.ids(leader) == []
    run.cluster.call(protocol.Fault("start", [leader]))
    run.sync()
    assert run.ids(leader) == list(range(5))
    assert states(run, leader) == [(state, ""), ("up", cure)]


@pytest.mark.full
def test_a_restart_hands_over_before_it_stops(begin):
    run = begin()
    run.sync()
    leader = run.led.leader
    run.cluster.call(protocol.Fault("restart", [leader]))
    down = run.seen(NodeChanged, state="down")[0]
    assert down.cause == "stopped"
    assert any(getattr(event, "leader", leader) != leader for event in run.events[: run.events.index(down)])
    assert states(run, leader)[-1] == ("up", "started")


@pytest.mark.full
@pytest.mark.parametrize(
    ("action", "settings", "left", "causes"),
    [
        ("cut-power", {}, 0, {"power-cut"}),
        pytest.param("cut-power", {"flush.messages": "1"}, 20, set(), marks=pytest.mark.full),
        pytest.param("lose-disk", {"flush.messages": "1"}, 0, {"disk-lost"}, marks=pytest.mark.full),
        pytest.param("tear", {}, 19, {"torn"}, marks=pytest.mark.full),
        pytest.param("kill", {}, 20, set(), marks=pytest.mark.full),
    ],
)
def test_what_the_only_replica_keeps(begin, action, settings, left, causes):
    run = begin({"replication.factor": "1", **settings})
    producer = run.producer()
    run.send(producer, range(19))
    run.send(producer, [19])
    if "flush.messages" in settings:
        run.until("a checkpoint", lambda: run.cluster.call(protocol.Flushed()))
    else:
        assert not run.cluster.call(protocol.Flushed())
    run.cluster.call(protocol.Fault(action, [1]))
    run.until("no leader", lambda: run.led.leader == NO_LEADER)
    run.cluster.call(protocol.HealAll())
    run.send(producer, [20])
    run.sync()
    expected = [*range(left), 20]
    assert (run.ids(1), run.causes()) == (expected, causes)
    read = run.consumer().consume(len(expected), 60)
    assert [message.value() for message in read] == [b'{"id": %d}' % id for id in expected]


@pytest.mark.full
def test_starting_does_not_wait_for_a_broker_that_cannot_reach_the_controller(begin):
    run = begin()
    run.cluster.call(protocol.FaultOnLink("drop", "controller", nodes=[2]))
    run.cluster.call(protocol.Fault("restart", [2]))
    assert states(run, 2)[-1] == ("starting", "started")
    run.cluster.call(protocol.HealAll())
    assert states(run, 2)[-1] == ("up", "started")


@pytest.mark.full
def test_the_controller_can_die_and_return(begin):
    run = begin()
    os.kill(
        next(node["pid"] for node in run.cluster.call(protocol.GetStatus())["nodes"] if node["id"] == 100),
        signal.SIGKILL,
    )
    run.until("the news", lambda: states(run, 100) == [("down", "exited")])
    run.send(run.producer(), [0])
    with pytest.raises(LabError, match="controller does not respond"):
        run.cluster.call(protocol.ChangeTopic({"retention.ms": "600000"}))
    run.cluster.call(protocol.HealAll())
    run.cluster.call(protocol.ChangeTopic({"retention.ms": "600000"}))
    run.sync()
    assert run.ids(3) == [0]


@pytest.mark.parametrize(
    ("action", "node", "message"),
    [("kil", 1, "Did you mean kill"), ("kill", 7, "no node 7"), ("tear", 100, "Only a broker")],
)
def test_bad_faults_are_refused(cluster, action, node, message):
    with pytest.raises(BadInput, match=message):
        cluster.call(protocol.Fault(action, [node]))
