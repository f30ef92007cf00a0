"""What a run does differently on each kind of broker."""

from abc import ABC, abstractmethod

from kafka_lab.brokers.server import RunResources
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.snapshot import Snapshot, WaitStart
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.waiting import Met
from kafka_lab.scenarios.conditions import State
from kafka_lab.scenarios.setup import Setup
from kafka_lab.supervisor.client import SupervisorClient


class BrokerDriver(ABC):
    """Each run has one. Its static methods are conditions."""

    safely_stored = State.STORED
    """What a crash map waits for after a send."""

    def __init__(self, supervisor: SupervisorClient) -> None:
        self._supervisor = supervisor

    @abstractmethod
    def begin(self, plan: Plan, progress: Progress) -> RunResources: ...

    @abstractmethod
    def read_to_the_end(self, snapshot: Snapshot) -> Met:
        """Whether the consumers have come to the end for good. It may ask the broker to mark that end."""

    @staticmethod
    @abstractmethod
    def stored(snapshot: Snapshot, since: WaitStart) -> Met:
        """Each message is with the broker or past it, or has no way to get there for now."""

    @staticmethod
    @abstractmethod
    def caught_up(snapshot: Snapshot) -> Met:
        """The consumers have read all that they can reach, and are idle."""

    @classmethod
    def at_rest(cls, snapshot: Snapshot, since: WaitStart) -> Met:
        """No consumer has anything more to get of the messages that have been answered."""
        return cls.stored(snapshot, since) and cls.caught_up(snapshot)

    @staticmethod
    def pushed(snapshot: Snapshot) -> Met:
        """For a broker that sends messages to its consumers unasked."""
        return True

    @staticmethod
    def without_broker_faults(setup: Setup) -> Setup:
        """A cheaper setup for runs in which no broker fails."""
        return setup
