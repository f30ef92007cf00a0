"""Unix users who need no accounts and have no privileges, but can run this checkout with this Python."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import needs
import psutil

import kafka_lab
from kafka_lab.runtime import directories, servers

OWNER, STRANGER = 61011, 61012
TESTS = Path(__file__).parent
_TAKE = """
import socket, sys
for port in sys.argv[1:]:
    try:
        socket.create_server(("127.0.0.1", int(port)), reuse_port=True).close()
        print(port)
    except OSError:
        pass
"""


@dataclass
class User:
    id: int
    home: Path
    prefix: list
    """What a command of theirs begins with."""
    variables: dict

    def command(self, *arguments):
        """Python's command line."""
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return [*self.prefix, "env", "-i", "-C", str(self.home), *variables, sys.executable, *map(str, arguments)]

    def run(self, *arguments, enter=(), **options):
        done = subprocess.run(
            [*enter, *self.command(*arguments)], capture_output=True, text=True, timeout=600, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def kafka_lab(self, *arguments, **options):
        return self.run("-m", "kafka_lab", *arguments, **options)

    def take(self, ports, enter=()):
        """Those on which they can listen."""
        return self.run("-c", _TAKE, *ports, enter=enter).split()

    def probe(self, ports, enter=()):
        """What each port lets them do. Give only ports of a lab that the test started."""
        return {
            int(port): found for port, found in json.loads(self.run(TESTS / "probe.py", *ports, enter=enter)).items()
        }


@contextmanager
def user(id):
    """Their home is open to all, and so is all that they make, so only the lab's own care keeps others out."""
    needs.root()
    needs.programs("unshare", "setpriv")
    programs = [servers.find(each).resolve().parent for each in servers.TITLES if each not in servers.missing()]
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (home := folder / "home").mkdir(mode=0o755)
        os.chown(home, id, id)
        source = Path(kafka_lab.__file__).parents[1]
        needed = [sys.base_prefix, sys.prefix, source, TESTS, directories.cache(), directories.cache() / "servers"]
        script = [*_opening([*needed, *programs], folder), "umask 0", 'exec "$@"']
        prefix = ["unshare", "--mount", "sh", "-ec", "\n".join(script), "sh"]
        prefix += ["setpriv", f"--reuid={id}", f"--regid={id}", "--clear-groups"]
        path = os.pathsep.join([os.environ["PATH"], os.defpath])
        variables = {"HOME": home, "PATH": path, "PYTHONPATH": source, "KAFKA_LAB_CACHE": directories.cache()}
        yield User(id, home, prefix, variables)


def _opening(needed, scratch):
    """Python may be in root's home. In a mount namespace, such a folder is replaced by one with only what is needed."""
    closed = {}
    for path in sorted({Path(each).resolve() for each in needed if Path(each).exists()}):
        if top := next((each for each in reversed(path.parents) if not each.stat().st_mode & 0o001), None):
            closed.setdefault(top, []).append(path)
    for number, (top, paths) in enumerate(closed.items()):
        (aside := scratch / str(number)).mkdir()
        commands = [("mount", "--rbind", top, aside), ("mount", "-t", "tmpfs", "-o", "mode=755", "none", top)]
        for path in paths:
            commands += [("mkdir", "-p", path), ("mount", "--bind", aside / path.relative_to(top), path)]
        yield from (shlex.join(map(str, command)) for command in commands)


def family(pid):
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def listening(processes):
    """The name of the process behind each TCP port. Any other way in fails the test."""
    found = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for each in process.net_connections("all"):
                if each.status == psutil.CONN_LISTEN:
                    assert each.laddr.ip.removeprefix("::ffff:") == "127.0.0.1", each
                    found[each.laddr.port] = process.name()
                elif each.status == psutil.CONN_NONE and each.laddr:
                    assert ".java_pid" in str(each.laddr), each  # For jcmd. The JVM checks its caller's user.
    return found
