"""Collects what one thread displays and prints, while the kernel's other threads go on as usual."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from IPython.core.getipython import get_ipython

from kafka_lab.views.cell_output import Bundle


class Captured:
    def __init__(self) -> None:
        self.printed = ""
        self.displayed: dict[object, Bundle] = {}
        """In order, by display id where there is one."""

    @contextmanager
    def from_this_thread(self) -> Iterator[None]:
        with ExitStack() as undo:
            for name in ("stdout", "stderr"):
                setattr(sys, name, stream := _Stream(name, self))
                undo.callback(stream.remove)
            publisher = getattr(get_ipython(), "display_pub", None)
            if publisher and hasattr(publisher, "register_hook"):  # A kernel's hooks belong to the calling thread.
                publisher.register_hook(self._keep)
                undo.callback(publisher.unregister_hook, self._keep)
            yield

    def _keep(self, message: dict[str, Any]) -> dict[str, Any] | None:
        """Returns a message that is about an output from before, which the kernel then sends."""
        kind, content = message["msg_type"], message["content"]
        if kind == "clear_output":
            self.printed, self.displayed = "", {}
            return None
        id = content["transient"].get("display_id", object())
        if kind == "update_display_data" and id not in self.displayed:
            return message
        self.displayed[id] = content["data"]
        return None


class _Stream:
    def __init__(self, name: str, captured: Captured) -> None:
        self._name, self._captured = name, captured
        self._stream: TextIO = getattr(sys, name)
        self._thread: threading.Thread | None = threading.current_thread()

    def write(self, text: str) -> int:
        if threading.current_thread() is not self._thread:
            return self._stream.write(text)
        self._captured.printed += text
        return len(text)

    def remove(self) -> None:
        """If another stream has been put over this one, this one stays, and passes everything on."""
        self._thread = None
        if getattr(sys, self._name) is self:
            setattr(sys, self._name, self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
