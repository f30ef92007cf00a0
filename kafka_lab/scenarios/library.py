"""Finds a scenario by its name in the catalogue or in the course that is in use, or by its path."""

from functools import cache
from os import PathLike
from pathlib import Path

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.runtime import course_folder
from kafka_lab.scenarios import contents, documents
from kafka_lab.scenarios.files import read_scenario
from kafka_lab.scenarios.model import Scenario

_HERE = Path(__file__).parent


def names() -> list[str]:
    """The catalogue, in teaching order."""
    return list(contents.files())


def catalogue() -> list[Scenario]:
    return [_read(path, name) for name, path in contents.files().items()]


def course_files() -> list[tuple[str, Path]]:
    """Those of a team's course, each with its name."""
    folder = course_folder.current()
    found = sorted(folder.glob("scenarios/**/[!.]*.y*ml")) if folder else []
    visible = (path for path in found if not path.parent.name.startswith("."))  # Jupyter keeps checkpoints there.
    return [(documents.name_of(path, "scenario"), path) for path in visible]


def of_course() -> list[Scenario]:
    return [load(name) for name, _ in course_files()]


def free_play() -> Scenario:
    return _read(_HERE / "free-play.yaml", "free-play")


def load(scenario: str | PathLike[str] | Scenario) -> Scenario:
    if isinstance(scenario, Scenario):
        return scenario
    if not isinstance(scenario, str | PathLike):
        raise BadInput(f"A scenario is a name or a file's path, not {scenario!r}.")
    own = course_files()
    if files := [path for name, path in own if name == scenario]:
        return _own(files, str(scenario))
    if isinstance(scenario, str) and scenario in contents.files():
        return _read(contents.files()[scenario], scenario)
    try:
        path = Path(scenario).expanduser()
        is_path = path.suffix or len(path.parts) > 1 or path.is_file()
    except (OSError, RuntimeError):
        raise BadInput(f"{str(scenario)[:60]!r} is neither a scenario's name nor a valid path.") from None
    if is_path:
        return read_scenario(path)
    hint = did_you_mean(str(scenario).replace("_", "-"), [*dict(own), *names()]) or " `kafka-lab list` shows them all."
    raise BadInput(f"There is no scenario {str(scenario)!r}.{hint}")


def _own(files: list[Path], name: str) -> Scenario:
    """The built-in lessons cite the catalogue, so a course may not give one of its names another meaning."""
    if files[1:] or name in contents.files():
        other = files[1] if files[1:] else "a built-in scenario"
        raise BadInput(f"{files[0]}, line 1: this scenario has the same name as {other}. Rename the file.")
    return _read(files[0], name, files[0].stat().st_mtime_ns if files[0].exists() else 0)


@cache
def _read(path: Path, name: str, _changed: int = 0) -> Scenario:
    return read_scenario(path).model_copy(update={"name": name})
