"""The JVM inside a worker, and the values that cross between Java and Python."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import jpype
from confluent_kafka import KafkaError, KafkaException

from kafka_lab.clients.context import Context
from kafka_lab.runtime import jars, java

_WRAPPERS = ("KafkaException", "ExecutionException")
_CODES = {
    "IllegalStateException": KafkaError._STATE,
    "IllegalArgumentException": KafkaError._INVALID_ARG,
    "BufferExhaustedException": KafkaError._QUEUE_FULL,
    "NetworkException": KafkaError._TRANSPORT,
    "ProducerFencedException": KafkaError._FENCED,
    "InvalidProducerEpochException": KafkaError._FENCED,
    "CommitFailedException": KafkaError.UNKNOWN_MEMBER_ID,
    "NoOffsetForPartitionException": KafkaError._AUTO_OFFSET_RESET,
    "OffsetOutOfRangeException": KafkaError._AUTO_OFFSET_RESET,
}


def start(cache_flag: str = "") -> None:
    class_path = jars.fetch("client")
    flags = [*java.FLAGS, "-Xmx512m", "-Xss2m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
    if cache_flag:
        flags.append(cache_flag)
    elif (class_cache := java.clients_class_cache(class_path)) and class_cache.exists():
        flags.append(f"-XX:AOTCache={class_cache}")
    jpype.startJVM(*flags, jvmpath=str(java.library()), classpath=[str(jar) for jar in class_path])


@cache
def kafka(name: str) -> Any:
    return jpype.JClass(f"org.apache.kafka.{name}")


def properties(context: Context, settings: Mapping[str, object]) -> Any:
    common = {
        "bootstrap.servers": context.job.bootstrap_servers,
        "client.id": context.job.worker,
        "metric.reporters": "",
        "enable.metrics.push": "false",
    }
    result = jpype.JClass("java.util.Properties")()
    for key, value in {**common, **settings}.items():
        result.put(key, str(value))
    return result


def duration(seconds: float) -> Any:
    return jpype.JClass("java.time.Duration").ofMillis(int(seconds * 1000))


def within(timeout: float) -> tuple[Any, ...]:
    """The last argument of a call that can time out. With none, Java applies default.api.timeout.ms."""
    return () if timeout < 0 else (duration(timeout),)


def java_list(items: list[Any]) -> Any:
    return jpype.JClass("java.util.ArrayList")(items)


def java_map(items: dict[Any, Any]) -> Any:
    return jpype.JClass("java.util.HashMap")(items)


def error_of(exception: Any, timed_out: int = KafkaError._TIMED_OUT) -> KafkaError:
    """Java has one exception for a call that timed out and for a record that did. librdkafka has two codes."""
    while str(exception.getClass().getSimpleName()) in _WRAPPERS and exception.getCause():
        exception = exception.getCause()
    name = str(exception.getClass().getSimpleName())
    code = timed_out if name == "TimeoutException" else _CODES.get(name)
    code = code or int(kafka("common.protocol.Errors").forException(exception).code())
    retriable = isinstance(exception, kafka("common.errors.RetriableException"))
    return KafkaError(code, f"{name}: {exception.getMessage()}", fatal=code == KafkaError._FENCED, retriable=retriable)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except jpype.JException as exception:
        raise KafkaException(error_of(exception)) from None


def lacks(call: str, advice: str = "") -> NotImplementedError:
    return NotImplementedError(f"The Java client has no {call}. Only librdkafka does. {advice}".strip())
