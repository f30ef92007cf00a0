"""The releases of Kafka that the lab can run, and what each lacks."""

import os
from dataclasses import dataclass
from typing import Literal

from kafka_lab.errors import BadInput
from kafka_lab.runtime import jars
from kafka_lab.text import listing

Feature = Literal["eligible-leader-replicas", "share-groups", "consumer-protocol"]
_TITLES: dict[Feature, str] = {
    "eligible-leader-replicas": "eligible leader replicas",
    "share-groups": "share groups",
    "consumer-protocol": "the new consumer protocol",
}


class NeedsNewerKafka(BadInput):
    """A setting, a claim or a tool needs a feature that the cluster's release lacks."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} Run `kafka-lab down`, and then `kafka-lab up --kafka {LATEST.name}`.")
        self.reason = reason


@dataclass(frozen=True)
class Release:
    name: str
    node_jars: jars.Use
    tool_jars: jars.Use
    lacks: frozenset[Feature] = frozenset()

    @property
    def version(self) -> str:
        """Such as `3.9.2`."""
        return next(jar.version for jar in jars.listed(self.node_jars) if jar.artifact == "kafka-clients")

    def require(self, feature: Feature, who: str) -> None:
        if feature in self.lacks:
            raise NeedsNewerKafka(f"{who} needs {_TITLES[feature]}, which Kafka {self.name} lacks.")


LATEST = Release("4.4", "node", "tools")
RELEASES = (LATEST, Release("3.9", "node-3.9", "tools-3.9", lacks=frozenset(_TITLES)))


def choose(asked: str | None = None) -> Release:
    """The release for a cluster that is about to start. `3.9.2` is as good a name as `3.9`."""
    name = os.environ.get("KAFKA_LAB_RELEASE", "").strip() or LATEST.name if asked is None else str(asked)
    for release in RELEASES:
        if name == release.name or name == release.version:
            return release
    source = ", which KAFKA_LAB_RELEASE names" if asked is None else ""
    known = listing((each.name for each in RELEASES), "or")
    raise BadInput(f"The lab has no Kafka {name!r}{source}. Choose {known}.")


def of(version: str | None) -> Release:
    """The release of a cluster that gives this version. One that gives none is taken for the latest."""
    return next((each for each in RELEASES if f"{version}.".startswith(f"{each.name}.")), LATEST)
