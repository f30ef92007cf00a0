import queue
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import ShareConsumer
from confluent_kafka.admin import AdminClient, ConfigResource

from kafka_lab.brokers.kafka.metadata_log import MetadataLog
from kafka_lab.brokers.kafka.server import RUNS_KEPT
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.events import PartitionState
from kafka_lab.runtime import directories
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol


def controllers_view():
    log = MetadataLog(directories.cluster() / "nodes" / "100" / "data", lambda led: None)
    log.read()
    return log


def test_runs_queue_and_free_play_is_asked_to_give_way(cluster):
    notices = queue.Queue()
    with ThreadPoolExecutor() as pool, supervisor.connect() as second, supervisor.connect() as third:
        cluster.on_notice = lambda kind, text: notices.put(("first", kind, text))
        second.on_notice = third.on_notice = lambda kind, text: notices.put(("later", kind, text))
        cluster.call(protocol.HoldCluster("the playground", free_play=True))
        turn = pool.submit(second.call, protocol.HoldCluster("lost-ack"))
        assert {notices.get(timeout=60), notices.get(timeout=60)} == {
            ("later", "queued", "Waiting for the playground, which is using the cluster."),
            ("first", "give-way", "lost-ack needs the cluster."),
        }
        last_turn = pool.submit(third.call, protocol.HoldCluster("no-fault"))
        notices.get(timeout=60)
        assert (supervisor.status()["holder"], supervisor.status()["waiting"]) == (
            "the playground",
            ["lost-ack", "no-fault"],
        )
        with pytest.raises(LabError, match="holds the cluster"):
            second.call(protocol.Begin("too early", {}))
        cluster.close()
        turn.result(timeout=180)
        assert not last_turn.done()
        third.close()
        with pytest.raises(LabError, match="closed"):
            last_turn.result(timeout=60)


@pytest.mark.full
def test_the_cluster_heals_when_its_holder_goes_away(cluster):
    with supervisor.connect() as holder:
        holder.call(protocol.HoldCluster("careless"))
        holder.call(protocol.ChangeCluster({"eligible.leader.replicas": "false"}))
        assert controllers_view().features["eligible.leader.replicas.version"] == 0
        holder.call(protocol.FaultOnLink("hold", "replication"))
        holder.call(protocol.Fault("freeze", [2]))
        holder.call(protocol.Fault("kill", [3]))

    def condition():
        status = supervisor.status()
        return ({node["state"] for node in status["nodes"]} == {"up"} and not status["faults"]) or NotYet(str(status))

    wait_until("a healed cluster", condition, timeout=180)
    cluster.call(protocol.HoldCluster("next"))
    view = controllers_view()
    assert view.features["eligible.leader.replicas.version"] == 1
    assert view.topics["__consumer_offsets"][0].leader == 3


def test_a_fault_set_by_hand_lasts_until_a_run_starts(cluster):
    with supervisor.connect() as terminal:
        terminal.call(protocol.FaultOnLink("delay", "replication", ms=10))
    assert [fault["text"] for fault in cluster.call(protocol.GetStatus())["faults"]] == [
        "replication is delayed by 10 ms"
    ]
    cluster.call(protocol.HoldCluster("a run"))
    assert cluster.call(protocol.GetStatus())["faults"] == []


def test_topics_are_placed_and_can_be_changed(begin):
    run = begin({"partitions": "2", "replication.factor": "2", "retention.ms": "600000"})
    run.cluster.call(protocol.ChangeTopic({"partitions": "3", "retention.ms": "default", "flush.messages": "7"}))
    assert {led.partition: led.replicas for led in run.seen(PartitionState)} == {0: (1, 2), 1: (2, 3), 2: (3, 1)}
    admin = AdminClient(run.config)
    (answer,) = admin.describe_configs([ConfigResource("topic", run.topic)]).values()
    settings = answer.result(60)
    assert (settings["retention.ms"].value, settings["flush.messages"].value) == ("604800000", "7")
    for change, message in [
        ({"partitions": "1"}, "only adds"),
        ({"flush.messages": "often"}, "flush.messages"),
        ({"replication.factor": "3"}, "cannot change"),
    ]:
        with pytest.raises(BadInput, match=message):
            run.cluster.call(protocol.ChangeTopic(change))


@pytest.mark.parametrize(("key", "value"), [("replication.factor", "4"), ("partitions", "0"), ("cleanup.policy", "no")])
def test_a_bad_topic_is_refused_by_its_key(cluster, key, value):
    cluster.call(protocol.HoldCluster("a run"))
    with pytest.raises(BadInput, match=key):
        cluster.call(protocol.Begin("bad", {key: value}))


@pytest.mark.full
def test_old_topics_make_room(cluster):
    cluster.call(protocol.HoldCluster("many"))
    runs = [
        cluster.call(protocol.Begin("my scenario.yaml", {"replication.factor": "1"}, ["input"]))
        for _ in range(RUNS_KEPT + 1)
    ]
    assert runs[0].topics["input"] == runs[0].topics["main"] + "-input"
    topics = {topic for topic in controllers_view().topics if topic.startswith("my-scenario-yaml-")}
    assert topics == {topic for run in runs[1:] for topic in run.topics.values()}


@pytest.mark.full
def test_a_share_group_reads_from_the_start(begin):
    run = begin(share_reset="earliest")
    run.send(run.producer(), range(5))
    consumer = ShareConsumer({"bootstrap.servers": run.cluster.bootstrap_servers, "group.id": run.group})
    run.clients.append(consumer)
    consumer.subscribe([run.topic])
    offsets = set()
    run.until("the records", lambda: offsets.update(m.offset() for m in consumer.poll(0.1)) or len(offsets) == 5)
