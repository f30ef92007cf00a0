"""The member of a share group that an app is given, on either client. It must acknowledge every message."""

from collections.abc import Callable
from typing import Any

from confluent_kafka import AcknowledgeType, Messages

from kafka_lab.clients.consumer import POLL_SLICE_S
from kafka_lab.clients.context import Context
from kafka_lab.clients.handler import event_fields
from kafka_lab.clients.source import is_poison
from kafka_lab.clients.wrapper import ClientWrapper, check_subscription, slices
from kafka_lab.history.events import Acknowledged, Received

COMMIT_TIMEOUT_S = 60


class MessageList(list[Any], Messages):
    """What a poll returns: confluent-kafka's Messages, and also a list."""

    def records(self) -> list[Any]:
        return list(self)

    def count(self) -> int:  # type: ignore[override]  # A list's counts one value.
        return len(self)

    def is_empty(self) -> bool:
        return not self

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return MessageList(found) if isinstance(index, slice) else found


class ShareConsumer(ClientWrapper):
    def __init__(self, context: Context, real: Any) -> None:
        super().__init__(context, real)
        self.joined = self.idle = False
        self.positions: list[tuple[int, int]] = []
        self._batch: dict[tuple[str, int, int], dict[str, Any]] = {}
        real.subscribe([context.job.reads])

    def subscribe(self, topics: list[str]) -> None:
        if topics == []:
            self.unsubscribe()
        else:
            check_subscription(self._context.job, topics, patterns=False)
            self._real.subscribe([self._context.job.reads])

    def unsubscribe(self) -> None:
        self._forward("unsubscribe")
        self.joined = False
        self._context.notice("unsubscribed", "unsubscribed, and left its share group")

    def subscription(self) -> list[str]:
        return list(self._real.subscription())

    def poll(self, timeout: float | None = -1) -> MessageList:
        for wait in slices(timeout, POLL_SLICE_S):
            if messages := self._poll(wait):
                return messages
        return MessageList()

    def acknowledge(self, message: Any, ack_type: AcknowledgeType = AcknowledgeType.ACCEPT) -> None:
        if not callable(getattr(message, "offset", None)):
            raise TypeError(f"acknowledge() takes one message from the consumer, not {type(message).__name__}.")
        self.acknowledge_offset(message.topic(), message.partition(), message.offset(), ack_type)

    def acknowledge_offset(
        self, topic: str, partition: int, offset: int, ack_type: AcknowledgeType = AcknowledgeType.ACCEPT
    ) -> None:
        self._real.acknowledge_offset(topic, partition, offset, ack_type)
        if record := self._batch.get((topic, partition, offset)):
            self._context.emit(Acknowledged, answer=AcknowledgeType(ack_type).name.lower(), **record)

    def commit_sync(self, timeout: float | None = COMMIT_TIMEOUT_S) -> Any:
        return self._forward("commit_sync", COMMIT_TIMEOUT_S if timeout is None else timeout)

    def commit_async(self) -> None:
        self._forward("commit_async")

    def set_acknowledgement_commit_callback(self, callback: Callable[[Any, Any], object] | None) -> None:
        self._real.set_acknowledgement_commit_callback(callback)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._forward("close")

    def _poll(self, timeout: float) -> MessageList:
        context = self._context
        context.activity.before_poll()
        with context.activity.inside():
            messages = MessageList(message for message in self._real.poll(timeout) if not message.error())
        self.joined, self.idle = True, not messages
        context.tracker.read_poison |= any(is_poison(message.value()) for message in messages)
        records = [record for message in messages if (record := event_fields(message))]
        self._batch = {(record["topic"], record["partition"], record["offset"]): record for record in records}
        for record in records:
            context.emit(Received, **record)
        context.faults.note_batch([record["id"] for record in records])
        return messages
