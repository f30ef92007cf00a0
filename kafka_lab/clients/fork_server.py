"""Starts workers by forking a process that has done their imports: `python -m kafka_lab.clients.fork_server FD`.

A crash map starts a hundred workers or more, and importing would be most of its time. `multiprocessing` has such a
server too, but its children import the caller's main script again.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn, Self

from kafka_lab.errors import LabError

_MAX_MESSAGE_BYTES = 64


class ForkServer:
    """It ends when this end of its socket closes."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._lock = threading.Lock()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], process_group=0
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._socket.close()
        self._process.wait()

    def fork(self, client: str, commands: int, events: int, log: int) -> "ForkedProcess":
        return ForkedProcess(self, self.ask(f"fork {client}", [commands, events, log]))

    def ask(self, request: str, descriptors: Sequence[int] = ()) -> int:
        with self._lock, suppress(OSError, ValueError):
            socket.send_fds(self._socket, [request.encode()], descriptors)
            return int(self._socket.recv(_MAX_MESSAGE_BYTES))
        raise LabError("The process that starts the crash map's workers has died. Run this again.")


class ForkedProcess:
    """The methods of `subprocess.Popen` that a worker needs. Its id stays its own until `wait` has been called."""

    def __init__(self, server: ForkServer, pid: int) -> None:
        self._server, self._pid = server, pid
        self._lock = threading.Lock()
        self._waited = False

    def send_signal(self, number: int) -> None:
        with self._lock, suppress(ProcessLookupError):
            if not self._waited:
                os.kill(self._pid, number)

    def wait(self) -> int:
        """For a process that has closed its pipes, and so has ended."""
        with self._lock:
            self._waited = True
        with suppress(LabError):
            return self._server.ask(f"wait {self._pid}")
        return -signal.SIGKILL


def main(descriptor: str) -> NoReturn:
    import confluent_kafka.admin  # noqa: F401 (each producer would import it, to read its topic's metadata)

    from kafka_lab.clients import apps, librdkafka, worker  # noqa: F401

    apps.named("send_and_check")  # Nearly every run has one of the lab's apps beside the one that is mapped.
    gc.freeze()  # A collection in a child would otherwise copy every page.
    requests = socket.socket(fileno=int(descriptor))
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, _MAX_MESSAGE_BYTES, 3)
        match request.decode().split(), descriptors:
            case ["fork", client], [commands, events, log]:
                if not (answer := os.fork()):
                    requests.close()
                    os.setpgid(0, 0)
                    for output in (1, 2):
                        os.dup2(log, output)
                    worker.main(client, str(commands), str(events))
                for each in descriptors:
                    os.close(each)
            case ["wait", pid], _:
                answer = os.waitstatus_to_exitcode(os.waitpid(int(pid), 0)[1])
            case _:
                os._exit(0)
        requests.sendall(str(answer).encode())


if __name__ == "__main__":
    main(sys.argv[1])
