"""The cluster panel's routes."""

import os
from contextlib import suppress
from typing import Any

from kafka_lab.cluster import layout, links, remote
from kafka_lab.errors import LabError
from kafka_lab.runtime import directories, jars
from kafka_lab.server.handler import Handler, NotFound, Routes

LOG_BYTES = 200_000
_FAULTS = ("kill", "stop", "freeze", "isolate", "start", "restart")


class Status(Handler):
    def read(self) -> dict[str, Any]:
        status = remote.status()
        return status | {"downloaded": _downloaded() if status["phase"] == "fetching" else None}


class Survey(Handler):
    def read(self) -> object:
        if connection := remote.attach():
            with suppress(remote.Disconnected), connection:
                return connection.survey()
        return None


class Start(Handler):
    def act(self) -> None:
        """Returns at once. The status tells how far the start has come, or why it failed."""
        remote.launch()


class Stop(Handler):
    def act(self) -> None:
        remote.down()


class Heal(Handler):
    def act(self) -> None:
        with _running() as connection:
            connection.heal()


class Fault(Handler):
    def act(self, node: str, action: str) -> None:
        id = _node(node)
        links.check_choice("fault", action, _FAULTS)
        with _running() as connection:
            connection.fault(action, [id])


class Log(Handler):
    def read(self, node: str) -> dict[str, object]:
        """The end of the log, from the start of a line. It outlasts its cluster."""
        path = layout.folder() / "nodes" / str(id := _node(node)) / "kafka.log"
        try:
            with path.open("rb") as file:
                cut = file.seek(max(os.fstat(file.fileno()).st_size - LOG_BYTES, 0)) > 0
                text = file.read(LOG_BYTES).decode(errors="replace")
        except FileNotFoundError:
            raise NotFound(f"There is no log of {layout.name_of(id)} yet. Start the cluster first.") from None
        return {"path": str(path), "cut": cut, "text": text.partition("\n")[2] if cut else text}


ROUTES: Routes = [
    ("cluster", Status),
    ("cluster/survey", Survey),
    ("cluster/start", Start),
    ("cluster/stop", Stop),
    ("cluster/heal", Heal),
    ("cluster/logs/([^/]+)", Log),
    ("cluster/nodes/([^/]+)/([^/]+)", Fault),
]


def _node(text: str) -> int:
    for node in layout.NODES:
        if text == str(node):
            return node
    raise NotFound(f"There is no node {text}. The brokers are 1, 2 and 3, and the controller is 100.")


def _running() -> remote.Remote:
    if connection := remote.attach():
        return connection
    raise LabError("The cluster is not running. Start it first.")


def _downloaded() -> float:
    """A jar appears in the cache only when it is whole."""
    needed, folder = jars.listed("node"), directories.cache() / "jars"
    return sum(jar.size for jar in needed if (folder / jar.name).exists()) / sum(jar.size for jar in needed)
