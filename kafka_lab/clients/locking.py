"""Makes the threads that share a consumer take turns.

Neither client lets two threads in at once. KafkaConsumer refuses the second. confluent-kafka makes it wait, but in no
order, so a loop that polls without a break can keep another thread's commit waiting for ever.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any


class Locked:
    """An object's methods behind a lock that is fair, and that a rebalance callback can take again."""

    def __init__(self, real: Any) -> None:
        self._real = real
        self._lock, self._next_in_line = threading.Lock(), threading.Lock()
        self._owner: threading.Thread | None = None

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, getattr(self._real, name))

    def _call(self, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if self._owner is threading.current_thread():
            return method(*arguments, **options)
        with self._next_in_line:  # The thread that had the last turn cannot pass one that waits here.
            self._lock.acquire()
        self._owner = threading.current_thread()
        try:
            return method(*arguments, **options)
        finally:
            self._owner = None
            self._lock.release()
