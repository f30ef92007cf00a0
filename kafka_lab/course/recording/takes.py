"""Runs on the real cluster, each saved as a replay in the kernel's working directory."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kafka_lab.course.cards.exercise import Mapped, map_crashes
from kafka_lab.course.trials import Answer, Cited, CrashTrial
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.crashes import CrashRuns
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.views.page import page

REPLAYS = "replays"


@dataclass(frozen=True)
class Take:
    ledger: Ledger
    problems: list[str]
    replay: str
    """Its address, from a lesson's page."""


def take(plan: Plan, judge: Callable[[Ledger], list[str]]) -> Take:
    ledger = play_undisturbed(lambda: Run(plan)).ledger
    assert ledger
    return Take(ledger, judge(ledger), saved(ledger))


def crash_map(trial: CrashTrial, answer: Answer) -> Mapped:
    return map_crashes(trial, CrashRuns(trial.plan(answer), lambda text, fraction: None))


def of_claim(cited: Cited) -> Take:
    """Many lessons cite one claim, and each has a kernel of its own. The claim is played for the first."""
    history = Path(f"{cited.scenario.name} {cited.claim.name} {cited.client}.jsonl")
    if not history.exists():
        history.hardlink_to(play_undisturbed(lambda: Run(cited.plan())).history)
    ledger = Ledger.of(read_history(history))
    return Take(ledger, cited.problems(ledger), saved(ledger))


def saved(ledger: Ledger) -> str:
    moment = "".join(filter(str.isdigit, ledger.started.started))[:17]
    path = Path(REPLAYS, f"{ledger.started.scenario}-{moment}.html")
    if not path.exists():
        path.write_text(page(ledger), encoding="utf-8")
    return path.as_posix()
