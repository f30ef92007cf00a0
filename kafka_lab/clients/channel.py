"""A worker's pipe to its run. A write is complete before the worker goes on, so a SIGKILL loses no evidence."""

import json
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from kafka_lab.history.encoding import to_dict
from kafka_lab.history.events import ClientNotice, Event, NoticeKind, WorkerChanged, WorkerEvent
from kafka_lab.history.participants import ANYONE

NOTICE_INTERVAL = 1.0


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.worker = ANYONE
        self.on_event: Callable[[Event], None] = lambda event: None
        self._pipe = os.fdopen(descriptor, "w", encoding="utf-8")
        self._lock = threading.Lock()
        self._noticed: dict[str, float] = {}

    def emit(self, kind: Callable[..., WorkerEvent | WorkerChanged], /, **fields: Any) -> None:
        event = kind(t=time.monotonic(), worker=self.worker, **fields)
        self._write(to_dict(event))
        self.on_event(event)

    def notice(self, kind: NoticeKind, text: str) -> None:
        """A client can run into the same thing thousands of times a second, so repeats are thinned out."""
        now = time.monotonic()
        if now - self._noticed.get(kind, -NOTICE_INTERVAL) >= NOTICE_INTERVAL:
            self._noticed[kind] = now
            self.emit(ClientNotice, kind=kind, text=text)

    def signal(self, name: str, /, **fields: object) -> None:
        self._write({"signal": name, **fields})

    def _write(self, message: dict[str, Any]) -> None:
        with self._lock:
            try:
                self._pipe.write(json.dumps(message) + "\n")
                self._pipe.flush()
            except BrokenPipeError:
                os._exit(0)
