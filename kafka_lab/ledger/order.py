"""Which messages were first processed after a later one that they should have come before."""

from collections.abc import Iterable

from kafka_lab.ledger.message import MessageRecord


class Order:
    def __init__(self, by_key: bool) -> None:
        self._by_key = by_key
        self._scopes: dict[MessageRecord, object] = {}
        """The messages in the order of their first processing, each with what it is compared within."""
        self._newest: dict[object, int] = {}

    def add(self, message: MessageRecord) -> None:
        """For a message that has just been processed for the first time."""
        scope = self._scopes[message] = self._scope(message)
        newest = self._newest.get(scope, -1)
        message.overtaken_by = newest if newest > message.id else None
        self._newest[scope] = max(newest, message.id)

    def revise(self, stored: Iterable[MessageRecord]) -> list[int]:
        """The lab can read a record, and so its key, after the consumer has. Returns the messages to judge again."""
        if all(self._scopes[message] == self._scope(message) for message in stored if message in self._scopes):
            return []
        self._newest.clear()
        for message in list(self._scopes):
            self.add(message)
        return [message.id for message in self._scopes]

    def _scope(self, message: MessageRecord) -> object:
        """Kafka promises order to one producer within one partition, which is all that a keyless message can ask."""
        if not self._by_key:
            return None
        first = message.processed[0]
        return message.key_at(first) or (first.partition, message.sent.worker.slot)
