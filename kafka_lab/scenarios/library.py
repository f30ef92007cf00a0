"""Finds a scenario by its name in the catalogue, or by its path."""

from functools import cache
from os import PathLike
from pathlib import Path

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.scenarios.files import read_scenario
from kafka_lab.scenarios.model import Scenario

_HERE = Path(__file__).parent


def names() -> list[str]:
    """The catalogue, in teaching order. A file's number gives its place."""
    return list(_files())


def catalogue() -> list[Scenario]:
    return [load(name) for name in names()]


def free_play() -> Scenario:
    return _built_in(_HERE / "free-play.yaml", "free-play")


def load(scenario: str | PathLike[str] | Scenario) -> Scenario:
    if isinstance(scenario, Scenario):
        return scenario
    if not isinstance(scenario, str | PathLike):
        raise BadInput(f"A scenario is a name or a file's path, not {scenario!r}.")
    if isinstance(scenario, str) and scenario in _files():
        return _built_in(_files()[scenario], scenario)
    try:
        path = Path(scenario).expanduser()
        is_path = path.suffix or len(path.parts) > 1 or path.is_file()
    except (OSError, RuntimeError):
        raise BadInput(f"{str(scenario)[:60]!r} is neither a scenario's name nor a valid path.") from None
    if is_path:
        return read_scenario(path)
    hint = did_you_mean(str(scenario).replace("_", "-"), names()) or " `kafka-lab list` shows them all."
    raise BadInput(f"There is no scenario {str(scenario)!r}.{hint}")


@cache
def _files() -> dict[str, Path]:
    return {path.stem.partition("-")[2]: path for path in sorted((_HERE / "catalogue").glob("*.yaml"))}


@cache
def _built_in(path: Path, name: str) -> Scenario:
    return read_scenario(path).model_copy(update={"name": name})
