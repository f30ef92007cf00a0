"""A finished run as captioned pictures for Back and Next, and the stories of its messages."""

import json
from html import escape

from kafka_lab.explain.captions import moments
from kafka_lab.explain.story import why
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.playground.snapshot import PLAIN, Json, outcome, snapshot
from kafka_lab.views.series import spread
from kafka_lab.views.summary import slowest

MAX_STEPS = 300
MAX_BYTES = 3_000_000
MAX_MESSAGES_DRAWN = 3_000_000
"""Over all steps. It bounds the time that a large run takes."""
MAX_LINES = 40


def steps(ledger: Ledger) -> list[Json]:
    """A run with too many for the limits keeps an even sample of them, with the first and the last."""
    size = len(json.dumps(snapshot(ledger)))
    limit = min(MAX_STEPS, MAX_BYTES // size, MAX_MESSAGES_DRAWN // max(len(ledger.messages), 1))
    then, found = Ledger(ledger.started, ledger.effect), []
    for moment in spread(moments(ledger.events), max(limit, 2)):
        for event in ledger.events[len(then.events) : moment.index]:
            then.add(event)
        found.append({"t": round(moment.t, 2), "text": moment.text, "picture": snapshot(then)})
    return found


def story(ledger: Ledger, id: int) -> Json:
    found = why(ledger, id)
    return {"id": id, "headline": found.headline, "lines": [[round(t, 2), text] for t, text in found.lines]}


def default_message(ledger: Ledger, picture: Json) -> int | None:
    """The first message of the worst harm. With no harm, the one that took longest: it met the fault and survived."""
    for wanted in ("lost", "duplicated", "failed", "marked", "discarded"):
        for first, _, fate, mark, _ in picture["grid"]:
            if wanted == fate or (wanted == "marked" and mark):
                return int(first)
    return slowest(ledger)


def newest_harmed(picture: Json) -> int | None:
    """The first message of the latest stretch of harm: what a click on a fault button has just done."""
    harmed = (first for first, _, fate, mark, _ in reversed(picture["grid"]) if mark or fate not in PLAIN)
    return next(harmed, None)


def static_form(question: str, ledger: Ledger | None, steps: list[Json], story: Json | None) -> dict[str, str]:
    """A playground in words, as a MIME bundle, for a notebook that is read with no kernel, or exported."""
    result = outcome(ledger) if ledger else "Run this cell to see the live playground."
    story_lines = [f"{t:.2f} s  {text}" for t, text in story["lines"]] if story else []
    played = [f"{step['t']:.2f} s  {step['text']}" for step in steps[:MAX_LINES]]
    if len(steps) > MAX_LINES:
        played.append("…")
    parts = [part for part in ((story["headline"] if story else "", story_lines), ("What happened", played)) if part[1]]
    html = "".join(
        f"<p><b>{escape(title)}</b></p><ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"
        for title, lines in parts
    )
    return {
        "text/plain": "\n".join([question, result, *(line for title, lines in parts for line in ("", title, *lines))]),
        "text/html": f'<div class="kl-static"><p><b>{escape(question)}</b></p><p>{escape(result)}</p>{html}</div>',
    }
