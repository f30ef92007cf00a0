"""The fold over a history. Adding an event judges again only the messages that it can bear on."""

import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kafka_lab.history import events as ev
from kafka_lab.ledger.counts import Counts, Fate, Place, Verdict, add_up
from kafka_lab.ledger.fates import RunState, judge, uncommitted_read
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.order import Order
from kafka_lab.ledger.partitions import Copy, Partition
from kafka_lab.ledger.rabbitmq import Queue

TIMELINE_STEP = 0.02


class Point(NamedTuple):
    t: float
    lost: int
    duplicated: int
    failed: int


class Ledger:
    """The state of a run after the events so far. `Ledger.of(history[:n])` is the picture as it was then."""

    def __init__(self, started: ev.RunStarted) -> None:
        self.started = started
        self.events: list[ev.Event] = [started]
        self.t = started.t
        self.configs: list[ev.Configured] = []
        self.settling = False
        self.ended: ev.RunEnded | None = None
        self.messages: dict[int, MessageRecord] = {}
        self.nodes: dict[int, ev.NodeChanged] = {}
        """The last change of each node. One that is missing has been up all along."""
        self.workers: dict[str, ev.WorkerChanged] = {}
        self.faults: dict[str, ev.FaultChanged] = {}
        """Those that are active."""
        self.assignments: dict[str, ev.Assigned] = {}
        self.timeline = [Point(started.t, 0, 0, 0)]
        self.unanswered: Counter[str] = Counter()
        """By worker, the messages in its client's buffer or in flight."""
        self.queue = Queue(started.topics["main"]) if started.client == "pika" else None
        """In a run on RabbitMQ, which then has no partitions."""
        self._run = RunState(started.topics, self.queue)
        self._verdicts: defaultdict[int, Counter[Verdict]] = defaultdict(Counter)
        self._fates: Counter[Fate] = Counter()
        self._unprocessed: set[int] = set()
        self._early: defaultdict[int, list[Copy]] = defaultdict(list)
        self._early_events: defaultdict[int, list[ev.MessageEvent]] = defaultdict(list)
        self._unacked: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        self._order = Order(by_key=started.order == "key")
        self._seekers: set[str] = set()

    @classmethod
    def of(cls, history: Iterable[ev.Event]) -> "Ledger":
        events = iter(history)
        started = next(events)
        assert isinstance(started, ev.RunStarted)
        ledger = cls(started)
        for event in events:
            ledger.add(event)
        return ledger

    @property
    def topic(self) -> str:
        return self.started.topics["main"]

    @property
    def settings(self) -> ev.Configured:
        return self.configs[-1] if self.configs else ev.Configured(chosen={})

    @property
    def settled(self) -> bool:
        return self._run.stage == "settled"

    @property
    def alive(self) -> frozenset[str]:
        """The workers whose processes exist, frozen ones included."""
        return frozenset(self._run.alive)

    def counts(self, config: int | None = None) -> Counts:
        """Of the whole run, or of the messages that count under one of `configs`: see `MessageRecord.harm_config`."""
        tallies = list(self._verdicts.values()) if config is None else [self._verdicts[config]]
        return add_up(item for tally in tallies for item in tally.items())

    def count(self, fate: Fate, place: Place) -> int:
        return sum(n for tally in self._verdicts.values() for v, n in tally.items() if v[:2] == (fate, place))

    def ids(self, fate: Fate, place: Place | None = None) -> list[int]:
        verdicts = ((id, message.verdict) for id, message in self.messages.items())
        return sorted(id for id, verdict in verdicts if verdict.fate == fate and place in (None, verdict.place))

    def uncommitted(self) -> list[ev.Received]:
        """The last read of each message that no consumer has processed, and that a restart would read again."""
        messages = (self.messages[id] for id in self._unprocessed)
        unfinished = (message for message in messages if message.received and message.verdict.fate != "discarded")
        return [read for message in unfinished if (read := uncommitted_read(message, self._run))]

    def partitions(self, purpose: str | None = "main") -> list[Partition]:
        """Those of one of the run's topics, or with None of all."""
        topics = list(self.started.topics.values()) if purpose is None else [self.started.topics.get(purpose, "")]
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
            if message := self.messages.get(id):
                self._judge(message)
        self._extend_timeline()

    def _add_to_run(self, event: ev.Event) -> Iterable[int]:
        match event:
            case ev.Configured():
                self.configs.append(event)
                self._run.starts_at_the_end = event.effective.get("consumer.auto.offset.reset") == "latest"
            case ev.Settling():
                self.settling = True
            case ev.RunEnded():
                self.ended = event
                self._run.stage = "settled" if event.settled else "unsettled"
                return self._unprocessed
            case ev.NodeChanged():
                self.nodes[event.node] = event
                if self.queue and event.state == "down":
                    self.queue.lose_broker()
            case ev.QueueDepth() if self.queue:
                return self.queue.measure(event, quorum=self.settings.effective.get("queue.type") == "quorum")
            case ev.FaultChanged(active=True):
                self.faults[event.name] = event
            case ev.FaultChanged():
                self.faults.pop(event.name, None)
            case ev.SeekCalled():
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
                    if message := self.messages.get(id):
                        message.note(event)
                return event.ids
        return ()

    def _add_to_message(self, event: ev.MessageEvent) -> Iterable[int]:
        if isinstance(event, ev.Produced | ev.DeliveryReport):
            self.unanswered[event.worker] += 1 if isinstance(event, ev.Produced) else -1
        if event.id in self.messages:
            return self._note(self.messages[event.id], event)
        if not isinstance(event, ev.Sent):
            # Each worker has a pipe of its own, so a consumer can be heard before the producer.
            self._early_events[event.id].append(event)
            return ()
        self._add_message(event)
        events = [event, *self._early_events.pop(event.id, ())]
        return [id for each in events for id in self._note(self.messages[event.id], each)]

    def _note(self, message: MessageRecord, event: ev.MessageEvent) -> Iterable[int]:
        message.note(event)
        if isinstance(event, ev.Processed) and message.processed == [event]:
            self._unprocessed.discard(event.id)
            self._order.add(message)
        elif self.queue:
            return [event.id, *self.queue.note(event)]
        elif isinstance(event, ev.DeliveryReport) and not event.acked:
            heapq.heappush(self._unacked[event.topic, event.partition], event.id)
        elif isinstance(event, ev.Received):
            partition = self._partition(event.topic, event.partition)
            skipped = partition.between(partition.read_to, event.offset)
            partition.read_to = max(partition.read_to, event.offset + 1)
            return [event.id, *_ids(skipped)]
        return (event.id,)

    def _add_message(self, sent: ev.Sent) -> None:
        message = MessageRecord(sent, config=max(len(self.configs) - 1, 0), copies=self._early.pop(sent.id, []))
        self.messages[sent.id] = message
        self._unprocessed.add(sent.id)
        self._verdicts[message.config][message.verdict] += 1
        self._fates[message.verdict.fate] += 1

    def _add_to_partition(self, event: ev.PartitionEvent) -> Iterable[int]:
        partition = self._partition(event.topic, event.partition)
        match event:
            case ev.PartitionState():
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
            copies = self.messages[id].copies if id in self.messages else self._early[id]
            if copy not in copies:
                copies.append(copy)
        touched = _ids(changed)
        touched += self._order.revise([self.messages[id] for id in touched if id in self.messages])
        unacked = self._unacked[event.topic, event.partition]
        while unacked and unacked[0] < partition.newest_id:
            touched.append(heapq.heappop(unacked))
        return touched

    def _partition(self, topic: str, number: int) -> Partition:
        if (topic, number) not in self._run.partitions:
            self._run.partitions[topic, number] = Partition(topic, number)
        return self._run.partitions[topic, number]

    def _judge(self, message: MessageRecord) -> None:
        old, new = message.verdict, judge(message, self._run)
        if new != old:
            message.verdict = new
            self._verdicts[message.counted_in][old] -= 1
            if (new[:2], new.reordered) != (old[:2], old.reordered):
                t = self._harmed_at(message)
                message.harm_config = (
                    None if t is None else max(bisect_right(self.configs, t, key=lambda config: config.t) - 1, 0)
                )
            self._verdicts[message.counted_in][new] += 1
            self._fates[old.fate] -= 1
            self._fates[new.fate] += 1

    def _harmed_at(self, message: MessageRecord) -> float | None:
        """When a consumer did the harm that a message has come to, if one did."""
        verdict = message.verdict
        if verdict.fate in ("delivered", "pending") and not verdict.reordered:
            return None
        reads = [event for event in message.events if isinstance(event, ev.Received | ev.Dispatched)]
        if verdict[:2] == ("duplicated", "consumer"):
            return self._repeated_at(*message.processed[:2])
        if verdict[:2] == ("lost", "consumer"):
            return reads[-1].t if reads else self.t
        if verdict.fate == "discarded" and message.received:
            return reads[-1].t
        if message.overtaken_by is not None:
            mine, theirs = message.processed[0], self.messages[message.overtaken_by].processed[0]
            resent = any(isinstance(e, ev.Produced) and ev.role_of(e.worker) == "consumer" for e in message.events)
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
