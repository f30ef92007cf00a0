"""How a worker's process ended, and the exceptions that its app raised."""

from collections.abc import Iterator
from math import inf

from kafka_lab.explain import words
from kafka_lab.explain.evidence import Evidence, Line
from kafka_lab.history import events as ev

_FATES = {"killed": "was killed", "crashed": "crashed", "finished": "exited", "frozen": "froze"}
_TOLD_EXCEPTIONS = 3


def shut_down(evidence: Evidence, change: ev.WorkerChanged) -> bool:
    """The lab ended a consumer because the run was over."""
    return change.state == "finished" and change.worker.role != "producer" and evidence.settling(change.t)


def fate(evidence: Evidence, change: ev.WorkerChanged) -> str:
    """`consumer-1 was killed`"""
    told = "was shut down at the end of the run" if shut_down(evidence, change) else _FATES[change.state]
    return f"{change.worker} {told}"


def ending(evidence: Evidence, change: ev.WorkerChanged, when: str = "") -> Line:
    """With the app's line, where the history has it. `when` follows the verb."""
    told = f"{fate(evidence, change)}{when}."
    if change.state == "crashed" and change.at:
        told += " " + words.sentence(f"The exception came from {change.at}{f': {change.detail}' * bool(change.detail)}")
    elif change.state == "crashed" and change.detail:
        told += " " + words.sentence(f"The error was: {change.detail}")
    elif change.at:
        told += f" It was about to run {change.at}."
    return change.t, told


def exceptions(evidence: Evidence, lines: list[Line]) -> Iterator[Line]:
    """Those that the lines leave out. They are told as facts of the run, with no claim that they caused the fate.

    A message that came to harm gets all up to its last line. One that did not gets those while it was under way.
    """
    message = evidence.message
    start = message.sent.t if message.verdict.fate == "delivered" else -inf
    end = max(t for t, _ in lines) if message.processed else inf
    told = {t for t, _ in lines}
    crashes: dict[object, list[ev.WorkerChanged]] = {}
    for change in evidence.all(ev.WorkerChanged, start, end):
        if change.state == "crashed":
            crashes.setdefault((change.worker.role, change.at, change.detail), []).append(change)
    for alike in list(crashes.values())[:_TOLD_EXCEPTIONS]:
        if not any(crash.t in told for crash in alike):
            t, sentence = ending(evidence, next((crash for crash in alike if crash.t >= message.sent.t), alike[-1]))
            yield t, sentence + f" The app crashed {words.times(len(alike))} in this way." * (len(alike) > 1)
    raised = (event for event in evidence.all(ev.ClientNotice, start, end) if event.kind == "raised")
    for noticed in list({event.text: event for event in reversed(list(raised))}.values())[-_TOLD_EXCEPTIONS:]:
        yield noticed.t, words.notice(noticed)
