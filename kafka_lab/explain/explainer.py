"""The parts of stories, captions and the picture that differ by broker."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TypedDict

from kafka_lab.explain.evidence import Evidence, Line
from kafka_lab.history import events as ev
from kafka_lab.history.brokers import BROKERS
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord

_OF_A_SERVICE = "kafka_lab.explain.service:ServiceExplainer"


class QueuePicture(TypedDict):
    broker: str
    kind: str
    ready: int
    unacknowledged: int
    held: int
    gone: int


class Explainer(ABC):
    committed: str
    """Its word for a message that a consumer has declared done."""

    def __init__(self, started: ev.RunStarted) -> None:
        self._cluster = started.cluster

    @abstractmethod
    def lines(self, evidence: Evidence) -> Iterable[Line]:
        """A message's story, in any order."""

    @abstractmethod
    def cause(self, evidence: Evidence) -> str:
        """Why a message is lost, pending or duplicated by its producer, as a clause."""

    def headline(self, evidence: Evidence) -> str:
        """What follows "Message 7" at the head of a story, where the usual words do not fit."""
        return ""

    @abstractmethod
    def node_name(self, node: int) -> str: ...

    @abstractmethod
    def frame_name(self, frame: ev.Intercepted, worker: str) -> str: ...

    @abstractmethod
    def effort(self, message: MessageRecord) -> float:
        """Where no message came to harm, the one with the most effort has the story to show."""

    def queue_picture(self, ledger: Ledger) -> QueuePicture | None:
        """For a broker that has no partitions to draw."""
        return None


def explainer_of(started: ev.RunStarted) -> Explainer:
    name = _OF_A_SERVICE if started.service else BROKERS[started.broker].explainer
    explainer: Explainer = resolve_name(name)(started)
    return explainer
