"""Commands for the cluster itself, for faults by hand, and for Kafka's own tools."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import kafka_lab as kl
from kafka_lab.cli.options import json_option, kafka_option
from kafka_lab.cli.output import answer
from kafka_lab.supervisor import status as cluster_status
from kafka_lab.supervisor.tools import TOOLS, command_line
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from kafka_lab.brokers.kafka.nodes import Kind

nodes_argument = click.argument(
    "nodes", nargs=-1, required=True, type=int, metavar="N...", help="Broker 1, 2 or 3, or 100 for the controller."
)


@click.command()
@click.option(
    "--nodes",
    type=click.Choice(["process", "container"]),
    metavar="process|container",
    help="What Kafka's nodes run in. The default needs no Docker.",
)
@click.option("--metrics", is_flag=True, help="Also run Prometheus, with an exporter on each node.")
@kafka_option
@json_option
def up(nodes: "Kind | None", metrics: bool, kafka: str | None, as_json: bool) -> None:
    """Start the cluster, and wait until it accepts messages."""
    kl.start(nodes=nodes, metrics=metrics, kafka=kafka)
    _show_status(as_json)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the cluster's address, nodes and faults."""
    _show_status(as_json)


@click.command()
@json_option
def down(as_json: bool) -> None:
    """Stop every process of the lab."""
    from kafka_lab.supervisor import client as supervisor

    stopped = supervisor.down()
    answer(as_json, supervisor.status(), "The cluster has stopped." if stopped else "The cluster was not running.")


@click.command()
@nodes_argument
@json_option
def kill(nodes: Sequence[int], as_json: bool) -> None:
    """SIGKILL a node."""
    kl.Cluster().kill(*nodes)
    _show_status(as_json)


@click.command()
@nodes_argument
@json_option
def stop(nodes: Sequence[int], as_json: bool) -> None:
    """SIGTERM a node. A broker first moves its leaderships to other brokers (controlled shutdown)."""
    kl.Cluster().stop(*nodes)
    _show_status(as_json)


@click.command()
@nodes_argument
@json_option
def freeze(nodes: Sequence[int], as_json: bool) -> None:
    """SIGSTOP a node."""
    kl.Cluster().freeze(*nodes)
    _show_status(as_json)


@click.command()
@nodes_argument
@json_option
def isolate(nodes: Sequence[int], as_json: bool) -> None:
    """Cut every link of a node."""
    kl.Cluster().isolate(*nodes)
    _show_status(as_json)


@click.command()
@nodes_argument
@json_option
def restart(nodes: Sequence[int], as_json: bool) -> None:
    """Start a node, stopping it first if it is running."""
    kl.Cluster().restart(*nodes)
    _show_status(as_json)


@click.command()
@json_option
def heal(as_json: bool) -> None:
    """Remove all faults, and start the nodes that are down."""
    if cluster_status.status()["running"]:
        kl.Cluster().heal()
    _show_status(as_json)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("name", metavar="TOOL", help=f"One of {', '.join(TOOLS)}.")
@click.argument("arguments", nargs=-1, metavar="[ARGS]...", help="The tool's own arguments.")
def tool(name: str, arguments: Sequence[str]) -> None:
    """Run one of Kafka's own tools, pointed at the lab.

    Leave out --bootstrap-server. In place of --files, dump-log takes --topic NAME [--partition N] [--broker N].
    """
    with progress_display() as progress:
        command = command_line(name, arguments, progress)
    os.execv(command[0], command)


def _show_status(as_json: bool) -> None:
    now = cluster_status.status()
    answer(as_json, now, cluster_status.in_words(now))
