"""What a consumer's commits and its close() did about a record that it had read."""

from collections.abc import Iterator
from math import inf

from kafka_lab.explain.evidence import INSTANT, Evidence, Line
from kafka_lab.explain.exits import shut_down
from kafka_lab.explain.reads import Read
from kafka_lab.history import events as ev

_ANSWER_SECONDS = 0.1
"""The lab can see a committed offset this much sooner than the call that made it returns."""


def passing_commit(evidence: Evidence, read: Read) -> ev.Committed | None:
    copy = evidence.copy_at(read.event)
    commits = evidence.about(ev.Committed, copy, read.event.t) if copy else []
    return next((commit for commit in commits if commit.offset > read.event.offset), None)


def committed_unprocessed(evidence: Evidence, read: Read) -> Iterator[Line]:
    """How the group's offset came to pass a record that nobody processed."""
    event, commit = read.event, passing_commit(evidence, read)
    if commit is None:
        return
    automatic = _setting(evidence, read, "enable.auto.commit") == "true"
    call = next(iter(_covering_calls(evidence, read, commit.t + _ANSWER_SECONDS if automatic else inf)), None)
    t, offset = (call.t, call.offset or commit.offset) if call else (commit.t, commit.offset)
    who = f"{call.worker} called commit(), and the group" if call else "The group"
    told = f"{who} committed offset {offset}, which is past it, though it had not been processed."
    closing = evidence.by(event.worker, ev.Closing, event.t, commit.t)
    if automatic and not call and closing:
        yield closed(evidence, closing[0])
    elif automatic and not call and _setting(evidence, read, "enable.auto.offset.store") == "false":
        told += " Auto-commit sends the offsets that the app has stored."
    elif automatic and not call:
        told += " Auto-commit covers what the app was handed, not what it has finished."
    elif (
        any(
            other.partition == event.partition and other.offset > event.offset
            for other in evidence.all(ev.Processed, event.t, t)
        )
        or read.failures
    ):
        told += " A commit is one position, so it covers every message before it."
    yield t, told


def left_uncommitted(evidence: Evidence, read: Read, until: float) -> Iterator[Line]:
    """What the reader did towards a commit that did not come to cover the record."""
    event, commit = read.event, passing_commit(evidence, read)
    if commit and commit.t <= until:
        return
    calls = evidence.by(event.worker, ev.CommitCalled, event.t, until)
    covering = [call for call in _covering_calls(evidence, read, until) if call.worker == event.worker]
    if covering and covering[0].asynchronous:
        yield covering[0].t, f"{event.worker} called commit() and did not wait for the answer."
    elif read.processed and not covering:
        short = [call for call in calls if (call.partition, call.offset) == (event.partition, event.offset)]
        for call in [call for call in short if call.t > read.processed[0].t][:1]:
            meaning = "A committed offset names the next message to read, so that does not cover this one."
            yield call.t, f"{event.worker} committed offset {call.offset}, which is the message's own. {meaning}"
    for closing in evidence.by(event.worker, ev.Closing, event.t, until):
        yield closed(evidence, closing)


def closed(evidence: Evidence, closing: ev.Closing) -> Line:
    told = f"{closing.worker} called close()."
    end = evidence.end_of(closing.worker)
    if closing.asked or (end and shut_down(evidence, end) and evidence.settling(closing.t)):
        reason = "The run was over, so the lab" if evidence.settling(closing.t) else "The lab"
        told = f"{reason} stopped {closing.worker}, which ended with close()."
    automatic = evidence.setting("consumer.enable.auto.commit", closing.t)
    stored = evidence.setting("consumer.enable.auto.offset.store", closing.t) == "false"
    what = "the offsets that the app has stored" if stored else "all that the app was handed, processed or not"
    effects = {"true": f"commits {what}", "false": "commits nothing"}
    if automatic in effects:
        told += f" With enable.auto.commit={automatic}, close() {effects[automatic]}."
    return closing.t - INSTANT, told


def _covering_calls(evidence: Evidence, read: Read, until: float) -> list[ev.CommitCalled]:
    """A call that names no offsets commits its consumer's position, unless the app stores the offsets itself."""
    event = read.event
    by_position = _setting(evidence, read, "enable.auto.offset.store") != "false"
    moves = (move.t for move in evidence.by(event.worker, ev.SeekCalled, event.t) if move.partition == event.partition)
    moved = next(moves, inf)

    def covers(call: ev.CommitCalled) -> bool:
        if call.offset is None:
            return by_position and call.worker == event.worker and call.t < moved
        return call.partition == event.partition and call.offset > event.offset

    calls = evidence.all(ev.CommitCalled, event.t, until)
    return [call for call in calls if call.worker.role == event.worker.role and covers(call)]


def _setting(evidence: Evidence, read: Read, key: str) -> str:
    return evidence.setting(f"consumer.{key}", read.event.t)
