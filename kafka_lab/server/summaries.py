"""What the runs panel shows of a history: a line in the list, a replay, and a column in a comparison.

`history_reader.py` runs this as a program, which takes a line of paths and answers with a line of JSON.
"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kafka_lab.errors import BadInput
from kafka_lab.explain.story import why
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import measure
from kafka_lab.views import grid, page
from kafka_lab.views.labels import differences, name_of, value_of
from kafka_lab.views.summary import HARMS, MARKS, default_message, findings, unsettled_because


def summary(ledger: Ledger) -> dict[str, object]:
    return {
        "scenario": ledger.started.scenario,
        "question": ledger.started.question,
        "client": ledger.started.client,
        "settings": [f"{name_of(key)}={value_of(value)}" for key, value in ledger.settings.chosen.items()],
        "changes": max(len(ledger.configs) - 1, 0),
        "counts": asdict(ledger.counts()),
        "ended": ledger.ended is not None,
        "unsettled": unsettled_because(ledger),
    }


def replay(ledger: Ledger) -> dict[str, object]:
    return {"html": page.page(ledger)}


def comparison(*ledgers: Ledger) -> dict[str, object]:
    """Each table has rows of a name and one value a run."""
    settings = [{"client": each.started.client} | each.settings.chosen | each.settings.effective for each in ledgers]
    counts = list(map(_counts, ledgers))
    measures = [asdict(measure(ledger)) for ledger in ledgers]
    labels = differences([ledger.settings.effective for ledger in ledgers])
    return {
        "runs": [
            summary(each) | _picture(each) | {"label": label} for each, label in zip(ledgers, labels, strict=True)
        ],
        "settings": [row for row in _rows(settings) if len(set(row[1:])) > 1],
        "counts": [row for row in _rows(counts) if any(row[1:]) or row[0] in ("Sent", "Delivered once")],
        "measures": [[page.MEASURES[name], *values] for name, *values in _rows(measures)],
    }


def _picture(ledger: Ledger) -> dict[str, object]:
    cells, example = grid.grid(ledger, rows=12), default_message(ledger)
    story = "" if example is None else why(ledger, example).headline
    return {"svg": grid.as_svg(cells), "each": cells.each, "story": story}


def _counts(ledger: Ledger) -> dict[str, int]:
    counts, found = ledger.counts(), {words: len(ids) for _, words, ids in findings(ledger)}
    harms = [*(words for _, _, words in HARMS), *MARKS.values()]
    plain = {"Sent": counts.sent, "Acknowledged": counts.acked, "Delivered once": counts.delivered}
    return plain | {words.capitalize(): found.get(words, 0) for words in harms}


def _rows(columns: Sequence[dict[str, Any]]) -> list[list[Any]]:
    names = dict.fromkeys(name for column in columns for name in column)
    return [[name, *(column.get(name) for column in columns)] for name in names]


def main(name: str) -> None:
    readings: dict[str, Callable[..., object]] = {"summary": summary, "replay": replay, "comparison": comparison}
    for line in sys.stdin:
        try:
            answer = {name: readings[name](*(Ledger.of(read_history(Path(path))) for path in json.loads(line)))}
        except BadInput as problem:
            answer = {"problem": str(problem)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
