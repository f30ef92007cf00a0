"""What the lab has learned of a service, which later trials go by and the result tells."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.service import GROUP_PROTOCOLS
from kafka_lab.services.model import Service


@dataclass
class Traits:
    pace: float = 0.02
    """Seconds from one effect to the next, while it has a backlog."""
    cost: float = 0.02
    """Seconds for a batch, divided by its messages. It is the higher where effects appear all at once."""
    latency: float = 0.0
    """How long a batch took to show its first effect."""
    seen: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By `WireFact`."""
    idempotent: set[bool] = field(default_factory=set)
    """Of the records that it wrote, whether they had a producer id."""
    transactional: bool = False
    written: set[str] = field(default_factory=set)
    """The topics in which it stored a message."""
    input_groups: set[str] = field(default_factory=set)
    """Those that committed on the input."""
    commits_checked: int | None = None
    early_commit: bool = False
    ignores_sigterm: bool = False

    @property
    def acks(self) -> set[str]:
        return self.seen["acks"]

    @property
    def joins_a_group(self) -> bool:
        return not self.seen["request"].isdisjoint(GROUP_PROTOCOLS)

    @property
    def groups(self) -> list[str]:
        """Those that read the input. With one group in all, no commit is needed to tell."""
        return sorted(self.input_groups or (self.seen["group"] if len(self.seen["group"]) == 1 else ()))

    def topics_written(self, service: Service) -> list[str]:
        """Of those that the lab makes, since it has to choose their leader."""
        return list(dict.fromkeys([*service.outputs, *(topic for topic in service.topics if topic in self.written)]))

    def learn(self, ledger: Ledger) -> None:
        for event in ledger.events_of(ev.ServiceSeen):
            self.seen[event.fact].add(event.value)
        assert ledger.started.service
        given = "" if ledger.started.service.http else ledger.topic
        self.input_groups |= {event.group for event in ledger.events_of(ev.Committed) if event.topic == given}
        written = [record for each in ledger.events_of(ev.Appended) if each.topic != given for record in each.records]
        self.written |= {copy.partition.topic for each in ledger.messages.values() for copy in each.copies} - {given}
        self.idempotent |= {record.producer_id >= 0 for record in written}
        self.transactional |= any(record.kind != "plain" for record in written)

    def observed(self) -> dict[str, Any]:
        """None stands for what the wire did not show. Where its clients differ, the values have commas between them."""

        def told(values: set[str]) -> str | None:
            return ", ".join(sorted(values)) or None

        return {
            "client": told(self.seen["client"]),
            "acks": told(self.acks),
            "idempotence": all(self.idempotent) if self.idempotent else None,
            "transactions": self.transactional if self.idempotent else None,
            "isolation_level": told(self.seen["isolation"]),
            "group": told(self.seen["group"]),
            "group_protocol": told(
                {name for request, name in GROUP_PROTOCOLS.items() if request in self.seen["request"]}
            ),
            "commits": "before" if self.early_commit else "after" if self.commits_checked else None,
            "commits_checked": self.commits_checked,
        }
