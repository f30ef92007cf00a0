"""How the rest of the lab talks to the supervisor: JSON lines over one connection.

A call is `{"id", "call", "arguments"}`. The supervisor sends replies (`id` with `result` or `error`), events and
notices. A closed connection tells it that a holder went away, however that came about.
"""

import itertools
import json
import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from kafka_lab.brokers.kafka import nodes
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.encoding import from_dict
from kafka_lab.history.events import Event
from kafka_lab.runtime import directories, jars, layout
from kafka_lab.runtime.jars import Progress
from kafka_lab.supervisor import launcher


class ConnectionLost(LabError):
    """The connection to the supervisor has ended."""


@dataclass(frozen=True)
class RunResources:
    topics: dict[str, str]
    """Real names by purpose."""
    groups: dict[str, str]
    """The id of the group that reads a topic, by that topic's purpose."""
    address: str = ""
    """RabbitMQ's, in a run on it."""
    metrics: bool = False
    """Whether Prometheus wants the producers' counts."""


class SupervisorClient:
    """A connection to the supervisor. Any thread may call, also while other calls are in flight.

    `on_event` and `on_notice` run in the reader thread, in order, and before the reply to the call that caused them, so
    they must not make calls themselves. A notice is `queued`, `give-way` or `lost`, with a sentence.
    """

    def __init__(self, address: launcher.Address) -> None:
        self.bootstrap_servers = ""
        self.on_event: Callable[[Event], None] | None = None
        self.on_notice: Callable[[str, str], None] | None = None
        self._numbers = itertools.count()
        self._pending: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        self._ended = ""
        try:
            self._socket = socket.create_connection((layout.HOST, address.port))
        except OSError as error:
            raise ConnectionLost(_why_gone()) from error
        with suppress(OSError):  # The reader reports a connection that has broken already.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.sendall(address.token.encode() + b"\n")
        self._reader = threading.Thread(target=self._read, name="kafka-lab remote", daemon=True)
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

    def status(self) -> dict[str, Any]:
        return dict(self._call("status"))

    def survey(self) -> Any:
        """All topics and groups, or None until the cluster is up. Like `status`, it does not count as use."""
        return self._call("survey")

    def hold(self, name: str, free_play: bool = False, shared: str = "") -> None:
        """Waits for its turn, and returns when this connection holds a healed cluster.

        Connections that give the same `shared` key hold it together, so their runs must not break brokers or links.
        """
        self._call("hold", name=name, free_play=free_play, shared=shared)

    def begin(
        self, name: str, extras: list[str], settings: dict[str, str], share_reset: str | None = None
    ) -> RunResources:
        """Makes a run's topics, and sends events from then on.

        `settings` are topic settings, with `partitions` and `replication.factor`.
        """
        return RunResources(**self._call("begin", name=name, extras=extras, settings=settings, share_reset=share_reset))

    def begin_queue(self, name: str, script: Path, settings: dict[str, str]) -> RunResources:
        """Starts RabbitMQ if need be, and makes a run's queue. This connection's faults then strike that broker."""
        return RunResources(**self._call("begin_queue", name=name, script=str(script), settings=settings))

    def mark_end(self) -> None:
        """Publishes `END_MARKER` to the run's queue."""
        self._call("mark_end")

    def start_metrics(self, prometheus: Path) -> None:
        """Returns when Prometheus has scraped every node that is up."""
        self._call("start_metrics", program=str(prometheus))

    def count(self, client: str, errors: int, retries: int) -> None:
        """Adds to the producers' counters that Prometheus scrapes."""
        self._call("count", client=client, errors=errors, retries=retries)

    def observe(self) -> dict[str, int]:
        """Sends the events for all that has happened so far, and counts each worker's unanswered Produce requests.

        A worker has an entry until the brokers have handled everything that it produced and closed its connections.
        """
        return dict(self._call("observe"))

    def fault(self, action: str, nodes: list[int], wait: bool = True) -> None:
        """kill, stop, freeze, isolate, start, restart, cut-power, lose-disk or tear."""
        self._call("fault", action=action, nodes=nodes, wait=wait)

    def link(
        self,
        action: str,
        link: str,
        *,
        text: str = "",
        nodes: Sequence[int] = (),
        worker: str = "",
        request: str = "",
        direction: str = "",
        times: int = 0,
        ms: int = 0,
    ) -> str:
        """Holds, delays, drops or cuts frames from now on, and returns the fault's name. See `links.Rule`."""
        narrowing = {"nodes": list(nodes), "worker": worker, "request": request, "direction": direction}
        return str(self._call("link", action=action, link=link, text=text, times=times, ms=ms, **narrowing))

    def heal_links(self, names: list[str] | None = None) -> None:
        self._call("heal_links", names=names)

    def heal(self, wait: bool = True) -> None:
        """Lifts every link fault and brings every node back."""
        self._call("heal", wait=wait)

    def out_of_sync(self) -> str:
        """Empty when all replicas of the run's topics agree, and otherwise a clause that says how they differ."""
        return str(self._call("out_of_sync"))

    def flushed(self) -> bool:
        """Whether every live replica of the run's topics has all its records on disk."""
        return bool(self._call("flushed"))

    def change_topic(self, settings: dict[str, str]) -> None:
        """Changes all the run's topics. The value `default` removes a setting."""
        self._call("change_topic", settings=settings)

    def create_topic(self, name: str, settings: dict[str, str], replace: bool) -> dict[str, str] | None:
        """Makes a topic that belongs to no run. If it keeps one of that name instead, it returns its settings."""
        kept: dict[str, str] | None = self._call("create_topic", name=name, settings=settings, replace=replace)
        return kept

    def applied(self) -> None:
        """Returns when the brokers that can hear the controller have acted on all that it has decided."""
        self._call("applied")

    def remove_member(self, group: str, worker: str) -> None:
        """Has a dead worker taken out of its classic group, and does not wait for that."""
        self._call("remove_member", group=group, worker=worker)

    def change_cluster(self, settings: dict[str, str]) -> None:
        self._call("change_cluster", settings=settings)

    def _call(self, call: str, /, **arguments: object) -> Any:
        reply: Future[Any] = Future()
        number = next(self._numbers)
        line = json.dumps({"id": number, "call": call, "arguments": arguments}).encode() + b"\n"
        with self._lock:
            if self._ended:
                raise ConnectionLost(self._ended)
            self._pending[number] = reply
            with suppress(OSError):  # The reader fails every pending call.
                self._socket.sendall(line)
        return reply.result()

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
    return launcher.stop_reason() or (
        "The lab's supervisor has died. Run this again to start a new cluster. "
        f"Its log is {layout.folder() / 'supervisor.log'}."
    )


