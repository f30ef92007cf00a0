"""A Kafka node as a process, on the lab's own Java and jars."""

import asyncio
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from zipfile import BadZipFile

from kafka_lab.brokers.kafka import properties
from kafka_lab.brokers.kafka.nodes.node import FLAGS, Node
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.runtime import directories, java, passwords, processes

STANDBY = Path(__file__).with_name("standby") / "Standby.class"
OWN_JARS_FLAGS = ("-XX:-BytecodeVerificationRemote",)
"""A node runs only jars whose checksums the lab has checked, so the JVM need not verify their code."""
_OWN_CLASSES = "classes.log"
"""Until training has listed the classes that a node initialises, each process lists its own, for its successor."""


class ProcessNode(Node):
    def __init__(self, id: int, spec: ClusterSpec, folder: Path) -> None:
        super().__init__(id, spec, folder)
        self._notes = folder
        self._process: asyncio.subprocess.Process | None = None
        self._standby: asyncio.subprocess.Process | None = None
        self._attached = asyncio.Lock()
        self._reservations: Sequence[int] = ()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.returncode is None else None

    @property
    def alive(self) -> bool:
        return self.pid is not None

    async def exited(self) -> int:
        process = self._process
        if process is None:
            return 0
        status = await process.wait()
        processes.forget(self._notes, process.pid)
        return status

    async def keep_reserved(self, reservations: Sequence[int]) -> None:
        self._reservations = reservations

    async def stand_by(self) -> None:
        with suppress(OSError):  # The next start then has all the work, and reports what is wrong.
            self._remove_libraries()
            # Java gets copies by relative paths, since it cannot take every folder's name.
            folder = Path("standby")
            (self._folder / folder).mkdir(exist_ok=True)
            shutil.copyfile(STANDBY, self._folder / folder / STANDBY.name)
            trained, classes = java.initialised_classes(self._jars), folder / "classes.txt"
            shutil.copyfile(trained if trained.exists() else self._folder / _OWN_CLASSES, self._folder / classes)
            arguments = (STANDBY.stem, str(classes), *properties.SERVE)
            self._standby = await self._spawn([*self._jars, folder], arguments, PIPE)

    async def load_agent(self, jar: Path, address: str, settings: str) -> str:
        """Loads the JMX exporter into the running JVM, and returns what went wrong, if anything did."""
        shutil.copy(jar, self._folder / "agent.jar")  # jcmd would split a path at its spaces.
        passwords.write(self._folder / "agent.yml", settings)
        output = await self._jcmd("JVMTI.agent_load", "agent.jar", f"{address}:agent.yml")
        return "" if "return code: 0" in output else " ".join(output.split())[:300] or "jcmd printed nothing"

    async def collect_garbage(self) -> None:
        with suppress(TimeoutError):  # Somebody has just frozen it.
            await asyncio.wait_for(self._jcmd("GC.run"), 10)

    async def _jcmd(self, *arguments: str) -> str:
        async with self._attached:
            if (pid := self.pid) is None:
                return "it is not running"
            command = [str(java.command().with_name("jcmd")), *(f"-J{flag}" for flag in java.FLAGS), str(pid)]
            jcmd = await asyncio.create_subprocess_exec(*command, *arguments, stdout=PIPE, stderr=STDOUT)
            try:
                return (await jcmd.communicate())[0].decode(errors="replace")
            finally:
                with suppress(ProcessLookupError):
                    jcmd.kill()
                with suppress(OSError):  # A JVM that is killed would leave the socket that it opened for jcmd.
                    Path("/tmp", f".java_pid{pid}").unlink()

    def _signal(self, number: signal.Signals) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.send_signal(number)

    async def _serve(self) -> None:
        standby, self._standby = self._standby, None
        if standby and standby.stdin and standby.returncode is None:
            standby.stdin.write(b"\n")
            standby.stdin.close()
            self._process = standby
            return
        if standby:
            processes.forget(self._notes, standby.pid)
        await super()._serve()

    async def _run(self, main: str, *arguments: str) -> None:
        self._process = await self._spawn(self._jars, (main, *arguments), DEVNULL)

    async def _spawn(
        self, class_path: Sequence[Path], arguments: Sequence[str], stdin: int
    ) -> asyncio.subprocess.Process:
        cache = java.class_cache(self._jars)
        flags = [*FLAGS, *OWN_JARS_FLAGS, *([f"-XX:AOTCache={cache}"] if cache.exists() else [])]
        if not java.initialised_classes(self._jars).exists():
            flags.append(java.list_initialised_classes(_OWN_CLASSES))
        with self.log.open("a") as log:
            process = await asyncio.create_subprocess_exec(
                *java.command_line(class_path, *arguments, flags=flags),
                cwd=self._folder,
                stdin=stdin,
                stdout=log,
                stderr=log,
                pass_fds=self._reservations,
                # Linux can divide the processor between sessions first (autogroup). In one session, four nodes and the
                # proxy would get the share of one busy loop together, and a starting node would starve the others.
                start_new_session=True,
            )
        processes.note(self._notes, process.pid)
        return process

    async def _format(self) -> None:
        """Formatting takes a JVM of its own, so its result is kept in the cache."""
        kafka = next(jar for jar in self._jars if jar.name.startswith("kafka_"))
        template = directories.cache() / f"controller-{kafka.stem}.zip"
        with suppress(OSError, BadZipFile):
            return shutil.unpack_archive(template, self.data)
        shutil.rmtree(self.data, ignore_errors=True)
        await super()._format()
        draft = template.with_suffix(f".{self.ports['CONTROLLER']}")
        with suppress(OSError):  # The cache is read-only.
            Path(shutil.make_archive(str(draft), "zip", self.data)).replace(template)
