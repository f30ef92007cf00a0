"""Lists, amounts and positions as a sentence has them, and a user's text in a form that no terminal obeys."""

import re
from collections.abc import Iterable

_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u2028\u2029"  # Unicode's line breaks
    r"\u202a-\u202e\u2066-\u2069"  # These show the text after them in another order.
    r"\ud800-\udfff]"  # A file name's bytes that are not UTF-8
)


def listing(words: Iterable[object], joint: str = "and", most: int | None = 12) -> str:
    """`a, b and c`, each once. Past `most`, the rest is counted."""
    told = list(dict.fromkeys(map(str, words)))
    if most and len(told) > most:
        told = [*told[:most], f"{len(told) - most} more"]
    return f"{', '.join(told[:-1])} {joint} {told[-1]}" if len(told) > 1 else "".join(told)


def several(noun: str, numbers: Iterable[int]) -> str:
    """`broker 1`, `brokers 1 and 2`, `brokers 1, 2 and 3`."""
    each = sorted(set(numbers))
    return f"{noun}{'s' if len(each) > 1 else ''} {listing(each)}"


def counted(amount: int, noun: str) -> str:
    """`1 record`, `1,200 records`."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def position_in_words(partition: int, offset: int) -> str:
    """`the start of partition 0`. The names are those of OFFSET_END, OFFSET_BEGINNING and OFFSET_STORED."""
    logical = {-1: "the end", -2: "the start", -1000: "the committed offset"}
    return f"{logical.get(offset, f'offset {offset}')} of partition {partition}"


def escape_controls(text: str) -> str:
    """Spells each control character as Python does, such as `\\x1b`. Line feeds and tabs stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def printable(text: str) -> str:
    """As one line that a terminal only shows. A file from somebody else may hold escape codes."""
    return escape_controls(re.sub(r"[\t\n\r]", " ", text)).rstrip()
