"""Container nodes on a real Docker engine."""

import os
import re
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
import users
from terminal import COMMAND_TIMEOUT_S, as_json, begin, kafka_lab

from kafka_lab.runtime import processes

pytestmark = [pytest.mark.full, pytest.mark.usefixtures("lab")]

KNOCK = """
import socket, sys
for port in sys.argv[2:]:
    with socket.socket() as knock:
        knock.settimeout(2)
        if knock.connect_ex((sys.argv[1], int(port))) == 0:
            print(port)
"""


def up():
    status = as_json("up", "--nodes", "container")
    assert status["node_kind"] == "container" and {node["state"] for node in status["nodes"]} == {"up"}
    return status


def test_a_claim_holds_for_each_kind_of_fault(engine):
    containers = {node["container"] for node in up()["nodes"]}
    assert containers == {each.short_id for each in engine.client.containers.list()}
    with begin("verify", Path(__file__).with_name("faults.yaml"), "--client", "librdkafka") as verify:
        output, _ = verify.communicate(timeout=3 * COMMAND_TIMEOUT_S)
    assert "\n10 of 10 held." in output, output


def test_no_port_is_open_to_the_lan(engine):
    up()
    listening = [line.split()[3] for line in engine.host.run("ss", "-Hltn").splitlines()]
    assert listening and all(re.match(r"127\.0\.0\.1:|\[::ffff:127\.0\.0\.1\]:", address) for address in listening)
    ports = [address.rpartition(":")[2] for address in listening]
    assert engine.host.run(sys.executable, "-c", KNOCK, "127.0.0.1", *ports).split() == ports
    assert engine.neighbour.run(sys.executable, "-c", KNOCK, "192.0.2.1", *ports).split() == []


def test_no_port_is_open_to_another_user(engine):
    up()
    ports = [line.split()[3].rpartition(":")[2] for line in engine.host.run("ss", "-Hltn").splitlines()]
    with users.user(users.STRANGER) as stranger:
        found = Counter(stranger.probe(ports, enter=engine.host.enter()).values())
    assert found == {"hangs up": 1, "Kafka: CLUSTER_AUTHORIZATION_FAILED": 7, "Kafka: only its API versions": 7}


def test_what_a_killed_supervisor_left_is_removed_and_so_is_all_at_the_end(engine):
    status = up()
    assert "kafka-lab down" in kafka_lab("up", "--nodes", "process", status=1).stderr
    processes.kill([psutil.Process(status["supervisor_pid"])])
    port = status["bootstrap_servers"].rpartition(":")[2]
    assert f"127.0.0.1:{port} " not in engine.host.run("ss", "-Hltn")
    with users.user(users.STRANGER) as stranger:
        assert stranger.take([port], enter=engine.host.enter()) == []
    up()
    assert len(engine.client.containers.list(all=True)) == 4
    kafka_lab("down")
    assert engine.holdings() == []
    absent = kafka_lab("up", "--nodes", "container", status=1, env=os.environ | {"KAFKA_LAB_IMAGE": "127.0.0.1:9/no"})
    assert "could not get the image 127.0.0.1:9/no" in absent.stderr
