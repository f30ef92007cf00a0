"""A real Jupyter server under a base URL, as a JupyterHub would run it, and requests to it."""

import json
import os
import secrets
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path

import pytest
from terminal import COMMAND_TIMEOUT_S

from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor

BASE = "/user/ada/"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Server:
    port: int
    token: str
    root: Path

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}{BASE}"

    @property
    def credentials(self):
        return {"Authorization": f"token {self.token}"}

    def request(self, method, path, headers=None):
        """With the token, unless there are other headers. A path with no leading slash lies under the base URL."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=COMMAND_TIMEOUT_S)) as connection:
            headers = self.credentials if headers is None else headers
            connection.request(method, path if path.startswith("/") else BASE + path, headers=headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def ask(self, method, route, status=200):
        """The answer of one of the extension's routes."""
        reply = self.request(method, f"kafka-lab/{route}")
        assert reply.status == status, reply.body
        return reply.json

    def refusal(self, method, route, status):
        return self.ask(method, route, status)["message"]

    def until(self, route, holds):
        """Polls a route as a panel does, and returns the first answer that will do."""
        answers = []

        def condition():
            answers.append(self.ask("GET", route))
            return holds(answers[-1]) or NotYet(f"it says {answers[-1]}")

        wait_until(f"a change in {route}", condition, 120, interval=0.2)
        return answers[-1]


@contextmanager
def own_lab(home):
    """A lab with no cluster, run or progress yet, for this process and those that it starts."""
    supervisor.down()  # An idle cluster beside it would only take CPU.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KAFKA_LAB_HOME", str(home))
        patch.delenv("KAFKA_LAB_IDLE_SECONDS", raising=False)
        try:
            yield
        finally:
            supervisor.down()


@contextmanager
def serving(program, folder, *options, python=sys.executable, environment=None):
    """Runs `python -m program` on `folder/root`. Jupyter's own files lie beside that, such as `config/`."""
    root, log, token = folder / "root", folder / "jupyter.log", secrets.token_hex(16)
    root.mkdir(parents=True, exist_ok=True)
    places = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "IPYTHONDIR": "ipython",
    }
    environment = (environment or os.environ) | {name: str(folder / place) for name, place in places.items()}
    command = [python, "-P", "-m", program, "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += [f"--ServerApp.root_dir={root}", f"--ServerApp.base_url={BASE}", *options]

    def port():
        assert process.poll() is None, log.read_text()
        texts = [file.read_text() for file in folder.glob(f"runtime/jpserver-{process.pid}.json")]
        for text in texts:
            # Jupyter writes this file, in pieces, before it listens.
            with suppress(ValueError, OSError), socket.create_connection(("127.0.0.1", json.loads(text)["port"])):
                return json.loads(text)["port"]

    with (
        log.open("w") as output,
        subprocess.Popen(
            command, cwd=root, env=environment | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        ) as process,
    ):
        try:
            wait_until("Jupyter", lambda: port() or NotYet(f"its log says {log.read_text()}"), 120)
            yield Server(port(), token, root)
        finally:
            stop(process)


def stop(jupyter):
    """Jupyter's own worker threads can keep it from ever exiting, if a request was under way."""
    jupyter.terminate()
    with suppress(subprocess.TimeoutExpired):
        jupyter.wait(10)
    jupyter.kill()
