"""Writes a notebook from plain text, and back. docs/writing-lessons.md describes the text.

python scripts/notebook.py text 04 > /tmp/04.md
python scripts/notebook.py write 04 /tmp/04.md
python scripts/notebook.py tidy 04
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import nbformat

from kafka_lab.course import app_source, material, program_files, syllabus

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
Cell = tuple[str, str]
PRINTED_APP = re.compile(r"<!-- app: (\w+) -->\n```python\n.*?\n```", re.DOTALL)
commands = click.Group(help=__doc__)


@commands.command()
@click.argument("lesson")
def text(lesson: str) -> None:
    """Print a notebook as plain text."""
    starters = {_formatted(source): f"%starter {name}" for name, source in _starters(lesson).items()}
    parts = (
        f"```cell\n{starters.get(source, source)}\n```" if kind == "code" else source for kind, source in _read(lesson)
    )
    print("\n\n".join(parts))


@commands.command()
@click.argument("lesson")
@click.argument("file", type=click.Path(dir_okay=False, exists=True, path_type=Path))
def write(lesson: str, file: Path) -> None:
    """Make the notebook from plain text."""
    starters = {f"%starter {name}": source for name, source in _starters(lesson).items()}
    cells = [(kind, source.strip()) for kind, source in _split(file.read_text(encoding="utf-8-sig")) if source.strip()]
    for _, source in cells:
        if source.startswith("%starter") and source not in starters:
            sys.exit(f"{source}: the lesson's data file has no such exercise.")
    _save(lesson, [(kind, starters.get(source, source)) for kind, source in cells])


@commands.command()
@click.argument("lessons", nargs=-1, required=True)
def tidy(lessons: tuple[str, ...]) -> None:
    """After editing in JupyterLab: drop outputs, print the apps afresh, format the code and renumber the cells."""
    for lesson in lessons:
        _save(lesson, _read(lesson))


def _split(text: str) -> Iterator[Cell]:
    """A cell ends at a ```cell block and before a heading."""
    kind, fence, lines = "markdown", "", []
    for line in text.splitlines():
        bare = line.rstrip()
        if not fence and (bare == "```cell" or re.match(r"#{1,3} ", line)):
            yield kind, "\n".join(lines)
            kind, fence, lines = ("code", "```", []) if bare == "```cell" else ("markdown", "", [line])
        elif kind == "code" and bare == fence:
            yield kind, "\n".join(lines)
            kind, fence, lines = "markdown", "", []
        else:
            lines.append(line)
            if marks := re.match("`{3,}", line):
                fence = "" if bare == fence else fence or marks[0]
    if fence:
        sys.exit(f"A block that opens with {fence} is never closed.")
    yield kind, "\n".join(lines)


def _path(lesson: str) -> Path:
    return syllabus.current().find(lesson).original


def _starters(lesson: str) -> dict[str, str]:
    notebook = syllabus.current().find(lesson)
    held = material.load(notebook)
    return {name: each.starter for name, each in held.exercises.items()} | {
        f"{name} {file}": program_files.cell(program_files.folder_of(notebook, name) / file, text)
        for name, each in held.programs.items()
        for file, text in each.starter.items()
    }


def _read(lesson: str) -> list[Cell]:
    cells = (cell for cell in nbformat.read(_path(lesson), 4).cells if cell.source.strip())
    return [(cell.cell_type, PRINTED_APP.sub(r"%code \1", cell.source)) for cell in cells]


def _printed(app: re.Match[str]) -> str:
    return f"<!-- app: {app[1]} -->\n```python\n{app_source.source_of(app[1])}\n```"


def _save(lesson: str, cells: list[Cell]) -> None:
    """A cell is named for its heading, so that an edit renames no cell outside its section."""
    notebook, section, seen = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL}), "top", Counter[str]()
    for kind, source in cells:
        if kind == "markdown" and source.startswith("#"):
            section = "-".join(re.findall(r"[a-z0-9]+", source.partition("\n")[0].lower()))[:40]
        seen[section] += 1
        source = re.sub(r"(?m)^%code (\w+)$", _printed, source)
        new = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
        notebook.cells.append(new(source, id=f"{section}-{seen[section]}"))
    nbformat.write(notebook, _path(lesson))
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", _path(lesson)], check=True)


def _formatted(source: str) -> str:
    if source.startswith("%%"):
        return source
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", Path(__file__).with_name("cell.py"), "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout.strip()


if __name__ == "__main__":
    commands()
