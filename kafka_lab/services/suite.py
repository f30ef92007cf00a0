"""Plays a service's trials, one after another."""

from collections.abc import Sequence
from functools import partial

from kafka_lab.history.events import FailingSent
from kafka_lab.runner.undisturbed import Disturbed, play_undisturbed
from kafka_lab.runtime.jars import Progress
from kafka_lab.services.model import Service
from kafka_lab.services.outcomes import NotTried, TrialResult
from kafka_lab.services.result import ServiceResult
from kafka_lab.services.run import ServiceRun, launcher_of
from kafka_lab.services.traits import Traits
from kafka_lab.services.trial import Trial, first
from kafka_lab.supervisor import client as supervisor
from kafka_lab.views.progress import with_title


def try_all(service: Service, chosen: Sequence[Trial], kafka: str | None, progress: Progress) -> ServiceResult:
    launcher_of(service, progress)  # A program that does not compile is refused before Kafka is started for nothing.
    traits = Traits()
    played: list[TrialResult] = []
    not_tried: list[NotTried] = []
    with supervisor.connect(progress, kafka=kafka):
        for number, trial in enumerate(chosen):
            if played and not played[0].settled:
                not_tried.append(NotTried(trial.name, "The service did not get through its input with no fault."))
            elif obstacle := trial.obstacle(service, traits):
                not_tried.append(NotTried(trial.name, obstacle))
            else:
                outcome = _play(service, trial, traits, with_title(progress, trial.name, number, len(chosen)))
                if isinstance(outcome, TrialResult):
                    played.append(outcome)
                else:
                    not_tried.append(outcome)
    return ServiceResult(service, played, not_tried, traits.observed())


def _play(service: Service, trial: Trial, traits: Traits, progress: Progress) -> TrialResult | NotTried:
    """Harm counts even if the fault missed its moment, but then the lack of harm shows nothing."""
    try:
        run = play_undisturbed(partial(ServiceRun, service, trial, traits, progress), lambda why: progress(why, None))
    except Disturbed as error:
        if trial is first():
            raise
        return NotTried(trial.name, str(error), missed=True)
    result = TrialResult(service, trial, run.ledgers, run.history, run.scratch)
    missed = run.missed or _handled_the_failing_one(run)
    return NotTried(trial.name, missed, missed=True) if missed and not result.findings else result


def _handled_the_failing_one(run: ServiceRun) -> str:
    ledgers = run.ledgers.values()
    done = [ledger.messages[event.id].processed for ledger in ledgers for event in ledger.events_of(FailingSent)]
    return "The message with the failing value had every effect, so no handler failed." if done and all(done) else ""
