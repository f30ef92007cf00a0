"""Every Kafka word that the lab uses, defined once in glossary.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kafka_lab.errors import BadInput, did_you_mean


@dataclass(frozen=True)
class Term:
    word: str
    means: str
    also: tuple[str, ...] = ()
    """Other spellings and forms. A plural in -s needs no entry."""


@cache
def terms() -> tuple[Term, ...]:
    """In an order in which they can be read: messages first, transactions last."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return tuple(Term(word, entry["means"], tuple(entry.get("also", ()))) for word, entry in entries.items())


@cache
def definitions() -> dict[str, str]:
    """By every spelling, in lower case."""
    return {spelling.lower(): term.means for term in terms() for spelling in (term.word, *term.also)}


def define(word: str, own: Mapping[str, str] | None = None) -> str:
    """`own` has a course's words, which come before the lab's."""
    spelling, own = word.strip().lower(), own or {}
    for meanings in ({each.lower(): meaning for each, meaning in own.items()}, definitions()):
        if meaning := meanings.get(spelling) or meanings.get(spelling.removesuffix("s")):
            return meaning
    raise BadInput(f"The glossary has no {word!r}.{did_you_mean(spelling, [*own, *definitions()])}")
