"""What each trial that bears on a configuration did on the cluster, before and after its fix."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from kafka_lab.config_check import fixes, plans
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.sources import Edit
from kafka_lab.config_check.trials import FaultTrial
from kafka_lab.ledger.counts import Counts
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.releases import LATEST, Release
from kafka_lab.supervisor import client as supervisor
from kafka_lab.views import summary
from kafka_lab.views.progress import with_title
from kafka_lab.views.report import Report


@dataclass(frozen=True)
class Finding:
    """One fault, what it did under the team's settings, and what it did after the fix."""

    scenario: str
    happens: str
    harm: str
    """The count that it is judged by: `lost`, `duplicated`, `failed`, `reordered` or `aborted_but_processed`."""
    trial: FaultTrial = field(repr=False)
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
    release: Release = field(default=LATEST, repr=False)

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


def try_all(config: Configuration, progress: Progress, new_run: Callable[[Plan, Progress], Run] = Run) -> list[Finding]:
    """One for each trial, harmed or not. Raises Disturbed if every try of one was void."""
    release = supervisor.release()
    planned = plans.plans_for(config, release)

    def try_one(number: int, trial: FaultTrial, plan: Plan) -> Finding:
        void: list[str] = []

        def play(plan: Plan, title: str, start: float) -> tuple[Report, str]:
            """Each of a trial's two runs has half of its share of the progress."""
            show = with_title(progress, title, number, len(planned))
            start_run = partial(new_run, plan, lambda text, fraction: show(text, start + (fraction or 0) / 2))
            run = play_undisturbed(start_run, void.append)
            assert run.ledger
            return Report(run.ledger, run.history), " ".join(summary.warnings(run.ledger))

        report, doubt = play(plan, trial.name, 0)
        harm = "lost" if report.counts.lost else trial.harm
        result = Finding(trial.name, plan.scenario.happens, harm, trial, report, doubt, void=void, release=release)
        if not result.harmed or not (fix := fixes.smallest(config, trial)):
            return result
        after, doubt = play(plans.plan_for(fix.config, trial), f"{trial.name} with the fix", 0.5)
        assumed = {f"{trial.section}.{key}": value for key, value in plans.assumed(config, trial.section).items()}
        assuming = {key: value for key, value in assumed.items() if key in fix.settings and key != trial.incidental}
        result = replace(result, fix=fix.settings, edits=fix.edits, assuming=assuming)
        return replace(result, report_after_fix=after, doubt=doubt)

    return [try_one(number, *each) for number, each in enumerate(planned)]
