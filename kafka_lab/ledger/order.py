"""Which messages were first processed after a later one that they should have come before."""

from collections.abc import Iterable

from kafka_lab.ledger import events as ev
from kafka_lab.ledger.trail import Trail


class Order:
    def __init__(self, by_key: bool) -> None:
        self._by_key = by_key
        self._scopes: dict[Trail, object] = {}
        """The messages in the order of their first processing, each with what it is compared within."""
        self._newest: dict[object, int] = {}

    def add(self, trail: Trail) -> None:
        """For a message that has just been processed for the first time."""
        scope = self._scopes[trail] = self._scope(trail)
        newest = self._newest.get(scope, -1)
        trail.overtaken_by = newest if newest > trail.id else None
        self._newest[scope] = max(newest, trail.id)

    def revise(self, stored: Iterable[Trail]) -> list[int]:
        """The lab can read a record, and so its key, after the consumer has. Returns the messages to judge again."""
        if all(self._scopes[trail] == self._scope(trail) for trail in stored if trail in self._scopes):
            return []
        self._newest.clear()
        for trail in list(self._scopes):
            self.add(trail)
        return [trail.id for trail in self._scopes]

    def _scope(self, trail: Trail) -> object:
        """Kafka promises order to one producer within one partition, which is all that a keyless message can ask."""
        if not self._by_key:
            return None
        first = trail.processed[0]
        return trail.key_at(first) or (first.partition, ev.seat_of(trail.sent.worker))
