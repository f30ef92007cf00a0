"""Producers that write an order to their database, and then have to get it into Kafka."""

import json
from sqlite3 import Connection

from confluent_kafka import KafkaError

from kafka_lab.clients.apps.types import Message, Producer, Source


def write_then_send(producer: Producer, source: Source, database: Connection) -> None:
    database.execute("create table if not exists orders (id primary key)")
    for message in source:
        with database:
            database.execute("insert or ignore into orders values (?)", [message.id])
        producer.produce(message.topic, message.value, message.key)
        producer.poll(0)
    producer.flush()


def outbox(producer: Producer, source: Source, database: Connection, topic: str) -> None:
    database.execute("create table if not exists orders (id primary key)")
    database.execute("create table if not exists outbox (id primary key, key, value)")

    def clear(error: KafkaError | None, message: Message) -> None:
        if not error:
            with database:
                database.execute("delete from outbox where id = ?", [json.loads(message.value())["id"]])

    def relay() -> None:
        for key, value in database.execute("select key, value from outbox order by id").fetchall():
            producer.produce(topic, value, key, on_delivery=clear)
        producer.flush()

    relay()
    for messages in source.batches():
        with database:
            for message in messages:
                database.execute("insert or ignore into orders values (?)", [message.id])
                database.execute("replace into outbox values (?, ?, ?)", [message.id, message.key, message.value])
        relay()
    relay()


def outbox_cleared_on_enqueue(producer: Producer, source: Source, database: Connection, topic: str) -> None:
    database.execute("create table if not exists orders (id primary key)")
    database.execute("create table if not exists outbox (id primary key, key, value)")

    def relay() -> None:
        for id, key, value in database.execute("select id, key, value from outbox order by id").fetchall():
            producer.produce(topic, value, key)
            with database:
                database.execute("delete from outbox where id = ?", [id])
        producer.flush()

    relay()
    for messages in source.batches():
        with database:
            for message in messages:
                database.execute("insert or ignore into orders values (?)", [message.id])
                database.execute("replace into outbox values (?, ?, ?)", [message.id, message.key, message.value])
        relay()
