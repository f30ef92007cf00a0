"""Keeps a user's text from acting on a terminal, which would obey the control characters in it."""

import re

_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u2028\u2029"  # Unicode's line breaks
    r"\u202a-\u202e\u2066-\u2069"  # These show the text after them in another order.
    r"\ud800-\udfff]"  # A file name's bytes that are not UTF-8
)


def escape_controls(text: str) -> str:
    """Spells each control character as Python does, such as `\\x1b`. Line feeds and tabs stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
