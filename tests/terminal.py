"""Runs `kafka-lab` as a user does: in a process of its own."""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

from kafka_lab.runtime.waiting import NotYet, wait_until

COMMAND = [sys.executable, "-m", "kafka_lab"]
COMMAND_TIMEOUT_S = 300


def kafka_lab(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=COMMAND_TIMEOUT_S, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(kafka_lab(*arguments, "--json", **options).stdout)


def begin(*arguments, **options):
    """In a process group of its own, as a shell would start it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # Tests that were started in the background would hand down their deafness to Ctrl-C.
    shell = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **shell | pipes | options)


class Screen:
    """All that was written to a terminal."""

    def __init__(self):
        self._written = b""

    @property
    def text(self):
        return self._written.decode(errors="replace")

    def read(self, descriptor):
        with suppress(OSError), os.fdopen(descriptor, "rb", buffering=0) as terminal:  # A terminal ends with EIO.
            while more := terminal.read(65_536):
                self._written += more

    def await_text(self, words):
        wait_until(repr(words), lambda: words in self.text or NotYet(f"it has {self.text[-500:]}"), COMMAND_TIMEOUT_S)


@contextmanager
def on_a_terminal(*arguments, env=os.environ):
    """Like `begin`, with standard error on a terminal. The screen has all of it once the block has ended."""
    screen, (ours, theirs) = Screen(), pty.openpty()
    reader = threading.Thread(target=screen.read, args=[ours], daemon=True)
    reader.start()
    with begin(*arguments, stderr=theirs, env={**env, "TERM": "xterm", "COLUMNS": "300"}) as command:
        os.close(theirs)
        yield command, screen
    reader.join(COMMAND_TIMEOUT_S)
