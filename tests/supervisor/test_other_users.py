"""Two Unix users, and neither is root. One has a lab with every option on, and the other tries to use it."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from contextlib import suppress

import psutil
import pytest
import users

from kafka_lab.runtime import directories, jars, processes, releases, servers
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.full

OWN_CLIENTS = """
import sys, urllib.request
import confluent_kafka, kafka, pika
import kafka_lab as kl

brokers, amqp_port, prometheus = sys.argv[1:]
kl.start().create_topic("mine")
for _ in range(10):
    producer = confluent_kafka.Producer({"bootstrap.servers": brokers, "acks": 0})
    producer.produce("mine", b"confluent-kafka")
    producer.flush()
    producer.close()
    producer = kafka.KafkaProducer(bootstrap_servers=brokers, acks=0, enable_idempotence=False)
    producer.send("mine", b"kafka-python")
    producer.close()
with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", int(amqp_port))) as connection:
    connection.channel().queue_declare("mine", durable=True)
assert b'"success"' in urllib.request.urlopen(f"{prometheus}/api/v1/query", b"query=up").read()
"""
REFUSED_CLIENT = """
import logging, queue, sys
from logging.handlers import QueueHandler
from confluent_kafka import Producer

log = logging.getLogger("client")
log.addHandler(QueueHandler(lines := queue.Queue()))
producer = Producer({"bootstrap.servers": sys.argv[1]}, logger=log)
producer.produce("theirs", b"")
while lines.empty():
    producer.poll(0.1)
print(lines.get().message)
"""
SEND_AND_GO = """
import socket, sys
from kafka.protocol.producer import ProduceRequest
from kafka.record.memory_records import MemoryRecordsBuilder

batch = MemoryRecordsBuilder(2, 0, 1 << 20)
batch.append(None, None, sys.argv[2].encode(), [])
batch.close()
topics = [("mine", [(0, bytes(batch.buffer()))])]
request = ProduceRequest(version=7, transactional_id=None, acks=0, timeout_ms=1000, topic_data=topics)
request.with_header(correlation_id=0, client_id="producer-1")
host, port = sys.argv[1].partition(",")[0].split(":")
for _ in range(10):
    with socket.create_connection((host, int(port))) as line:
        line.sendall(request.encode(header=True, framed=True))
        if "wait" in sys.argv:
            line.shutdown(socket.SHUT_WR)
            line.recv(1)
"""
KEEP_CALLING = """
import socket, sys, time
from kafka.protocol.metadata import MetadataRequest

request = MetadataRequest(version=9, topics=[])
request.with_header(correlation_id=0, client_id="producer-1")
while True:
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as line:
        line.sendall(request.encode(header=True, framed=True))
        time.sleep(0.2)
