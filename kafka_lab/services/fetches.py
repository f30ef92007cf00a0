"""Which instance reads which partition of the input, as its Fetch requests show."""

from collections.abc import Iterable, Iterator

from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.ledger import Ledger

_ALL_PARTITIONS_S = 2.0
"""How long after its first fetch an instance counts as reading, if it has not asked for every partition by then."""


class Fetches:
    def __init__(self, ledger: Ledger, topic: str) -> None:
        self._ledger, self._topic = ledger, topic
        self.readers: dict[int, ParticipantId] = {}
        """By partition, the instance that fetched from it last."""
        self._first: dict[ParticipantId, float] = {}
        self._seen = 0

    def catch_up(self, running: Iterable[ParticipantId]) -> Iterator[ev.Assigned]:
        before = {worker: self._held_by(worker) for worker in running}
        fetches = self._ledger.events_of(ev.Fetched)
        for fetch in (each for each in fetches[self._seen :] if each.topic == self._topic):
            self.readers[fetch.partition] = fetch.worker
            self._first.setdefault(fetch.worker, fetch.t)
        self._seen = len(fetches)
        for worker, held in before.items():
            if self._held_by(worker) != held:
                yield ev.Assigned(worker=worker, topic=self._topic, partitions=self._held_by(worker))

    def is_reading(self, worker: ParticipantId, alone: bool, now: float) -> bool:
        """Where the lab cannot decode an instance's fetches, that it makes any has to do."""
        if worker in self._first:
            has_its_share = not alone or len(self._held_by(worker)) == len(self._ledger.partitions())
            return has_its_share or now - self._first[worker] > _ALL_PARTITIONS_S
        seen = [each for each in self._ledger.events_of(ev.ServiceSeen) if each.worker == worker]
        can_be_decoded = any(each.fact == "isolation" for each in seen)
        return not can_be_decoded and any((each.fact, each.value) == ("request", "Fetch") for each in seen)

    def _held_by(self, worker: ParticipantId) -> tuple[int, ...]:
        return tuple(sorted(number for number, reader in self.readers.items() if reader == worker))
