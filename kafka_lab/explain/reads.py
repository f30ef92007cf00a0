"""Each delivery of a message to an app, with what the app did about it."""

from dataclasses import dataclass, field

from kafka_lab.explain.evidence import Evidence
from kafka_lab.history import events as ev


@dataclass
class Read:
    """One delivery of a record to an app, and what the app did before the next."""

    event: ev.RecordEvent
    outcomes: list[ev.RecordEvent] = field(default_factory=list)
    rows: list[ev.Inserted] = field(default_factory=list)

    @property
    def processed(self) -> list[ev.RecordEvent]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, ev.Processed)]

    @property
    def failures(self) -> list[ev.HandlerFailed]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, ev.HandlerFailed)]

    @property
    def uncommitted_row(self) -> ev.Inserted | None:
        return self.rows[-1] if self.rows and not self.processed else None


def reads_of(evidence: Evidence, role: str) -> list[Read]:
    reads: list[Read] = []
    for event in sorted(evidence.own(ev.RecordEvent, role), key=lambda event: event.t):
        same = [read for read in reads if _place(read.event) == _place(event)]
        if isinstance(event, ev.Received) and same and not isinstance(same[-1].event, ev.Received):
            same[-1].event = event  # The lab can see a database row before it hears of the read.
        elif isinstance(event, ev.Received):
            reads.append(Read(event))
        elif isinstance(event, ev.Inserted):
            for read in same[-1:]:
                read.rows.append(event)
        elif same:
            same[-1].outcomes.append(event)
        else:
            reads.append(Read(event, [event]))
    return reads


def processed_later_ones(evidence: Evidence, read: Read) -> bool:
    event = read.event
    later = evidence.by(event.worker, ev.Processed, event.t)
    return any(other.partition == event.partition and other.offset > event.offset for other in later)


def moved_on(evidence: Evidence, read: Read) -> bool:
    """Its worker had the time to process it: it processed something later, or ended without a kill or a crash."""
    end = evidence.end_of(read.event.worker)
    return processed_later_ones(evidence, read) or (end.state == "finished" if end else evidence.ledger.settled)


def _place(event: ev.RecordEvent) -> tuple[str, int, int]:
    return event.worker, event.partition, event.offset
