"""Puts the Java clients to work once, so that their JVM writes a class cache on its way out.

`python -m kafka_lab.clients.java.training ADDRESS TOPIC FILE`
"""

import os
import sys

import jpype

from kafka_lab.clients.context import Context
from kafka_lab.clients.java import jvm
from kafka_lab.clients.java.consumer import JavaConsumer
from kafka_lab.clients.java.producer import JavaProducer
from kafka_lab.clients.protocol import Job
from kafka_lab.history.participants import ParticipantId


def main(address: str, topic: str, file: str) -> None:
    jvm.start(f"-XX:AOTCacheOutput={file}")
    job = Job(
        worker=ParticipantId("trainee"),
        app="",
        bootstrap_servers=address,
        topics={},
        reads=topic,
        writes=topic,
        group="trainees",
        producer={},
        consumer={"auto.offset.reset": "earliest"},
        share=False,
        batch=20,
        work_ms=0,
        database="",
    )
    context = Context(job, os.open(os.devnull, os.O_WRONLY))

    producer = JavaProducer(context, {"transactional.id": "trainee"})
    producer.init_transactions(-1)
    producer.begin_transaction()
    producer.produce(topic, b"{}", b"key", -1, lambda error, message: None, 0, None)
    producer.commit_transaction(-1)

    consumer = JavaConsumer(context)
    consumer.subscribe([topic], on_assign=lambda *_: None, on_revoke=lambda *_: None, on_lost=lambda *_: None)
    while not any(message.error() for message in consumer.consume(20, 0.1)):
        pass
    consumer.commit(asynchronous=True)
    consumer.commit(asynchronous=False)
    consumer.close()
    jpype.JClass("java.lang.System").exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
