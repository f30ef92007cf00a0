"""Running totals of what happened in a run, for the steps that wait on it and the claims that expect it."""

from collections import Counter
from collections.abc import Iterable

from kafka_lab.history import events as ev


class Tally:
    def __init__(self, events: Iterable[ev.Event] = ()) -> None:
        self.happened: set[str] = set()
        """By the names in `scenarios.conditions.EVENTS`."""
        self.refused = 0
        self.errors = 0
        self.intercepted: Counter[str] = Counter()
        """By fault."""
        self.produce_caught: set[tuple[str, str]] = set()
        """Each fault that has caught a Produce request or its answer, with the worker."""
        self.unsteady = False
        """A consumer may have lost its place, in the group or in the log, without knowing it yet."""
        self.gave_up: list[ev.WaitTimedOut] = []
        for event in events:
            self.add(event)

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.DeliveryReport():
                self.errors += bool(event.error)
            case ev.ClientNotice():
                self.happened.add(event.kind)
            case ev.ProduceRefused():
                self.refused += 1
                if event.error.startswith("NOT_ENOUGH_REPLICAS"):
                    self.happened.add("writes-refused")
            case ev.Intercepted():
                self.intercepted[event.fault] += 1
                if event.request in ("Produce", "Publish", "Commit", "Confirm"):
                    self.produce_caught.add((event.fault, event.worker))
            case ev.Dispatched(redelivered=True):
                self.happened.add("redelivered")
            case ev.PartitionState(leader=ev.NO_LEADER):
                self.happened.add("no-leader")
            case ev.Removed(cause="truncated"):
                self.happened.add("truncated")
            case ev.WorkerChanged(state="crashed"):
                self.happened.add("crashed")
            case ev.WorkerChanged(state="frozen") | ev.FaultChanged(link="client"):
                self.unsteady = True
            case ev.WaitTimedOut():
                self.gave_up.append(event)
