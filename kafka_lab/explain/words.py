"""The phrases that stories share."""

from collections.abc import Iterable

from kafka_lab.history import events as ev
from kafka_lab.phrases import counted, several

_NODE_FATES = {
    "killed": "was killed",
    "stopped": "was shut down",
    "power-cut": "lost power",
    "disk-lost": "lost its disk",
    "torn": "died in the middle of a write",
    "exited": "exited",
    "frozen": "froze",
    "isolated": "was cut off from the network",
}


def brokers(numbers: Iterable[int]) -> str:
    return several("broker", numbers)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def duration(ms: int) -> str:
    """In the largest whole unit: `3 days`."""
    units = (("year", 31_557_600_000), ("day", 86_400_000), ("hour", 3_600_000), ("second", 1000))
    return next((counted(ms // size, unit) for unit, size in units if ms >= size), f"{ms} ms")


def sentence(clause: str) -> str:
    """A worker's name keeps its small letter."""
    clause = clause.strip().rstrip(".")
    named = clause.startswith(("producer-", "consumer-", "stage-", "acks="))
    return f"{clause if named else clause[:1].upper() + clause[1:]}."


def node_fate(change: ev.NodeChanged) -> str:
    return _NODE_FATES.get(change.cause if change.state == "down" else change.state, "went down")


def notice(noticed: ev.ClientNotice) -> str:
    return sentence(f"{noticed.worker} {noticed.text or f'reported: {noticed.kind}'}")


def fault(change: ev.FaultChanged) -> str:
    """In the past tense: `replication was held`."""
    text = change.text or f"{change.link} traffic is under a {change.action} fault"
    return text.replace(" is ", " was ", 1).replace(" are ", " were ", 1).rstrip(".")
