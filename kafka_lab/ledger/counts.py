"""A message's verdict, and the sum of many."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Fate = Literal["delivered", "duplicated", "lost", "failed", "discarded", "pending"]
Place = Literal["", "producer", "broker", "consumer"]


class Verdict(NamedTuple):
    fate: Fate = "pending"
    place: Place = ""
    acked: bool = False
    reordered: bool = False
    failed_but_delivered: bool = False
    aborted_but_processed: bool = False
    effects_repeated: bool = False

    def has(self, outcome: str) -> bool:
        """`outcome` names a fate or a mark."""
        return self.fate == outcome or getattr(self, outcome, False)


MARKS = Verdict._fields[2:]


@dataclass(frozen=True)
class Counts:
    """The six fates add up to `sent`. The rest is counted beside them."""

    sent: int = 0
    delivered: int = 0
    duplicated: int = 0
    lost: int = 0
    failed: int = 0
    discarded: int = 0
    pending: int = 0
    acked: int = 0
    reordered: int = 0
    failed_but_delivered: int = 0
    aborted_but_processed: int = 0
    effects_repeated: int = 0


def add_up(verdicts: Iterable[tuple[Verdict, int]]) -> Counts:
    sums: Counter[str] = Counter()
    for verdict, times in verdicts:
        for name in ("sent", verdict.fate, *(mark for mark in MARKS if getattr(verdict, mark))):
            sums[name] += times
    return Counts(**sums)
