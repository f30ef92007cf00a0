"""Where the app's time goes: into a call that the lab gave it, or elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kafka_lab.clients.channel import Channel

BLOCKED_AFTER = 0.5


class Stop(KeyboardInterrupt):
    """Ends a consumer app's endless loop from inside its poll, as Ctrl-C would."""


class Activity:
    def __init__(self, channel: Channel) -> None:
        self.asked_to_stop = False
        self.stopping = threading.Event()
        """Set once a poll is to raise Stop."""
        self.polling_thread = threading.main_thread()
        self._channel = channel
        self._calls: dict[object, tuple[str, float]] = {}
        self._last_call = time.monotonic()
        self._reported: object = None

    def before_poll(self) -> None:
        """An app may go on polling while it handles the Stop, as one does that waits for its last job."""
        self.polling_thread = threading.current_thread()
        if self.stopping.is_set() and not isinstance(sys.exception(), Stop):
            raise Stop

    @contextmanager
    def inside(self, call: str = "") -> Iterator[None]:
        """Give a name to a call that waits for a broker, and none to one in which the app is meant to rest."""
        token = object()
        self._calls[token] = (call, time.monotonic())
        try:
            yield
        finally:
            self._last_call = time.monotonic()
            del self._calls[token]

    @property
    def absent_for(self) -> float:
        return 0 if self._calls else time.monotonic() - self._last_call

    @property
    def waiting_for_a_broker(self) -> bool:
        return any(name.endswith("()") for name, _ in list(self._calls.values()))

    def running(self, call: str) -> bool:
        return any(name == call for name, _ in list(self._calls.values()))

    def blocked_in(self) -> str:
        """The call that has been waiting for a broker for a while. The first look at each leaves a notice."""
        for token, (call, since) in list(self._calls.items()):
            if call.endswith("()") and time.monotonic() - since > BLOCKED_AFTER:
                if token is not self._reported:
                    self._reported = token
                    self._channel.notice("blocked", f"is blocked in {call}")
                return call
        return ""
