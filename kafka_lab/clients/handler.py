"""`process`, which stands for a consumer's side effect: the charge, the email, the row."""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from kafka_lab.clients import database as effects
from kafka_lab.clients.context import Context
from kafka_lab.clients.identifying import ids_of_run, known_id
from kafka_lab.clients.origins import Origins
from kafka_lab.history.events import HandlerFailed, Inserted, Processed
from kafka_lab.history.message_ids import id_of

WORKING = "process"


class Body(bytes):
    """What a RabbitMQ consumer is handed: a message's bytes, with the fields of an event about it."""

    record: dict[str, Any] | None = None


def describe(message: Any) -> dict[str, Any] | None:
    """The fields of an event about a record, or None for a record that the lab did not number."""
    id = id_of(message.value())
    if id is None and (id := known_id(message.value(), message.headers())) is None:
        return None
    return {"id": id, "topic": message.topic(), "partition": message.partition(), "offset": message.offset()}


def make_process(context: Context, database: sqlite3.Connection | None) -> Callable[[Any], None]:
    """For an app that takes a database, the effect is a row in it, which counts once the app commits it."""

    ids, origins = ids_of_run(context), Origins(context)

    def record_of(message: Any) -> dict[str, Any] | None:
        own = describe(message)
        return origins.record_of(message, own["id"] if own and own["id"] in ids else None)

    def process(message: Any) -> None:
        if not isinstance(message, Body) and not callable(getattr(message, "offset", None)):
            raise TypeError(f"process() takes one message from the consumer, not {type(message).__name__}.")
        record = message.record if isinstance(message, Body) else record_of(message)
        if record is None or record["id"] not in ids:
            value = bytes(message) if isinstance(message, Body) else message.value()
            if value is None:
                return  # A tombstone is no message of the run.
            ids.refuse(value if isinstance(value, str | bytes) else repr(value), "process()")
        faults = context.faults
        with context.activity.inside(WORKING):
            faults.reach("before-effect", (record["id"],))
            faults.linger()
            if context.job.work_ms:
                time.sleep(context.job.work_ms / 1000)
            if faults.fails(record["id"]):
                error = ConnectionError("the database behind this consumer is not answering")
                context.channel.emit(HandlerFailed, error=str(error), **record)
                raise error
            if database:
                effects.insert(database, Processed(t=time.monotonic(), worker=context.job.worker, **record))
                context.channel.emit(Inserted, **record)
            else:
                context.channel.emit(Processed, **record)
            context.holding.processed(record)
            faults.reach("after-effect", (record["id"],))

    return process
