"""Questions that a story asks of the history around one message."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId, Role
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Copy

Line = tuple[float, str]
T = TypeVar("T")
E = TypeVar("E", bound=ev.Event)
P = TypeVar("P", bound=ev.PartitionEvent | ev.RecordEvent)
W = TypeVar("W", bound=ev.WorkerEvent | ev.WorkerChanged | ev.Intercepted)

INSTANT = 1e-6
"""Puts one line before another that has the same time."""

_time = attrgetter("t")


class ReadStart(NamedTuple):
    """A read that does not follow on from its worker's last one in that partition."""

    t: float
    read: ev.Received
    seek: ev.SeekCalled | None
    """The app's own move that led to it."""
    assigned: bool
    """It is the first read since the worker got the partition."""


_caches: WeakKeyDictionary[Ledger, tuple[int, dict[object, Any]]] = WeakKeyDictionary()
"""A saved page has a thousand stories of one ledger, so what they share is kept until the ledger grows."""


def _starts(ledger: Ledger) -> Iterator[ReadStart]:
    last: defaultdict[str, dict[int, int]] = defaultdict(dict)
    moves: defaultdict[str, dict[int, ev.SeekCalled]] = defaultdict(dict)
    for event in sorted(ledger.events, key=_time):
        match event:
            case ev.Received():
                before = last[event.worker].get(event.partition)
                seek = moves[event.worker].pop(event.partition, None)
                if before is None or seek or event.offset <= before:
                    yield ReadStart(event.t, event, seek, assigned=before is None)
                last[event.worker][event.partition] = event.offset
            case ev.SeekCalled():
                moves[event.worker][event.partition] = event
            case ev.Assigned():
                for known in (last[event.worker], moves[event.worker]):
                    for partition in [each for each in known if event.manual or each not in event.partitions]:
                        del known[partition]


