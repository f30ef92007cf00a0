"""A run's result with no script: for a notebook that has no kernel, and for a page whose script may not run."""

from collections.abc import Sequence

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views import grid
from kafka_lab.views.playground import tallies
from kafka_lab.views.playground.protocol import Step, Story, Tally
from kafka_lab.views.rendering import render

MAX_LINES = 40
_GRID_ROWS = 6


def result_html(
    question: str, ledger: Ledger | None, rows: Sequence[Tally], story: Story | None, steps: Sequence[Step]
) -> str:
    squares = grid.grid(ledger, _GRID_ROWS) if ledger and ledger.ended and ledger.messages else None
    return render(
        "playground_result.html",
        question=question,
        outcome=_outcome(ledger),
        picture=grid.as_base64_svg(squares) if squares else "",
        each=squares.each if squares else 1,
        rows=rows if len(rows) > 1 else [],
        most=max([1, *(count for row in rows for count in (row["lost"], row["duplicated"]))]),
        colours=grid.COLOURS,
        story=story,
        played=_played(steps),
    )


def result_text(question: str, ledger: Ledger | None, story: Story | None, steps: Sequence[Step]) -> str:
    lines = [question, _outcome(ledger)]
    if story:
        lines += ["", story["headline"], *(f"{t:.2f} s  {text}" for t, text in story["lines"])]
    return "\n".join([*lines, "", "What happened", *_played(steps)] if steps else lines)


def _outcome(ledger: Ledger | None) -> str:
    if ledger is None:
        return "No message has been sent yet."
    unsettled = "" if ledger.settled else f" These are the counts after {ledger.t:.0f} s, and they were not final."
    return tallies.outcome(ledger) + unsettled


def _played(steps: Sequence[Step]) -> list[str]:
    lines = [f"{step['t']:.2f} s  {step['text']}" for step in steps[:MAX_LINES]]
    return [*lines, "…"] if len(steps) > MAX_LINES else lines
