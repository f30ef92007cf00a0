"""Plays a service's trials, one after another."""

from collections.abc import Callable, Generator, Sequence

from kafka_lab.history.events import FailingSent
from kafka_lab.runner.undisturbed import Disturbed, play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.services.model import Service
from kafka_lab.services.outcomes import NotTried, TrialResult
from kafka_lab.services.result import ServiceResult
from kafka_lab.services.run import ServiceRun, launcher_of
from kafka_lab.services.traits import Traits
from kafka_lab.services.trial import Trial, first
from kafka_lab.supervisor import client as supervisor
from kafka_lab.views.progress import with_title


def try_all(service: Service, chosen: Sequence[Trial], kafka: str | None, progress: Progress) -> ServiceResult:
    traits = Traits()
    every = list(outcomes(service, chosen, traits, kafka, progress))
    played = [each for each in every if isinstance(each, TrialResult)]
    return ServiceResult(service, played, [each for each in every if isinstance(each, NotTried)], traits.observed())


def outcomes(
    service: Service,
    chosen: Sequence[Trial],
    traits: Traits,
    kafka: str | None,
    progress: Progress,
    on_run: Callable[[ServiceRun], None] = lambda run: None,
) -> Generator[TrialResult | NotTried, None, None]:
    """One for each trial, as soon as it has ended. `on_run` gets each run before it is played, and may cancel it."""
    launcher_of(service, progress)  # A program that does not compile is refused before Kafka is started for nothing.
    works = True
    with supervisor.connect(progress, kafka=kafka):
        for number, trial in enumerate(chosen):
            if not works:
                yield NotTried(trial.name, "The service did not finish its input, even with no fault.")
            elif obstacle := trial.obstacle(service, traits):
                yield NotTried(trial.name, obstacle)
            else:
                outcome = _play(service, trial, traits, with_title(progress, trial.name, number, len(chosen)), on_run)
                works = number > 0 or (isinstance(outcome, TrialResult) and outcome.settled)
                yield outcome


def _play(
    service: Service, trial: Trial, traits: Traits, progress: Progress, on_run: Callable[[ServiceRun], None]
) -> TrialResult | NotTried:
    """Harm counts even if the fault missed its moment, but then the lack of harm shows nothing."""

    def new_run() -> ServiceRun:
        on_run(run := ServiceRun(service, trial, traits, progress))
        return run

    try:
        run = play_undisturbed(new_run, lambda why: progress(why, None))
    except Disturbed as error:
        if trial is first():
            raise
        return NotTried(trial.name, str(error), missed=True)
    missed = run.missed or _handled_the_failing_one(run)
    result = TrialResult(service, trial, run.ledgers, run.history, run.scratch, missed)
    return NotTried(trial.name, missed, missed=True) if missed and not result.findings else result


def _handled_the_failing_one(run: ServiceRun) -> str:
    ledgers = run.ledgers.values()
    done = [ledger.messages[event.id].processed for ledger in ledgers for event in ledger.events_of(FailingSent)]
    return "The service processed the failing value successfully, so no handler failed." if done and all(done) else ""
