"""A Kafka node in a container, on the Java and the jars of an image. Its folder is mounted, so its logs can be read."""

import asyncio
import os
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from docker.errors import APIError, DockerException
from docker.models.containers import Container
from docker.types import Mount
from testcontainers.core.container import DockerContainer
from testcontainers.core.network import Network

from kafka_lab.brokers.kafka import properties
from kafka_lab.brokers.kafka.nodes import engine
from kafka_lab.brokers.kafka.nodes.node import FLAGS, Node
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.runtime import java, releases
from kafka_lab.runtime.programs import Program

_JAVA = (
    "-XX:+IgnoreUnrecognizedVMOptions",  # The image's Java may be older than the lab's.
    *java.FLAGS,
    *FLAGS,
    java.QUIET,
    "-Dlog4j2.level=WARN",
    *("-cp", "/opt/kafka/libs/*"),
)
_EARLIER_FLAGS = {"3.9": ("-Dlog4j.configuration=file:/opt/kafka/config/tools-log4j.properties",)}
"""By release. Log4j 1 logs nothing without a file, and that one has it log warnings and errors."""
_SIGNALLED = 128
"""A container's status is this plus the number of the signal that ended it."""


class ContainerNode(Node):
    def __init__(self, id: int, spec: ClusterSpec, folder: Path, network: Network | None) -> None:
        """With no network of its own, it listens on this machine's loopback, as a process does."""
        super().__init__(id, spec, folder)
        self._network, self._labels = network, engine.labels(folder)
        release = releases.of(spec.release)
        self._image, self._flags = engine.image(release), _EARLIER_FLAGS.get(release.name, ())
        if network:
            self.hosts = properties.Hosts(listen="0.0.0.0", proxy="host.docker.internal")
        self._container: Container | None = None
        self._end: asyncio.Future[int] | None = None
        self._threads = ThreadPoolExecutor(2)
        self._keeper = Program("sleep", folder / "sleep.log")

    @property
    def alive(self) -> bool:
        return self._end is not None and not self._end.done()

    @property
    def container(self) -> str | None:
        return self._container.short_id if self._container and self.alive else None

    async def exited(self) -> int:
        return await asyncio.shield(self._end) if self._end else 0

    async def keep_reserved(self, reservations: Sequence[int]) -> None:
        """A container inherits no sockets. So one idle process has them, which is ended after the containers."""
        if reservations and self.id == self._controller:
            await self._keeper.start(["sleep", 2**31 - 1], inherited=reservations)

    def _signal(self, number: signal.Signals) -> None:
        """The engine answers a kill only after tidying up. A stop takes hold at once, so the kill can follow."""
        if self._container and self.alive:
            if number == signal.SIGKILL:
                _send(self._container, signal.SIGSTOP)
                self._threads.submit(_send, self._container, number)
            else:
                _send(self._container, number)

    async def _run(self, main: str, *arguments: str) -> None:
        box = await asyncio.to_thread(self._launch, [*self._flags, *_JAVA, main, *arguments])
        self._container = box.get_wrapped_container()
        self._end = asyncio.wrap_future(self._threads.submit(self._follow, box))

    def _launch(self, command: list[str]) -> DockerContainer:
        with engine.explained(f"start {self.name}"):
            box = DockerContainer(self._image, network=self._network).with_command(command)
            joining: dict[str, object] = {"network_mode": "host"}
            if self._network:
                joining = {"extra_hosts": {self.hosts.proxy: "host-gateway"}}
                for port in self.ports.values():
                    box.with_bind_ports(port, port)
            return box.with_kwargs(
                entrypoint=["java"],
                user=f"{os.getuid()}:{os.getgid()}",
                mounts=[Mount("/node", str(self._folder), type="bind")],
                working_dir="/node",
                labels=self._labels,
                **joining,
            ).start()

    def _follow(self, box: DockerContainer) -> int:
        """Copies the output to the node's log until the JVM ends, and then removes the container."""
        container, status = box.get_wrapped_container(), _SIGNALLED + signal.SIGKILL
        with suppress(DockerException, OSError):  # Somebody removed it, or stopped the engine.
            with self.log.open("ab", buffering=0) as log, closing(container.logs(stream=True)) as output:
                log.writelines(output)
            status = container.wait()["StatusCode"]
            box.stop()
        return _SIGNALLED - status if status > _SIGNALLED else status


def _send(container: Container, number: signal.Signals) -> None:
    with suppress(APIError, OSError):  # It has ended already.
        container.kill(int(number))
