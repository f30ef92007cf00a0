"""Follows a service's topics and groups, some of which the lab learns of only when the service names them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from kafka_lab.brokers.kafka import groups
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.observer import Observer, Partition
from kafka_lab.brokers.server import Emit
from kafka_lab.history.events import Committed, Event
from kafka_lab.history.message_ids import as_bytes
from kafka_lab.history.service_ids import ServiceIds
from kafka_lab.proxy.service import ServiceWire


class ServiceObserver(Observer):
    def __init__(
        self, topics: list[str], cluster: KafkaCluster, wire: ServiceWire, ids: ServiceIds, emit: Emit
    ) -> None:
        super().__init__(topics, {}, cluster.data, cluster.metadata, cluster.client, emit, partial(_ids_in, ids))
        self._cluster, self._wire = cluster, wire
        self._strangers = set(cluster.metadata.topics) - set(topics)

    def adopt_topics(self) -> None:
        """Those that the service has named, and that were not there before the trial."""
        self._metadata.read()
        for topic in sorted((self._wire.topics & self._metadata.topics.keys()) - self._strangers - set(self.topics)):
            self.topics.append(topic)
            for state in self._metadata.topics[topic].values():
                self.emit(state)

    async def read_logs(self) -> None:
        self.adopt_topics()
        await super().read_logs()

    async def _ask_commits(self) -> list[Event]:
        """Where several of its groups read a partition, the one that is furthest behind counts."""
        instances = list(self._wire.instances.values())
        current = [each for each in instances if each.alive] or instances[-1:]
        names = sorted({group for instance in current for group in instance.groups})
        lowest: dict[Partition, tuple[int, str]] = {}
        for group, commits in ((names and await groups.commits_of(self._cluster, names, timeout=2)) or {}).items():
            for key, offset in commits.items():
                lowest[key] = min(lowest.get(key, (offset, group)), (offset, group))
        news: list[Event] = []
        for key, (offset, group) in lowest.items():
            if key[0] in self.topics and self._commits.get(key) != offset:
                self._commits[key] = offset
                news.append(Committed(topic=key[0], partition=key[1], offset=offset, group=group))
        return news


def _ids_in(ids: ServiceIds, record: Any) -> Iterable[int]:
    parts = (record.key, record.value, *(value for _, value in record.headers))
    return sorted(ids.find(b"\n".join(map(as_bytes, parts))))
