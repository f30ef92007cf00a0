"""Reads a scenario file. An error names the line and the cause."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml.comments import CommentedBase
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from kafka_lab.errors import BadInput
from kafka_lab.scenarios import yaml_text
from kafka_lab.scenarios.fields import AtKey
from kafka_lab.scenarios.model import FORMAT, Scenario
from kafka_lab.scenarios.setup import resolve
from kafka_lab.scenarios.steps import Set, StartStep
from kafka_lab.scenarios.validation import BadStep, validate_steps
from kafka_lab.scenarios.values import clean_client

MAX_BYTES = 1_000_000
MOST_VALIDATED = 200_000
"""The steps of claims that reading a file goes through. A later claim's are gone through just before its run."""
_STEPS_PER_CHANGE = 50
"""A step that changes settings takes as long to go through as this many others."""


class _Misplaced(Exception):
    def __init__(self, path: Sequence[object], cause: object) -> None:
        self.path, self.cause = path, cause


def read_scenario(path: Path) -> Scenario:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {path}: {getattr(error, 'strerror', 'not a valid path')}.") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} is larger than 1 MB, the limit for a scenario file.")
    data = _parse(path, content)
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", path.stem).strip("-._")[:80] or "scenario"
    try:
        scenario = _validate(data, name)
        _check(scenario)
        _check_claims(scenario)
    except _Misplaced as error:
        raise BadInput(f"{path}, line {_line(data, error.path)}: {_shortened(error.cause)}") from None
    return scenario


def _parse(path: Path, content: bytes) -> dict[str, Any]:
    try:
        # Text that was copied from a web page has no-break spaces, which look like YAML's spaces and are not.
        text = content.decode(json.detect_encoding(content)).replace("\N{NO-BREAK SPACE}", " ")
        data = yaml_text.load(text, path, "scenario")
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
        raise BadInput(f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {problem}.") from None
    if not isinstance(data, dict):
        raise BadInput(f"{path}, line 1: a scenario is a mapping with `steps:`. See docs/scenario-files.md.")
    return data


def _shortened(cause: object) -> str:
    """As one line, however much of the file it quotes."""
    line = str(cause).replace("\n", "\\n")
    return line if len(line) <= 1000 else f"{line[:200]} … {line[-600:]}"


def _validate(data: dict[str, Any], name: str) -> Scenario:
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise _Misplaced(["format"], f"this kafka-lab reads format {FORMAT}. Upgrade it to read this file.")
    try:
        return Scenario.model_validate({"name": name, **data})
    except ValidationError as errors:
        error = errors.errors()[0]
        path, cause = list(error["loc"]), error.get("ctx", {}).get("error")
        if isinstance(cause, BadInput):
            raise _Misplaced([*path, cause.key] if isinstance(cause, AtKey) else path, cause) from None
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
        raise _Misplaced(path, f"{field} {problem}.") from None


def _check(scenario: Scenario) -> None:
    """The scenario has to work on some client."""
    refusals = []
    for client in scenario.clients:
        try:
            with _at(scenario):
                validate_steps(scenario.steps, resolve(scenario.settings, client, to_play=False))
        except _Misplaced as refusal:
            refusals.append(refusal)
    if len(refusals) == len(scenario.clients):
        raise refusals[0]


def _check_claims(scenario: Scenario) -> None:
    """Each has to work on all the clients that it names."""
    checked, room = set(), MOST_VALIDATED
    for index, claim in enumerate(scenario.claims):
        own_steps = index if claim.replace or claim.steps is not None else None
        for client in claim.clients:
            chosen = scenario.settings | claim.with_ | claim.on(client).with_
            if (case := (client, own_steps, frozenset(chosen.items()))) in checked:
                continue
            checked.add(case)
            try:
                setup = resolve(chosen, clean_client(client, scenario.clients), to_play=False)
                steps = scenario.steps_of(claim)
                if room > 0:
                    room -= sum(_STEPS_PER_CHANGE if isinstance(step, Set | StartStep) else 1 for step in steps)
                if room > 0:
                    validate_steps(steps, setup)
            except BadInput as error:
                raise _Misplaced(["claims", index], f"on {client}, this claim cannot run. {error}") from None


@contextmanager
def _at(scenario: Scenario) -> Iterator[None]:
    try:
        yield
    except BadStep as error:
        raise _Misplaced(["steps", error.index], error) from None
    except BadInput as error:
        named = sorted((str(error).find(key), key) for key in scenario.settings if key in str(error))
        raise _Misplaced(named[0][1].split(".", 1) if named else [], error) from None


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
