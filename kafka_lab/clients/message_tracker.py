"""What an app has been handed and has not finished with. A run waits for that before it counts anything as lost."""

import gc
import operator
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from confluent_kafka import Message

from kafka_lab.history.events import Acknowledged, CommitCalled, Event, Produced, Received, Sent

LAB_THREAD = "kafka-lab"
_MAX_REPORTED = 100
_GC_INTERVAL_S = 0.5

RecordKey = tuple[int, int, int]
"""A record's id, partition and offset."""


def app_threads() -> list[threading.Thread]:
    """Those that the app started. Python calls a thread of the JVM a dummy."""
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    return [thread for thread in others if not thread.name.startswith((LAB_THREAD, "Dummy-"))]


class MessageTracker:
    """`process` takes a message object, so a consumer can process one while it refers to that or to its value."""

    def __init__(self) -> None:
        self.handed = self.done = 0
        """How many messages the app was handed, and how often it has processed or produced one."""
        self.events = 0
        self.done_at_commit = 0
        self.latest: list[int] = []
        """What a producer app took from its source last."""
        self.unsent: dict[int, None] = {}
        """What a producer app has taken from its source, and not given to its client."""
        self.database: sqlite3.Connection | None = None
        self.commits_asynchronously = False
        self.read_poison = False
        """Whether a consumer has given the app a tombstone, or a value that the lab made undecodable."""
        self.id_at: dict[tuple[str, int, int], int] = {}
        self.origin_of: dict[int, tuple[str, int, int]] = {}
        """The id, and the topic, partition and offset, of each record that the consumer has handed out."""
        self._messages: dict[RecordKey, Any] = {}
        self._last: RecordKey | None = None
        self._collected = 0.0

    def note(self, event: Event) -> None:
        self.events += 1
        self.handed += isinstance(event, Sent | Received)
        if isinstance(event, CommitCalled | Acknowledged):
            self.done_at_commit = self.done
        elif isinstance(event, Received):
            origin = event.position
            self.id_at[origin], self.origin_of[event.id] = event.id, origin
        elif isinstance(event, Sent):
            self.unsent[event.id] = None
        elif isinstance(event, Produced) and event.id in self.unsent:
            del self.unsent[event.id]
            self.done += 1

    def keep(self, record: dict[str, Any], message: object) -> None:
        self._last = _key(record)
        self._messages[self._last] = message

    def processed(self, record: dict[str, Any]) -> None:
        self._messages.pop(_key(record), None)
        self.done += 1

    @property
    def in_transaction(self) -> bool:
        try:
            return bool(self.database and self.database.in_transaction)
        except sqlite3.ProgrammingError:  # The app has closed it.
            return False

    def held_ids(self) -> list[int]:
        """The first few. A producer with no other thread can do nothing while it waits for its source."""
        unsent = list(self.unsent)[:_MAX_REPORTED] if app_threads() else []
        referred_to = list(islice(self._referred_to(), _MAX_REPORTED))
        if referred_to and time.monotonic() - self._collected > _GC_INTERVAL_S:
            gc.collect()  # A caught exception keeps the variables of its frames in a cycle.
            self._collected = time.monotonic()
        return unsent + referred_to

    def in_loop_variable(self) -> bool:
        """All that is held is the newest message, in a local variable, as every `for` loop leaves it."""
        if not self._last or list(self._messages) != [self._last] or app_threads():
            return False
        message = self._messages.get(self._last)
        referrers = gc.get_referrers(message)
        referrers += gc.get_referrers(message.value()) if isinstance(message, Message) else []
        return set(map(id, referrers)) <= {id(self._messages), id(message)}

    def _referred_to(self) -> Iterator[int]:
        """Forgets the others on its way."""
        unused = _references({(0, 0, 0): Message(value=bytes(bytearray(b"unused")))}, (0, 0, 0))
        for key in list(self._messages):
            if all(map(operator.le, _references(self._messages, key), unused)):
                self._messages.pop(key, None)
            else:
                yield key[0]


def _key(record: dict[str, Any]) -> RecordKey:
    return record["id"], record.get("partition", 0), record["offset"]


def _references(messages: dict[RecordKey, Any], key: RecordKey) -> tuple[int, int]:
    """To a message, and to its value. RabbitMQ's message is its value."""
    message = messages.get(key)
    return sys.getrefcount(message), sys.getrefcount(message.value()) if isinstance(message, Message) else 0
