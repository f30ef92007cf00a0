"""Plays a run that is to be judged. One that the machine disturbed is void, and is played again.

Only the cluster's own unplanned changes make a run void. Its counts never do, so no result is retried until it pleases.
"""

from collections.abc import Callable
from typing import TypeVar

from kafka_lab.errors import AppError, LabError
from kafka_lab.explain import disturbances
from kafka_lab.runner.base import STOPPED, BaseRun
from kafka_lab.supervisor.client import ConnectionLost

MOST_TRIES = 4
R = TypeVar("R", bound=BaseRun)


class Disturbed(LabError):
    """Every try was void, so there is no verdict."""


def play_undisturbed(new_run: Callable[[], R], on_void: Callable[[str], None] = lambda text: None) -> R:
    """Returns the first run that ends undisturbed or is cancelled. `on_void` gets a few sentences on each other one.

    An election can make an app or a step fail, so a disturbed run is void even if it raised. The lab's own error in
    the last try is raised all the same, since it may say why a node keeps exiting.
    """
    for number in range(1, MOST_TRIES + 1):
        run = new_run()
        try:
            run.play()
        except LabError as error:
            last_word = number == MOST_TRIES and not isinstance(error, AppError)
            if last_word or isinstance(error, ConnectionLost) or not _disturbance(run):
                raise
        if not (what := _disturbance(run)):
            return run
        on_void(f"Try {number} was void{' and is played again' if number < MOST_TRIES else ''}. {what}")
    raise Disturbed(
        f"There is no verdict: the cluster was disturbed in each of {MOST_TRIES} tries. This machine is probably too "
        f"busy for Kafka. Close other programs, and try again. The last try's history is {run.history}."
    )


def _disturbance(run: BaseRun) -> str:
    """The first one, which may have caused the others."""
    if run.ledger is None or (run.ledger.ended and run.ledger.ended.reason == STOPPED):
        return ""
    return next(iter(disturbances.in_words(run.ledger)), "")
