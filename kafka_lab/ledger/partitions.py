"""What each replica of a partition holds, and what became of every record that was ever stored there."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from kafka_lab.history.events import NO_LEADER, Appended, Record, Removed


@dataclass(slots=True, eq=False)
class Copy:
    """One stored record of a message, on however many replicas. A retry that is stored again makes a second copy."""

    partition: "Partition"
    record: Record
    stored_at: float
    holders: set[int] = field(default_factory=set)
    """The brokers whose files have it now, dead ones included."""
    ever_held: list[int] = field(default_factory=list)
    removals: tuple[Removed, ...] = ()
    transaction: Literal["none", "open", "commit", "abort"] = "none"

    @property
    def gone(self) -> bool:
        """No consumer can get it. It may linger on a deposed leader, which truncates it on its return."""
        partition = self.partition
        if not self.holders or self.record.offset < partition.start:
            return True
        if partition.leader == NO_LEADER or partition.leader in self.holders:
            return False
        return partition.epoch > self.record.epoch or self.compacted

    @property
    def counts(self) -> bool:
        """It is outside a transaction, or in one that committed."""
        return self.transaction in ("none", "commit")

    @property
    def readable(self) -> bool:
        return self.counts and not self.gone

    @property
    def position(self) -> tuple[str, int, int]:
        return self.partition.topic, self.partition.number, self.record.offset

    @property
    def expired(self) -> bool:
        """It was removed on purpose: by compaction, by retention, or by a client that deleted old records."""
        return self.compacted or self.record.offset < self.partition.start

    @property
    def compacted(self) -> bool:
        return any(removal.cause == "compaction" for removal in self.removals)


@dataclass(eq=False)
class Partition:
    topic: str
    number: int
    leader: int = NO_LEADER
    epoch: int = 0
    isr: tuple[int, ...] = ()
    replicas: tuple[int, ...] = ()
    start: int = 0
    high: int = 0
    committed: int | None = None
    highest_commit: int = 0
    """The committed offset can go back, and this does not."""
    read_to: int = 0
    """One past the furthest offset that a consumer was handed."""
    newest_id: int = -1
    logs: defaultdict[int, dict[int, Record]] = field(default_factory=lambda: defaultdict(dict))
    """By broker, the records in its files by offset, in order."""
    copies: defaultdict[int, list[Copy]] = field(default_factory=lambda: defaultdict(list))
    """By offset. After a truncation an offset is used again, so it can have several."""
    _open: defaultdict[int, list[Copy]] = field(default_factory=lambda: defaultdict(list))

    def end(self, broker: int) -> int:
        """One past the last offset in a broker's files."""
        return next(reversed(self.logs[broker]), self.start - 1) + 1

    def append(self, event: Appended) -> list[Copy]:
        """Returns the copies that this made or changed."""
        changed = []
        for record in event.records:
            self.logs[event.broker][record.offset] = record
            if record.kind in ("commit", "abort"):
                changed += self._end_transaction(record)
            elif record.id is not None:
                copy = self._copy_of(record) or self._new_copy(record, event.t)
                copy.holders.add(event.broker)
                copy.ever_held.append(event.broker)
                self.newest_id = max(self.newest_id, record.id)
                changed.append(copy)
        return changed

    def remove(self, event: Removed) -> list[Copy]:
        """Returns the copies that this changed."""
        changed = []
        for offset in event.offsets:
            record = self.logs[event.broker].pop(offset, None)
            # A record of a service can hold several messages, each with a copy.
            for copy in self.copies.get(offset, ()):
                if record and copy.record._replace(id=None) == record._replace(id=None):
                    copy.holders.discard(event.broker)
                    copy.removals += (event,)
                    changed.append(copy)
        return changed

    def open_transactions(self) -> list[int]:
        """The first offset of each. A read_committed consumer gets no further than the lowest."""
        firsts = (next((copy for copy in copies if not copy.gone), None) for copies in self._open.values())
        return [copy.record.offset for copy in firsts if copy]

    def between(self, start: int, end: int) -> list[Copy]:
        if end - start > len(self.copies):
            return [copy for offset, copies in self.copies.items() if start <= offset < end for copy in copies]
        return [copy for offset in range(start, end) for copy in self.copies.get(offset, ())]

    def _copy_of(self, record: Record) -> Copy | None:
        return next((copy for copy in self.copies.get(record.offset, ()) if copy.record == record), None)

    def _new_copy(self, record: Record, t: float) -> Copy:
        copy = Copy(self, record, t)
        self.copies[record.offset].append(copy)
        if record.kind == "transactional":
            copy.transaction = "open"
            self._open[record.producer_id].append(copy)
        return copy

    def _end_transaction(self, marker: Record) -> list[Copy]:
        waiting = self._open[marker.producer_id]
        ended = [copy for copy in waiting if copy.record.offset < marker.offset]
        self._open[marker.producer_id] = [copy for copy in waiting if copy.record.offset > marker.offset]
        for copy in ended:
            copy.transaction = "commit" if marker.kind == "commit" else "abort"
        return ended
