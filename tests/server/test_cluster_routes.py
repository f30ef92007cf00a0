"""The cluster panel's routes, on the real cluster."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from written_history import History

import kafka_lab as kl
from kafka_lab.runner import histories
from kafka_lab.runtime import directories
from kafka_lab.server.cluster import LOG_BYTES
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

pytestmark = pytest.mark.full


def states(status):
    return {node["id"]: node["state"] for node in status["nodes"]}


def healthy(status):
    return status["phase"] == "up" and set(states(status).values()) == {"up"} and not status["faults"]


def named(things, name):
    return next((thing for thing in things or [] if thing["name"] == name), {})


@pytest.fixture
def running(server):
    server.ask("POST", "cluster/start")
    server.until("cluster", lambda status: status["phase"] == "up")
    server.ask("POST", "cluster/heal")
    return server


def test_with_no_cluster_nothing_starts_one_but_start(server):
    server.ask("POST", "cluster/stop")
    assert server.ask("GET", "cluster/survey") is None
    for route in ("cluster/heal", "cluster/nodes/1/kill"):
        assert server.refusal("POST", route, 409) == "The cluster is not running. Start it first."
    assert server.ask("GET", "cluster")["phase"] == "down"


@pytest.mark.parametrize("node", ["0", "4", "01", "leader", "..%2F..", "%00"])
def test_an_unknown_node_is_refused(server, node):
    assert "There is no node" in server.refusal("POST", f"cluster/nodes/{node}/kill", 404)
    assert "There is no node" in server.refusal("GET", f"cluster/logs/{node}", 404)


@pytest.mark.parametrize("action", ["explode", "lose-disk"])
def test_a_fault_that_the_panel_lacks_is_refused(server, action):
    message = server.refusal("POST", f"cluster/nodes/1/{action}", 400)
    assert action in message and "freeze" in message


def test_a_long_log_is_cut_at_a_line_and_need_not_be_utf_8(server):
    server.ask("POST", "cluster/stop")
    (path := directories.cluster() / "nodes/2/kafka.log").parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"a whole line\n" * LOG_BYTES + b"caf\xe9\n")
    log = server.ask("GET", "cluster/logs/2")
    path.unlink()
    assert log["cut"] and len(log["text"]) <= LOG_BYTES
    assert set(log["text"].splitlines()) == {"a whole line", "caf\ufffd"}


def test_the_panel_and_python_see_one_cluster(running):
    status = running.ask("GET", "cluster")
    running.ask("POST", "cluster/start")
    assert healthy(status) and status["supervisor_pid"] == supervisor.status()["supervisor_pid"]
    kl.start().freeze(2)
    assert states(running.ask("GET", "cluster"))[2] == "frozen"
    assert "Kafka Server started" in running.ask("GET", "cluster/logs/2")["text"]


def test_each_fault_strikes_its_node_and_lasts_until_it_is_lifted(running):
    def strike(node, action):
        running.ask("POST", f"cluster/nodes/{node}/{action}")
        return next(each for each in supervisor.status()["nodes"] if each["id"] == node)

    frozen = strike(3, "freeze")
    assert frozen["state"] == "frozen"
    assert strike(3, "start") == frozen | {"state": "up"}
    restarted = strike(3, "restart")
    assert restarted["state"] == "up" and restarted["pid"] != frozen["pid"]
    for node, action in enumerate(("stop", "kill", "isolate"), 1):
        strike(node, action)
    assert states(running.ask("GET", "cluster")) == {1: "down", 2: "down", 3: "isolated", 100: "up"}
    running.ask("POST", "cluster/heal")
    assert healthy(running.ask("GET", "cluster"))


def test_the_survey_has_a_learners_own_topic_and_group(running):
    def partition(survey):
        return named(survey["topics"], "orders")["partitions"][0]

    lab = kl.start()
    lab.create_topic("orders", {"partitions": 1, "replication.factor": 3}, replace=True)
    with Producer({"bootstrap.servers": lab.bootstrap_servers}) as producer:
        for _ in range(7):
            producer.produce("orders", b"an order")
    with Consumer({"bootstrap.servers": lab.bootstrap_servers, "group.id": "billing"}) as consumer:
        consumer.commit(offsets=[TopicPartition("orders", 0, 2)], asynchronous=False)

    survey = running.until("cluster/survey", lambda survey: named(survey["groups"], "billing").get("lag") == 5)
    leader = lab.leader("orders")
    assert named(survey["topics"], "orders")["origin"] == "learner"
    assert named(survey["groups"], "billing")["topics"] == ["orders"]
    assert (partition(survey)["leader"], partition(survey)["end"]) == (leader, 7)

    lab.freeze(leader)
    survey = running.until("cluster/survey", lambda survey: partition(survey)["leader"] not in (leader, None))
    assert leader in partition(survey)["replicas"] and leader not in partition(survey)["isr"]


def test_it_shows_who_holds_the_cluster_and_spares_the_history_in_use(running):
    with ThreadPoolExecutor(1) as pool, supervisor.connect() as second:
        with supervisor.connect() as first:
            first.call(protocol.HoldCluster("leader-dies"))
            first.call(protocol.FaultOnLink("hold", "replication", text="replication is held"))
            turn = pool.submit(second.call, protocol.HoldCluster("lost-ack"))
            status = running.until("cluster", lambda status: status["waiting"])
            assert (status["holder"], status["waiting"]) == ("leader-dies", ["lost-ack"])
            assert [fault["text"] for fault in status["faults"]] == ["replication is held"]
            History().write().save(histories.folder() / "now.jsonl")
            assert running.ask("GET", "runs")["runs"][0]["playing"]
            assert "still playing" in running.refusal("DELETE", "runs/now.jsonl", 409)
        turn.result()
    running.ask("DELETE", "runs/now.jsonl")


def test_stop_ends_the_cluster_and_leaves_its_logs(running):
    running.ask("POST", "cluster/stop")
    status = running.ask("GET", "cluster")
    assert (status["phase"], status["ended"]) == ("down", "The cluster was stopped.")
    assert running.ask("GET", "cluster/logs/100")["text"]


def test_polling_does_not_keep_an_idle_cluster_alive(server, monkeypatch):
    server.ask("POST", "cluster/stop")
    monkeypatch.setenv("KAFKA_LAB_IDLE_SECONDS", "3")
    with supervisor.connect():
        assert server.ask("GET", "cluster/survey")["topics"]
    server.until("cluster/survey", lambda survey: survey is None)
    status = server.until("cluster", lambda status: status["phase"] == "down")
    assert status["ended"] == "The cluster stopped because nobody was using it."
