"""The other way in which containers reach the lab: a network of their own, and ports published on loopback."""

import re
from collections import Counter

import pytest
import users
from terminal import as_json, kafka_lab

IN_A_VM = True


@pytest.mark.slow
@pytest.mark.usefixtures("lab")
def test_the_leader_dies_on_a_network_of_the_labs_own(engine):
    kafka_lab("up", "--nodes", "container")
    ports = [binding for each in engine.client.containers.list() for [binding] in each.ports.values()]
    assert len(ports) == 7 and {binding["HostIp"] for binding in ports} == {"127.0.0.1"}
    ports = re.findall(r" 127\.0\.0\.1:(\d+) ", engine.host.run("ss", "-Hltn"))
    with users.user(users.STRANGER) as stranger:
        found = Counter(stranger.probe(ports, enter=engine.host.enter()).values())
    assert found == {"hangs up": 1, "Kafka: CLUSTER_AUTHORIZATION_FAILED": 3, "Kafka: only its API versions": 11}
    assert as_json("run", "leader-dies")["lost"]["broker"] == list(range(100, 200))
    kafka_lab("down")
    assert engine.holdings() == []
