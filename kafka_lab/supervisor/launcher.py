"""Starts and ends the one supervisor of a lab home.

Whoever starts it takes the lock on the file `alive` and opens its socket, and hands both over: callers can connect
before it has finished importing.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from kafka_lab.brokers.kafka import nodes
from kafka_lab.errors import BadInput
from kafka_lab.runtime import directories, owners, processes, releases
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.waiting import Met, NotYet, TimedOut, wait_until
from kafka_lab.supervisor import address
from kafka_lab.supervisor.address import VERSION, Address

IDLE_SECONDS = 30 * 60
STOPPED = "The cluster was stopped. Run this again to start it."


class NewCluster(NamedTuple):
    """What a supervisor is started with."""

    kind: nodes.Kind
    release: releases.Release
    temporary: bool = False
    """It stops as soon as nobody is connected to it."""


def find_or_start(new: NewCluster) -> Address:
    folder = directories.cluster()
    with address.vacancy() as alive:
        if not alive:
            return address.read()
        _clean_up(folder)
        owners.check_kernel()
        (folder / "stop-reason").unlink(missing_ok=True)
        with socket.create_server((HOST, 0), backlog=128) as listener:
            token = secrets.token_hex(32)
            started = Address(listener.getsockname()[1], token, _spawn(folder, listener, alive, token, new), VERSION)
            address.write(started)
        return started


def stop() -> bool:
    """Ends the supervisor and every process of its, even if it is stuck or already dead."""
    folder = directories.cluster()
    with address.vacancy() as vacant:
        running = not vacant
        if running:
            with suppress(psutil.NoSuchProcess):
                _end(psutil.Process(address.read().pid))
        left_behind = _clean_up(folder)
        if (running or left_behind) and not address.stop_reason():
            with suppress(OSError):  # A full disk must not keep anybody from stopping the lab.
                (folder / "stop-reason").write_text(STOPPED, encoding="utf-8")
        for data in [*folder.glob("nodes/*/data"), *folder.glob("*/data")]:
            shutil.rmtree(data, ignore_errors=True)
        return running or left_behind


def _clean_up(folder: Path) -> bool:
    """Ends what a supervisor left behind, and says whether there was any."""
    return nodes.remove_containers(folder) | processes.end_all(folder)  # In this order: see `Node.keep_reserved`.


def _spawn(folder: Path, listener: socket.socket, alive: IO[str], token: str, new: NewCluster) -> int:
    search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {
        "KAFKA_LAB_HOME": str(directories.home()),
        "KAFKA_LAB_CACHE": str(directories.cache()),
        "KAFKA_LAB_NODES": new.kind,
        "KAFKA_LAB_RELEASE": new.release.name,
        "KAFKA_LAB_IDLE_SECONDS": _idle_seconds(),
        "KAFKA_LAB_TEMPORARY": "1" if new.temporary else "",
        "KAFKA_LAB_TOKEN": token,
        "PYTHONPATH": os.pathsep.join(search_path),
    }
    with (folder / "supervisor.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "kafka_lab.supervisor", str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=environment,
            pass_fds=(listener.fileno(), alive.fileno()),
            start_new_session=True,  # Out of reach of Ctrl-C and of a kernel's interrupt.
        )
    threading.Thread(target=process.wait, name="kafka-lab reaper", daemon=True).start()
    return process.pid


def _idle_seconds() -> str:
    seconds = os.environ.get("KAFKA_LAB_IDLE_SECONDS", "").strip() or str(IDLE_SECONDS)
    if not seconds.isdecimal() or not int(seconds):
        raise BadInput(f"KAFKA_LAB_IDLE_SECONDS must be a whole number above 0, such as {IDLE_SECONDS}, not {seconds}.")
    return seconds


def _end(supervisor: psutil.Process) -> None:
    def ended() -> Met:
        return not processes.is_alive(supervisor) or NotYet("it is still running")

    supervisor.terminate()
    try:
        wait_until("the supervisor to stop", ended, timeout=10)
    except TimedOut:
        supervisor.kill()
        wait_until("the supervisor to die", ended)
