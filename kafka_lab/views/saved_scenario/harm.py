"""The kinds of harm, under the names that a claim expects them by."""

from collections.abc import Mapping

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.message import MessageRecord
from kafka_lab.text import listing
from kafka_lab.views import summary

FATES = {f"{fate}.{place}".rstrip("."): words for fate, place, words in summary.HARMS if fate != "pending"}
WORDS = FATES | summary.MARKS


def kinds_of(message: MessageRecord) -> set[str]:
    verdict = message.verdict
    fate = f"{verdict.fate}.{verdict.place}"
    return {fate, verdict.fate} & FATES.keys() | {mark for mark in summary.MARKS if verdict.has(mark)}


def harm_of(ledger: Ledger) -> dict[str, frozenset[int]]:
    """The ids of each kind that the run has."""
    ids: dict[str, set[int]] = {kind: set() for kind in WORDS}
    for message in ledger.messages.values():
        for kind in kinds_of(message):
            ids[kind].add(message.id)
    return {kind: frozenset(each) for kind, each in ids.items() if each}


def in_words(amounts: Mapping[str, str]) -> str:
    """`25 lost in the broker and 10 duplicated by the producer`."""
    return listing(f"{amount} {WORDS[kind].replace(', and the app was told', '')}" for kind, amount in amounts.items())
