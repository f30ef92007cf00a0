"""Makes what an app is given, from its worker's job: a client, and the extras that its parameters ask for."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from kafka_lab.clients import database, librdkafka
from kafka_lab.clients.consumer import Consumer
from kafka_lab.clients.context import Context
from kafka_lab.clients.producer import Producer
from kafka_lab.clients.share import ShareConsumer
from kafka_lab.clients.source import Sender
from kafka_lab.history.events import role_of

SAFE_PRODUCER = {"acks": "all", "enable.idempotence": "true", "linger.ms": "0"}
Offers = dict[str, Callable[[], Any]]


class Reader(Protocol):
    """What a worker needs of its consumer. `Status` says what each means."""

    joined: bool
    idle: bool

    @property
    def positions(self) -> list[tuple[int, int]]: ...

    def close(self) -> None: ...


class KafkaOutfit:
    def __init__(self, client: str) -> None:
        self._library: Any = librdkafka
        self._producers: list[Producer] = []
        if client == "java":
            from kafka_lab.clients import java

            java.start()
            self._library = java

    def sender(self, context: Context) -> Sender:
        return self._producer(context, context.job.producer)

    def reader(self, context: Context) -> Reader:
        if context.job.share:
            return ShareConsumer(context, self._library.share_consumer(context))
        return Consumer(context, self._library.consumer(context))

    def offers(self, context: Context) -> Offers:
        job = context.job
        return _common(context) | {
            "topic": lambda: job.reads or job.writes,
            "output_topic": lambda: job.writes,
            "audit_topic": lambda: job.topics["audit"],
            "dead_letter_topic": lambda: job.topics["dead-letters"],
            "producer": lambda: self._producer(
                context, job.producer if role_of(job.worker) == "stage" else SAFE_PRODUCER
            ),
        }

    def counters(self) -> dict[str, int]:
        return self._producers[0].counters() if self._producers else {}

    def _producer(self, context: Context, settings: dict[str, str]) -> Producer:
        self._producers.append(Producer(context, partial(self._library.producer, context, settings), settings))
        return self._producers[-1]


class RabbitMQOutfit:
    def __init__(self) -> None:
        from kafka_lab.clients import rabbitmq

        self.sender, self.reader = rabbitmq.Publisher, rabbitmq.Subscriber

    def offers(self, context: Context) -> Offers:
        from pika import BasicProperties

        job = context.job
        return _common(context) | {
            "queue": lambda: job.topics["main"],
            "properties": lambda: BasicProperties(delivery_mode=2 if job.producer.get("persistent") == "true" else 1),
            "mandatory": lambda: job.producer.get("mandatory") == "true",
            "prefetch": lambda: int(job.consumer.get("prefetch", 0)),
        }

    def counters(self) -> dict[str, int]:
        return {}


ClientAdapter = KafkaOutfit | RabbitMQOutfit


def load(client: str) -> ClientAdapter:
    """Loads that client's library alone, since each worker pays for what it imports."""
    return RabbitMQOutfit() if client == "pika" else KafkaOutfit(client)


def _common(context: Context) -> Offers:
    return {"batch": lambda: context.job.batch, "database": lambda: database.connect(context.job.database)}
