"""The fate of a message that the lab gave to a user's service, by one of that service's effects.

The lab cannot see inside the service. It knows the logs, the commits, where each instance fetched, and the effects.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import takewhile

from kafka_lab.history import events as ev
from kafka_lab.ledger.counts import Fate, Place
from kafka_lab.ledger.fates import RunState
from kafka_lab.ledger.kafka import Logs, dead_lettered
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.ledger.partitions import Copy

OVERTAKEN_S = 3.0
"""While a run goes, a message is called lost when one sent this long after its commit has had its effect."""
GROUP_PROTOCOLS = {"JoinGroup": "classic", "ConsumerGroupHeartbeat": "consumer", "StreamsGroupHeartbeat": "streams"}
"""By the request with which a member joins."""


class ServiceLogs(Logs):
    def __init__(self, run: RunState, service: ev.ServiceFacts, effect: str) -> None:
        super().__init__(run)
        self._service, self._effect, self._output = service, effect, service.effects[effect]
        self._fetches: dict[tuple[str, int], ev.Fetched] = {}
        self._starts: defaultdict[tuple[str, int], list[ev.Fetched]] = defaultdict(list)
        """The fetches that did not go on from the partition's last one."""
        self._other_effects: set[int] = set()
        self._promises: deque[tuple[float, int]] = deque()
        """When a commit or a 2xx answer said of a message that it was taken care of."""
        self._overtaken: set[int] = set()
        self._write_faults: dict[str, list[float]] = {}
        self._ends: list[float] = []
        self._joins_a_group = False

    def add(self, event: ev.Event) -> Iterable[int]:
        match event:
            case ev.Processed() if event.effect != self._effect:
                self._other_effects.add(event.id)
            case ev.Processed():
                return self._overtake(self._run.messages[event.id].sent.t - OVERTAKEN_S)
            case ev.DeliveryReport(acked=True) if self._service.http:
                self._promises.append((event.t, event.id))
            case ev.Committed():
                passed = list(super().add(event))
                self._promises.extend((event.t, id) for id in passed)
                return passed
            case ev.ServiceSeen(fact="request"):
                self._joins_a_group |= event.value in GROUP_PROTOCOLS
            case ev.Fetched():
                self._add_fetch(event)
            case ev.FaultChanged(link="produce" | "acks" | "client") if event.action != "delay":
                self._write_faults.setdefault(event.name, []).append(event.t)
            case ev.WorkerChanged(state="killed" | "crashed" | "finished"):
                self._ends.append(event.t)
        return super().add(event)

    def judge(self, message: MessageRecord) -> tuple[Fate, Place]:
        run = self._run
        if dead_lettered(message, run):
            return "discarded", ""
        inputs = self.inputs(message)
        if not (message.acked or inputs):
            return ("failed", "") if message.error and not message.unanswered else ("pending", "")
        if self.waiting(message) or not (run.stage == "settled" or self._is_overtaken(message)):
            return "pending", ""
        if not self._service.http and not inputs:
            return "lost", "broker"
        return "lost", self._lost_in(message)

    def duplicated_by(self, message: MessageRecord) -> Place:
        given = sum(isinstance(event, ev.Produced) for event in message.events)
        if given >= len(message.processed):
            return "producer"
        return "consumer" if self.read_again(message) or not (self._output or self._service.http) else "producer"

    def uncommitted_read(self, message: MessageRecord) -> ev.Received | None:
        return None

    def inputs(self, message: MessageRecord) -> list[Copy]:
        """Its records in the input topic."""
        topic = None if self._service.http else self._run.topics["main"]
        return [copy for copy in message.copies if copy.partition.topic == topic and copy.readable]

    def written(self, message: MessageRecord) -> list[Copy]:
        """Its records in the effect's topic, also those that are gone or were never committed."""
        return [copy for copy in message.copies if copy.partition.topic == self._output]

    def waiting(self, message: MessageRecord) -> list[Copy]:
        """Its records that the service could still read: in the input, or in a topic of its own for retries."""
        uncommitted = (copy for copy in self.to_read(message) if (copy.partition.committed or 0) <= copy.record.offset)
        return [copy for copy in uncommitted if not self.started_behind(copy)]

    def to_read(self, message: MessageRecord) -> list[Copy]:
        """Its records in the topics that the service reads."""
        return [copy for copy in message.copies if copy.readable and self._is_read(copy)]

    def started_behind(self, copy: Copy) -> ev.Fetched | None:
        """A service that joins no group keeps its own offsets. Where each instance began shows what they were."""
        starts = [] if self._joins_a_group else self._starts.get(copy.position[:2], [])
        behind = list(takewhile(lambda start: start.offset > copy.record.offset, reversed(starts)))
        return behind[-1] if behind else None

    def gone(self, message: MessageRecord) -> list[Copy]:
        """The service's own records of it that the brokers lost, in topics that have no other."""
        kept = {copy.partition.topic for copy in message.copies if copy.readable or copy.expired}
        elsewhere = kept | {topic for topic in self._service.effects.values() if topic != self._output}
        return [copy for copy in message.copies if copy.counts and copy.partition.topic not in elsewhere]

    def read_again(self, message: MessageRecord) -> list[ev.Fetched]:
        """Each time that an instance began to read at or before one of its records, after that had been stored."""
        return [
            start
            for copy in message.copies
            for start in self._starts.get(copy.position[:2], ())
            if start.offset <= copy.record.offset and start.t > copy.stored_at
        ]

    def _is_read(self, copy: Copy) -> bool:
        """Kafka Streams reads a changelog to restore a store, and that is no work on the message."""
        topic = copy.partition.topic
        if topic == self._run.topics["main"] and not self._service.http:
            return True
        return copy.position[:2] in self._fetches and not topic.endswith("-changelog")

    def _is_overtaken(self, message: MessageRecord) -> bool:
        return self._run.stage == "running" and message.id in self._overtaken

    def _lost_in(self, message: MessageRecord) -> Place:
        if self.gone(message):
            return "broker"
        if self._service.http or self.written(message):
            return "producer"
        if self._output and (message.id in self._other_effects or self._write_was_broken(message.sent.t)):
            return "producer"
        return "consumer"

    def _write_was_broken(self, t: float) -> bool:
        """A fault was on the service's writes then, and no instance ended while it lasted."""
        spans = ((times[0], times[1] if times[1:] else float("inf")) for times in self._write_faults.values())
        return any(start <= t <= end and not any(t <= each <= end for each in self._ends) for start, end in spans)

    def _overtake(self, promised_before: float) -> list[int]:
        ids = []
        while self._promises and self._promises[0][0] < promised_before:
            ids.append(self._promises.popleft()[1])
        self._overtaken.update(ids)
        return ids

    def _add_fetch(self, fetch: ev.Fetched) -> None:
        key = fetch.topic, fetch.partition
        last, self._fetches[key] = self._fetches.get(key), fetch
        if last is None or last.worker != fetch.worker or fetch.offset < last.offset:
            self._starts[key].append(fetch)
        if partition := self._run.partitions.get(key):
            partition.read_to = fetch.offset
