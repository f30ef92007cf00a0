"""KafkaShareConsumer behind the methods of confluent-kafka's ShareConsumer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jpype
from confluent_kafka import (
    AcknowledgeType,
    ConcurrentModificationException,
    IllegalStateException,
    KafkaException,
    Message,
    TopicPartition,
)

from kafka_lab.clients.context import Context
from kafka_lab.clients.java.client import JavaClient, message_of
from kafka_lab.clients.java.jvm import duration, error_of, java_list, kafka, properties, within

CommitCallback = Callable[[dict[TopicPartition, set[int]], KafkaException | None], object]

_MISUSES: dict[str, type[Exception]] = {
    "IllegalStateException": IllegalStateException,
    "ConcurrentModificationException": ConcurrentModificationException,
    "IllegalArgumentException": ValueError,
}


class JavaShareConsumer(JavaClient):
    """Neither client's share consumer is thread-safe."""

    def __init__(self, context: Context) -> None:
        self._context, job = context, context.job
        settings = {"group.id": job.group, "share.acknowledgement.mode": "explicit", "max.poll.records": job.batch}
        settings |= {key: value for key, value in job.consumer.items() if key != "auto.offset.reset"}
        raw = kafka("common.serialization.ByteArrayDeserializer")
        self._raised: list[BaseException] = []
        with self._calling():
            self._real = kafka("clients.consumer.KafkaShareConsumer")(properties(context, settings), raw(), raw())

    def subscribe(self, topics: list[str]) -> None:
        with self._calling():
            self._real.subscribe(java_list(topics))

    def unsubscribe(self) -> None:
        with self._calling():
            self._real.unsubscribe()

    def subscription(self) -> list[str]:
        with self._calling():
            return [str(topic) for topic in self._real.subscription()]

    def poll(self, timeout: float) -> list[Message]:
        with self._calling():
            return [message_of(record) for record in self._real.poll(duration(timeout))]

    def acknowledge_offset(self, topic: str, partition: int, offset: int, ack_type: AcknowledgeType) -> None:
        """Java's own method of this shape is only for a record that could not be deserialized."""
        answer = kafka("clients.consumer.AcknowledgeType").valueOf(AcknowledgeType(ack_type).name)
        with self._calling():
            record = kafka("clients.consumer.ConsumerRecord")(topic, partition, offset, None, None)
            self._real.acknowledge(record, answer)

    def commit_sync(self, timeout: float) -> dict[TopicPartition, KafkaException | None]:
        with self._calling():
            outcomes = self._real.commitSync(*within(timeout))
        return {_partition(where): _exception(error.orElse(None)) for where, error in outcomes.items()}

    def commit_async(self) -> None:
        with self._calling():
            self._real.commitAsync()

    def set_acknowledgement_commit_callback(self, callback: CommitCallback | None) -> None:
        if callback is not None and not callable(callback):
            raise TypeError("callback must be callable or None")
        interface = kafka("clients.consumer.AcknowledgementCommitCallback")
        proxy = callback and jpype.JProxy(interface, dict={"onComplete": partial(self._call_back, callback)})
        with self._calling():
            self._real.setAcknowledgementCommitCallback(proxy)

    def close(self) -> None:
        with self._calling():
            self._real.close()

    def _call_back(self, callback: CommitCallback, offsets: Any, exception: Any) -> None:
        try:
            callback({_partition(where): set(map(int, each)) for where, each in offsets.items()}, _exception(exception))
        except BaseException as raised:  # Java would only log it.
            self._raised.append(raised)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            yield
        except jpype.JException as exception:
            misuse = _MISUSES.get(str(exception.getClass().getSimpleName()))
            raise misuse(str(exception.getMessage())) if misuse else KafkaException(error_of(exception)) from None
        if self._raised:
            raise self._raised.pop(0)


def _partition(partition: Any) -> TopicPartition:
    return TopicPartition(str(partition.topic()), int(partition.partition()))


def _exception(exception: Any) -> KafkaException | None:
    return None if exception is None else KafkaException(error_of(exception))
