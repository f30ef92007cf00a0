"""The fold over a history. Adding an event judges again only the messages that it can bear on."""

import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kafka_lab.ledger import events as ev
from kafka_lab.ledger.counts import Counts, Fate, Place, Verdict, add_up
from kafka_lab.ledger.fates import Circumstances, judge, uncommitted_read
from kafka_lab.ledger.logs import Copy, Partition
from kafka_lab.ledger.order import Order
from kafka_lab.ledger.queue import Queue
from kafka_lab.ledger.trail import Trail

TIMELINE_STEP = 0.02


class Point(NamedTuple):
    t: float
    lost: int
    duplicated: int
    failed: int


class Ledger:
    """The state of a run after the events so far. `Ledger.of(history[:n])` is the picture as it was then."""

    def __init__(self, began: ev.Began) -> None:
        self.began = began
        self.events: list[ev.Event] = [began]
        self.t = began.t
        self.eras: list[ev.Configured] = []
        self.settling = False
        self.ended: ev.Ended | None = None
        self.trails: dict[int, Trail] = {}
        self.nodes: dict[int, ev.NodeChanged] = {}
        """The last change of each node. One that is missing has been up all along."""
        self.workers: dict[str, ev.WorkerChanged] = {}
        self.faults: dict[str, ev.FaultChanged] = {}
        """Those that are active."""
        self.assignments: dict[str, ev.Assigned] = {}
        self.timeline = [Point(began.t, 0, 0, 0)]
        self.unanswered: Counter[str] = Counter()
        """By worker, the messages in its client's buffer or in flight."""
        self.queue = Queue(began.topics["main"]) if began.client == "pika" else None
        """In a run on RabbitMQ, which then has no partitions."""
        self._run = Circumstances(began.topics, self.queue)
        self._verdicts: defaultdict[int, Counter[Verdict]] = defaultdict(Counter)
        self._fates: Counter[Fate] = Counter()
        self._unprocessed: set[int] = set()
        self._early: defaultdict[int, list[Copy]] = defaultdict(list)
        self._early_events: defaultdict[int, list[ev.MessageEvent]] = defaultdict(list)
        self._unacked: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        self._order = Order(by_key=began.order == "key")
        self._seekers: set[str] = set()

    @classmethod
    def of(cls, history: Iterable[ev.Event]) -> "Ledger":
        events = iter(history)
        began = next(events)
        assert isinstance(began, ev.Began)
        ledger = cls(began)
        for event in events:
            ledger.add(event)
        return ledger

    @property
    def topic(self) -> str:
        return self.began.topics["main"]

    @property
    def settings(self) -> ev.Configured:
        return self.eras[-1] if self.eras else ev.Configured(chosen={})

    @property
    def settled(self) -> bool:
        return self._run.stage == "settled"

    @property
    def alive(self) -> frozenset[str]:
        """The workers whose processes exist, frozen ones included."""
        return frozenset(self._run.alive)

    def counts(self, era: int | None = None) -> Counts:
        """Of the whole run, or of the messages that count in one era: see `Trail.harm_era`."""
        tallies = list(self._verdicts.values()) if era is None else [self._verdicts[era]]
        return add_up(item for tally in tallies for item in tally.items())

    def count(self, fate: Fate, place: Place) -> int:
        return sum(n for tally in self._verdicts.values() for v, n in tally.items() if v[:2] == (fate, place))

    def ids(self, fate: Fate, place: Place | None = None) -> list[int]:
        verdicts = ((id, trail.verdict) for id, trail in self.trails.items())
        return sorted(id for id, verdict in verdicts if verdict.fate == fate and place in (None, verdict.place))

    def uncommitted(self) -> list[ev.Received]:
        """The last read of each message that no consumer has processed, and that a restart would read again."""
        trails = (self.trails[id] for id in self._unprocessed)
        unfinished = (trail for trail in trails if trail.received and trail.verdict.fate != "discarded")
        return [read for trail in unfinished if (read := uncommitted_read(trail, self._run))]

    def partitions(self, purpose: str | None = "main") -> list[Partition]:
        """Those of one of the run's topics, or with None of all."""
        topics = list(self.began.topics.values()) if purpose is None else [self.began.topics.get(purpose, "")]
        return [part for (topic, _), part in sorted(self._run.partitions.items()) if topic in topics]

    def node_state(self, node: int) -> ev.NodeState:
        return self.nodes[node].state if node in self.nodes else "up"

    def add(self, event: ev.Event) -> None:
        self.events.append(event)
        self.t = max(self.t, event.t)
        if isinstance(event, ev.MessageEvent):
            touched = self._add_to_message(event)
        elif isinstance(event, ev.PartitionEvent):
            touched = self._add_to_partition(event)
        else:
            touched = self._add_to_run(event)
        for id in touched:
            if trail := self.trails.get(id):
                self._judge(trail)
        self._extend_timeline()

    def _add_to_run(self, event: ev.Event) -> Iterable[int]:
        match event:
            case ev.Configured():
                self.eras.append(event)
                self._run.starts_at_the_end = event.effective.get("consumer.auto.offset.reset") == "latest"
            case ev.Settling():
                self.settling = True
            case ev.Ended():
                self.ended = event
                self._run.stage = "settled" if event.settled else "unsettled"
                return self._unprocessed
            case ev.NodeChanged():
                self.nodes[event.node] = event
                if self.queue and event.state == "down":
                    self.queue.lose_broker()
            case ev.Depth() if self.queue:
                return self.queue.measure(event, quorum=self.settings.effective.get("queue.type") == "quorum")
            case ev.FaultChanged(active=True):
                self.faults[event.name] = event
            case ev.FaultChanged():
                self.faults.pop(event.name, None)
            case ev.Sought():
                self._seekers.add(event.worker)
            case ev.Assigned():
                self.assignments[event.worker] = event
                self._run.assigned |= {(event.topic, partition): event for partition in event.partitions}
            case ev.WorkerChanged():
                self.workers[event.worker] = event
                if event.state == "started":
                    self._run.alive.add(event.worker)
                elif event.state in ("killed", "crashed", "finished"):
                    self._run.alive.discard(event.worker)
                    self.assignments.pop(event.worker, None)
                    self.unanswered.pop(event.worker, None)
                    return self._unprocessed
            case ev.TransactionEnded():
                for id in event.ids:
                    if trail := self.trails.get(id):
                        trail.note(event)
                return event.ids
        return ()

    def _add_to_message(self, event: ev.MessageEvent) -> Iterable[int]:
        if isinstance(event, ev.Produced | ev.Reported):
            self.unanswered[event.worker] += 1 if isinstance(event, ev.Produced) else -1
        if event.id in self.trails:
            return self._note(self.trails[event.id], event)
        if not isinstance(event, ev.Sent):
            # Each worker has a pipe of its own, so a consumer can be heard before the producer.
            self._early_events[event.id].append(event)
            return ()
        self._open_trail(event)
        events = [event, *self._early_events.pop(event.id, ())]
        return [id for each in events for id in self._note(self.trails[event.id], each)]

    def _note(self, trail: Trail, event: ev.MessageEvent) -> Iterable[int]:
        trail.note(event)
        if isinstance(event, ev.Processed) and trail.processed == [event]:
            self._unprocessed.discard(event.id)
            self._order.add(trail)
        elif self.queue:
            return [event.id, *self.queue.note(event)]
        elif isinstance(event, ev.Reported) and not event.acked:
            heapq.heappush(self._unacked[event.topic, event.partition], event.id)
        elif isinstance(event, ev.Received):
            partition = self._partition(event.topic, event.partition)
            skipped = partition.between(partition.read_to, event.offset)
            partition.read_to = max(partition.read_to, event.offset + 1)
            return [event.id, *_ids(skipped)]
        return (event.id,)

    def _open_trail(self, sent: ev.Sent) -> None:
        trail = Trail(sent, era=max(len(self.eras) - 1, 0), copies=self._early.pop(sent.id, []))
        self.trails[sent.id] = trail
        self._unprocessed.add(sent.id)
        self._verdicts[trail.era][trail.verdict] += 1
        self._fates[trail.verdict.fate] += 1

    def _add_to_partition(self, event: ev.PartitionEvent) -> Iterable[int]:
        partition = self._partition(event.topic, event.partition)
        match event:
            case ev.Led():
                moved = (partition.leader, partition.epoch) != (event.leader, event.epoch)
                partition.leader, partition.epoch = event.leader, event.epoch
                partition.isr, partition.replicas = event.isr, event.replicas
                return self._unprocessed if moved else ()
            case ev.Appended():
                return self._append(partition, event)
            case ev.Removed():
                return _ids(partition.remove(event))
            case ev.Watermark():
                expired = partition.between(*sorted((partition.start, event.start)))
                partition.start, partition.high = event.start, event.high
                return _ids(expired)
            case ev.Committed():
                passed = partition.between(*sorted((partition.committed or 0, event.offset)))
                partition.committed = event.offset
                partition.highest_commit = max(partition.highest_commit, event.offset)
                return _ids(passed)
            case ev.OffsetDeleted():
                partition.committed = None
                return self._unprocessed
        return ()

    def _append(self, partition: Partition, event: ev.Appended) -> list[int]:
        changed = partition.append(event)
        for copy, id in zip(changed, _ids(changed), strict=True):
            # The workers and the supervisor report separately, so a record can be seen before its send.
            copies = self.trails[id].copies if id in self.trails else self._early[id]
            if copy not in copies:
                copies.append(copy)
        touched = _ids(changed)
        touched += self._order.revise([self.trails[id] for id in touched if id in self.trails])
        unacked = self._unacked[event.topic, event.partition]
        while unacked and unacked[0] < partition.newest_id:
            touched.append(heapq.heappop(unacked))
        return touched

    def _partition(self, topic: str, number: int) -> Partition:
        if (topic, number) not in self._run.partitions:
            self._run.partitions[topic, number] = Partition(topic, number)
        return self._run.partitions[topic, number]

    def _judge(self, trail: Trail) -> None:
        old, new = trail.verdict, judge(trail, self._run)
        if new != old:
            trail.verdict = new
            self._verdicts[trail.counted_in][old] -= 1
            if (new[:2], new.reordered) != (old[:2], old.reordered):
                t = self._harmed_at(trail)
                trail.harm_era = None if t is None else max(bisect_right(self.eras, t, key=lambda era: era.t) - 1, 0)
            self._verdicts[trail.counted_in][new] += 1
            self._fates[old.fate] -= 1
            self._fates[new.fate] += 1

    def _harmed_at(self, trail: Trail) -> float | None:
        """When a consumer did the harm that a message has come to, if one did."""
        verdict = trail.verdict
        if verdict.fate in ("delivered", "pending") and not verdict.reordered:
            return None
        reads = [event for event in trail.events if isinstance(event, ev.Received | ev.Dispatched)]
        if verdict[:2] == ("duplicated", "consumer"):
            return self._repeated_at(*trail.processed[:2])
        if verdict[:2] == ("lost", "consumer"):
            return reads[-1].t if reads else self.t
        if verdict.fate == "discarded" and trail.received:
            return reads[-1].t
        if trail.overtaken_by is not None:
            mine, theirs = trail.processed[0], self.trails[trail.overtaken_by].processed[0]
            resent = any(isinstance(e, ev.Produced) and ev.role_of(e.worker) == "consumer" for e in trail.events)
            if resent or (mine.partition == theirs.partition and mine.offset < theirs.offset):
                return theirs.t
        return None

    def _repeated_at(self, first: ev.Processed, second: ev.Processed) -> float:
        """A repeat comes from the reader that left the message uncommitted, unless the next went back by itself."""
        partition = self._run.partitions.get((first.topic, first.partition))
        committed = partition is not None and partition.highest_commit > first.offset
        return second.t if committed or second.worker in self._seekers else first.t

    def _extend_timeline(self) -> None:
        last, harm = self.timeline[-1], (self._fates["lost"], self._fates["duplicated"], self._fates["failed"])
        if harm == last[1:]:
            return
        if len(self.timeline) > 1 and self.t - last.t < TIMELINE_STEP:
            self.timeline[-1] = Point(last.t, *harm)
        else:
            self.timeline.append(Point(self.t, *harm))


def _ids(copies: list[Copy]) -> list[int]:
    return [copy.record.id for copy in copies if copy.record.id is not None]
