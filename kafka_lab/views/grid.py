"""The message grid of a finished run, as a picture that needs no script and as text."""

from math import ceil
from typing import NamedTuple

from rich.text import Text

from kafka_lab.ledger.counts import Verdict
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.colours import COLOURS, INK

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


def colour_of(look: str) -> str:
    return COLOURS[{"failed_but_delivered": "failed", "effects_repeated": "duplicated"}.get(look, look)]


def as_text(grid: Grid) -> Text:
    text = Text()
    for index, (id, look) in enumerate(grid.cells):
        if index % _COLUMNS == 0:
            text.append(f"{'' if index == 0 else chr(10)}{id:>7}  ", "dim")
        text.append(SIGNS[look], "dim" if look in ("delivered", "pending") else f"bold {colour_of(look)}")
    return text


def as_svg(grid: Grid) -> str:
    shapes = []
    for index, (id, look) in enumerate(grid.cells):
        row, column = divmod(index, _COLUMNS)
        x, y = _MARGIN + column * _PITCH, row * _PITCH
        if column == 0:
            shapes.append(f'<text x="{x - 6}" y="{y + 11}" text-anchor="end" fill="{INK}">{id}</text>')
        shapes.append(f'<rect x="{x}" y="{y}" width="14" height="14" rx="2" fill="{colour_of(look)}"/>')
        if look != "delivered":
            shapes.append(f'<text x="{x + 7}" y="{y + 11}" fill="{ink_on(look)}">{SIGNS[look]}</text>')
    size = f'width="{_MARGIN + _COLUMNS * _PITCH}" height="{ceil(len(grid.cells) / _COLUMNS) * _PITCH}"'
    font = 'font-family="sans-serif" font-size="11" font-weight="bold" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(shapes)}</svg>'


def ink_on(look: str) -> str:
    return "#16202e" if look in ("delivered", "duplicated", "effects_repeated", "pending") else "#ffffff"


def _worst(verdicts: set[Verdict]) -> str:
    return next(look for look in SIGNS if any(v.fate == look or getattr(v, look, False) for v in verdicts))
