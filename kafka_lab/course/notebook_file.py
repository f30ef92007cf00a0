"""Reads a lesson's notebook as its author saved it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt

from kafka_lab.errors import BadInput

_HTML_LINK = re.compile(r"""\b(?:href|src)=["']([^"']+)""")
LESSON_LINK = re.compile(r"""(\]\(|\]: *|href=\\?["'])(?:\./)?([\w-]+)\.ipynb""")
"""What comes before it, and the lesson's name. It matches in a cell's text, and in the notebook's JSON."""
_FILE = re.compile(r"(?![\w+.-]+:|/)[^#?]+")


def read(path: Path) -> dict[str, Any]:
    """Without its outputs, which would give the lesson's answers away."""
    try:
        notebook = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise BadInput(f"{path}, line {line}: this is not a valid notebook. Look for a merge conflict.") from None
    match notebook:
        case {"nbformat": 4, "metadata": dict(metadata), "cells": list(cells)} if all(map(_is_cell, cells)):
            metadata.pop("widgets", None)
            metadata["kernelspec"] = {"display_name": "Python 3", "language": "python", "name": "python3"}
            for cell in cells:
                if cell["cell_type"] == "code":
                    cell |= {"outputs": [], "execution_count": None}
            return dict(notebook)
    raise BadInput(f"{path}, line 1: this is not a notebook of Jupyter's format 4. Open it in JupyterLab, and save it.")


def text(path: Path) -> str:
    """What `read` gives, laid out as Jupyter saves it."""
    return json.dumps(read(path), indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def sources(path: Path, kind: str) -> dict[int, str]:
    """Those of one kind of cell, by the cell's position from 1."""
    cells = enumerate(read(path)["cells"], 1)
    return {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == kind}


def links(path: Path) -> Iterator[tuple[int, int, str]]:
    """Each link and picture in the text that names a file, with its cell and its line in that cell."""
    for number, source in sources(path, "markdown").items():
        for block in MarkdownIt().parse(source):
            for token in (block, *(block.children or ())):
                found = _HTML_LINK.findall(token.content) if token.type.startswith("html") else []
                for link in (*found, *(token.attrs[key] for key in ("href", "src") if key in token.attrs)):
                    if (file := _FILE.match(str(link))) and block.map:
                        yield number, block.map[0] + 1, unquote(file[0])


def _is_cell(cell: object) -> bool:
    match cell:
        case {"cell_type": str(), "source": str(lines) | list(lines)}:
            return all(isinstance(line, str) for line in lines)
    return False
