"""Turns the workers' names in a story, such as `consumer-1.2`, into words: `the new consumer`."""

import re
from collections.abc import Callable, Collection, Iterable

from kafka_lab.history.events import role_of, seat_of

_WORKER = re.compile(r"(?<![\w-])(?:producer|consumer|stage)-\d+(?:\.\d+)?(?![\w-])")


def namer(sentences: Iterable[str], workers: Collection[str]) -> Callable[[str], str]:
    """A process is new only beside an older one in the same story, and has a number only if its role has several."""
    mentioned = {name for sentence in sentences for name in _WORKER.findall(sentence)}
    seats = set(map(seat_of, [*workers, *mentioned]))

    def name(match: re.Match[str]) -> str:
        worker, seat = match[0], seat_of(match[0])
        alone = sum(role_of(other) == role_of(seat) for other in seats) == 1
        noun = role_of(seat) if alone else seat.replace("-", " ")
        older = sum(seat_of(other) == seat and _generation(other) < _generation(worker) for other in mentioned)
        told = {0: f"the {noun}" if alone else noun, 1: f"the new {noun}"}.get(older, f"a later {noun}")
        opens = match.start() == 0 or match.string[: match.start()].endswith(". ")
        return told.capitalize() if opens else told

    return lambda sentence: _WORKER.sub(name, sentence)


def _generation(worker: str) -> int:
    return int(worker.partition(".")[2] or 1)