"""


@pytest.fixture(scope="module")
def stranger():
    with users.user(users.STRANGER) as user:
        yield user


@pytest.fixture(scope="module")
def owner():
    supervisor.down()
    jars.fetch("all")
    with users.user(users.OWNER) as user:
        try:
            yield user
        finally:
            user.kafka_lab("down")


def up(owner, *options):
    return json.loads(owner.kafka_lab("up", *options, "--json"))


@pytest.fixture(scope="module")
def lab(owner, stranger):
    """Its status, and for each port the process that listens there and what the stranger can do with it."""
    for program in servers.TITLES:
        servers.find(program)
    up(owner, "--metrics")
    assert json.loads(owner.kafka_lab("run", "rabbit-publish", "--json"))["settled"]
    status = json.loads(owner.kafka_lab("status", "--json"))
    family = users.family(status["supervisor_pid"])
    assert {process.uids().effective for process in family} == {owner.id}
    names = users.listening(family) | dict.fromkeys(users.listening(family[:1]), "supervisor")
    return status, {port: (names[port], found) for port, found in stranger.probe(names).items()}


def test_no_port_of_the_lab_is_open_to_another_user(lab):
    assert Counter(lab[1].values()) == {
        ("supervisor", "hangs up"): 1,
        ("supervisor", "Kafka: CLUSTER_AUTHORIZATION_FAILED"): 7,
        ("supervisor", "AMQP: another user's"): 1,
        ("supervisor", "HTTP: 403"): 6,
        ("java", "Kafka: only its API versions"): 7,
        ("java", "HTTP: 401"): 4,
        ("prometheus", "HTTP: 401"): 1,
        ("beam.smp", "AMQP: wrong password"): 1,
    }


def test_the_owner_s_clients_need_no_password_and_another_user_s_are_told_why_they_fail(lab, owner, stranger):
    status, ports = lab
    (amqp,) = (port for port, found in ports.items() if found == ("supervisor", "AMQP: another user's"))
    assert "Cluster authorization failed" in stranger.run("-c", REFUSED_CLIENT, status["bootstrap_servers"])
    owner.run("-c", OWN_CLIENTS, status["bootstrap_servers"], amqp, status["prometheus_url"])
    stranger.run("-c", SEND_AND_GO, status["bootstrap_servers"], "stranger")
    owner.run("-c", SEND_AND_GO, status["bootstrap_servers"], "bare", "wait")
    owner.kafka_lab("tool", "console-producer", "--topic", "mine", "--command-property", "acks=0", input="java\n")
    reading = ("--topic", "mine", "--from-beginning", "--max-messages", 31, "--timeout-ms", 60_000)
    read = owner.kafka_lab("tool", "console-consumer", *reading).splitlines()
    assert Counter(read) == {"confluent-kafka": 10, "kafka-python": 10, "bare": 10, "java": 1}
    assert "theirs" not in owner.kafka_lab("tool", "topics", "--list")


def test_the_passwords_are_only_in_private_files(lab, owner):
    files = {path: path.read_bytes() for path in owner.home.rglob("*") if path.is_file() and "data" not in path.parts}
    holders = [path for path in files if path.name in ("jaas.conf", "agent.yml", "advanced.config")]
    secrets = {secret for path in holders for secret in re.findall(rb'"([0-9a-f]{48})"', files[path])}
    assert len(secrets) == 3 and {path.stat().st_mode & 0o777 for path in holders} == {0o600}
    shown = {path: text for path, text in files.items() if path not in holders}
    for process in users.family(lab[0]["supervisor_pid"]):
        with suppress(psutil.NoSuchProcess):
            shown[process] = repr((process.cmdline(), process.environ())).encode()
    shown["settings"] = owner.kafka_lab("tool", "configs", "--describe", "--all", "--broker", 1).encode()
    assert [place for place, text in shown.items() if any(secret in text for secret in secrets)] == []


def test_another_user_cannot_take_the_ports_of_a_dead_node_or_of_a_dead_supervisor(owner, stranger):
    status = up(owner)
    server, broker = psutil.Process(status["supervisor_pid"]), psutil.Process(status["nodes"][0]["pid"])
    proxy = [port for port, found in stranger.probe(users.listening([server])).items() if found.startswith("Kafka")]
    ports = [*proxy, *users.listening([broker])]
    owner.kafka_lab("kill", status["nodes"][0]["id"])
    assert stranger.take(ports) == []
    processes.kill([server])
    assert stranger.take(proxy) == []
    owner.kafka_lab("down")


@pytest.mark.slow
def test_another_user_does_not_keep_an_idle_lab_alive(owner, stranger, monkeypatch):
    owner.kafka_lab("down")
    monkeypatch.setitem(owner.variables, "KAFKA_LAB_IDLE_SECONDS", 5)
    status = up(owner)
    server, port = psutil.Process(status["supervisor_pid"]), status["bootstrap_servers"].rpartition(":")[2]
    with subprocess.Popen(stranger.command("-c", KEEP_CALLING, port), stderr=subprocess.PIPE, text=True) as caller:
        try:
            wait_until("the lab to stop", lambda: not processes.is_alive(server) or NotYet("it is running"), 60)
            assert "Connection" in caller.communicate(timeout=60)[1]
        finally:
            caller.kill()
    assert "nobody was using it" in json.loads(owner.kafka_lab("status", "--json"))["ended"]


@pytest.mark.slow
def test_kafka_3_9_is_as_closed(owner, stranger):
    owner.kafka_lab("down")
    jars.fetch(releases.choose("3.9").node_jars)
    ports = users.listening(users.family(up(owner, "--kafka", "3.9")["supervisor_pid"]))
    found = Counter(stranger.probe(ports).values())
    owner.kafka_lab("down")
    assert found == {"hangs up": 1, "Kafka: CLUSTER_AUTHORIZATION_FAILED": 7, "Kafka: only its API versions": 7}


@pytest.mark.slow
def test_the_node_that_builds_the_class_cache_is_as_closed(owner, stranger, monkeypatch):
    (cache := owner.home / "cache").mkdir()
    os.chown(cache, owner.id, owner.id)
    (cache / "jars").symlink_to(directories.cache() / "jars")
    monkeypatch.setitem(owner.variables, "KAFKA_LAB_CACHE", cache)
    with subprocess.Popen(owner.command("-m", "kafka_lab.brokers.kafka.class_cache")) as builder:

        def all_listen():
            return len(users.listening(users.family(builder.pid))) == 4 or NotYet("some do not")

        wait_until("the node and its proxy to listen", all_listen, 300)
        # Its clients are held back, so that the node is not stopped before it has been probed.
        ports = users.listening(users.family(builder.pid))
        builder.send_signal(signal.SIGSTOP)
        try:
            found = stranger.probe(port for port, name in ports.items() if name == "java")
        finally:
            builder.send_signal(signal.SIGCONT)
    assert list(found.values()) == ["Kafka: only its API versions"] * 3
    assert builder.returncode == 0 and list(cache.glob("classes/*.aot"))
