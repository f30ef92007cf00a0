"""A finished run as captioned pictures for Back and Next, and the stories of its messages."""

import json

from kafka_lab.explain.captions import moments
from kafka_lab.explain.story import why
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.playground.protocol import Picture, Step, Story
from kafka_lab.views.playground.snapshot import PLAIN, snapshot
from kafka_lab.views.series import spread
from kafka_lab.views.summary import slowest

MAX_STEPS = 300
MAX_BYTES = 3_000_000
MAX_MESSAGES_DRAWN = 3_000_000
"""Over all steps. It bounds the time that a large run takes."""


def steps(ledger: Ledger) -> list[Step]:
    """A run with too many for the limits keeps an even sample of them, with the first and the last."""
    size = len(json.dumps(snapshot(ledger)))
    limit = min(MAX_STEPS, MAX_BYTES // size, MAX_MESSAGES_DRAWN // max(len(ledger.messages), 1))
    then, found = Ledger(ledger.started, ledger.effect), list[Step]()
    for moment in spread(moments(ledger.events), max(limit, 2)):
        for event in ledger.events[len(then.events) : moment.index]:
            then.add(event)
        found.append({"t": round(moment.t, 2), "text": moment.text, "picture": snapshot(then)})
    return found


def story(ledger: Ledger, id: int) -> Story:
    found = why(ledger, id)
    return {"id": id, "headline": found.headline, "lines": [(round(t, 2), text) for t, text in found.lines]}


def default_message(ledger: Ledger, picture: Picture) -> int | None:
    """The first message of the worst harm. With no harm, the one that took longest: it met the fault and survived."""
    for wanted in ("lost", "duplicated", "failed", "marked", "discarded"):
        for first, _, fate, mark, _ in picture["grid"]:
            if wanted == fate or (wanted == "marked" and mark):
                return first
    return slowest(ledger)


def newest_harmed(picture: Picture) -> int | None:
    """The first message of the latest stretch of harm: what a click on a fault button has just done."""
    harmed = (first for first, _, fate, mark, _ in reversed(picture["grid"]) if mark or fate not in PLAIN)
    return next(harmed, None)
