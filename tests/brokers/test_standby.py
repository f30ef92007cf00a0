"""The JVM that waits in the place of a dead node."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from kafka_lab.runtime import directories, processes
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol


def pid_of(node):
    return next(each["pid"] for each in supervisor.status()["nodes"] if each["id"] == node)


def standby_of(node):
    """Returns once it has nothing left to do but wait."""
    children = psutil.Process(supervisor.status()["supervisor_pid"]).children()
    (standby,) = (each for each in children if Path(each.cwd()).name == str(node))
    used = [None]

    def idle():
        used.append(sum(standby.cpu_times()[:2]))
        return used[-1] == used[-2] or NotYet("it is at work")

    wait_until("the standby to wait", idle, interval=0.3)
    return standby


def files_of(node):
    data = directories.cluster() / f"nodes/{node}/data"
    return {path: path.stat().st_mtime_ns for path in data.rglob("*")}


@pytest.mark.parametrize("node", [3, pytest.param(100, marks=pytest.mark.full)])
def test_it_has_no_port_and_no_data_until_it_becomes_the_node(begin, node):
    run = begin()
    run.send(run.producer({"acks": "all"}), range(10))
    ports = {each.laddr.port for each in psutil.Process(pid_of(node)).net_connections() if each.status == "LISTEN"}
    run.cluster.call(protocol.Fault("kill", [node]))
    before, standby = files_of(node), standby_of(node)
    assert pid_of(node) is None and files_of(node) == before
    assert [each for each in standby.net_connections() if each.status == "LISTEN" or each.raddr] == []
    assert [each for each in standby.open_files() if f"nodes/{node}/data" in each.path] == []
    run.cluster.call(protocol.HealAll())
    assert pid_of(node) == standby.pid
    assert {each.laddr.port for each in standby.net_connections() if each.status == "LISTEN"} == ports
    run.sync()
    assert run.ids(3) == list(range(10))


@pytest.mark.full
def test_a_node_whose_standby_was_killed_starts_without_it(cluster):
    cluster.call(protocol.Fault("kill", [3]))
    (standby := standby_of(3)).kill()
    wait_until("its end", lambda: not psutil.pid_exists(standby.pid) or NotYet("it is still there"))
    cluster.call(protocol.HealAll())
    assert pid_of(3) not in (None, standby.pid)


@pytest.mark.full
def test_it_ends_with_a_killed_supervisor(other_home):
    with supervisor.connect() as cluster:
        cluster.call(protocol.Fault("kill", [3]))
    standby = standby_of(3)
    standby.parent().kill()
    wait_until("its end", lambda: not processes.is_alive(standby) or NotYet("it is alive"))


@pytest.mark.full
def test_the_class_file_is_made_from_the_source_beside_it():
    subprocess.run([sys.executable, Path(__file__).parents[2] / "scripts/make_standby.py", "--check"], check=True)


@pytest.mark.slow
def test_it_becomes_a_node_of_the_earlier_release_too(other_home):
    with supervisor.connect(kafka="3.9") as cluster:
        cluster.call(protocol.Fault("kill", [3, 100]))
        standbys = [standby_of(3).pid, standby_of(100).pid]
        cluster.call(protocol.HealAll())
    assert [pid_of(3), pid_of(100)] == standbys
