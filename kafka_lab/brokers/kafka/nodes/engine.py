"""The container engine: reaching it, getting the image, and removing what a lab put there."""

import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from docker import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from testcontainers.core import docker_client
from testcontainers.core.config import testcontainers_config
from testcontainers.core.network import Network

from kafka_lab.brokers.kafka.nodes import CONTAINERS_NOTE, named_image
from kafka_lab.errors import LabError
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.releases import Release

_LABEL = "kafka-lab.cluster"
_WITHOUT = "By default the lab needs no engine: `kafka-lab up --nodes process` runs Kafka as plain processes."


def image(release: Release) -> str:
    return named_image() or f"apache/kafka:{release.version}"


def labels(folder: Path) -> dict[str, str]:
    """They mark what belongs to one lab, so that nothing else is ever removed."""
    return {_LABEL: str(folder.resolve())}


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except APIError as refusal:
        raise LabError(f"The container engine could not {doing}: {refusal.explanation}") from refusal
    except (DockerException, OSError) as error:
        cause = "This user may not use" if "PermissionError" in str(error) else "Cannot reach"
        raise LabError(f"{cause} a container engine, such as Docker. {_WITHOUT}") from error


def fetch_image(name: str, progress: Progress | None) -> None:
    with explained(f"get the image {name} (KAFKA_LAB_IMAGE can name another)"), connected() as client:
        try:
            client.images.get(name)
        except ImageNotFound:
            if progress:
                progress(f"Pulling {name}", None)
            client.images.pull(name)


def create_network(folder: Path) -> Network | None:
    """Makes a network for the nodes if the engine runs in a virtual machine, as Docker Desktop does.

    On this machine itself they get none, and share its loopback. Before Docker 28, a neighbour on the LAN could reach a
    bridge's published ports by the containers' own addresses, whatever address they were published on.
    """
    # The reaper would open a port to the LAN. The lab finds what it left behind by its labels.
    testcontainers_config.ryuk_disabled = True
    with explained("make a network"), connected() as client:
        facts = client.info()
        if "name=rootless" in (facts.get("SecurityOptions") or ()):
            raise LabError(f"A rootless container engine cannot reach the lab's proxy on loopback. {_WITHOUT}")
        (folder / CONTAINERS_NOTE).touch()
        if sys.platform == "linux" and facts["Name"] == socket.gethostname():
            return None
        options = {"com.docker.network.bridge.host_binding_ipv4": HOST}
        return Network(docker_network_kw={"labels": labels(folder), "options": options}).create()


def clear(folder: Path) -> bool:
    """If the engine is away, the note stays for the next time."""
    ours = {"label": f"{_LABEL}={labels(folder)[_LABEL]}"}
    with suppress(DockerException, OSError), connected() as client:
        containers = client.containers.list(all=True, filters=ours, ignore_removed=True)
        for container in containers:
            with suppress(NotFound):
                container.remove(force=True, v=True)
        for network in client.networks.list(filters=ours):
            network.remove()
        (folder / CONTAINERS_NOTE).unlink(missing_ok=True)
        return bool(containers)
    return False


def connected() -> closing[DockerClient]:
    return closing(docker_client.DockerClient().client)
