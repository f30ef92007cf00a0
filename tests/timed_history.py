"""Small written histories for the tests of captions, snapshots and pages."""

from dataclasses import replace

from written_history import CONSUMER, PRODUCER, stamped, started

from kafka_lab.history import events as ev
from kafka_lab.scenarios.setup import resolve

TOPIC = "orders"


def configured(settings, client="librdkafka"):
    setup = resolve(settings, client)
    effective = setup.effective | {"client": client}
    return ev.Configured(chosen=setup.chosen, effective=effective, implied=setup.implied, lab=setup.lab)


def opening(question="Is it safe?", partitions=1):
    return [
        started(scenario="written", question=question, topics={"main": TOPIC}),
        configured({"producer.acks": 1}),
        *(
            ev.PartitionState(topic=TOPIC, partition=n, leader=1, isr=(1, 2, 3), replicas=(1, 2, 3))
            for n in range(partitions)
        ),
        ev.WorkerChanged(worker=PRODUCER, state="started"),
        ev.WorkerChanged(worker=CONSUMER, state="started"),
        ev.Assigned(worker=CONSUMER, topic=TOPIC, partitions=tuple(range(partitions))),
    ]


def stored(ids, offset, brokers=(1, 2, 3), epoch=0):
    records = tuple(ev.Record(place, id, epoch) for place, id in enumerate(ids, offset))
    return [
        *(ev.Sent(worker=PRODUCER, id=id) for id in ids),
        *(ev.Produced(worker=PRODUCER, id=id, topic=TOPIC) for id in ids),
        *(ev.Appended(topic=TOPIC, broker=broker, records=records) for broker in brokers),
        *(
            ev.DeliveryReport(worker=PRODUCER, id=r.id, topic=TOPIC, partition=0, offset=r.offset, acked=True)
            for r in records
        ),
    ]


def read(ids, offset):
    return [
        ev.Watermark(topic=TOPIC, high=offset + len(ids)),
        *(
            kind(worker=CONSUMER, id=id, topic=TOPIC, offset=place)
            for place, id in enumerate(ids, offset)
            for kind in (ev.Received, ev.Processed)
        ),
        ev.Committed(topic=TOPIC, offset=offset + len(ids)),
    ]


def timed(*parts):
    """Each part comes half a second after the one before."""
    return [
        stamped(n / 2, event) for n, part in enumerate(parts) for event in (part if isinstance(part, list) else [part])
    ]


def failover(n=10, question="Is it safe?", caption="Watch the leader."):
    """Three batches of `n`. The second is acknowledged by the leader alone, which then dies."""
    first, second, third = range(n), range(n, 2 * n), range(2 * n, 3 * n)
    hold = ev.FaultChanged(name="hold-1", active=True, action="hold", link="replication", text="replication is held")
    return timed(
        opening(question),
        stored(first, 0) + read(first, 0),
        ev.Caption(text=caption),
        hold,
        stored(second, n, brokers=(1,)),
        ev.NodeChanged(node=1, state="down", cause="killed"),
        ev.PartitionState(topic=TOPIC, leader=2, epoch=1, isr=(2, 3), replicas=(1, 2, 3)),
        replace(hold, active=False),
        configured({"producer.acks": "all"}),
        stored(third, n, brokers=(2, 3), epoch=1) + read(third, n),
        ev.Settling(),
        ev.NodeChanged(node=1, state="up", cause="started"),
        ev.Removed(topic=TOPIC, broker=1, offsets=tuple(second), cause="truncated"),
        ev.Appended(topic=TOPIC, broker=1, records=tuple(ev.Record(place, id, 1) for place, id in enumerate(third, n))),
        ev.PartitionState(topic=TOPIC, leader=2, epoch=1, isr=(1, 2, 3), replicas=(1, 2, 3)),
        ev.RunEnded(settled=True),
    )
