import pytest
from confluent_kafka import Consumer, Producer

from kafka_lab.history.events import Appended, PartitionState, Removed
from kafka_lab.history.message_ids import value_of
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

QUICK = {
    "log_level": 0,
    "reconnect.backoff.ms": 50,
    "reconnect.backoff.max.ms": 200,
    "retry.backoff.ms": 50,
    "retry.backoff.max.ms": 200,
    "topic.metadata.refresh.interval.ms": 500,
}


class Run:
    """Holds the cluster, and keeps the events of one topic."""

    def __init__(self, cluster, settings, share_reset):
        self.cluster = cluster
        self.events = []
        self.clients = []
        self.reports = []
        cluster.on_event = self.events.append
        cluster.call(protocol.HoldCluster("a test"))
        begun = cluster.call(protocol.Begin("test", settings, [], share_reset))
        self.topic, self.group = begun.topics["main"], begun.groups["main"]
        self.config = {**QUICK, "bootstrap.servers": cluster.bootstrap_servers}

    def producer(self, settings=(), name="producer-1"):
        producer = Producer({**self.config, "client.id": name, "linger.ms": 1000, **dict(settings)})
        self.clients.append(producer)
        producer.list_topics(self.topic, timeout=60)
        return producer

    def consumer(self, settings=()):
        defaults = {"client.id": "consumer-1.2", "group.id": self.group, "auto.offset.reset": "earliest"}
        consumer = Consumer({**self.config, **defaults, "enable.auto.commit": False, **dict(settings)})
        self.clients.append(consumer)
        consumer.subscribe([self.topic])
        return consumer

    def send(self, producer, ids, wait=True, key=lambda id: None):
        for id in ids:
            producer.produce(self.topic, value_of(id), key(id), on_delivery=lambda error, _: self.reports.append(error))
        left = producer.flush(60 if wait else 0.05)
        assert not (wait and left)

    def seen(self, kind, **fields):
        return [e for e in self.events if type(e) is kind and all(getattr(e, k) == v for k, v in fields.items())]

    def records(self, broker):
        """A replica's log, as the events add up to it."""
        log = {}
        for event in list(self.events):
            if type(event) is Appended and event.broker == broker:
                assert not log.keys() & {record.offset for record in event.records}
                log.update((record.offset, record) for record in event.records)
            elif type(event) is Removed and event.broker == broker:
                for offset in event.offsets:
                    del log[offset]
        return list(log.values())

    def ids(self, broker):
        return [record.id for record in self.records(broker)]

    def causes(self):
        return {event.cause for event in self.seen(Removed)}

    @property
    def led(self):
        return self.seen(PartitionState, partition=0)[-1]

    def until(self, what, holds):
        def condition():
            self.unanswered = self.cluster.call(protocol.Observe())
            return holds() or NotYet(f"the last events were {str(self.events[-5:])[:2000]}")

        wait_until(what, condition, interval=0.05)

    def sync(self):
        wait_until("the replicas to agree", lambda: self.cluster.call(protocol.InSync()), interval=0.05)

    def close(self):
        self.cluster.call(protocol.HealAll(wait=False))
        for client in self.clients:
            if isinstance(client, Producer):
                client.purge()
            client.close()


@pytest.fixture
def begin(cluster):
    runs = []

    def begin(settings=(), share_reset=None):
        runs.append(Run(cluster, dict(settings), share_reset))
        return runs[-1]

    yield begin
    for run in runs:
        run.close()


@pytest.fixture
def other_home(tmp_path, monkeypatch):
    """A second lab, whose path has characters that trip careless quoting. The first is stopped to spare the machine."""
    supervisor.down()
    home = tmp_path / "a home, né ici"
    monkeypatch.setenv("KAFKA_LAB_HOME", str(home))
    yield home
    supervisor.down()
