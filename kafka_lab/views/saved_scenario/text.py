"""The text of the scenario file."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import wrap

from kafka_lab.history.events import RunEnded
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.scenarios.settings import SECTIONS
from kafka_lab.scenarios.writing import comment, entry, typed
from kafka_lab.text import counted
from kafka_lab.views.saved_scenario.harm import harm_of, in_words
from kafka_lab.views.saved_scenario.script import Script
from kafka_lab.views.saved_scenario.verdict import Verdict

WIDTH, MOST_TOLD = 118, 4
DIFFERS = "The scenario does not show the same harm as the run."


def run_in_words(run: Ledger) -> str:
    harm = in_words({kind: f"{len(ids):,}" for kind, ids in harm_of(run).items()})
    counts = f"The run sent {counted(len(run.messages), 'message')}, and counted {harm or 'no harm'}."
    if run.settled:
        return counts
    state = "had not settled when it ended" if isinstance(run.ended, RunEnded) else "had not ended"
    return f"{counts} It {state}, so these counts were not final."


def scenario_text(script: Script, run: Ledger, verdict: Verdict | None = None, replays: int = 0) -> str:
    """With no verdict, it is the draft that the replays play."""
    return "".join(f"{line}\n" for line in _lines(script, run, verdict, replays))


def _lines(script: Script, run: Ledger, verdict: Verdict | None, replays: int) -> Iterator[str]:
    day = run.started.started[:10]
    yield from _comment(f"Saved from free play{f' of {day}' * bool(day)}. {run_in_words(run)}")
    yield from _comment(
        " ".join(["Free play sends a steady stream, and these steps send fixed amounts.", *script.notes])
    )
    if verdict and (verdict.remarks or not verdict.same):
        yield from _comment(" ".join([*([] if verdict.same else [DIFFERS]), *verdict.remarks]))
    yield entry("question", "What does this incident lose or duplicate?")
    if script.faults:
        runs = [(label, len([*same])) for label, same in groupby(script.faults)]
        told = [label if times == 1 else f"{label} ({times} times)" for label, times in runs]
        yield entry("happens", ", then ".join(told[:MOST_TOLD]) + (", and more." if told[MOST_TOLD:] else "."))
    if script.client != "librdkafka":
        yield entry("client", script.client)
    for section in SECTIONS:
        pairs = (key.partition(".")[::2] for key in script.settings)
        if own := {name: script.settings[f"{section}.{name}"] for its, name in pairs if its == section}:
            yield entry(section, typed(own))
    yield "steps:"
    for line in script.lines:
        yield f"  {comment(line)}" if isinstance(line, str) else f"  - {entry(*next(iter(line.items())))}"
    if verdict and verdict.name:
        yield "claims:"
        ranges = " A count that depends on timing is a range." if verdict.has_range else ""
        yield f"  # The lab played these steps {replays} times, and this held each time.{ranges}"
        yield f"  - {entry('name', verdict.name)}"
        yield f"    {entry('says', verdict.says)}"
        yield f"    {entry('clients', script.client)}"
        yield f"    {entry('expect', verdict.expect)}"


def _comment(text: str) -> Iterator[str]:
    return map(comment, wrap(text, WIDTH, break_on_hyphens=False))
