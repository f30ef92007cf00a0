import inspect
import json
from dataclasses import fields, replace

import pytest
from written_history import History

from kafka_lab.brokers.server import BrokerServer
from kafka_lab.errors import BadInput
from kafka_lab.explain.explainer import Explainer
from kafka_lab.history.brokers import BROKERS, Broker, ClusterSpec
from kafka_lab.history.encoding import to_json
from kafka_lab.history.file import read_history
from kafka_lab.ledger.fates import Storage
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.scenarios.setup import BrokerRules

INTERFACES = {
    "rules": BrokerRules,
    "server": BrokerServer,
    "driver": BrokerDriver,
    "storage": Storage,
    "explainer": Explainer,
}


@pytest.fixture
def beginning_with(tmp_path):
    def write(**fields):
        began = {"event": "Began", "scenario": "written", "topics": {"main": "main"}, **fields}
        lines = ['{"kafka-lab-history": 1}', json.dumps(began), *map(to_json, History().events[1:])]
        (tmp_path / "run.jsonl").write_text("\n".join(lines))
        return tmp_path / "run.jsonl"

    return write


@pytest.mark.parametrize(
    ("broker", "cluster"),
    [
        ("kafka", {"brokers": [1, 2, 3, 4, 5], "controller": 9, "release": "4.1.2"}),
        ("rabbitmq", {"brokers": [7], "controller": None, "release": ""}),
    ],
)
def test_a_history_names_its_broker_and_cluster_and_reads_back_the_same(tmp_path, broker, cluster):
    history, spec = History(), ClusterSpec(**cluster | {"brokers": tuple(cluster["brokers"])})
    history.events[0] = replace(history.events[0], broker=broker, cluster=spec)
    path = history.save(tmp_path / "run.jsonl")
    stored = json.loads(path.read_text().splitlines()[1])
    assert (stored["broker"], stored["cluster"]) == (broker, cluster)
    assert read_history(path) == history.events
    ledger = Ledger.of(read_history(path))
    assert (ledger.broker.name, ledger.cluster) == (broker, spec)


@pytest.mark.parametrize(
    ("fields", "broker", "cluster"),
    [
        ({}, "kafka", ClusterSpec((1, 2, 3), controller=100)),
        ({"client": "java"}, "kafka", ClusterSpec((1, 2, 3), controller=100)),
        ({"client": "pika"}, "rabbitmq", ClusterSpec((1,))),
    ],
)
def test_a_history_that_names_neither_goes_by_its_client(beginning_with, fields, broker, cluster):
    started = read_history(beginning_with(**fields))[0]
    assert (started.broker, started.cluster) == (broker, cluster)


def test_an_unknown_broker_is_refused(beginning_with):
    path = beginning_with(broker="pulsar", cluster={"brokers": [1]})
    with pytest.raises(BadInput) as refusal:
        read_history(path)
    assert str(refusal.value) == f"{path} holds a run on a broker that this kafka-lab does not know. Upgrade kafka-lab."


def test_the_nodes_of_a_cluster():
    cluster = ClusterSpec((1, 2), controller=0)
    assert [cluster.name_of(node) for node in cluster.nodes] == ["broker 1", "broker 2", "the controller"]
    assert ClusterSpec((1,)).nodes == (1,)


@pytest.mark.parametrize("part", INTERFACES)
@pytest.mark.parametrize("name", BROKERS)
def test_each_part_of_a_broker_implements_its_interface(name, part):
    loaded = BROKERS[name].load(part)
    assert issubclass(loaded, INTERFACES[part]) and not inspect.isabstract(loaded)
    assert [other for other in BROKERS if BROKERS[other].load(part) is loaded] == [name]


def test_every_part_has_its_interface_here():
    parts = {each.name for each in fields(Broker) if str(getattr(BROKERS["kafka"], each.name)).startswith("kafka_lab.")}
    assert parts == INTERFACES.keys()