class Evidence:
    def __init__(self, ledger: Ledger, message: MessageRecord) -> None:
        self.ledger, self.message = ledger, message
        self.topics = ledger.started.topics
        if ledger not in _caches or _caches[ledger][0] != len(ledger.events):
            _caches[ledger] = len(ledger.events), {}
        self._cache = _caches[ledger][1]
        followed = [topic for purpose, topic in self.topics.items() if purpose != "audit"]
        self.copies = [copy for copy in message.copies if copy.partition.topic in followed]
        self.first_topic = self.topics.get("input", ledger.topic)

    def cached(self, key: object, find: Callable[[Ledger], Iterable[T]]) -> list[T]:
        if key not in self._cache:
            self._cache[key] = list(find(self.ledger))
        return cast(list[T], self._cache[key])

    def all(self, kind: type[E], start: float = -inf, end: float = inf) -> list[E]:
        events = self.cached(kind, lambda ledger: sorted(ledger.events_of(kind), key=_time))
        return events[bisect_left(events, start, key=_time) : bisect_right(events, end, key=_time)]

    def own(self, kind: type[E], role: Role | None = None) -> list[E]:
        """What workers did with this message: those of one role, or all."""
        return [e for e in self.message.events if isinstance(e, kind) and role in (None, e.worker.role)]

    def calls(self, topic: str) -> list[ev.Produced]:
        """Each time that any worker sent this message to the topic."""
        return [call for call in self.own(ev.Produced) if call.topic == topic]

    def about(self, kind: type[P], copy: Copy, start: float = -inf, end: float = inf) -> list[P]:
        where = (copy.partition.topic, copy.partition.number)
        return [event for event in self.all(kind, start, end) if (event.topic, event.partition) == where]

    def setting(self, key: str, t: float) -> str:
        """As it was at that time."""
        configs = self.all(ev.Configured, end=t) or self.ledger.configs[:1]
        return (configs[-1].chosen | configs[-1].effective).get(key, "") if configs else ""

    def copies_in(self, topic: str) -> list[Copy]:
        return [copy for copy in self.copies if copy.partition.topic == topic]

    def copy_at(self, event: ev.DeliveryReport | ev.RecordEvent) -> Copy | None:
        found = [copy for copy in self.copies if copy.position == (event.topic, event.partition, event.offset)]
        return next((copy for copy in reversed(found) if copy.stored_at <= event.t), found[0] if found else None)

    def stored_at(self, copy: Copy) -> float:
        """Logs are read a few times a second, so a worker often knows of a record before the lab has seen it."""
        events = (event for event in self.message.events if isinstance(event, ev.DeliveryReport | ev.RecordEvent))
        known = [event.t - 2 * INSTANT for event in events if self.copy_at(event) is copy]
        return max(min([copy.stored_at, *known]), self.message.sent.t + INSTANT)

    def writer(self, copy: Copy) -> int:
        """The leader that took the write: each record carries the epoch of its leader."""
        leaders = [state.leader for state in self.about(ev.PartitionState, copy) if state.epoch == copy.record.epoch]
        return next((leader for leader in leaders if leader in copy.ever_held), copy.ever_held[0])

    def node_states(self, t: float) -> dict[int, ev.NodeState]:
        return {change.node: change.state for change in self.all(ev.NodeChanged, end=t)}

    def committed_at(self, copy: Copy, t: float) -> int | None:
        """As the lab last saw it. It asks the coordinator about 20 times a second, so it can be a little behind."""
        commits = self.about(ev.Committed, copy, end=t)
        return commits[-1].offset if commits and not self.about(ev.OffsetDeleted, copy, commits[-1].t, t) else None

    def start_of(self, read: ev.RecordEvent) -> ReadStart | None:
        """Where the unbroken reading began that led to this read."""
        starts = self.cached(ReadStart, _starts)
        earlier = (starts[index] for index in reversed(range(bisect_right(starts, read.t, key=_time))))
        return next((s for s in earlier if (s.read.worker, s.read.partition) == (read.worker, read.partition)), None)

    def by(self, worker: ParticipantId, kind: type[W], start: float = -inf, end: float = inf) -> list[W]:
        return [event for event in self.all(kind, start, end) if event.worker == worker]

    def reader_role(self, copy: Copy) -> Role:
        return "consumer" if copy.partition.topic == self.ledger.topic else "stage"

    def settling(self, t: float) -> bool:
        """Whether the scenario's steps were over by then."""
        return bool(self.all(ev.Settling, end=t))

    def faults(self, links: tuple[str, ...], start: float, end: float) -> list[ev.FaultChanged]:
        """Those on these links that were active at any time from `start` to `end`."""
        lifted = {change.name: change.t for change in self.all(ev.FaultChanged) if not change.active}
        began = (change for change in self.all(ev.FaultChanged, end=end) if change.active and change.link in links)
        return [change for change in began if lifted.get(change.name, inf) >= start]

    def blocking_faults(
        self, worker: ParticipantId, links: tuple[str, ...], start: float, end: float
    ) -> list[ev.FaultChanged]:
        return [f for f in self.faults(links, start, end) if f.action != "delay" and f.worker.includes(worker)]

    def failures(self, nodes: Collection[int], start: float, end: float = inf) -> list[ev.NodeChanged]:
        changes = self.all(ev.NodeChanged, start, end)
        return [change for change in changes if change.node in nodes and change.state not in ("up", "starting")]

    def end_of(self, worker: ParticipantId, by: float = inf) -> ev.WorkerChanged | None:
        last = self.ledger.workers.get(worker)
        return last if last and last.state in ("killed", "crashed", "finished") and last.t <= by else None

    def froze(self, worker: ParticipantId, start: float, end: float) -> bool:
        return any(change.state == "frozen" for change in self.by(worker, ev.WorkerChanged, start, end))

    def interruption(self, worker: ParticipantId, start: float, end: float) -> ev.WorkerChanged | None:
        changes = self.by(worker, ev.WorkerChanged, start, end)
        return next((change for change in changes if change.state in ("killed", "crashed", "finished", "frozen")), None)

    def notices(self, worker: ParticipantId, kinds: tuple[str, ...], start: float, end: float) -> list[ev.ClientNotice]:
        """The first of each kind."""
        found = [event for event in self.by(worker, ev.ClientNotice, start, end) if event.kind in kinds]
        return list({event.kind: event for event in reversed(found)}.values())[::-1]

    def place_of(self, copy: Copy) -> str:
        """`offset 7`, with the partition and the topic where the run has several."""
        partition = copy.partition
        place = f"offset {copy.record.offset}"
        if sum(other.topic == partition.topic for other in self.ledger.partitions(None)) > 1:
            place += f" of partition {partition.number}"
        purpose = next(purpose for purpose, topic in self.topics.items() if topic == partition.topic)
        if purpose == "main":
            return place + (" in the output topic" if "input" in self.topics else "")
        return f"{place} in the {'dead-letter' if purpose == 'dead-letters' else purpose} topic"
