"""The fold over a history. Adding an event judges again only the messages that it can bear on."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from kafka_lab.history import events as ev
from kafka_lab.history.brokers import BROKERS
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.counts import Counts, Fate, Place, Verdict, add_up
from kafka_lab.ledger.fates import Order, RunState, Storage, judge
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Partition
from kafka_lab.ledger.service import ServiceLogs

TIMELINE_STEP_S = 0.02
_E = TypeVar("_E", bound=ev.Event)


class Point(NamedTuple):
    t: float
    lost: int
    duplicated: int
    failed: int


class Ledger:
    """The state of a run after the events so far. `Ledger.of(history[:n])` is the picture as it was then.

    A user's service can have several effects. A ledger counts one of them: the first, unless `effect` names another.
    """

    def __init__(self, started: ev.RunStarted, effect: str = "") -> None:
        self.started = started
        self.effect = effect or next(iter(effects_of(started)))
        self.broker, self.cluster = BROKERS[started.broker], started.cluster
        self.events: list[ev.Event] = [started]
        self.t = started.t
        self.configs: list[ev.Configured] = []
        self.settling = False
        self.ended: ev.RunEnded | None = None
        self.nodes: dict[int, ev.NodeChanged] = {}
        """The last change of each node. One that is missing has been up all along."""
        self.workers: dict[ParticipantId, ev.WorkerChanged] = {}
        self.faults: dict[str, ev.FaultChanged] = {}
        """Those that are active."""
        self.assignments: dict[ParticipantId, ev.Assigned] = {}
        self.timeline = [Point(started.t, 0, 0, 0)]
        self.unanswered: Counter[ParticipantId] = Counter()
        """By worker, the messages in its client's buffer or in flight."""
        self._run = RunState(started.topics)
        self.messages, self.unprocessed = self._run.messages, self._run.unprocessed
        self.all_partitions = self._run.partitions
        """By topic and number, also those of topics that a service made for itself."""
        self.storage: Storage = (
            ServiceLogs(self._run, started.service, self.effect)
            if started.service
            else self.broker.load("storage")(self._run)
        )
        self._by_type: defaultdict[type[ev.Event], list[Any]] = defaultdict(list)
        self._verdicts: defaultdict[int, Counter[Verdict]] = defaultdict(Counter)
        self._fates: Counter[Fate] = Counter()
        self._early_events: defaultdict[int, list[ev.MessageEvent]] = defaultdict(list)
        self._order = Order(by_key=started.order == "key")
        self._seekers: set[ParticipantId] = set()

    @classmethod
    def of(cls, history: Iterable[ev.Event], effect: str = "") -> "Ledger":
        """With no `effect`, that of a service's effects which came to the worst harm."""
        events = iter(history)
        started = next(events)
        assert isinstance(started, ev.RunStarted)
        ledgers = [cls(started, each) for each in ([effect] if effect else effects_of(started))]
        for event in events:
            for ledger in ledgers:
                ledger.add(event)
        return most_harmed(ledgers)

    @property
    def topic(self) -> str:
        return self.started.topics["main"]

    @property
    def settings(self) -> ev.Configured:
        return self.configs[-1] if self.configs else ev.Configured(chosen={})

    @property
    def settled(self) -> bool:
        return self.ended is not None and self.ended.settled

    @property
    def processed(self) -> int:
        """How many messages have been processed at least once."""
        return len(self.messages) - len(self.unprocessed)

    @property
    def alive(self) -> frozenset[ParticipantId]:
        """The workers whose processes exist, frozen ones included."""
        return frozenset(self._run.alive)

    def counts(self, config: int | None = None) -> Counts:
        """Of the whole run, or of the messages that count under one of `configs`: see `MessageRecord.harm_config`."""
        counters = list(self._verdicts.values()) if config is None else [self._verdicts[config]]
        return add_up(item for counter in counters for item in counter.items())

    def config_at(self, t: float) -> int:
        """Which of `configs` was in force then, or -1 before the first."""
        return bisect_right(self.configs, t, key=lambda config: config.t) - 1

    def count(self, fate: Fate, place: Place) -> int:
        return sum(n for counter in self._verdicts.values() for v, n in counter.items() if v[:2] == (fate, place))

    def ids(self, outcome: str, place: Place | None = None) -> list[int]:
        """The messages with this fate or mark."""
        verdicts = ((id, message.verdict) for id, message in self.messages.items())
        return sorted(id for id, verdict in verdicts if verdict.has(outcome) and place in (None, verdict.place))

    def uncommitted(self) -> list[ev.Received]:
        """The last read of each message that no consumer has processed, and that a restart would read again."""
        messages = (self.messages[id] for id in self.unprocessed)
        unfinished = (message for message in messages if message.received and message.verdict.fate != "discarded")
        return [read for message in unfinished if (read := self.storage.uncommitted_read(message))]

    def partitions(self, purpose: str | None = "main") -> list[Partition]:
        """Those of one of the run's topics, or with None of all."""
        topics = list(self.started.topics.values()) if purpose is None else [self.started.topics.get(purpose, "")]
        return [part for (topic, _), part in sorted(self._run.partitions.items()) if topic in topics]

    def events_of(self, kind: type[_E]) -> Sequence[_E]:
        """Those of exactly this class, in order."""
        return self._by_type.get(kind, ())

    def node_state(self, node: int) -> ev.NodeState:
        return self.nodes[node].state if node in self.nodes else "up"

    def add(self, event: ev.Event) -> None:
        self.events.append(event)
        self._by_type[type(event)].append(event)
        self.t = max(self.t, event.t)
        if isinstance(event, ev.Processed | ev.EffectRemoved) and event.effect != self.effect:
            touched = [event.id, *self.storage.add(event)]
        elif isinstance(event, ev.MessageEvent):
            touched = self._add_to_message(event)
        else:
            touched = [*self._add_to_run(event), *self.storage.add(event)]
            if isinstance(event, ev.Appended):
                touched += self._order.revise([self.messages[id] for id in touched if id in self.messages])
        for id in touched:
            if message := self.messages.get(id):
                self._judge(message)
        self._extend_timeline()

    def _add_to_run(self, event: ev.Event) -> Iterable[int]:
        match event:
            case ev.Configured():
                self.configs.append(event)
                self._run.settings = event.effective
            case ev.Settling():
                self.settling = True
            case ev.RunEnded():
                self.ended = event
                self._run.stage = "settled" if event.settled or event.stuck else "unsettled"
                return self.unprocessed
            case ev.NodeChanged():
                self.nodes[event.node] = event
            case ev.FaultChanged(active=True):
                self.faults[event.name] = event
            case ev.FaultChanged():
                self.faults.pop(event.name, None)
            case ev.SeekCalled():
                self._seekers.add(event.worker)
            case ev.Assigned():
                self.assignments[event.worker] = event
            case ev.WorkerChanged():
                self.workers[event.worker] = event
                if event.state == "started":
                    self._run.alive.add(event.worker)
                elif event.state in ("killed", "crashed", "finished"):
                    self._run.alive.discard(event.worker)
                    self.assignments.pop(event.worker, None)
                    self.unanswered.pop(event.worker, None)
                    return self.unprocessed
            case ev.TransactionEnded():
                for id in event.ids:
                    if message := self.messages.get(id):
                        message.note(event)
                return event.ids
        return ()

    def _add_to_message(self, event: ev.MessageEvent) -> list[int]:
        if isinstance(event, (ev.Produced, ev.DeliveryReport)):
            self.unanswered[event.worker] += 1 if isinstance(event, ev.Produced) else -1
        if event.id in self.messages:
            return self._note(self.messages[event.id], event)
        if not isinstance(event, ev.Sent):
            # Each worker has a pipe of its own, so a consumer can be heard before the producer.
            self._early_events[event.id].append(event)
            return []
        message = self.messages[event.id] = MessageRecord(event, config=max(len(self.configs) - 1, 0))
        self.unprocessed.add(event.id)
        self._verdicts[message.config][message.verdict] += 1
        self._fates[message.verdict.fate] += 1
        return [id for each in (event, *self._early_events.pop(event.id, ())) for id in self._note(message, each)]

    def _note(self, message: MessageRecord, event: ev.MessageEvent) -> list[int]:
        message.note(event)
        if isinstance(event, ev.Processed) and message.processed == [event]:
            self.unprocessed.discard(event.id)
            if self.started.order != "none":
                self._order.add(message)
        elif isinstance(event, ev.EffectRemoved) and not message.processed:
            self.unprocessed.add(event.id)
        return [event.id, *self.storage.add(event)]

    def _judge(self, message: MessageRecord) -> None:
        old, new = message.verdict, judge(message, self.storage)
        if new == old:
            return
        message.verdict = new
        self._verdicts[message.counted_in][old] -= 1
        if (new[:2], new.reordered) != (old[:2], old.reordered):
            t = self._harmed_at(message)
            message.harm_config = None if t is None else max(self.config_at(t), 0)
            self._fates[old.fate] -= 1
            self._fates[new.fate] += 1
        self._verdicts[message.counted_in][new] += 1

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
            resent = any(isinstance(e, ev.Produced) and e.worker.role == "consumer" for e in message.events)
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
        if len(self.timeline) > 1 and self.t - last.t < TIMELINE_STEP_S:
            self.timeline[-1] = Point(last.t, *harm)
        else:
            self.timeline.append(Point(self.t, *harm))


def effects_of(started: ev.RunStarted) -> list[str]:
    """The lab's own apps have one effect, which has no name."""
    return list(started.service.effects) if started.service else [""]


def most_harmed(ledgers: Sequence[Ledger]) -> Ledger:
    def harm(ledger: Ledger) -> tuple[int, ...]:
        counts = ledger.counts()
        return counts.lost, counts.pending, counts.duplicated

    return max(ledgers, key=harm)
