"""The librdkafka clients, through confluent-kafka."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException

from kafka_lab.clients.adapters import KafkaAdapter
from kafka_lab.clients.context import Context
from kafka_lab.clients.producer import Callback

STATISTICS_MS = 25


class CountingProducer(confluent_kafka.Producer):
    """librdkafka has no count of failed or retried records, so this keeps them as a service would have to."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._queued = self._errors = self._retries = 0
        super().__init__(settings | {"statistics.interval.ms": STATISTICS_MS, "stats_cb": self._note})

    def produce(self, *arguments: Any, **options: Any) -> None:
        options["on_delivery"] = partial(self._count, options["on_delivery"])
        super().produce(*arguments, **options)
        self._queued += 1

    def produce_batch(self, topic: str, messages: list[dict[str, Any]], *arguments: Any, **options: Any) -> int:
        for message in messages:
            message["callback"] = partial(self._count, message["callback"])
        queued = super().produce_batch(topic, messages, *arguments, **options)
        self._queued += queued
        return queued

    def counters(self) -> dict[str, int]:
        return {"errors": self._errors, "retries": self._retries}

    def _count(self, on_delivery: Callback, error: KafkaError | None, message: Any) -> None:
        self._errors += error is not None
        on_delivery(error, message)

    def _note(self, statistics: str) -> None:
        """`txmsgs` counts a record each time that it is sent. `txretries` leaves Produce requests out."""
        self._retries = max(self._retries, json.loads(statistics)["txmsgs"] - self._queued)


class LibrdkafkaAdapter(KafkaAdapter):
    def make_producer(self, context: Context, settings: dict[str, str]) -> Any:
        real = (CountingProducer if context.job.metrics else confluent_kafka.Producer)(_common(context) | settings)
        with suppress(KafkaException):  # During an outage it starts cold, as any producer would.
            real.list_topics(context.job.writes or context.job.reads, timeout=1)
        return real

    def make_consumer(self, context: Context) -> Any:
        def on_commit(error: KafkaError | None, _: object) -> None:
            if error and error.code() != KafkaError._NO_OFFSET:
                context.notice("commit-failed", f"could not commit ({error.str()})")

        # The end-of-partition message is the only way to learn a position that lies past a transaction marker.
        own = {"group.id": context.job.group, "enable.partition.eof": True, "on_commit": on_commit}
        return confluent_kafka.Consumer(_common(context) | context.job.consumer | own)

    def make_share_consumer(self, context: Context) -> Any:
        job, refused = context.job, ("auto.offset.reset", "fetch.error.backoff.ms", "fetch.queue.backoff.ms")
        settings = {key: value for key, value in job.consumer.items() if key not in refused}
        own = {"group.id": job.group, "share.acknowledgement.mode": "explicit", "max.poll.records": job.batch}
        return confluent_kafka.ShareConsumer(_common(context) | settings | own)


def _common(context: Context) -> dict[str, Any]:
    return {"bootstrap.servers": context.job.bootstrap_servers, "client.id": context.job.worker, "log_level": 0}
