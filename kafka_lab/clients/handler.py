"""`process`, which stands for a consumer's side effect: the charge, the email, the row."""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from kafka_lab.clients import database as effects
from kafka_lab.clients.context import Context
from kafka_lab.clients.run_ids import ids_of_run, known_id
from kafka_lab.history.events import HandlerFailed, Inserted, Processed
from kafka_lab.history.message_ids import id_of

IN_HANDLER = "process"


class MessageBody(bytes):
    """What a RabbitMQ consumer is handed: a message's bytes, with the fields of an event about it."""

    record: dict[str, Any] | None = None


def event_fields(message: Any) -> dict[str, Any] | None:
    """The fields of an event about a record, or None for a record that the lab did not number."""
    id = id_of(message.value())
    if id is None and (id := known_id(message.value(), message.headers())) is None:
        return None
    return {"id": id, "topic": message.topic(), "partition": message.partition(), "offset": message.offset()}


def make_process(context: Context, database: sqlite3.Connection | None) -> Callable[[Any], None]:
    """For an app that takes a database, the effect is a row in it, which counts once the app commits it."""
    ids, job, tracker = ids_of_run(context), context.job, context.tracker

    def record_of(message: Any) -> dict[str, Any] | None:
        """The app may have changed it, or built a new one. The id in its value counts first: offsets are reused."""
        if not callable(getattr(message, "offset", None)):
            raise TypeError(f"process() takes one message from the consumer, not {type(message).__name__}.")
        topic = message.topic() if message.topic() in job.topics.values() else job.reads
        origin, own = (topic, message.partition(), message.offset()), event_fields(message)
        if (id := own["id"] if own and own["id"] in ids else tracker.id_at.get(origin)) is None:
            return None
        if None in origin:
            if id not in tracker.origin_of:
                raise ValueError(
                    f"process() got message {id} with no partition or offset, and this process has not read it. "
                    "Keep both, and give them to Message()."
                )
            origin = tracker.origin_of[id]
        return {"id": id, "topic": origin[0], "partition": origin[1], "offset": origin[2]}

    def process(message: Any) -> None:
        record = message.record if isinstance(message, MessageBody) else record_of(message)
        if record is None or record["id"] not in ids:
            value = bytes(message) if isinstance(message, MessageBody) else message.value()
            if value is None:
                return  # A tombstone is no message of the run.
            ids.refuse(value if isinstance(value, str | bytes) else repr(value), "process()")
        faults = context.faults
        with context.activity.inside(IN_HANDLER):
            faults.reach("before-effect", (record["id"],))
            faults.delay_handler()
            if job.work_ms:
                time.sleep(job.work_ms / 1000)
            if faults.fails(record["id"]):
                error = ConnectionError("the database behind this consumer is not answering")
                context.emit(HandlerFailed, error=str(error), **record)
                raise error
            if database:
                effects.insert(database, Processed(t=time.monotonic(), worker=job.worker, **record))
                context.emit(Inserted, **record)
            else:
                context.emit(Processed, **record)
            context.tracker.processed(record)
            faults.reach("after-effect", (record["id"],))

    return process
