"""What a run needs of the cluster: a clean start, topics of its own, and settings that change while it goes."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path

from kafka.protocol.metadata import MetadataRequest

from kafka_lab.brokers.kafka import groups, survey
from kafka_lab.brokers.kafka.admin import GROUP, TOPIC, TopicExists, placement
from kafka_lab.brokers.kafka.client import Unreachable
from kafka_lab.brokers.kafka.cluster import NODE_START_TIMEOUT_S, KafkaCluster
from kafka_lab.brokers.kafka.observer import INTERVAL, OFFSETS_TOPIC, Observer
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.events import Event
from kafka_lab.proxy import links
from kafka_lab.runtime.layout import BROKERS, CONTROLLER, NODES, name_of
from kafka_lab.runtime.waiting import async_wait_until

RUNS_KEPT = 20
SHARED_INTERVAL = 0.5
"""Nobody watches a run that shares the cluster, and it asks for what it needs."""
_RUNS_A_COLLECTION = 20
MOST_PARTITIONS = 100
EXTRAS = ("input", "audit", "dead-letters")
_READ = ("main", "input")
"""The purposes of the topics that have a group."""

_ELIGIBLE, _ELIGIBLE_FEATURE = "eligible.leader.replicas", "eligible.leader.replicas.version"
_COMMON = {"min.insync.replicas": "1", "compression.type": "producer", "segment.bytes": "104857600"}
_INTERNAL_TOPICS = {
    OFFSETS_TOPIC: {**_COMMON, "cleanup.policy": "compact"},
    "__transaction_state": {**_COMMON, "cleanup.policy": "compact"},
    "__share_group_state": {**_COMMON, "cleanup.policy": "delete", "retention.ms": "-1"},
}
_COORDINATORS = (3, 2, 1)
"""Broker 1 leads a run's first partition, so killing that leader leaves the coordinators alone."""


