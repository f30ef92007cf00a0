"""Checks a claim by playing it. This is the only code that reads what a claim expects."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from kafka_lab.history.events import WaitTimedOut
from kafka_lab.ledger.counts import Fate, Place
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import measure
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.snapshot import has_happened
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios.model import Claim, Scenario

_FATES: tuple[Fate, ...] = ("lost", "duplicated")
_PLACES: tuple[Place, ...] = ("producer", "broker", "consumer")


@dataclass(frozen=True)
class ClaimResult:
    problems: list[str]
    seconds: float
    ledger: Ledger
    history: Path

    @property
    def held(self) -> bool:
        return not self.problems


def check_claim(
    scenario: Scenario,
    claim: Claim,
    client: str,
    progress: Progress | None = None,
    on_void: Callable[[str], None] = lambda text: None,
) -> ClaimResult:
    """Raises Disturbed if every try was void. The outcome's seconds include those of void tries."""
    plan, began = make_plan(scenario, client=client, claim=claim), time.monotonic()
    run = play_undisturbed(lambda: Run(plan, progress), on_void)
    assert run.ledger
    return ClaimResult(problems(claim, run.ledger, client), time.monotonic() - began, run.ledger, run.history)


def figures(ledger: Ledger) -> dict[str, float | None]:
    """Everything that a claim can expect, by its name."""
    places = {f"{fate}.{place}": ledger.count(fate, place) for fate in _FATES for place in _PLACES}
    return asdict(ledger.counts()) | places | asdict(measure(ledger))


def problems(claim: Claim, ledger: Ledger, client: str) -> list[str]:
    """A sentence for each way in which a run differs from the claim."""
    seen = figures(ledger)
    found = [f"A step waited in vain for {each.waited_for}: {each.saw}." for each in ledger.events_of(WaitTimedOut)]
    if ledger.settled != claim.settles:
        reason = ledger.ended.reason if ledger.ended else ""
        found.append(f"The run did not settle. {reason}" if claim.settles else "The run settled, and should not have.")
    for name, span in (claim.expect | claim.on(client).expect).items():
        if seen[name] not in span:
            found.append(f"{name} is {seen[name]}, and the claim expects {span}.")
    found += [f"The event {event} did not happen." for event in claim.events if not has_happened(event, ledger)]
    return found + [f"The event {event} happened." for event in claim.never if has_happened(event, ledger)]
