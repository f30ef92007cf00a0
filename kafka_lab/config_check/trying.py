"""Plays the trials that bear on a reading, and each fix."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from kafka_lab.config_check import fixes, staging
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.sources import Edit
from kafka_lab.config_check.trials import TRIALS, Trial
from kafka_lab.ledger.counts import Counts
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.jars import Progress
from kafka_lab.views import summary
from kafka_lab.views.progress import titled
from kafka_lab.views.report import Report


@dataclass(frozen=True)
class Finding:
    """One fault, what it did under the team's settings, and what it did after the fix."""

    scenario: str
    happens: str
    harm: str
    """The count that it is judged by: `lost`, `duplicated`, `failed`, `reordered` or `aborted_but_processed`."""
    report: Report = field(repr=False)
    doubt: str = ""
    """Why its last run may not have played the whole fault."""
    assuming: dict[str, str] = field(default_factory=dict)
    """Unknown settings that the fix changes, with the values that the run assumed."""
    fix: dict[str, str] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list, repr=False)
    report_after_fix: Report | None = field(default=None, repr=False)
    void: list[str] = field(default_factory=list)
    """A few sentences on each try that the machine disturbed, and that was played again."""

    @property
    def counts(self) -> Counts:
        return self.report.counts

    @property
    def counts_after_fix(self) -> Counts | None:
        return self.report_after_fix.counts if self.report_after_fix else None

    @property
    def harmed(self) -> int:
        return int(getattr(self.counts, self.harm))

    @property
    def proved(self) -> bool:
        after = self.report_after_fix
        return after is not None and not self.doubt and not after.counts.lost and not getattr(after.counts, self.harm)


def plans_for(reading: Configuration) -> list[tuple[Trial, Plan]]:
    views = {section: staging.view_of(reading, section) for section in reading.settings}
    trials = [trial for trial in TRIALS if trial.section in views and trial.applies(views[trial.section])]
    return [(trial, staging.plan_for(reading, trial)) for trial in trials]


def try_all(
    reading: Configuration, progress: Progress, new_run: Callable[[Plan, Progress], Run] = Run
) -> list[Finding]:
    """One for each trial, harmed or not. Raises Disturbed if every try of one was void."""
    plans, results = plans_for(reading), []
    for number, (trial, plan) in enumerate(plans):
        void: list[str] = []
        shown = _half(titled(progress, trial.name, number, len(plans)), 0)
        report, doubt = _played(partial(new_run, plan, shown), void)
        result = Finding(trial.name, plan.scenario.happens, "lost" if report.counts.lost else trial.harm, report, doubt)
        if result.harmed and (fix := fixes.smallest(reading, trial)):
            shown = _half(titled(progress, f"{trial.name} with the fix", number, len(plans)), 1)
            after, doubt = _played(partial(new_run, staging.plan_for(fix.reading, trial), shown), void)
            assumed = {
                f"{trial.section}.{key}": value for key, value in staging.assumed(reading, trial.section).items()
            }
            assuming = {key: value for key, value in assumed.items() if key in fix.settings and key != trial.incidental}
            result = replace(
                result, doubt=doubt, assuming=assuming, fix=fix.settings, edits=fix.edits, report_after_fix=after
            )
        results.append(replace(result, void=void))
    return results


def _played(new_run: Callable[[], Run], void: list[str]) -> tuple[Report, str]:
    run = play_undisturbed(new_run, void.append)
    assert run.ledger
    return Report(run.ledger, run.history), " ".join(summary.warnings(run.ledger))


def _half(progress: Progress, which: int) -> Progress:
    return lambda text, fraction: progress(text, (which + (fraction or 0)) / 2)
