"""Writes a file that does not exist yet. A user edits a scenario, so not even one that the lab wrote is replaced."""

from pathlib import Path
from tempfile import TemporaryFile

from kafka_lab.errors import BadInput


def check_new_file(path: Path) -> None:
    """Raises what `write_new_file` would, before the replays take their time."""
    try:
        if path.exists() or path.is_symlink():
            raise BadInput(f"{path} exists, and the lab does not overwrite it. Give the scenario another name.")
        if path.suffix not in (".yaml", ".yml"):
            raise BadInput(f"{path} is no name for a scenario file. Give one that ends in .yaml.")
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def write_new_file(path: Path, text: str) -> None:
    check_new_file(path)
    try:
        file = path.open("x", encoding="utf-8")
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()
            raise
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
