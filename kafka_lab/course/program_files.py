"""The files of a learner's program: where they lie, and that a `%%writefile` cell destroys no work in them."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from kafka_lab.course.syllabus import Notebook, built_in
from kafka_lab.errors import BadInput

ROOT = "programs"
_WRITES = re.compile(rf"\s*%%writefile[ \t]+({ROOT}/\S+)[ \t]*\n(.*)", re.DOTALL)


def folder_of(lesson: Notebook, exercise: str) -> Path:
    """From the notebook's folder. Each exercise has its own, or Run All would leave only the last one's files."""
    numbered = lesson.name in [each.name for each in built_in().notebooks]  # A team's copy of one has its cells.
    return Path(ROOT, f"{lesson.number if numbered else lesson.name}-{exercise}")


def cell(path: Path, text: str) -> str:
    return f"%%writefile {path.as_posix()}\n{text}".strip()


def read(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: _text_of(folder / name) for name in names}


def supply(folder: Path, files: Mapping[str, str]) -> None:
    """Writes those that are missing, so that the folder also works without the notebook. Marking needs none of them."""
    for name, text in files.items():
        with suppress(OSError), (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)


def same(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """Empty lines make no difference, and in Python nor do comments and layout."""
    return all(_essence(name, text) == _essence(name, other[name]) for name, text in one.items())


def guard_cells(folders: Iterable[Path]) -> None:
    """The folders are made at once, so that a cell can write there after a restart, before any other has run."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _before_cell)
        for folder in folders:
            with suppress(OSError):  # The cell that writes there will say so.
                folder.mkdir(parents=True, exist_ok=True)


def _before_cell(info: Any) -> None:
    """A file is the learner's own unless it holds what a cell last wrote, which a hidden file beside it remembers."""
    if not (match := _WRITES.fullmatch(info.raw_cell or "")):
        return
    path, new = Path(match[1]), match[2].encode()
    written = path.with_name(f".{path.name}.written")
    path.parent.mkdir(parents=True, exist_ok=True)
    from_cells = [new, written.read_bytes()] if written.is_file() else [new]
    if path.is_file() and path.read_bytes().strip() not in map(bytes.strip, from_cells):
        kept = next(each for number in count(1) if not (each := Path(f"{path}.kept-{number}")).exists())
        path.rename(kept)
        print(f"{path.name} had changes that did not come from this cell. That version is saved as {kept}.")
    written.write_bytes(new)


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise BadInput(f"There is no file {path}. Run the cell above that writes it, and then check again.") from None
    except UnicodeDecodeError:
        raise BadInput(f"Cannot read {path}. Save it as UTF-8 text.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _essence(name: str, text: str) -> object:
    if name.endswith(".py"):
        with suppress(SyntaxError, ValueError):
            return ast.dump(ast.parse(text))
    return [line.rstrip() for line in text.splitlines() if line.strip()]
