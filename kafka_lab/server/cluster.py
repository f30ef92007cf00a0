"""The cluster panel's routes."""

import os
from contextlib import suppress
from typing import Any, cast

from kafka_lab.errors import LabError
from kafka_lab.history.brokers import KAFKA
from kafka_lab.history.events import NodeFault
from kafka_lab.proxy import links
from kafka_lab.runtime import directories, jars, releases
from kafka_lab.server.handler import Handler, NotFound, Routes
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

LOG_BYTES = 200_000
_FAULTS = ("kill", "stop", "freeze", "isolate", "start", "restart")


class StatusHandler(Handler):
    def read(self) -> dict[str, Any]:
        status = supervisor.status()
        return {
            **status,
            "downloaded": _downloaded(releases.of(status["kafka"])) if status["phase"] == "fetching" else None,
        }


class SurveyHandler(Handler):
    def read(self) -> object:
        if connection := supervisor.attach():
            with suppress(supervisor.ConnectionLost), connection:
                return connection.call(protocol.GetSurvey())
        return None


class StartHandler(Handler):
    def act(self) -> None:
        """Returns at once. The status tells how far the start has come, or why it failed."""
        supervisor.launch()


class StopHandler(Handler):
    def act(self) -> None:
        supervisor.down()


class HealHandler(Handler):
    def act(self) -> None:
        with _running() as connection:
            connection.call(protocol.HealAll())


class FaultHandler(Handler):
    def act(self, node: str, action: str) -> None:
        id = _node(node)
        links.check_choice("fault", action, _FAULTS)
        with _running() as connection:
            connection.call(protocol.Fault(cast(NodeFault, action), [id]))


class LogHandler(Handler):
    def read(self, node: str) -> dict[str, object]:
        """The end of the log, from the start of a line. It outlasts its cluster."""
        path = directories.cluster() / "nodes" / str(id := _node(node)) / "kafka.log"
        try:
            with path.open("rb") as file:
                cut = file.seek(max(os.fstat(file.fileno()).st_size - LOG_BYTES, 0)) > 0
                text = file.read(LOG_BYTES).decode(errors="replace")
        except FileNotFoundError:
            raise NotFound(f"There is no log of {KAFKA.cluster.name_of(id)} yet. Start the cluster first.") from None
        return {"path": str(path), "cut": cut, "text": text.partition("\n")[2] if cut else text}


ROUTES: Routes = [
    ("cluster", StatusHandler),
    ("cluster/survey", SurveyHandler),
    ("cluster/start", StartHandler),
    ("cluster/stop", StopHandler),
    ("cluster/heal", HealHandler),
    ("cluster/logs/([^/]+)", LogHandler),
    ("cluster/nodes/([^/]+)/([^/]+)", FaultHandler),
]


def _node(text: str) -> int:
    for node in KAFKA.cluster.nodes:
        if text == str(node):
            return node
    raise NotFound(links.no_such_node(text, KAFKA.cluster))


def _running() -> supervisor.SupervisorClient:
    if connection := supervisor.attach():
        return connection
    raise LabError("The cluster is not running. Start it first.")


def _downloaded(release: releases.Release) -> float:
    """A jar appears in the cache only when it is whole."""
    needed, folder = jars.listed(release.node_jars), directories.cache() / "jars"
    return sum(jar.size for jar in needed if (folder / jar.name).exists()) / sum(jar.size for jar in needed)
