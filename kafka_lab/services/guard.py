"""The parent of one instance of a user's service. When the lab goes away, for any reason, it kills all that it has.

It runs as a program. Its first line of input is the command as JSON, and each later one a signal's number. Its output
is the service's. On standard error it tells why the command could not start, or its exit status.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from kafka_lab.runtime import process_tree

_PR_SET_CHILD_SUBREAPER = 36


class Guard:
    def __init__(self, first: int) -> None:
        self._first, self._asked = first, False

    def obey(self) -> None:
        for line in sys.stdin:
            self._asked = True
            if int(line) == signal.SIGKILL:
                break
            self._signal(int(line))
        self._kill()

    def wait(self) -> int:
        """For all processes, since `npm` and `sh` end before their children have shut down."""
        status = 0
        with suppress(ChildProcessError):
            while True:
                pid, ended = os.wait()
                if pid == self._first and (status := os.waitstatus_to_exitcode(ended)) and not self._asked:
                    threading.Thread(target=self._kill, daemon=True).start()
        with suppress(ProcessLookupError, PermissionError):  # Only Linux hands the orphans to this process.
            while True:
                os.killpg(self._first, 0)
                time.sleep(0.02)
        return status

    def _kill(self) -> None:
        """Again and again, since a process can start another between the listing and the signal."""
        while True:
            self._signal(signal.SIGKILL)
            time.sleep(0.05)

    def _signal(self, number: int) -> None:
        process_tree.signal_groups(process_tree.groups_under(psutil.Process()) | {self._first}, number)


def main() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not (line := sys.stdin.readline()).startswith("{"):
        return
    try:
        first = subprocess.Popen(**json.loads(line), stdin=subprocess.DEVNULL, stderr=1, start_new_session=True)
    except OSError as error:
        outcome = error.strerror or "it cannot be started"
    else:
        guard = Guard(first.pid)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)  # It ends when the service has, and never leaves that behind.
        threading.Thread(target=guard.obey, daemon=True).start()
        outcome = str(guard.wait())
    with suppress(OSError):
        os.write(2, outcome.encode())
    os._exit(0)


if __name__ == "__main__":
    main()
