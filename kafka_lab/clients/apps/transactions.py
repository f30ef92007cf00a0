"""A transactional producer, and stages that read one topic and write another."""

from kafka_lab.clients.apps.types import Consumer, Process, Producer, Source


def send_in_transactions(producer: Producer, source: Source, audit_topic: str) -> None:
    producer.init_transactions()
    for messages in source.batches():
        producer.begin_transaction()
        for message in messages:
            producer.produce(message.topic, message.value, message.key)
            producer.produce(audit_topic, message.value, message.key)
        producer.flush()
        if any(message.cancelled for message in messages):
            producer.abort_transaction()
        else:
            producer.commit_transaction()


def forward_then_commit(consumer: Consumer, process: Process, producer: Producer, output_topic: str) -> None:
    while True:
        if messages := consumer.consume(20, timeout=0.1):
            for message in messages:
                process(message)
                producer.produce(output_topic, message.value(), message.key())
            producer.flush()
            consumer.commit(asynchronous=False)


def transaction_without_offsets(consumer: Consumer, process: Process, producer: Producer, output_topic: str) -> None:
    producer.init_transactions()
    while True:
        if messages := consumer.consume(20, timeout=0.1):
            producer.begin_transaction()
            for message in messages:
                process(message)
                producer.produce(output_topic, message.value(), message.key())
            producer.commit_transaction()
            consumer.commit(asynchronous=False)


def transaction_with_offsets(consumer: Consumer, process: Process, producer: Producer, output_topic: str) -> None:
    producer.init_transactions()
    while True:
        if messages := consumer.consume(20, timeout=0.1):
            producer.begin_transaction()
            for message in messages:
                process(message)
                producer.produce(output_topic, message.value(), message.key())
            producer.flush()
            positions = consumer.position(consumer.assignment())
            producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
            producer.commit_transaction()
