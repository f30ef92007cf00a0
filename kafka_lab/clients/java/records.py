"""Java's records as confluent-kafka's own Message, and the arguments of `produce` as a Java record."""

import operator
from typing import Any

import jpype
from confluent_kafka import TIMESTAMP_CREATE_TIME, TIMESTAMP_LOG_APPEND_TIME, TIMESTAMP_NOT_AVAILABLE, Message

from kafka_lab.clients.java.jvm import kafka

_TIMESTAMP_TYPES = {-1: TIMESTAMP_NOT_AVAILABLE, 0: TIMESTAMP_CREATE_TIME, 1: TIMESTAMP_LOG_APPEND_TIME}


def message_of(record: Any) -> Message:
    headers: Any = [(str(header.key()), _from_java(header.value())) for header in record.headers().toArray()]
    epoch, deliveries = record.leaderEpoch(), record.deliveryCount()
    return Message(
        topic=str(record.topic()),
        partition=int(record.partition()),
        offset=int(record.offset()),
        key=_from_java(record.key()),
        value=_from_java(record.value()),
        headers=headers or None,
        timestamp=(_TIMESTAMP_TYPES[int(record.timestampType().id)], int(record.timestamp())),
        leader_epoch=int(epoch.get()) if epoch.isPresent() else -1,
        delivery_count=int(deliveries.get()) if deliveries.isPresent() else 0,
    )


def record_of(topic: str, value: Any, key: Any, partition: int, timestamp: int, headers: Any) -> Any:
    number = None if operator.index(partition) < 0 else jpype.JClass("java.lang.Integer").valueOf(partition)
    time = jpype.JClass("java.lang.Long").valueOf(timestamp) if operator.index(timestamp) else None
    record = kafka("clients.producer.ProducerRecord")(topic, number, time, _array(key), _array(value))
    for name, data in headers.items() if isinstance(headers, dict) else headers or ():
        record.headers().add(name.decode() if isinstance(name, bytes) else name, _array(data))
    return record


def bytes_of(data: object) -> bytes | None:
    if data is None or isinstance(data, bytes):
        return data
    if isinstance(data, str):
        return data.encode()
    if isinstance(data, bytearray | memoryview):
        return bytes(data)
    raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")


def _array(data: object) -> Any:
    return None if data is None else jpype.JArray(jpype.JByte)(bytes_of(data))


def _from_java(array: Any) -> bytes | None:
    return None if array is None else bytes(array)
