"""The cluster's status: asking the supervisor for it, and putting it into words.

`kafka-lab status` has to answer at once, so this module imports none of the protocol's requests.
"""

import json
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict, cast

from kafka_lab.errors import LabError
from kafka_lab.runtime.owners import HOST
from kafka_lab.supervisor import address

if TYPE_CHECKING:
    from kafka_lab.brokers.server import ServerStatus
    from kafka_lab.history.events import NodeState

Phase = Literal["down", "fetching", "starting", "up"]


class NodeStatus(TypedDict):
    id: int
    role: Literal["broker", "controller"]
    state: "NodeState"
    pid: int | None
    container: NotRequired[str | None]


class FaultStatus(TypedDict):
    name: str
    text: str


class ClusterStatus(TypedDict):
    """`kafka-lab status --json` prints it. While the phase is `down`, `ended` says why the last cluster stopped."""

    running: bool
    phase: Phase
    ended: str | None
    bootstrap_servers: str | None
    supervisor_pid: int | None
    kafka: str | None
    node_kind: str | None
    nodes: list[NodeStatus]
    rabbitmq: "ServerStatus | None"
    prometheus_url: str | None
    faults: list[FaultStatus]
    holder: str | None
    waiting: list[str]


def status() -> ClusterStatus:
    """Starts nothing, and does not keep an idle cluster alive."""
    if supervisor := address.find():
        supervisor.check_version()
        request = json.dumps({"id": 0, "request": "GetStatus", "fields": {}})
        with (
            suppress(OSError),
            socket.create_connection((HOST, supervisor.port)) as line,
            line.makefile("rb") as replies,
        ):
            line.sendall(f"{supervisor.token}\n{request}\n".encode())
            if (reply := replies.readline()).endswith(b"\n"):
                if "error" in (answer := json.loads(reply)):
                    raise LabError(answer["error"])
                return cast(ClusterStatus, answer["result"])
    return {
        "running": False,
        "phase": "down",
        "ended": address.why_it_ended(),
        "bootstrap_servers": None,
        "supervisor_pid": None,
        "kafka": None,
        "node_kind": None,
        "nodes": [],
        "rabbitmq": None,
        "prometheus_url": None,
        "faults": [],
        "holder": None,
        "waiting": [],
    }


def in_words(status: ClusterStatus) -> str:
    if not status["running"]:
        advice = "The cluster is not running. `kafka-lab up` or `kl.start()` starts it."
        return f"{advice}\n{status['ended']}" if status["ended"] else advice
    lines = [f"Kafka is {status['phase']}. bootstrap.servers={status['bootstrap_servers']}"]
    lines += [f"  release    {status['kafka']}"] if status["kafka"] else []
    for node in status["nodes"]:
        process = f"pid {node['pid']}" if node["pid"] else node.get("container") or ""
        lines.append(f"  {node['role']:<10} {node['id']:>3}  {node['state']:<9} {process}".rstrip())
    if rabbitmq := status["rabbitmq"]:
        lines.append(f"RabbitMQ is {rabbitmq['state']}.")
    if url := status["prometheus_url"]:
        lines.append(f"Prometheus is at {url}")
    lines += [f"Fault: {fault['text']}." for fault in status["faults"]]
    if status["holder"]:
        lines.append(f"In use by {status['holder']}.")
    if status["waiting"]:
        lines.append(f"Waiting: {', '.join(status['waiting'])}.")
    return "\n".join(lines)
