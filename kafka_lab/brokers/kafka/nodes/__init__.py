"""The two kinds of Kafka node: a process, and a container."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.runtime import releases
from kafka_lab.runtime.progress import Progress

if TYPE_CHECKING:
    from kafka_lab.brokers.kafka.nodes.node import Node

Kind = Literal["process", "container"]
CONTAINERS_NOTE = "containers"
"""A file in the cluster's folder, there for as long as the engine may hold something of this lab's."""
NO_METRICS = (
    "Metrics need process nodes: the Java in a container image has no tool that can load the exporter. "
    "Run `kafka-lab down`, and then `kafka-lab up --nodes process --metrics`."
)


def choose(asked: str | None) -> Kind:
    kind = asked or os.environ.get("KAFKA_LAB_NODES") or "process"
    if kind not in ("process", "container"):
        raise BadInput(f"{'nodes' if asked else 'KAFKA_LAB_NODES'} must be process or container, not {kind}.")
    return "container" if kind == "container" else "process"


def get_ready(kind: Kind, release: releases.Release, progress: Progress | None) -> None:
    """In the caller's process, where a download can be shown."""
    if kind == "container":
        from kafka_lab.brokers.kafka.nodes import (
            engine,  # Only a lab with containers pays for importing their libraries.
        )

        engine.fetch_image(engine.image(release), progress)


def named_image() -> str:
    return os.environ.get("KAFKA_LAB_IMAGE", "").strip()


def release(kind: Kind) -> str:
    """The version of a cluster that starts now. Of an image that the user named, only what they said is known."""
    chosen = releases.choose()
    if kind == "container" and named_image():
        return "" if chosen == releases.LATEST else chosen.name
    return chosen.version


def make(kind: Kind, spec: ClusterSpec, folder: Path) -> "list[Node]":
    if kind == "container":
        from kafka_lab.brokers.kafka.nodes import container, engine

        network = engine.create_network(folder)
        return [container.ContainerNode(id, spec, folder, network) for id in spec.nodes]
    from kafka_lab.brokers.kafka.nodes.process import ProcessNode

    return [ProcessNode(id, spec, folder) for id in spec.nodes]


def remove_containers(folder: Path) -> bool:
    """Says whether there were any."""
    if not (folder / CONTAINERS_NOTE).exists():
        return False
    from kafka_lab.brokers.kafka.nodes import engine

    return engine.clear(folder)
