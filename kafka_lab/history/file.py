"""The history file: JSON Lines, a format number first and then one event a line."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import BROKERS
from kafka_lab.history.encoding import to_json
from kafka_lab.history.events import BY_TAG, Event, RunStarted

FORMAT = 1
MARK = "kafka-lab-history"


class HistoryWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("x", encoding="utf-8")
        self._file.write(json.dumps({MARK: FORMAT}) + "\n")

    def append(self, event: Event) -> None:
        self._file.write(to_json(event) + "\n")

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def read_history(path: Path) -> list[Event]:
    """The events of a saved run. A last line that was cut off is dropped, and damage anywhere else is refused."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            _check_format(path, file.readline(1000))
            lines = [(number, line) for number, line in enumerate(file, 2) if line.strip()]
    except OSError as error:
        raise BadInput(f"Cannot read the history {path}: {error.strerror}.") from None
    events = []
    for number, line in lines:
        try:
            data = json.loads(line)
            tag = data.pop("event")
            events.append(_validator(tag).validate_python(_with_broker(data) if tag == "Began" else data))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            if number != lines[-1][0]:
                raise BadInput(f"{path}, line {number}: this is not an event. The history is damaged.") from None
    if not events or not isinstance(events[0], RunStarted) or "main" not in events[0].topics:
        raise BadInput(f"{path} holds no run: it lacks the event that begins one.")
    if events[0].broker not in BROKERS:
        raise BadInput(f"{path} holds a run on a broker that this kafka-lab does not know. Upgrade kafka-lab.")
    return events


def _with_broker(started: dict[str, Any]) -> dict[str, Any]:
    """A history that names no broker and no cluster was made on one of these two."""
    if started.get("client") == "pika":
        return {"broker": "rabbitmq", "cluster": {"brokers": [1]}} | started
    return {"broker": "kafka", "cluster": {"brokers": [1, 2, 3], "controller": 100}} | started


@cache
def _validator(tag: str) -> TypeAdapter[Any]:
    return TypeAdapter(BY_TAG[tag])


def _check_format(path: Path, first_line: str) -> None:
    try:
        format = int(json.loads(first_line)[MARK])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise BadInput(f"{path} is not a kafka-lab history. A run's report gives the path of its own.") from None
    if format > FORMAT:
        raise BadInput(f"{path} has history format {format}, and this kafka-lab reads {FORMAT}. Upgrade kafka-lab.")
