import os
import queue
import shutil
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from terminal import as_json

import kafka_lab as kl
from kafka_lab.brokers.kafka import class_cache
from kafka_lab.brokers.kafka.nodes.node import MOST_LOG_BYTES
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import directories, jars, java, processes
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import address, protocol
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor.server import check_memory


def family(status):
    supervisor = psutil.Process(status["supervisor_pid"])
    return [supervisor, *supervisor.children(recursive=True)]


def test_only_the_token_opens_the_supervisor(cluster):
    assert stat.S_IMODE((directories.cluster() / "address").stat().st_mode) == 0o600
    with socket.create_connection(("127.0.0.1", address.find().port)) as stranger:
        stranger.sendall(b'wrong\n{"id": 1, "call": "status", "arguments": {}}\n')
        assert stranger.recv(100) == b""


def test_the_lab_listens_on_loopback_only(cluster):
    status = cluster.call(protocol.GetStatus())
    pids = [status["supervisor_pid"], *(node["pid"] for node in status["nodes"] if node["pid"])]
    sockets = [connection for pid in pids for connection in psutil.Process(pid).net_connections()]
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.full
def test_a_killed_supervisor_is_reported_and_cleared_away():
    with supervisor.connect() as cluster, supervisor.connect() as waiter, ThreadPoolExecutor() as pool:
        cluster.call(protocol.HoldCluster("first"))
        notices = queue.Queue()
        waiter.on_notice = lambda kind, text: notices.put(kind)
        turn = pool.submit(waiter.call, protocol.HoldCluster("second"))
        assert notices.get(timeout=60) == "queued"
        old = family(cluster.call(protocol.GetStatus()))
        os.kill(old[0].pid, signal.SIGKILL)
        with pytest.raises(LabError, match="supervisor has died"):
            turn.result(timeout=60)
        assert notices.get(timeout=60) == "lost"
        with pytest.raises(LabError, match="supervisor has died"):
            cluster.call(protocol.GetStatus())
    assert supervisor.status()["running"] is False and "supervisor has died" in supervisor.status()["ended"]
    with supervisor.connect() as cluster:
        assert cluster.call(protocol.GetStatus())["ended"] is None
        assert not any(map(processes.is_alive, old))
        cluster.call(protocol.HoldCluster("third"))
        new = family(cluster.call(protocol.GetStatus()))
        cluster.call(protocol.Fault("freeze", [1]))
        assert supervisor.down()
        assert not any(map(processes.is_alive, new))
        with pytest.raises(LabError, match="was stopped"):
            cluster.call(protocol.GetStatus())
    assert not supervisor.down()
    assert supervisor.status()["ended"] == "The cluster was stopped."


def test_asking_starts_nothing(other_home):
    assert supervisor.attach() is None
    assert supervisor.status()["running"] is False
    assert not supervisor.down()
    assert supervisor.status()["ended"] is None


def test_a_jvm_that_exits_is_reported_with_its_log(other_home, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchFlag")
    with pytest.raises(LabError, match=r"(?s)exited with status 1.*NoSuchFlag"):
        supervisor.connect()
    assert supervisor.status()["running"] is False and "NoSuchFlag" in supervisor.status()["ended"]


def test_too_little_memory_is_refused():
    with pytest.raises(LabError, match="only 200 MB is free"):
        check_memory(200 << 20)


def test_a_stranger_that_got_a_noted_process_id_is_left_alone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        (tmp_path / f"{stranger.pid}.pid").write_text("1000.0")
        assert not processes.end_all(tmp_path)
        stranger.communicate(b"\n")
    assert stranger.returncode == 0


@pytest.mark.full
def test_ten_commands_at_once_share_one_supervisor(other_home):
    program = "from kafka_lab.supervisor import client; client.connect(); print(client.status()['supervisor_pid'])"
    with ThreadPoolExecutor(10) as pool:
        pids = set(pool.map(subprocess.check_output, [[sys.executable, "-c", program]] * 10))
    assert list(map(int, pids)) == [supervisor.status()["supervisor_pid"]]


@pytest.mark.full
def test_an_idle_cluster_stops_once_the_last_client_has_left_though_its_status_is_watched(other_home, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_IDLE_SECONDS", "3")
    with supervisor.connect() as cluster:
        everyone = family(cluster.call(protocol.GetStatus()))
        host, port = cluster.bootstrap_servers.split(",")[0].split(":")
        quiet_client = socket.create_connection((host, int(port)), timeout=6)
    with quiet_client, pytest.raises(TimeoutError):
        quiet_client.recv(1)  # A cluster that stopped would close the connection.
    wait_until("the idle stop", lambda: not supervisor.status()["running"] or NotYet("it runs"), interval=0.2)
    assert not any(map(processes.is_alive, everyone[1:]))
    # The kernel closes a process's sockets and locks just before its last thread ends.
    wait_until("the supervisor's end", lambda: not processes.is_alive(everyone[0]) or NotYet("it is alive"))
    why = "The cluster stopped because nobody was using it."
    assert as_json("status")["ended"] == why and why in repr(kl.Cluster())
    with pytest.raises(LabError, match=why):
        kl.Cluster().kill(1)


@pytest.mark.parametrize("seconds", ["30m", "0", "-1"])
def test_an_idle_time_that_is_no_number_of_seconds_is_refused(other_home, monkeypatch, seconds):
    monkeypatch.setenv("KAFKA_LAB_IDLE_SECONDS", seconds)
    with pytest.raises(BadInput, match=f"KAFKA_LAB_IDLE_SECONDS must be a whole number .* not {seconds}"):
        supervisor.launch()
    assert not supervisor.status()["running"]


def test_a_cluster_can_be_stopped_while_it_starts(other_home):
    supervisor.launch()
    wait_until("a node", lambda: any(node["pid"] for node in supervisor.status()["nodes"]) or NotYet("there is none"))
    everyone = family(supervisor.status())
    assert supervisor.down()
    assert not any(map(processes.is_alive, everyone))


@pytest.mark.full
def test_a_supervisor_whose_home_is_deleted_ends(other_home):
    with supervisor.connect() as cluster:
        everyone = family(cluster.call(protocol.GetStatus()))
    other_home.rename(other_home.with_name("bin"))
    shutil.rmtree(other_home.with_name("bin"), ignore_errors=True)
    assert supervisor.status()["running"] is False
    wait_until("its end", lambda: not any(map(processes.is_alive, everyone)) or NotYet("a process is alive"))


@pytest.mark.full
def test_java_accepts_the_class_cache():
    supervisor.down()  # Its builder may be at work, at a priority that would keep this test waiting.
    class_cache.build()
    class_path = jars.fetch("node")
    flags = [f"-XX:AOTCache={java.class_cache(class_path)}", "-XX:AOTMode=on"]
    subprocess.run(java.command_line(class_path, "-version", flags=flags), check=True, capture_output=True)
    start_a_client = "from kafka_lab.clients.java import jvm; jvm.start()"
    insisting = os.environ | {"JAVA_TOOL_OPTIONS": "-XX:AOTMode=on"}
    subprocess.run([sys.executable, "-c", start_a_client], env=insisting, check=True, capture_output=True)


def test_a_nodes_log_keeps_its_end_and_stays_bounded(cluster):
    with (log := directories.cluster() / "nodes/2/kafka.log").open("a") as file:
        file.write("an old line\n" * MOST_LOG_BYTES + "the last line\n")
    cluster.call(protocol.HealAll())
    assert log.stat().st_size < MOST_LOG_BYTES
    assert (text := log.read_text()).startswith("an old line\n") and "the last line\n" in text
