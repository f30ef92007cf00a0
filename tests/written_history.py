"""Builds small histories event by event. Each comes 10 ms after the last."""

from dataclasses import replace

from kafka_lab.history import events as ev
from kafka_lab.history.brokers import BROKERS
from kafka_lab.history.file import HistoryWriter
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.ledger import Ledger

PRODUCER, CONSUMER = ParticipantId("producer-1"), ParticipantId("consumer-1")


def started(broker="kafka", **fields):
    return ev.RunStarted(broker=broker, cluster=BROKERS[broker].cluster, **fields)


def stamped(t, event):
    """A test may name a worker with a plain string."""
    return replace(event, t=t, **({"worker": ParticipantId(event.worker)} if hasattr(event, "worker") else {}))


class History:
    """Three brokers in sync, with broker 1 as leader, one producer and one consumer."""

    def __init__(self, settings=None, *, replicas=(1, 2, 3), extras=(), order="key", scenario="written"):
        topics = {"main": "main", **{purpose: purpose for purpose in extras}}
        self.events = [started(scenario=scenario, question="What happens?", topics=topics, order=order)]
        self.replicas, self.epoch = replicas, 0
        self.configure(settings or {"producer.acks": "all"})
        for topic in topics:
            self.add(ev.PartitionState(topic=topic, leader=1, isr=replicas, replicas=replicas))
        self.worker(PRODUCER, "started").worker(CONSUMER, "started")

    @property
    def ledger(self):
        return Ledger.of(self.events)

    def verdict(self, id=0):
        return self.ledger.messages[id].verdict

    def save(self, path):
        writer = HistoryWriter(path)
        for event in self.events:
            writer.append(event)
        writer.close()
        return path

    def add(self, event):
        self.events.append(stamped(round(self.events[-1].t + 0.01, 2), event))
        return self

    def configure(self, settings):
        return self.add(ev.Configured(chosen=settings, effective=settings))

    def worker(self, name, state):
        return self.add(ev.WorkerChanged(worker=name, state=state))

    def node(self, node, state="down", cause="killed"):
        return self.add(ev.NodeChanged(node=node, state=state, cause=cause))

    def fault(self, action, link, text, active=True):
        return self.add(ev.FaultChanged(name=link, active=active, action=action, link=link, text=text))

    def intercept(self, action, direction):
        caught = {"worker": PRODUCER, "broker": 1, "request": "Produce", "direction": direction}
        return self.add(ev.Intercepted(fault="fault", action=action, **caught))

    def elect(self, leader, isr=None):
        self.epoch += 1
        return self.add(
            ev.PartitionState(
                topic="main", leader=leader, epoch=self.epoch, isr=isr or (leader,), replicas=self.replicas
            )
        )

    def send(self, id=0, key=None, worker=PRODUCER, topic="main"):
        return self.add(ev.Sent(worker=worker, id=id, key=key)).produce(id, worker, topic)

    def produce(self, id=0, worker=PRODUCER, topic="main"):
        return self.add(ev.Produced(worker=worker, id=id, topic=topic))

    def store(self, id=0, offset=0, on=None, topic="main", partition=0, **fields):
        record = ev.Record(offset, id, self.epoch, **fields)
        for broker in on or self.replicas:
            self.add(ev.Appended(topic=topic, partition=partition, broker=broker, records=(record,)))
        return self

    def remove(self, cause, offset=0, on=None):
        for broker in on or self.replicas:
            self.add(ev.Removed(topic="main", broker=broker, offsets=(offset,), cause=cause))
        return self

    def ack(self, id=0, offset=0, worker=PRODUCER, topic="main", partition=0):
        return self.add(
            ev.DeliveryReport(worker=worker, id=id, topic=topic, partition=partition, offset=offset, acked=True)
        )

    def report(self, id=0, error=""):
        return self.add(ev.DeliveryReport(worker=PRODUCER, id=id, topic="main", partition=0, error=error))

    def fail(self, id=0, error="timed out"):
        return self.report(id, error).add(ev.Failed(worker=PRODUCER, id=id, error=error))

    def write(self, id=0, offset=0, key=None, partition=0):
        """A send that goes well."""
        return self.send(id, key).store(id, offset, partition=partition).ack(id, offset, partition=partition)

    def record(self, kind, id=0, offset=0, worker=CONSUMER, topic="main", **fields):
        return self.add(kind(worker=worker, id=id, topic=topic, offset=offset, **fields))

    def receive(self, id=0, offset=0, **where):
        return self.record(ev.Received, id, offset, **where)

    def process(self, id=0, offset=0, **where):
        return self.receive(id, offset, **where).record(ev.Processed, id, offset, **where)

    def commit(self, offset):
        return self.add(ev.Committed(topic="main", offset=offset))

    def end_transaction(self, committed, offset, ids=(0,)):
        self.store(None, offset, producer_id=7, kind="commit" if committed else "abort")
        return self.add(ev.TransactionEnded(worker=PRODUCER, committed=committed, ids=ids))

    def replace_consumer(self):
        return self.worker(CONSUMER, "killed").worker("consumer-1.2", "started")

    def settle(self):
        return self.add(ev.Settling()).add(ev.RunEnded(settled=True))


def leader_dies(**options):
    """Message 0 is delivered, and message 1 dies with the leader."""
    history = History({"producer.acks": "1"}, **options).write().process()
    history.fault("hold", "replication", "replication is held").send(1).store(1, 1, on=[1]).ack(1, 1)
    return history.node(1).elect(2, (2, 3)).node(1, "up", "started").remove("truncated", 1, on=[1]).settle()


def miscounts(events, counts, ids):
    """Where `counts` and `ids(count)` differ from what the workers' events say. It uses none of the ledger's code."""
    sent, acked, errors, effects = set(), set(), set(), {}
    for event in events:
        if isinstance(event, ev.Sent):
            sent.add(event.id)
        elif isinstance(event, ev.Processed) and event.worker.role == "consumer":
            effects[event.id] = effects.get(event.id, 0) + 1
        elif isinstance(event, ev.Failed):
            errors.add(event.id)
        elif isinstance(event, ev.DeliveryReport) and event.worker.role == "producer":
            if event.acked:
                acked.add(event.id)
            if not event.error:
                errors.discard(event.id)
    processed = sent & effects.keys()
    expected = {
        ("sent",): sent,
        ("acked",): sent & acked,
        ("delivered",): {id for id in processed if effects[id] == 1},
        ("duplicated",): {id for id in processed if effects[id] > 1},
        ("failed_but_delivered",): processed & errors,
        ("lost", "failed", "discarded", "pending"): sent - processed,
    }
    found = []
    for names, theirs in expected.items():
        count, ours = sum(getattr(counts, name) for name in names), {id for name in names for id in ids(name)}
        if count != len(theirs) or ours != theirs:
            differing = sorted(ours ^ theirs)
            found.append(f"{' + '.join(names)} is {count}, the events say {len(theirs)}, and ids {differing} differ")
    if untold := sorted({*ids("failed")} - errors):
        found.append(f"{untold} are called failed, and the app saw no error that stands")
    if told := sorted({*ids("lost")} & errors):
        found.append(f"{told} are called lost, and the app saw an error")
    return found
