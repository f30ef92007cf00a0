"""Runs `kafka-lab` as a user does: in a process of its own."""

import json
import signal
import subprocess
import sys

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