def connect(progress: Progress | None = None, asked: str | None = None) -> SupervisorClient:
    """Starts the cluster if need be, and returns once it has come up. Faults stay as they are.

    `asked` is a kind of node. Without it, a running cluster of either kind will do.
    """
    kind = nodes.choose(asked)
    directories.check_room()
    if remote := attach():
        with suppress(ConnectionLost):  # It was on its way out, so another takes its place.
            return _when_up(remote, progress, asked)
    nodes.get_ready(kind, progress)
    jars.fetch("node", progress)
    return _when_up(SupervisorClient(launcher.find_or_start(kind)), progress, asked)


def _when_up(remote: SupervisorClient, progress: Progress | None, asked: str | None) -> SupervisorClient:
    try:
        phase = ""
        while phase != "up":
            answer = remote._call("next_phase", after=phase)
            if asked and answer["node_kind"] != asked:
                raise LabError(f"The cluster is running on {answer['node_kind']} nodes. Run `kafka-lab down` first.")
            phase, remote.bootstrap_servers = answer["phase"], answer["bootstrap_servers"]
            if phase == "fetching":
                jars.fetch("node", progress)  # Shares the download with the supervisor, and shows that there is one.
            elif phase == "starting" and progress:
                progress("Starting Kafka", None)
    except BaseException:
        remote.close()
        raise
    return remote


def attach() -> SupervisorClient | None:
    """A connection to the supervisor if there is one, whose cluster may still be starting."""
    if address := launcher.find():
        with suppress(ConnectionLost):
            remote = SupervisorClient(address)
            remote.bootstrap_servers = remote.status()["bootstrap_servers"]
            return remote
    return None


def launch() -> None:
    """Starts the cluster in the background."""
    directories.check_room()
    launcher.find_or_start(nodes.choose(None))


def status() -> dict[str, Any]:
    """Starts nothing, and does not keep an idle cluster alive.

    `phase` is down, fetching, starting or up. While it is down, `ended` says why the last cluster stopped.
    """
    if address := launcher.find():
        with suppress(ConnectionLost), SupervisorClient(address) as remote:
            return remote.status()
    return {
        "running": False,
        "phase": "down",
        "ended": launcher.why_it_ended(),
        "bootstrap_servers": None,
        "supervisor_pid": None,
        "node_kind": None,
        "nodes": [],
        "rabbitmq": None,
        "prometheus_url": None,
        "faults": [],
        "holder": None,
        "waiting": [],
    }


def down() -> bool:
    """Stops everything, and says whether anything was running."""
    return launcher.stop()
