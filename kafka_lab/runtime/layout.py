"""Which nodes there are, and where a cluster keeps its files."""

from pathlib import Path

from kafka_lab.history import events
from kafka_lab.runtime import directories

BROKERS, CONTROLLER = events.BROKERS, events.CONTROLLER
NODES = (*BROKERS, CONTROLLER)
HOST = "127.0.0.1"


def name_of(node: int) -> str:
    return "the controller" if node == CONTROLLER else f"broker {node}"


def folder() -> Path:
    """Holds the supervisor's token, so nobody else may enter, whatever the home allows."""
    path = directories.home() / "cluster"
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def end_of_log(path: Path, lines: int = 12) -> str:
    """The last lines that say something: a Java stack's frames, or routine news, would crowd out an error."""
    text = path.read_text(encoding="utf-8", errors="replace")
    telling = [line for line in text.splitlines() if line and not line.startswith("\t") and " INFO " not in line[:20]]
    return "\n".join(line[:400] for line in telling[-lines:])
