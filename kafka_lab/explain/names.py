"""Turns the workers' names in a story, such as `consumer-1.2`, into words: `the new consumer`."""

import re
from collections.abc import Callable, Collection, Iterable

from kafka_lab.history.participants import ParticipantId

_WORKER = re.compile(r"(?<![\w-])(?:producer|consumer|stage)-\d+(?:\.\d+)?(?![\w-])")


def namer(sentences: Iterable[str], workers: Collection[ParticipantId]) -> Callable[[str], str]:
    """A process is new only beside an older one in the same story, and has a number only if its role has several."""
    mentioned = {ParticipantId(name) for sentence in sentences for name in _WORKER.findall(sentence)}
    seats = {worker.slot for worker in (*workers, *mentioned)}

    def name(match: re.Match[str]) -> str:
        worker = ParticipantId(match[0])
        seat = worker.slot
        alone = sum(other.role == seat.role for other in seats) == 1
        noun = seat.role if alone else seat.replace("-", " ")
        older = sum(other.slot == seat and other.generation < worker.generation for other in mentioned)
        told = {0: f"the {noun}" if alone else noun, 1: f"the new {noun}"}.get(older, f"a later {noun}")
        opens = match.start() == 0 or match.string[: match.start()].endswith(". ")
        return told.capitalize() if opens else told

    return lambda sentence: _WORKER.sub(name, sentence)
