"""Gives a worker the Java clients."""

from kafka_lab.clients.adapters import KafkaAdapter
from kafka_lab.clients.java import jvm
from kafka_lab.clients.java.consumer import JavaConsumer
from kafka_lab.clients.java.producer import JavaProducer
from kafka_lab.clients.java.share import JavaShareConsumer


class JavaAdapter(KafkaAdapter):
    make_producer, make_consumer, make_share_consumer = JavaProducer, JavaConsumer, JavaShareConsumer

    def __init__(self) -> None:
        super().__init__()
        jvm.start()
