"""The message grid of a finished run, as a picture that needs no script and as text."""

from base64 import b64encode
from math import ceil
from typing import NamedTuple

from rich.text import Text

from kafka_lab.ledger.counts import Verdict
from kafka_lab.ledger.ledger import Ledger

COLOURS = {
    "delivered": "#8db7df",
    "duplicated": "#e69f00",
    "lost": "#c8321f",
    "failed": "#7b5aa6",
    "discarded": "#6b7486",
    "pending": "#d7dbe3",
    "reordered": "#00806b",
    "aborted_but_processed": "#b83a7e",
}
"""As in the playground. They differ in lightness too, and every view adds a sign to them."""
_SAME_COLOUR = {
    "failed_but_delivered": "failed",
    "effects_repeated": "duplicated",
    "aborted": "aborted_but_processed",
    "stuck": "failed",
}
INK = "#78808a"
"""Text that can be read on white and on black."""
RULE = "rgba(128,128,128,0.22)"
SIGNS = {
    "lost": "x",
    "duplicated": "2",
    "failed": "!",
    "aborted_but_processed": "a",
    "reordered": "~",
    "failed_but_delivered": "f",
    "effects_repeated": "e",
    "discarded": "-",
    "pending": "?",
    "delivered": ".",
}
"""The worst comes first."""

_COLUMNS, _PITCH, _MARGIN = 50, 16, 52


class Grid(NamedTuple):
    cells: list[tuple[int, str]]
    """The first id of each cell, and the worst that happened in it."""
    each: int
    """How many messages a cell stands for."""


def grid(ledger: Ledger, rows: int) -> Grid:
    ids = sorted(ledger.messages)
    each = max(ceil(len(ids) / (rows * _COLUMNS)), 1)
    chunks = (ids[start : start + each] for start in range(0, len(ids), each))
    return Grid([(chunk[0], _worst({ledger.messages[id].verdict for id in chunk})) for chunk in chunks], each)


def colour_of(outcome: str) -> str:
    return COLOURS[_SAME_COLOUR.get(outcome, outcome)]


def as_text(grid: Grid) -> Text:
    text = Text()
    for index, (id, outcome) in enumerate(grid.cells):
        if index % _COLUMNS == 0:
            text.append(f"{'' if index == 0 else chr(10)}{id:>7}  ", "dim")
        text.append(SIGNS[outcome], "dim" if outcome in ("delivered", "pending") else f"bold {colour_of(outcome)}")
    return text


def as_svg(grid: Grid) -> str:
    shapes = []
    for index, (id, outcome) in enumerate(grid.cells):
        row, column = divmod(index, _COLUMNS)
        x, y = _MARGIN + column * _PITCH, row * _PITCH
        if column == 0:
            shapes.append(f'<text x="{x - 6}" y="{y + 11}" text-anchor="end" fill="{INK}">{id}</text>')
        shapes.append(f'<rect x="{x}" y="{y}" width="14" height="14" rx="2" fill="{colour_of(outcome)}"/>')
        if outcome != "delivered":
            shapes.append(f'<text x="{x + 7}" y="{y + 11}" fill="{ink_on(outcome)}">{SIGNS[outcome]}</text>')
    size = f'width="{_MARGIN + _COLUMNS * _PITCH}" height="{ceil(len(grid.cells) / _COLUMNS) * _PITCH}"'
    font = 'font-family="sans-serif" font-size="11" font-weight="bold" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(shapes)}</svg>'


def as_base64_svg(grid: Grid) -> str:
    """For an image's address. A notebook strips an SVG element from an output that it does not trust."""
    return b64encode(as_svg(grid).encode()).decode()


def ink_on(outcome: str) -> str:
    return "#16202e" if outcome in ("delivered", "duplicated", "effects_repeated", "pending") else "#ffffff"


def _worst(verdicts: set[Verdict]) -> str:
    return next(outcome for outcome in SIGNS if any(verdict.has(outcome) for verdict in verdicts))
