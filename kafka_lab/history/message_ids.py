"""A message's value is JSON with its number, so that any Kafka tool can check the lab's count.

An app may put that value inside an envelope. Workers, segment files and the RabbitMQ proxy all find the number here.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

END_MARKER = b'{"end": true}'
"""A queue has no end offset, so the lab publishes this behind the last message. No app sees it."""
ID_HEADER = "lab-id"
"""Names the message in a value that has other numbers under `id` too. Only the sending worker can tell them apart."""

Headers = Mapping[str, Any] | Iterable[tuple[str, Any]] | None
Path = tuple[str | int, ...]

_BARE = re.compile(rb'\{"id": (0|[1-9]\d{0,17})(?:, "padding": "x*")?\}')
_OPENING = re.compile(r'\{\s*"|"\{')
_LONGEST_KEY = 80


def value_of(id: int, size: int = 0) -> bytes:
    """`{"id": 17}`, padded with a second field when it has to fill `size` bytes."""
    bare = json.dumps({"id": id})
    room = size - len(bare) - len(', "padding": ""')
    return (json.dumps({"id": id, "padding": "x" * room}) if room > 0 else bare).encode()


def id_of(value: bytes | str | None, headers: Headers = None) -> int | None:
    """None for a value with no id, and for one with several that its headers do not choose among."""
    ids = set(ids_in(value).values())
    if len(ids) > 1:
        named = dict(headers or ()).get(ID_HEADER)
        ids = {id for id in ids if named in (str(id), str(id).encode())}
    return ids.pop() if ids else None


def ids_in(value: bytes | str | None) -> dict[Path, int]:
    """Each whole number under the name `id`, by its place in the value.

    It looks into objects, lists, JSON inside a string, base64, and JSON that has other bytes around it.
    """
    data = as_bytes(value)
    if bare := _BARE.fullmatch(data):
        return {(0, "id"): int(bare[1])}
    try:
        return dict(_ids_in_text(data.decode(errors="replace"), ()))
    except RecursionError:
        return {}


def key_text(key: object) -> str:
    """A key as histories hold it: empty for none, and a long one cut short with a checksum that keeps it distinct."""
    data = as_bytes(key)
    text = data.decode(errors="backslashreplace")
    return text if len(text) <= _LONGEST_KEY else f"{text[: _LONGEST_KEY // 2]}... ({zlib.crc32(data):08x})"


def as_bytes(data: object) -> bytes:
    """Empty for None, and for a type that a client would refuse."""
    if isinstance(data, str):
        return data.encode(errors="replace")
    return bytes(data) if isinstance(data, bytes | bytearray | memoryview) else b""


def _ids_in_text(text: str, path: Path) -> Iterator[tuple[Path, int]]:
    if text.startswith(("eyJ", "W3s")):  # How base64 spells {" and [{
        with suppress(ValueError):
            text = base64.b64decode(text, validate=True).decode(errors="replace")
    decoder, position, number = json.JSONDecoder(), 0, 0
    while opening := _OPENING.search(text, position):
        try:
            document, position = decoder.raw_decode(text, opening.start())
        except ValueError:
            position = opening.start() + 1
        else:
            yield from _ids_in_json(document, (*path, number))
            number += 1


def _ids_in_json(node: object, path: Path) -> Iterator[tuple[Path, int]]:
    if isinstance(node, str):
        yield from _ids_in_text(node, path)
    elif isinstance(node, list):
        for index, item in enumerate(node):
            yield from _ids_in_json(item, (*path, index))
    elif isinstance(node, dict):
        for name, item in node.items():
            if name != "id" or type(item) is not int:
                yield from _ids_in_json(item, (*path, name))
            elif "specversion" not in node:  # The id of a CloudEvent is its own.
                yield (*path, name), item
