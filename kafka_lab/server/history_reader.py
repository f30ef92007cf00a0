"""Has histories read in a process of their own, by `summaries.py`.

A long one takes many seconds and hundreds of megabytes. In a thread, that would stall every notebook of the server.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Lock
from typing import Any

from kafka_lab.errors import BadInput
from kafka_lab.server.handler import in_background

Stamp = tuple[int, float]
"""A file's size and the time of its last change."""
_WAIT_S = 2


def read(reading: str, *paths: Path) -> Any:
    [answer] = _answers(reading, [paths])
    if "problem" in answer:
        raise BadInput(answer["problem"])
    return answer[reading]


class Summaries:
    """Counts each state of a file once, and in one process at a time."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[Stamp, dict[str, Any]]] = {}
        self._lock = Lock()
        self._counting: Future[None] | None = None

    def of(self, files: Mapping[Path, Stamp]) -> dict[Path, dict[str, Any]]:
        """Each has a `summary` or a `problem`. One that takes long is left out, and comes with a later call."""
        with self._lock:
            unknown = {path: stamp for path, stamp in files.items() if self._stamp(path) != stamp}
            if unknown and (self._counting is None or self._counting.done()):
                self._counting = in_background(lambda: self._count(unknown))
        if unknown and self._counting:
            wait([self._counting], _WAIT_S)
        return {path: self._known[path][1] for path, stamp in files.items() if self._stamp(path) == stamp}

    def _stamp(self, path: Path) -> Stamp | None:
        return self._known[path][0] if path in self._known else None

    def _count(self, files: Mapping[Path, Stamp]) -> None:
        smallest_first = sorted(files, key=files.__getitem__)
        for number, answer in enumerate(_answers("summary", [[path] for path in smallest_first])):
            self._known[smallest_first[number]] = files[smallest_first[number]], answer


def _answers(reading: str, jobs: Sequence[Sequence[Path]]) -> Iterator[dict[str, Any]]:
    """One for each job, as it is done. If the process dies, the job that it was at gets a problem and is the last."""
    # -P, or a learner's `kafka.py` in Jupyter's folder would be imported in place of the library.
    command = [sys.executable, "-P", "-m", "kafka_lab.server.summaries", reading]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        assert process.stdin and process.stdout
        for paths in jobs:
            print(json.dumps(list(map(str, paths))), file=process.stdin)
            if not (line := process.stdout.readline()).endswith("\n"):
                names = " and ".join(path.name for path in paths)
                yield {"problem": f"Reading {names} failed with status {process.wait()}. Jupyter's log may say why."}
                return
            yield json.loads(line)
