"""Gives a worker the Java clients."""

from kafka_lab.clients.adapters import KafkaAdapter
from kafka_lab.clients.java import jvm
from kafka_lab.clients.java.consumer import JavaConsumer
from kafka_lab.clients.java.producer import JavaProducer
from kafka_lab.clients.java.share import JavaShareConsumer
from kafka_lab.clients.profiles.profile import ClientProfile


class JavaAdapter(KafkaAdapter):
    make_producer, make_consumer, make_share_consumer = JavaProducer, JavaConsumer, JavaShareConsumer

    def __init__(self, profile: ClientProfile) -> None:
        super().__init__(profile)
        jvm.start()
