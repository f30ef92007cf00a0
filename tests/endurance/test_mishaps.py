"""What befalls a laptop in a workshop. After each, the lab works with nobody's help."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import needs
import psutil
import pytest
import terminal
from served import own_lab
from terminal import COMMAND_TIMEOUT_S, as_json, begin, kafka_lab, on_a_terminal

from kafka_lab.runtime import directories, jars, java
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import address
from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.slow
ASLEEP_SECONDS = 15
"""Longer than every session and timeout of the lab's."""


def assert_the_lab_works():
    assert as_json("run", "leader-dies")["lost"]["broker"] == list(range(100, 200))


@pytest.fixture
def new_lab(tmp_path):
    with own_lab(tmp_path / "home"):
        yield


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """Mounted where only the commands of this test see it. Yields a function that runs a shell line there."""
    needs.root()
    (disk := tmp_path / "disk").mkdir()
    command = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=100m none "$0" && echo && exec cat', disk]
    supervisor.down()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        inside = ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt", f"--wd={tmp_path}"]
        monkeypatch.setattr(terminal, "COMMAND", [*inside, *terminal.COMMAND])
        monkeypatch.setenv("KAFKA_LAB_HOME", str(disk))
        yield lambda line: subprocess.run([*inside, "sh", "-c", line, disk], capture_output=True)
        kafka_lab("down")


def test_a_full_disk_is_named_and_costs_no_history(small_disk, tmp_path):
    def fill():
        assert b"No space left" in small_disk('cat /dev/zero > "$0/ballast"').stderr

    def assert_named(errors):
        assert "Make room" in errors.splitlines()[-1] and "Traceback" not in errors, errors

    fill()
    assert_named(kafka_lab("up", status=1).stderr)
    small_disk('rm "$0/ballast"')
    earlier = as_json("run", "no-fault")
    (file := tmp_path / "long.yaml").write_text("steps: [send: {count: 20000, rate: 200}]")
    with on_a_terminal("run", file) as (run, screen):
        screen.await_text("Sending")
        fill()
        run.communicate(timeout=COMMAND_TIMEOUT_S)
    assert run.returncode == 1
    assert_named(screen.text)
    assert_named(kafka_lab("run", "no-fault", status=1).stderr)
    assert as_json("report", earlier["history"])["counts"] == earlier["counts"]
    small_disk('rm "$0/ballast"')
    assert_the_lab_works()


def test_a_machine_that_sleeps_through_a_run_wakes_to_a_true_count(tmp_path):
    safe = "producer: {acks: all, enable.idempotence: true}\ntopic: {min.insync.replicas: 2}\n"
    (file := tmp_path / "long.yaml").write_text(safe + "steps: [send: {count: 600, rate: 200}]")
    with on_a_terminal("run", file, "--json") as (run, screen):
        screen.await_text("Sending")
        roots = [psutil.Process(run.pid), psutil.Process(supervisor.status()["supervisor_pid"])]
        everything = {process for root in roots for process in (root, *root.children(recursive=True))}
        with ExitStack() as waking:
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
                    waking.callback(process.resume)
            time.sleep(ASLEEP_SECONDS)  # This is the fault.
        output, _ = run.communicate(timeout=COMMAND_TIMEOUT_S)
    report = json.loads(output)
    assert report["settled"] and report["seconds"] > ASLEEP_SECONDS
    assert report["counts"]["delivered"] + report["counts"]["duplicated"] == 600
    assert_the_lab_works()


@pytest.mark.usefixtures("new_lab")
def test_every_port_of_last_time_is_taken():
    status = as_json("up")
    family = [psutil.Process(pid) for pid in (status["supervisor_pid"], *(node["pid"] for node in status["nodes"]))]
    ports = {each.laddr.port for process in family for each in process.net_connections() if each.status == "LISTEN"}
    assert address.find().port in ports
    for process in family:
        process.send_signal(signal.SIGKILL)
    with ExitStack() as stack:
        squatters = []

        def squat():
            for port in sorted(ports):
                with suppress(OSError):
                    squatters.append(stack.enter_context(socket.create_server(("127.0.0.1", port))))
                    ports.remove(port)
            return not ports or NotYet(str(ports))

        wait_until("the ports to come free", squat, 120)
        assert_the_lab_works()
        for squatter in squatters:
            squatter.setblocking(False)
            with pytest.raises(BlockingIOError):
                squatter.accept()


def test_a_half_written_cache_is_mended(tmp_path, monkeypatch):
    kafka_lab("up")
    whole, cache = directories.cache(), tmp_path / "cache"
    shutil.copytree(whole / "jars", cache / "jars")
    for template in whole.glob("controller-*.zip"):
        shutil.copy(template, cache)
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(cache))
    with own_lab(tmp_path / "home"):
        class_path = jars.fetch("node")
        (cache / "jars/incoming").mkdir()
        for file in (class_path[-1], *cache.glob("controller-*.zip")):
            os.truncate(file, file.stat().st_size // 2)
        assert_the_lab_works()
        assert not jars.missing("node")
        kafka_lab("down")
        (cache / "classes").mkdir(exist_ok=True)
        for file in java.class_caches(class_path).values():
            file.write_bytes(next(whole.glob(f"classes/*{file.suffix}")).read_bytes()[: 8 << 20])
        assert as_json("run", "no-fault", "--client", "java")["counts"]["delivered"] == 300


@pytest.mark.usefixtures("new_lab")
def test_ten_commands_at_once_share_one_cluster():
    commands = [
        "up",
        "run no-fault",
        "status",
        "run leader-dies",
        "heal",
        "up",
        "run lost-ack",
        "list",
        "progress",
        "up",
    ]
    with ExitStack() as stack:
        started = [stack.enter_context(begin(*command.split(), "--json")) for command in commands]
        outputs = [each.communicate(timeout=COMMAND_TIMEOUT_S) for each in started]
    assert [each.returncode for each in started] == [0] * 10, outputs
    answers = [json.loads(output) for output, _ in outputs]
    assert len({answer["supervisor_pid"] for answer in answers if answer.get("running")}) == 1
    counts = [(each["counts"]["lost"], each["counts"]["duplicated"]) for each in answers if "counts" in each]
    assert counts == [(0, 0), (100, 0), (0, 10)]
