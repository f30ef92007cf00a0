"""An event as one line of JSON, in a history file and between the lab's processes."""

import json
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from kafka_lab.history.events import BY_TAG, Event, Record
from kafka_lab.history.participants import parse_id

_TAGS = {kind: tag for tag, kind in BY_TAG.items()}


@cache
def _defaults(tag: str) -> dict[str, Any]:
    return {field.name: field.default for field in fields(BY_TAG[tag])}


def to_dict(event: Event) -> dict[str, Any]:
    """Fields at their default are left out."""
    tag = _TAGS[type(event)]
    data: dict[str, Any] = {"event": tag}
    for name, default in _defaults(tag).items():
        value = getattr(event, name)
        if default is MISSING or value != default:
            data[name] = value
    return data


def to_json(event: Event) -> str:
    return json.dumps(to_dict(event), separators=(",", ":"), default=vars)


def from_dict(data: dict[str, Any]) -> Event:
    """For what the lab's own processes send. A stored history is validated as well: see `file.read_history`."""
    values: dict[str, Any] = {name: tuple(value) if type(value) is list else value for name, value in data.items()}
    kind = BY_TAG[values.pop("event")]
    if "worker" in values:
        values["worker"] = parse_id(values["worker"])
    if "records" in values:
        values["records"] = tuple(Record(*record) for record in values["records"])
    return kind(**values)
