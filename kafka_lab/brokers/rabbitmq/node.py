"""RabbitMQ as a process. Its files and its one port are its own, and it joins no cluster, so it never meets another."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from string import Template

from kafka_lab.runtime import owners, passwords
from kafka_lab.runtime.ports import HOST, ServerPort
from kafka_lab.runtime.programs import Program
from kafka_lab.runtime.waiting import Met, NotYet

_ERLANG = "+S 2:2 +sbwt none +sbwtdcpu none +sbwtdio none"
"""Two schedulers, which sleep when they have no work."""
_NAME = "kafka-lab@localhost"
_ALONE = "-dist_listen false -start_epmd false"
"""No port for Erlang distribution. RabbitMQ does without epmd if it has `-sname` and `-erl_epmd_port`."""
_SETTINGS = Template("""[{rabbit, [
    {default_pass, <<"$password">>},
    {tcp_listeners, [{"$host", $port}]},
    {permit_deprecated_features, #{transient_nonexcl_queues => true}},
    {log, [{console, [{enabled, true}, {level, warning}]}, {file, [{file, false}]}]}
]}].
""")
"""In Erlang's own terms, since translating a rabbitmq.conf would be a good part of each start."""
_DEBIAN_WRAPPER, _DEBIAN_SCRIPT = Path("/usr/sbin/rabbitmq-server"), Path("/usr/lib/rabbitmq/bin/rabbitmq-server")
"""The wrapper changes to the rabbitmq user and writes the system's logs."""


class RabbitMQNode:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port, self.password = ServerPort(), passwords.new()
        self._nowhere = ServerPort()
        """Stands for the ports of epmd and of distribution. Nothing can listen on it."""
        self._nowhere.lock()
        self.log = folder / "rabbitmq.log"
        self.server = Program("RabbitMQ", self.log)
        self._script = Path()
        self._environment: dict[str, str] = {}

    def prepare(self, script: Path) -> None:
        """Leaves it with empty storage."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(mode=0o700)
        settings = _SETTINGS.substitute(host=HOST, port=self.port.number, password=self.password)
        passwords.write(self.folder / "advanced.config", settings)
        (self.folder / "plugins").write_text("[].\n")
        (self.folder / "env.conf").touch()
        self._script = _DEBIAN_SCRIPT if script == _DEBIAN_WRAPPER and _DEBIAN_SCRIPT.exists() else script
        self._environment = self._make_environment(script.parent)

    async def start(self) -> None:
        self.port.unlock()
        await self.server.start([self._script], self._environment)

    def has_its_port(self) -> bool:
        """If so, no other user can listen there until the next start, and the password may be sent."""
        if owners.listener(self.port.number):
            self.port.lock()
            return bool(owners.listener(self.port.number))
        return False

    async def has_recorded(self, quorum_queue: str) -> Met:
        """A new quorum queue's name reaches the disk a second late. A kill before that loses the queue for good."""
        lists = self.folder.glob("data/*/quorum/*/names.dets")
        return any(quorum_queue.encode() in each.read_bytes() for each in lists) or NotYet("its name is not on disk")

    def _make_environment(self, programs: Path) -> dict[str, str]:
        """Nothing else is inherited: RabbitMQ also reads names without its prefix, such as NODENAME."""
        places = {
            "HOME": "",
            "RABBITMQ_CONF_ENV_FILE": "env.conf",
            "RABBITMQ_CONFIG_FILE": "rabbitmq.conf",
            "RABBITMQ_CONFIG_FILES": "conf.d",
            "RABBITMQ_ADVANCED_CONFIG_FILE": "advanced.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE": "plugins",
            "RABBITMQ_MNESIA_BASE": "data",
            "RABBITMQ_LOG_BASE": "logs",
            "ERL_CRASH_DUMP": "crash.dump",
        }
        folder = _plainly_named(self.folder)
        return {name: str(folder / place) for name, place in places.items()} | {
            "PATH": f"{programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "LANG": "C.UTF-8",
            "RABBITMQ_NODENAME": _NAME,
            "ERL_EPMD_PORT": str(self._nowhere.number),
            "ERL_FLAGS": f"{_ERLANG} {_ALONE}",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"-sname {_NAME} -erl_epmd_port {self._nowhere.number}",
        }


def _plainly_named(folder: Path) -> Path:
    """RabbitMQ never finishes starting under a name such as `Zoë's café 東京`, so there it is given a link."""
    if re.fullmatch(r"[\w./-]+", str(folder), re.ASCII):
        return folder
    link = Path(tempfile.mkdtemp(prefix="kafka-lab-")) / "rabbitmq"
    link.symlink_to(folder)
    return link
