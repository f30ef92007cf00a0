"""The metrics that no broker has: each group's lag, from Kafka's admin protocol, and the producers' own counts."""

import asyncio
from collections.abc import Collection, Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from kafka_lab.brokers.kafka import groups
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.monitoring import gateway
from kafka_lab.brokers.kafka.observer import EARLIEST, LATEST
from kafka_lab.clients.registry import KAFKA_CLIENTS

_TIMEOUT_S = 0.3
"""Seconds for each request. A broker that is silent for longer is left out of that scrape."""
_NO_COMMIT = -1


class Exporter(Collector):
    """The offsets go by the names that the widely used kafka_exporter gives them, so that the rules fit both.

    Like it, this gives the offset -1 for a partition with no commit, in a topic where the group has others. Unlike it,
    this gives that partition's true lag.
    """

    def __init__(self, cluster: KafkaCluster, runs: Sequence[Collection[str]]) -> None:
        self._cluster, self._runs, self._loop = cluster, runs, asyncio.get_running_loop()
        registry = CollectorRegistry()
        registry.register(self)
        self._errors = Counter(
            "kafka_producer_record_error", "Records whose send failed", ["client"], registry=registry
        )
        self._retries = Counter("kafka_producer_record_retry", "Record retries", ["client"], registry=registry)
        for client in KAFKA_CLIENTS:
            self.count(client, 0, 0)  # `increase` cannot see a counter's first value.
        self.listener = gateway.to_page("text/plain; version=0.0.4", lambda: generate_latest(registry))

    def count(self, client: str, errors: int, retries: int) -> None:
        self._errors.labels(client).inc(errors)
        self._retries.labels(client).inc(retries)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """Runs in a thread."""
        yield from asyncio.run_coroutine_threadsafe(self._offsets(), self._loop).result()

    async def _offsets(self) -> list[GaugeMetricFamily]:
        """Earlier runs are left out. Nobody will ever read their topics again, so they would alert for good."""
        cluster = self._cluster
        cluster.metadata.read()
        topics = [topic for topic in cluster.metadata.topics if groups.origin(topic, self._runs) in ("run", "learner")]
        # The commits come first: one that is newer than the log's end would make the lag negative.
        found = await groups.with_commits(cluster, _TIMEOUT_S) or []
        starts, ends = await asyncio.gather(
            *(groups.offsets(cluster, topics, which, _TIMEOUT_S) for which in (EARLIEST, LATEST))
        )
        where = ["topic", "partition"]
        oldest = GaugeMetricFamily("kafka_topic_partition_oldest_offset", "The log start offset", labels=where)
        newest = GaugeMetricFamily("kafka_topic_partition_current_offset", "The high watermark", labels=where)
        for family, offsets in ((oldest, starts), (newest, ends)):
            for (topic, partition), offset in offsets.items():
                family.add_metric([topic, str(partition)], offset)
        where = ["consumergroup", *where]
        committed = GaugeMetricFamily(
            "kafka_consumergroup_current_offset", "The group's committed offset", labels=where
        )
        lag = GaugeMetricFamily(
            "kafka_consumergroup_lag", "The high watermark minus the committed offset", labels=where
        )
        for group, commits in found:
            read = {topic for topic, _ in commits}
            for topic, partition in ends:
                if topic in read and (behind := groups.lag((topic, partition), commits, starts, ends)) is not None:
                    labels = [group.group_id, topic, str(partition)]
                    committed.add_metric(labels, commits.get((topic, partition), _NO_COMMIT))
                    lag.add_metric(labels, behind)
        return [oldest, newest, committed, lag]
