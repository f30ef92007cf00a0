"""Reads a YAML file that a user wrote into a model. An error names the line and the cause."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml.comments import CommentedBase
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from kafka_lab.errors import BadInput
from kafka_lab.scenarios import yaml_text
from kafka_lab.scenarios.fields import AtKey, Model

MAX_BYTES = 1_000_000
M = TypeVar("M", bound=Model)


class Misplaced(Exception):
    def __init__(self, path: Sequence[object], cause: object) -> None:
        self.path, self.cause = path, cause


def read(path: Path, kind: str, typed: Collection[str] | None = None) -> Any:
    """See `yaml_text.load` for `typed`."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {path}: {getattr(error, 'strerror', 'not a valid path')}.") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} is larger than 1 MB, the limit for a {kind} file.")
    return _parse(path, content, kind, typed)


def name_of(path: Path, default: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", path.stem).strip("-._")[:80] or default


@contextmanager
def naming_lines(path: Path, data: Any) -> Iterator[None]:
    try:
        yield
    except Misplaced as error:
        raise BadInput(f"{where(path, data, error.path)}: {_shortened(error.cause)}") from None


def where(path: Path, data: Any, place: Sequence[object]) -> str:
    return f"{path}, line {_line(data, place)}"


def validate(model: type[M], data: dict[str, Any], format: int) -> M:
    if re.fullmatch(r"\d{1,1000}", str(data.get("format"))) and int(data["format"]) > format:
        raise Misplaced(["format"], f"this kafka-lab reads format {format}. Upgrade it to read this file.")
    try:
        return model.model_validate(data)
    except ValidationError as errors:
        error = errors.errors()[0]
        path, cause = list(error["loc"]), error.get("ctx", {}).get("error")
        if isinstance(cause, BadInput):
            raise Misplaced([*path, cause.key] if isinstance(cause, AtKey) else path, cause) from None
        field = next((str(part) for part in reversed(path) if re.fullmatch(r"[a-z_-]+", str(part))), "this")
        if error["type"] == "missing":
            problem = "is missing"
        elif error["type"] in ("model_type", "dict_type"):
            problem = f"needs `key: value` pairs, not {str(error['input'])[:60]!r}"
        elif error["type"] == "string_pattern_mismatch" and field == "name":
            problem = f"cannot be {str(error['input'])[:60]!r}: use the letters a to z, digits and dashes"
        elif error["type"] == "tuple_type":
            problem = "needs a list, with a dash before each item"
        else:
            problem = f"cannot be {str(error['input'])[:60]!r}: {error['msg'].replace('Input', 'it', 1)}"
        raise Misplaced(path, f"{field} {problem}.") from None


def _parse(path: Path, content: bytes, kind: str, typed: Collection[str] | None) -> Any:
    try:
        # Text that was copied from a web page has no-break spaces, which look like YAML's spaces and are not.
        text = content.decode(json.detect_encoding(content)).replace("\N{NO-BREAK SPACE}", " ")
        return yaml_text.load(text, path, kind, typed)
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not valid YAML: save it as UTF-8 text.") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BadInput(
            f"{path}, line {line}: not valid YAML: it has the character {chr(error.character)!a}. "
            "Remove it, and save the file as UTF-8 text."
        ) from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = _shortened(getattr(error, "problem", None) or error)
        if "character '\\t'" in problem:
            problem = "YAML is indented with spaces, and this line has a tab"
        elif "character '`'" in problem:
            problem = "remove Markdown's ``` lines, and put quotes around a value that begins with `"
        elif problem == "mapping values are not allowed here":
            problem += ". Check the indentation, and put quotes around text that has a colon and a space"
        elif kind == "service" and problem.startswith("found duplicate key"):
            problem = problem.partition(" with value ")[0]  # The value may be a secret.
        elif kind == "service" and problem.endswith("but got '{'"):
            problem = 'inside [ ] and { }, put quotes around a value with a placeholder, as in "${scratch}/out.txt"'
        raise BadInput(f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {problem}.") from None


def _shortened(cause: object) -> str:
    """As one line, however much of the file it quotes."""
    line = str(cause).replace("\n", "\\n")
    return line if len(line) <= 1000 else f"{line[:200]} … {line[-600:]}"


def _line(data: Any, path: Sequence[object]) -> int:
    """The line of the deepest part of `path` that the file has."""
    line = 0
    for part in path:
        in_list = isinstance(data, list) and isinstance(part, int) and part < len(data)
        if not (in_list or (isinstance(data, dict) and part in data)):
            continue
        places = data.lc.data if isinstance(data, CommentedBase) else None  # A tag or a merge can leave none.
        line = (places or {}).get(part, [line])[0]
        data = data[part]
    return line + 1
