"""The runs panel's routes. A run is named by its history's file name, or by its path in Jupyter's file browser."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runner import histories
from kafka_lab.server import history_reader
from kafka_lab.server.handler import Handler, NotFound, Routes
from kafka_lab.supervisor import client as supervisor

_summaries = history_reader.Summaries()


class RunsHandler(Handler):
    def read(self) -> dict[str, object]:
        limit, most = self.get_argument("limit", "20"), histories.MOST_FILES
        if limit not in map(str, range(1, most + 1)):
            raise BadInput(f"limit must be a whole number from 1 to {most}, not {limit}.")
        kept, stamps = histories.kept(), {}
        for path in kept[: int(limit)]:
            with suppress(FileNotFoundError):  # Another process has just deleted it.
                stamps[path] = (stat := path.stat()).st_size, stat.st_mtime
        playing = _playing(kept)
        counted = _summaries.of({path: stamp for path, stamp in stamps.items() if path != playing})
        runs = [
            {"name": path.name, "path": str(path), "modified": modified, "playing": path == playing}
            | counted.get(path, {})
            for path, (_, modified) in stamps.items()
        ]
        return {"runs": runs, "total": len(kept)}


class RunHandler(Handler):
    def remove(self, name: str) -> None:
        if (path := _history(name)) == _playing(histories.kept()):
            raise LabError("That run is still playing. Let it finish first.")
        path.unlink(missing_ok=True)


class ComparisonHandler(Handler):
    def read(self, first: str, second: str) -> object:
        return history_reader.read("comparison", _history(first), _history(second))


class ReplayHandler(Handler):
    def read(self, name: str) -> object:
        return history_reader.read("replay", _history(name))


class FileReplayHandler(Handler):
    def read(self) -> object:
        name = self.get_argument("path", "", strip=False)
        if not (path := Path(os.path.realpath(self.root / name))).is_relative_to(self.root):
            raise BadInput(f"{name!r} is outside the folder that Jupyter serves.")
        hidden = any(part.startswith(".") for part in path.relative_to(self.root).parts)
        # Path.is_file raises for a name that is too long.
        if (hidden and not self.contents_manager.allow_hidden) or not os.path.isfile(path):  # noqa: PTH113
            raise NotFound(f"Jupyter's file browser has no file {name!r}.")
        return history_reader.read("replay", path)


ROUTES: Routes = [
    ("runs", RunsHandler),
    ("runs/([^/]+)", RunHandler),
    ("runs/([^/]+)/replay", ReplayHandler),
    ("runs/([^/]+)/against/([^/]+)", ComparisonHandler),
    ("replay", FileReplayHandler),
]


def _history(name: str) -> Path:
    """The name is only ever compared, so it cannot lead anywhere else."""
    for path in histories.kept():
        if path.name == name:
            return path
    raise NotFound(f"This lab has no run called {name}. It may have been deleted.")


def _playing(kept: Sequence[Path]) -> Path | None:
    """Only the run that holds the cluster writes a history, so it is the newest, and has no end yet."""
    if not kept or not supervisor.status()["holder"]:
        return None
    with suppress(FileNotFoundError), kept[0].open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 5000, 0))
        if b'{"event":"Ended"' not in file.read():
            return kept[0]
    return None