class KafkaServer:
    def __init__(self, cluster: KafkaCluster, folder: Path) -> None:
        self._cluster = cluster
        self._counter = folder / "runs"
        self._begun = count(1)
        self.kept: deque[list[str]] = deque()
        """The topics of the latest runs, oldest first."""
        self.temporary: list[str] = []
        """The topics of runs that share the cluster. They come by the dozen, and would push out all that are kept."""
        self._temporary_groups: list[str] = []
        self._following: dict[Observer, asyncio.Task[None]] = {}
        cluster.metadata.on_deleted = self._disown

    async def create_internal_topics(self) -> None:
        """The brokers load them after the start has returned. `begin` waits for that, as for all earlier changes."""
        await self._cluster.admin.create(_INTERNAL_TOPICS, [_COORDINATORS])

    async def restore(self) -> None:
        """Returns when the cluster is as good as new, whatever is done to it meanwhile."""
        await async_wait_until("a healthy cluster", self._restore_once, NODE_START_TIMEOUT_S, interval=0.05)

    async def _restore_once(self) -> str:
        cluster = self._cluster
        await cluster.heal()
        for node in NODES:
            if cluster.state(node) != "up":
                return f"{name_of(node)} is {cluster.state(node)}"
        await self.reset_settings()
        for topic in _INTERNAL_TOPICS:
            state = cluster.metadata.topics[topic][0]
            if len(state.isr) < len(BROKERS):
                return f"{topic} is in sync only on brokers {list(state.isr)}"
            if state.leader != _COORDINATORS[0]:
                await cluster.admin.elect_preferred(_INTERNAL_TOPICS)
                return f"broker {state.leader} leads {topic}"
        return await self._disagreement(list(_INTERNAL_TOPICS))

    async def reset_settings(self) -> None:
        await self.change_cluster({_ELIGIBLE: "true"})

    async def begin(
        self,
        emit: Callable[[Event], None],
        shared: bool,
        name: str,
        extras: list[str],
        settings: Mapping[str, str],
        share_reset: str | None,
    ) -> tuple[Observer, dict[str, dict[str, str]]]:
        cluster = self._cluster
        for extra in extras:
            links.check_choice("extra topic", extra, EXTRAS)
        chosen = {key: value for key, value in settings.items() if value != "default"}
        partitions = _number("partitions", chosen.pop("partitions", "1"), MOST_PARTITIONS)
        factor = _number("replication.factor", chosen.pop("replication.factor", "3"), len(BROKERS))
        if not shared and next(self._begun) % _RUNS_A_COLLECTION == 0:
            await asyncio.gather(*(member.node.collect_garbage() for member in cluster.members.values()))
        topics, group_of = await self._unused_names(name, extras)
        names = list(topics.values())
        await cluster.admin.create(dict.fromkeys(names, chosen), [placement(p, factor) for p in range(partitions)])
        if shared:
            self.temporary += names
            self._temporary_groups += group_of.values()
        else:
            self.kept.append(list(names))
        cluster.metadata.read()
        if len(self.kept) > RUNS_KEPT and (oldest := self.kept.popleft()):
            await cluster.admin.delete(oldest)
        if share_reset:
            await cluster.admin.configure(GROUP, [group_of["main"]], {"share.auto.offset.reset": share_reset})
        await cluster.admin.applied()
        cluster.metadata.read()
        readers = {topics[purpose]: group for purpose, group in group_of.items()}
        observer = Observer(names, readers, cluster.data, cluster.metadata, cluster.client, emit)
        cluster.observers.append(observer)
        for state in observer.partitions():
            emit(state)
        self._following[observer] = cluster.in_background(observer.follow(SHARED_INTERVAL if shared else INTERVAL))
        return observer, {"topics": topics, "groups": group_of}

    def end(self, observer: Observer | None) -> None:
        if observer:
            self._following.pop(observer).cancel()
            self._cluster.observers.remove(observer)
            observer.close()

    async def delete_temporary(self) -> None:
        self._cluster.metadata.read()
        topics, readers, self.temporary, self._temporary_groups = self.temporary, self._temporary_groups, [], []
        if topics:
            await groups.delete(self._cluster, readers)
            await self._cluster.admin.delete(topics)

    async def create_users_topic(self, name: str, settings: Mapping[str, str], replace: bool) -> dict[str, str] | None:
        """See `Remote.create_topic`. The topic is the user's from now on, even if an earlier run made it."""
        cluster, chosen = self._cluster, dict(settings)
        if any(name in observer.topics for observer in cluster.observers):
            raise BadInput(f"{name} is the topic of a run that is playing. Choose another name.")
        partitions = _number("partitions", chosen.pop("partitions", "1"), MOST_PARTITIONS)
        factor = _number("replication.factor", chosen.pop("replication.factor", "3"), len(BROKERS))
        self._disown(name)

        async def create() -> str:
            if replace:
                await cluster.admin.delete([name])
            try:
                await cluster.admin.create({name: chosen}, [placement(p, factor) for p in range(partitions)])
            except TopicExists:
                if not replace:
                    raise
                return "a client that is sending to it creates it again each time"
            return ""

        try:
            await async_wait_until(f"a new topic {name}", create)
        except TopicExists:
            await self.applied()
            cluster.metadata.read()
            layout = cluster.metadata.topics[name]
            shape = {"partitions": str(len(layout)), "replication.factor": str(len(layout[0].replicas))}
            return await cluster.admin.settings_of(name) | shape
        await self.applied()
        return None

    def _disown(self, topic: str) -> None:
        """A topic of this name is no run's any more, so the lab must never delete it."""
        for topics in (*self.kept, self.temporary):
            if topic in topics:
                topics.remove(topic)

    async def _unused_names(self, scenario: str, extras: list[str]) -> tuple[dict[str, str], dict[str, str]]:
        """A run's topics and groups by purpose. It passes over a number if a user's own client has one of the names."""
        taken_groups: set[str] = set()

        async def obstacle() -> str:
            self._cluster.metadata.read()
            listed = await survey.list_groups(self._cluster, timeout=10)
            taken_groups.update(group.group_id for group in listed or ())
            return "their coordinator does not answer" if listed is None else ""

        await async_wait_until("the list of groups", obstacle, NODE_START_TIMEOUT_S)
        self._cluster.metadata.read()
        taken_topics = set(self._cluster.metadata.topics)
        while True:
            main = self.fresh_name(scenario)
            topics = {"main": main} | {extra: f"{main}-{extra}" for extra in extras}
            readers = {purpose: f"{topic}-readers" for purpose, topic in topics.items() if purpose in _READ}
            if taken_topics.isdisjoint(topics.values()) and taken_groups.isdisjoint(readers.values()):
                return topics, readers

    def fresh_name(self, scenario: str) -> str:
        """For a topic or a queue. Numbers go on across restarts, so that no two runs of one lab share a name."""
        last = self._counter.read_text() if self._counter.exists() else ""
        number = int(last) + 1 if last.isdecimal() else 1
        self._counter.write_text(str(number))
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', scenario)[:100].strip('-') or 'run'}-{number}"

    def _working(self, observer: Observer | None) -> Observer:
        if not observer:
            raise LabError("No run has begun on this cluster.")
        if self._following[observer].done():
            self._following[observer].result()  # Evidence has stopped coming, and the run must hear why.
        return observer

    async def observe(self, observer: Observer | None, shared: bool) -> dict[str, int]:
        """The count comes first: a request that it calls answered has its records in the events.

        Runs that share the cluster get no count, since their workers have the same names.
        """
        unanswered = {} if shared else self._cluster.proxy.unanswered()
        await self._working(observer).observe()
        return unanswered

    async def out_of_sync(self, observer: Observer | None) -> str:
        observer = self._working(observer)
        await observer.observe()
        for broker in sorted({broker for state in observer.partitions() for broker in state.replicas}):
            if self._cluster.state(broker) != "up":
                return f"broker {broker} is {self._cluster.state(broker)}"
        return observer.out_of_sync() or await self._disagreement(observer.topics)

    async def _disagreement(self, topics: list[str]) -> str:
        request_topics = [MetadataRequest.MetadataRequestTopic(name=topic) for topic in topics]
        for broker in (broker for broker in BROKERS if self._cluster.state(broker) == "up"):
            request = MetadataRequest(version=9, topics=request_topics, allow_auto_topic_creation=False)
            try:
                answer = await self._cluster.client.ask(broker, request)
            except Unreachable as error:
                return str(error)
            for topic in answer.topics:
                decided = self._cluster.metadata.topics.get(topic.name, {})
                believed = {
                    p.partition_index: (p.leader_id, p.leader_epoch, tuple(sorted(p.isr_nodes)))
                    for p in topic.partitions
                }
                if believed != {number: (state.leader, state.epoch, state.isr) for number, state in decided.items()}:
                    return f"broker {broker} and the controller disagree about who leads {topic.name}"
        return ""

    async def flushed(self, observer: Observer | None) -> bool:
        observer = self._working(observer)
        await observer.read_logs()
        return observer.flushed([broker for broker in BROKERS if self._cluster.state(broker) != "down"])

    async def applied(self) -> None:
        if self._cluster.state(CONTROLLER) == "up":
            await self._cluster.admin.applied()

    async def remove_member(self, group: str, worker: str) -> None:
        self._cluster.in_background(groups.remove_member(self._cluster, group, worker))

    async def change_topic(self, observer: Observer | None, settings: Mapping[str, str]) -> None:
        cluster, topics, chosen = self._cluster, self._working(observer).topics, dict(settings)
        layout = cluster.metadata.topics[topics[0]]
        have, factor = len(layout), len(layout[0].replicas)
        if chosen.pop("replication.factor", str(factor)) != str(factor):
            raise BadInput("replication.factor cannot change while a run goes. Start a new run with it.")
        want = _number("partitions", chosen.pop("partitions", str(have)), MOST_PARTITIONS)
        if want < have:
            raise BadInput(f"partitions cannot go from {have} to {want}: Kafka only adds partitions to a topic.")
        if chosen:
            await cluster.admin.configure(TOPIC, topics, chosen)
        for topic in topics if want > have else ():
            await cluster.admin.add_partitions(topic, have, want, factor)
        await cluster.admin.applied()
        cluster.metadata.read()

    async def change_cluster(self, settings: Mapping[str, str]) -> None:
        cluster = self._cluster
        for key, value in settings.items():
            links.check_choice("cluster setting", key, [_ELIGIBLE])
            if value not in ("true", "false", "default"):
                raise BadInput(f"{key} must be true or false, not {value}.")
            level = int(value != "false")
            cluster.metadata.read()
            if cluster.metadata.features.get(_ELIGIBLE_FEATURE, 0) != level:
                await cluster.admin.set_feature(_ELIGIBLE_FEATURE, level)
                await cluster.admin.applied()


def _number(key: str, value: str, most: int) -> int:
    if not str(value).isdecimal() or not 1 <= int(value) <= most:
        raise BadInput(f"{key} must be a whole number from 1 to {most} on this cluster, not {value}.")
    return int(value)
