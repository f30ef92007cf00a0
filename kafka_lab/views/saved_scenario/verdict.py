"""Compares the replays with the run, and words a claim that every replay bears out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from kafka_lab.history.events import NodeChanged, WaitTimedOut
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.plan import Plan
from kafka_lab.scenarios.steps import Send, Stall
from kafka_lab.text import counted
from kafka_lab.views.saved_scenario.harm import FATES, WORDS, harm_of, in_words
from kafka_lab.views.saved_scenario.script import SOON_MS, commit_interval_ms

HARM, NO_HARM, OTHER = "harm", "no-harm", "replay"
"""The names of the claim. Only the first says that the scenario shows the run's harm."""
LEAST_LINGER_MS = 50
_CONSUMERS = {"lost.consumer", "duplicated.consumer"}
_SPLIT_A_SEND = (
    "producer.batch.size",
    "producer.batch.num.messages",
    "producer.queue.buffering.max.messages",
    "producer.buffer.memory",
    "app.message.bytes",
    "app.producer",
)


@dataclass(frozen=True)
class Verdict:
    same: bool
    """Every replay had the kinds of harm that the run had, and no other, apart from what timing decides."""
    remarks: list[str]
    """Each way in which they differ."""
    name: str = ""
    """Empty if nothing can be claimed."""
    says: str = ""
    expect: dict[str, int | str] = field(default_factory=dict)

    @property
    def has_range(self) -> bool:
        return any(isinstance(each, str) for each in self.expect.values())


def trouble_in(replay: Ledger) -> str:
    """Why no claim could hold on it."""
    for late in replay.events_of(WaitTimedOut):
        return f"A step of the replay waited in vain for {late.waited_for}: {late.saw}."
    return "" if replay.settled else f"The replay did not settle. {replay.ended.reason if replay.ended else ''}".strip()


def judge(run: Ledger, replays: Sequence[Ledger], plan: Plan) -> Verdict:
    if trouble := next(filter(None, map(trouble_in, replays)), ""):
        return Verdict(False, [trouble, "So the file has no claim."])
    original, harms = harm_of(run), [harm_of(each) for each in replays]
    ever = [kind for kind in WORDS if any(kind in each for each in harms)]
    always = [kind for kind in ever if all(kind in each for each in harms)]
    # Order is often upset in passing, by timing. So a mark decides only in a run that has no other harm.
    deciding = FATES.keys() | (set() if original.keys() & FATES.keys() else original.keys())
    races = any(map(_consumer_races, replays))
    if races and original.keys() & FATES.keys() - _CONSUMERS:
        deciding -= _CONSUMERS
    missing, extra = [kind for kind in original if kind not in always], [kind for kind in ever if kind not in original]
    same = not deciding & {*missing, *extra}

    def amounts(kinds: list[str]) -> dict[str, str]:
        counts = {kind: sorted({len(each.get(kind, ())) for each in harms}) for kind in kinds}
        return {kind: " to ".join(dict.fromkeys((f"{n[0]:,}", f"{n[-1]:,}"))) for kind, n in counts.items()}

    remarks = []
    if absent := {kind: f"{len(original[kind]):,}" for kind in missing if kind not in ever}:
        remarks.append(f"The run had {in_words(absent)}, and the replays had none.")
    if unsteady := [kind for kind in missing if kind in ever]:
        remarks.append(f"Only some of the replays showed this harm of the run: {in_words(amounts(unsteady))}.")
    if extra:
        remarks.append(f"The replays had {in_words(amounts(extra))}, and the run had none.")
    if deciding & {*ever} - {*always}:
        return Verdict(False, [*remarks, "The replays differ from each other, so the file has no claim."])
    exact = {kind for kind in always if _is_exact(kind, [each[kind] for each in harms], replays[0], plan)}
    claimed = [kind for kind in always if kind in deciding or (kind in exact and kind in original)]
    spared = [fate for fate in ("lost", "duplicated") if not any(kind.startswith(fate) for kind in ever)]
    if races:
        claimed = [kind for kind in claimed if kind not in _CONSUMERS]
        spared = ["lost.broker"] if not ever else []
        remarks.append(
            "What the consumer loses or repeats here depends on timing, so the file claims nothing about it."
        )
    if not (claimed or spared) or (same and original and not claimed):
        return Verdict(same, remarks)
    expect: dict[str, int | str] = {kind: len(harms[0][kind]) if kind in exact else "1.." for kind in claimed}
    sent = {len(each.messages) for each in replays}
    says = _says(expect, spared, min(sent) if len(sent) == 1 else 0)
    expect |= dict.fromkeys(spared if expect else (*spared, "failed"), 0)
    name = OTHER if not same else HARM if original else NO_HARM
    return Verdict(same, remarks, name, says, ({"sent": min(sent)} if len(sent) == 1 else {}) | expect)


def _says(harm: dict[str, int | str], spared: list[str], sent: int) -> str:
    whole = counted(sent, "message") if sent else "the messages"
    if not harm:
        return f"None of {'the ' * bool(sent)}{whole} is {' or '.join(WORDS.get(each, each) for each in spared)}."
    amounts = {
        kind: f"{n:,} {'is' if n == 1 else 'are'}" if isinstance(n, int) else "some are" for kind, n in harm.items()
    }
    told = in_words(amounts).replace(" are failed", " fail").replace(" is failed", " fails")
    told = told.replace(" are had ", " have ").replace(" is had their ", " has its ")
    return f"Of {whole}, {told}." + (f" None is {' or '.join(spared)}." if spared else "")


def _consumer_races(replay: Ledger) -> bool:
    """Its group's coordinator may be gone for longer than its session, or offsets that it has read are used again."""
    out: set[int] = set()
    for change in replay.events_of(NodeChanged):
        out = out - {change.node} if change.state == "up" else out | {change.node}
        if len(out) > 1:
            return True
    read = (message for message in replay.messages.values() if message.received)
    return any(message.copies and all(copy.gone for copy in message.copies) for message in read)


def _is_exact(kind: str, ids: list[frozenset[int]], replay: Ledger, plan: Plan) -> bool:
    """Replays can agree by chance. So the steps must also explain where the harmed messages begin and end."""
    setups = plan.setups
    in_one_batch = all(
        setup.number("producer.linger.ms") >= LEAST_LINGER_MS and not setup.chosen.keys() & _SPLIT_A_SEND
        for setup in setups
    )
    if len(set(ids)) > 1 or not (in_one_batch or kind == "lost.broker"):
        return False
    if kind in _CONSUMERS:
        alone = all(setup.number("topic.partitions") == 1 and "app.work.ms" not in setup.chosen for setup in setups)
        in_step = all(commit_interval_ms(setup) <= SOON_MS for setup in setups)
        return alone and in_step and any(isinstance(step, Stall) for step in plan.steps)
    sends = [number for number, step in enumerate(plan.steps) if isinstance(step, Send) for _ in range(step.count)]
    harmed: defaultdict[object, set[bool]] = defaultdict(set)
    for id, send in enumerate(sends):
        if message := replay.messages.get(id):
            harmed[send, message.sent.key].add(id in ids[0])
    return all(len(each) == 1 for each in harmed.values())
