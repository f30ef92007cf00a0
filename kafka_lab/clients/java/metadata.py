"""`list_topics` and `cluster_id`. Java's producer and consumer tell too little, so its admin client is asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from confluent_kafka import KafkaError, KafkaException

from kafka_lab.clients.context import Context
from kafka_lab.clients.java.jvm import duration, java_list, kafka, properties, translated


def cluster_id(context: Context, timeout: float) -> str:
    with _admin(context, timeout) as admin:
        return str(admin.describeCluster().clusterId().get())


def list_topics(context: Context, topic: str | None, timeout: float) -> Any:
    with _admin(context, timeout) as admin:
        cluster, described = _new("ClusterMetadata"), admin.describeCluster()
        cluster.cluster_id = str(described.clusterId().get())
        cluster.controller_id = int(described.controller().get().id())
        for node in described.nodes().get():
            broker = cluster.brokers[int(node.id())] = _new("BrokerMetadata")
            broker.id, broker.host, broker.port = int(node.id()), str(node.host()), int(node.port())
        every = kafka("clients.admin.ListTopicsOptions")().listInternal(True)
        names = admin.listTopics(every).names().get() if topic is None else java_list([topic])
        for name, description in admin.describeTopics(names).topicNameValues().items():
            cluster.topics[str(name)] = _topic(str(name), description)
        return cluster


def _topic(name: str, description: Any) -> Any:
    topic = _new("TopicMetadata")
    topic.topic = name
    try:
        with translated():
            partitions = description.get().partitions()
    except KafkaException as exception:
        if exception.args[0].code() == KafkaError._TIMED_OUT:
            raise
        topic.error, partitions = exception.args[0], []
    for each in partitions:
        partition = topic.partitions[int(each.partition())] = _new("PartitionMetadata")
        partition.id = int(each.partition())
        partition.leader = -1 if each.leader() is None else int(each.leader().id())
        partition.replicas = [int(node.id()) for node in each.replicas()]
        partition.isrs = [int(node.id()) for node in each.isr()]
        if partition.leader < 0:
            partition.error = KafkaError(KafkaError.LEADER_NOT_AVAILABLE)
    return topic


def _new(name: str) -> Any:
    """confluent_kafka.admin is slow to load, and few apps need it."""
    return getattr(import_module("confluent_kafka.admin"), name)()


@contextmanager
def _admin(context: Context, timeout: float) -> Iterator[Any]:
    limits = () if timeout < 0 else ("request.timeout.ms", "default.api.timeout.ms")
    with translated():
        admin = kafka("clients.admin.Admin").create(properties(context, dict.fromkeys(limits, int(timeout * 1000))))
        try:
            yield admin
        finally:
            admin.close(duration(0))
