"""Publishers and consumers on RabbitMQ. The exchange "" routes a message to the queue that its routing key names."""

from contextlib import suppress
from typing import Any

from pika import BasicProperties
from pika.exceptions import AMQPConnectionError
from pika.spec import Basic

from kafka_lab.clients.apps.types import Process, Source
from kafka_lab.clients.rabbitmq.publisher import Publisher
from kafka_lab.clients.rabbitmq.subscriber import Subscriber
from kafka_lab.clients.source import Outgoing


def publish_and_forget(channel: Publisher, source: Source, properties: BasicProperties, mandatory: bool) -> None:
    channel.add_on_return_callback(lambda _, method, __, body: source.failed(body, method.reply_text))
    for message in source:
        channel.basic_publish("", message.routing_key, message.value, properties, mandatory)
        channel.process_data_events()
    channel.close()


def publish_with_confirms(channel: Publisher, source: Source, properties: BasicProperties, mandatory: bool) -> None:
    unconfirmed: dict[int, Outgoing] = {}

    def publish(message: Outgoing) -> None:
        unconfirmed[channel.next_publish_seq_no] = message
        channel.basic_publish("", message.routing_key, message.value, properties, mandatory)

    def on_confirm(frame: Any) -> None:
        last = frame.method.delivery_tag
        for tag in [tag for tag in unconfirmed if tag <= last] if frame.method.multiple else [last]:
            message = unconfirmed.pop(tag)
            if isinstance(frame.method, Basic.Nack):
                source.failed(message)

    def on_reconnect() -> None:
        for message in [unconfirmed.pop(tag) for tag in list(unconfirmed)]:
            publish(message)  # No confirm will come for these now.

    channel.confirm_delivery(on_confirm)
    channel.add_on_reconnect_callback(on_reconnect)
    channel.add_on_return_callback(lambda _, method, __, body: source.failed(body, method.reply_text))
    for message in source:
        publish(message)
        channel.process_data_events()
    while unconfirmed:
        channel.process_data_events(0.1)
    channel.close()


def publish_in_transactions(channel: Publisher, source: Source, properties: BasicProperties, mandatory: bool) -> None:
    channel.tx_select()
    channel.add_on_return_callback(lambda _, method, __, body: source.failed(body, method.reply_text))
    for batch in source.batches():
        while True:
            for message in batch:
                channel.basic_publish("", message.routing_key, message.value, properties, mandatory)
            with suppress(AMQPConnectionError):
                channel.tx_commit()  # Waits for the broker.
                break
    channel.close()


def ack_automatically(channel: Subscriber, process: Process, queue: str, prefetch: int) -> None:
    def on_message(channel: Subscriber, method: Any, properties: BasicProperties, body: bytes) -> None:
        process(body)

    channel.basic_qos(prefetch_count=prefetch)
    channel.basic_consume(queue, on_message, auto_ack=True)
    channel.start_consuming()


def ack_after_work(channel: Subscriber, process: Process, queue: str, prefetch: int) -> None:
    def on_message(channel: Subscriber, method: Any, properties: BasicProperties, body: bytes) -> None:
        process(body)
        channel.basic_ack(method.delivery_tag)

    channel.basic_qos(prefetch_count=prefetch)
    channel.basic_consume(queue, on_message)
    channel.start_consuming()
