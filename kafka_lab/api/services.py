"""`kl.try_service`."""

from collections.abc import Iterable
from os import PathLike

from kafka_lab.services import files, trial
from kafka_lab.services.result import ServiceResult
from kafka_lab.services.suite import try_all
from kafka_lab.views.progress import progress_display


def try_service(
    file: str | PathLike[str], *, only: str | Iterable[str] | None = None, kafka: str | None = None
) -> ServiceResult:
    """Runs a service of your own through ten trials, and counts what it lost, repeated or left waiting.

    `file` is a service file, or an example's name. `only` names the trials to play after `no-fault`, and `kafka` the
    release, such as "3.9". The service runs with your rights, so point it away from real databases.
    """
    service, chosen = files.load(file), trial.chosen(only)
    with progress_display() as progress:
        return try_all(service, chosen, kafka, progress)
