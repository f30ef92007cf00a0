"""What both kinds of node have in common. The rest of the supervisor knows a node only by these few operations."""

import shutil
import signal
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kafka_lab.brokers.kafka import properties
from kafka_lab.errors import LabError
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.runtime.ports import ServerPort
from kafka_lab.runtime.programs import end_of_log

MOST_LOG_BYTES = 2 << 20
_INFO_LOGGERS = (
    "kafka.cluster.Partition",
    "kafka.coordinator.group.GroupCoordinator",
    "kafka.server.KafkaRaftServer",
    "kafka.server.ReplicaFetcherThread",
    "org.apache.kafka.controller.BrokerHeartbeatManager",
    "org.apache.kafka.controller.ReplicationControlManager",
    "org.apache.kafka.coordinator.group.GroupMetadataManager",
)
"""They tell of starts, fencing, the ISR, truncation and rebalances. All others log only warnings and errors."""

FLAGS = (
    "-XX:+ExitOnOutOfMemoryError",
    properties.LOGIN_FLAG,
    "-Djava.io.tmpdir=.",  # Compression libraries unpack themselves there, and the next start removes them.
    *(f"-Dorg.slf4j.simpleLogger.log.{logger}=info" for logger in _INFO_LOGGERS),
    "-Dorg.slf4j.simpleLogger.showShortLogName=true",
    "-Dorg.slf4j.simpleLogger.showThreadName=false",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
)


class Node(ABC):
    hosts = properties.ON_LOOPBACK

    def __init__(self, id: int, spec: ClusterSpec, folder: Path) -> None:
        self.id, self.name, self._controller = id, spec.name_of(id), spec.controller
        self._folder = folder / "nodes" / str(id)
        shutil.rmtree(self._folder, ignore_errors=True)  # At once, or an earlier cluster's files would be read as ours.
        self.data = self._folder / "data"
        self.log = self._folder / "kafka.log"
        listeners = ["CONTROLLER"] if id == self._controller else ["CLIENT", "REPLICATION"]
        self._reserved = {listener: ServerPort() for listener in listeners}
        self.ports = {listener: port.number for listener, port in self._reserved.items()}
        self._jars: Sequence[Path] = ()

    @property
    def pid(self) -> int | None:
        """None while the node is down, or is no process of the lab's."""
        return None

    @property
    def container(self) -> str | None:
        return None

    @property
    @abstractmethod
    def alive(self) -> bool: ...

    @abstractmethod
    async def exited(self) -> int:
        """Waits for the JVM to end, and returns its status: for a signal, the negative of its number."""

    @abstractmethod
    def _signal(self, number: signal.Signals) -> None: ...

    @abstractmethod
    async def _run(self, main: str, *arguments: str) -> None:
        """Starts a JVM in the node's folder."""

    @abstractmethod
    async def keep_reserved(self, reservations: Sequence[int]) -> None:
        """A node outlives a killed supervisor, and would give its password to whoever took the proxy's ports."""

    async def prepare(
        self, jars: Sequence[Path], advertised: Mapping[str, int], controller_port: int, password: str
    ) -> None:
        """Writes the configuration, and leaves the node with empty storage."""
        self._jars = jars
        self._folder.mkdir(parents=True)
        settings = properties.for_node(self.id, self._controller, self.ports, advertised, controller_port, self.hosts)
        properties.write(self._folder / "server.properties", settings)
        properties.write_login(self._folder, password)
        if self.id == self._controller:
            await self._format()
        else:
            self.data.mkdir()
            identity = {"version": 1, "cluster.id": properties.CLUSTER_ID, "node.id": self.id}
            properties.write(self.data / "meta.properties", identity)

    async def start(self) -> None:
        for port in self._reserved.values():
            port.unlock()
        await self._serve()

    async def stand_by(self) -> None:  # noqa: B027 (a container starts afresh)
        """For a node that is down: does as much of its next start as needs neither its data nor its ports."""

    def lock_ports(self) -> None:
        """Until the next start."""
        for port in self._reserved.values():
            port.lock()

    def kill(self) -> None:
        self.lock_ports()
        self._signal(signal.SIGKILL)

    def terminate(self) -> None:
        self.lock_ports()
        self._signal(signal.SIGTERM)

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    async def collect_garbage(self) -> None:  # noqa: B027 (an image need not have the tool for it)
        """Left alone, the serial collector lets old garbage fill the whole heap."""

    def trim_log(self) -> None:
        """Drops its older half. The JVM appends, so it can keep the file open."""
        with suppress(OSError):
            if self.log.stat().st_size > MOST_LOG_BYTES:
                self.log.write_bytes(self.log.read_bytes()[-MOST_LOG_BYTES // 2 :].partition(b"\n")[2])

    def exit_error(self, status: int) -> str:
        """For a node that ended unasked."""
        ending = end_of_log(self.log)
        starved = status == -signal.SIGKILL or "OutOfMemory" in ending or "insufficient memory" in ending
        advice = "It may have run out of memory: close other programs" if starved else "Remove the cause"
        return (
            f"The Java process of {self.name} exited with status {status}. {advice}, and try again. "
            f"Its log, {self.log}, ends:\n{ending}"
        )

    async def _serve(self) -> None:
        self._remove_libraries()
        await self._run(*properties.SERVE)

    def _remove_libraries(self) -> None:
        """Those that the last process unpacked."""
        for unpacked in self._folder.glob("*lib*"):
            unpacked.unlink()

    async def _format(self) -> None:
        await self._run(*properties.FORMAT)
        if status := await self.exited():
            raise LabError(self.exit_error(status))
