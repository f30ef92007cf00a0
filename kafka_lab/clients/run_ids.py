"""Tells which of the run's messages a value is, and ends the run with an error where that cannot be told.

A count of such values would be wrong: the lab would call a message lost that is in the log.
"""

import os
import traceback
from collections.abc import Mapping
from functools import cache
from typing import Any, NoReturn

from kafka_lab.clients import own_code
from kafka_lab.clients.context import Context
from kafka_lab.history.message_ids import ID_HEADER, Headers, Path, as_bytes, id_of, ids_in
from kafka_lab.text import listing

_ADVICE = 'Send each message in a record of its own, with its {"id": ...} in the JSON. An envelope around it is fine.'
_chosen: dict[bytes, int] = {}
"""The id of each value with several that this worker has sent or read. The app may send it again, or report it."""


class RunIds:
    """The ids that the run's sources have handed out. Workers share them in a file, with one byte for each id."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._file = os.open(f"{context.job.database}-ids", os.O_RDWR | os.O_CREAT, 0o600)
        self._foreign: set[Path] = set()
        """Places in a value that have held a number which was no message's, and so belong to the envelope."""

    def add(self, id: int) -> None:
        os.pwrite(self._file, b"\1", id)

    def __contains__(self, id: int) -> bool:
        return 0 <= id < 2**31 and os.pread(self._file, 1, id) == b"\1"

    def identify(self, value: bytes | str, call: str) -> int:
        """The id of a value that the app is about to send."""
        found = ids_in(value)
        several = len(set(found.values())) > 1
        if several and as_bytes(value) in _chosen:
            return _chosen[as_bytes(value)]
        if several:
            self._foreign |= {path for path, id in found.items() if id not in self}
        ours = {id for path, id in found.items() if id in self and not (several and path in self._foreign)}
        if len(ours) != 1:
            self.refuse(value, call)
        id = ours.pop()
        if several:
            _chosen[as_bytes(value)] = id
        return id

    def refuse(self, value: bytes | str, call: str) -> NoReturn:
        """Tells the run first, since the app may catch the exception and carry on."""
        ours = sorted({id for id in ids_in(value).values() if id in self})
        faults = {0: "no id of a message of this run", 1: "another id beside the message's"}
        fault = faults.get(len(ours), f"the ids of several messages ({listing(ours, most=5)})")
        shown = f"{value[:80]!r}..." if len(value) > 80 else repr(value)
        error = ValueError(f"{call} got a value with {fault}, which the lab cannot count: {shown}. {_ADVICE}")
        frames = [frame for frame in traceback.extract_stack() if own_code.is_own(frame.filename)]
        self._context.signal("raised", kind="bug", summary=str(error), **own_code.error_report(error, frames))
        raise error


ids_of_run = cache(RunIds)
"""One for each worker."""


def known_id(value: bytes | str | None, headers: Headers = None) -> int | None:
    """The id of a value that the app has sent before or has been handed."""
    if (id := id_of(value)) is not None or value is None:
        return id
    if (id := id_of(value, headers)) is not None:
        _chosen[as_bytes(value)] = id
    return _chosen.get(as_bytes(value))


def with_id_header(value: bytes | str | None, headers: Any) -> Any:
    """The app's headers, and for a value with several ids one more that names the message."""
    if not _chosen or value is None or (id := _chosen.get(as_bytes(value))) is None:
        return headers
    if isinstance(headers, Mapping) or not headers:
        return {**(headers or {}), ID_HEADER: str(id)}
    return [*(header for header in headers if header[0] != ID_HEADER), (ID_HEADER, str(id))]
