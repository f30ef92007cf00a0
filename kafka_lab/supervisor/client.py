"""How the rest of the lab talks to the supervisor."""

import itertools
import json
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self
from weakref import WeakSet

from kafka_lab.brokers.kafka import nodes
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.encoding import from_dict
from kafka_lab.history.events import Event
from kafka_lab.runtime import directories, jars, releases
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.progress import Progress
from kafka_lab.supervisor import launcher, protocol
from kafka_lab.supervisor.address import Address, find, stop_reason
from kafka_lab.supervisor.status import Phase
from kafka_lab.supervisor.status import status as status

_sockets: WeakSet[socket.socket] = WeakSet()


def _close_inherited() -> None:
    """A forked child that outlives its parent would keep the supervisor from seeing that the parent has gone."""
    for inherited in _sockets:
        with suppress(OSError):  # It was closed already.
            os.close(inherited.detach())


if hasattr(os, "register_at_fork"):  # Windows' users must get as far as the message that sends them to WSL.
    os.register_at_fork(after_in_child=_close_inherited)


class ConnectionLost(LabError):
    """The connection to the supervisor has ended."""


class SupervisorClient:
    """A connection to the supervisor. Any thread may call, also while other calls are in flight.

    `on_event` and `on_notice` run in the reader thread, in order, and before the reply to the call that caused them, so
    they must not make calls themselves.
    """

    def __init__(self, address: Address) -> None:
        address.check_version()
        self.bootstrap_servers = ""
        self.release = releases.LATEST
        """The cluster's, once `connect` has returned."""
        self.on_event: Callable[[Event], None] | None = None
        self.on_notice: Callable[[protocol.Notice, str], None] | None = None
        self._numbers = itertools.count()
        self._pending: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        self._ended = ""
        try:
            self._socket = socket.create_connection((HOST, address.port))
        except OSError as error:
            raise ConnectionLost(_why_gone()) from error
        _sockets.add(self._socket)
        with suppress(OSError):  # The reader reports a connection that has broken already.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.sendall(address.token.encode() + b"\n")
        self._reader = threading.Thread(target=self._read, name="kafka-lab supervisor", daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the cluster, which the supervisor then heals. Calls in flight raise `ConnectionLost`."""
        self._end("The connection to the cluster was closed.")
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        if threading.current_thread() is not self._reader:
            self._reader.join(timeout=5)  # The supervisor hangs up once it has released the cluster.

    def call(self, request: protocol.Request[protocol.Reply]) -> protocol.Reply:
        reply: Future[Any] = Future()
        number = next(self._numbers)
        line = json.dumps({"id": number, "request": type(request).__name__, "fields": vars(request)}).encode() + b"\n"
        with self._lock:
            if self._ended:
                raise ConnectionLost(self._ended)
            self._pending[number] = reply
            with suppress(OSError):  # The reader fails every pending call.
                self._socket.sendall(line)
        return request.read_reply(reply.result())

    def _read(self) -> None:
        try:
            with self._socket, self._socket.makefile("rb") as lines, suppress(ConnectionError):
                for line in lines:
                    if line.endswith(b"\n") and not self._ended:
                        self._receive(json.loads(line))
            if not self._ended and self.on_notice:
                self.on_notice("lost", _why_gone())
        finally:
            if not self._ended:
                self._end(_why_gone())

    def _receive(self, message: dict[str, Any]) -> None:
        if "event" in message:
            if self.on_event:
                self.on_event(from_dict(message))
        elif "notice" in message:
            if self.on_notice:
                self.on_notice(message["notice"], message["text"])
        elif reply := self._pending.pop(message["id"], None):
            if "error" in message:
                reply.set_exception((BadInput if message["bad_input"] else LabError)(message["error"]))
            else:
                reply.set_result(message["result"])

    def _end(self, reason: str) -> None:
        with self._lock:
            self._ended = self._ended or reason
        with suppress(KeyError):
            while True:
                self._pending.popitem()[1].set_exception(ConnectionLost(self._ended))


def _why_gone() -> str:
    return stop_reason() or (
        "The lab's supervisor has died. Run this again to start a new cluster. "
        f"Its log is {directories.cluster() / 'supervisor.log'}."
    )


def connect(
    progress: Progress | None = None, asked: str | None = None, kafka: str | None = None, temporary: bool = False
) -> SupervisorClient:
    """Starts the cluster if need be, and returns once it has come up. Faults stay as they are.

    `asked` is a kind of node, and `kafka` a release. Where one is not given, any cluster that is running will do.
    If this call starts the cluster, `temporary` makes it stop once every connection to the supervisor has closed.
    """
    new = launcher.NewCluster(nodes.choose(asked), releases.choose(kafka), temporary)
    wanted = None if kafka is None else new.release
    directories.check_room()
    if connection := attach():
        with suppress(ConnectionLost):  # It was on its way out, so another takes its place.
            return _when_up(connection, progress, asked, wanted)
    nodes.get_ready(new.kind, new.release, progress)
    if not jars.are_cached(new.release.node_jars):  # The supervisor checks their sums before it starts a node.
        jars.fetch(new.release.node_jars, progress)
    return _when_up(SupervisorClient(launcher.find_or_start(new)), progress, asked, wanted)


def _when_up(
    connection: SupervisorClient, progress: Progress | None, asked: str | None, wanted: releases.Release | None
) -> SupervisorClient:
    try:
        phase: Phase = "down"
        while phase != "up":
            answer = connection.call(protocol.NextPhase(phase))
            if asked and answer["node_kind"] != asked:
                raise LabError(f"The cluster is running on {answer['node_kind']} nodes. Run `kafka-lab down` first.")
            running = connection.release = releases.of(answer["kafka"])
            if wanted and wanted != running:
                raise LabError(
                    f"The cluster is running Kafka {running.name}, not {wanted.name}. Run `kafka-lab down` first."
                )
            phase, connection.bootstrap_servers = answer["phase"], answer["bootstrap_servers"] or ""
            if phase == "fetching":
                jars.fetch(running.node_jars, progress)  # Shares the supervisor's download, and shows it.
            elif phase == "starting" and progress:
                progress("Starting Kafka", None)
    except BaseException:
        connection.close()
        raise
    return connection


def attach() -> SupervisorClient | None:
    """A connection to the supervisor if there is one, whose cluster may still be starting."""
    if address := find():
        with suppress(ConnectionLost):
            connection = SupervisorClient(address)
            connection.bootstrap_servers = connection.call(protocol.GetStatus())["bootstrap_servers"] or ""
            return connection
    return None


def launch() -> None:
    """Starts the cluster in the background."""
    directories.check_room()
    launcher.find_or_start(launcher.NewCluster(nodes.choose(None), releases.choose()))


def release() -> releases.Release:
    """That of the running cluster, or else of the one that a run would start."""
    now = status()
    return releases.of(now["kafka"]) if now["running"] else releases.choose()


def down() -> bool:
    """Stops everything, and says whether anything was running."""
    return launcher.stop()
