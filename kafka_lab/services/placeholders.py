"""The `${name}` placeholders of a service file."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, get_args

from kafka_lab.errors import BadInput, did_you_mean

OF_A_MESSAGE = ("uuid", "number", "key")
OF_AN_INSTANCE = ("bootstrap_servers", "scratch", "port", "python")
Framework = Literal["spring", "streams"]
FRAMEWORKS: tuple[Framework, ...] = get_args(Framework)
"""Each can be the first item of `run`, and stands for the lab's Java with that framework's jars."""

_PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


def names_in(text: str) -> list[str]:
    return [match[1] for match in _PLACEHOLDER.finditer(text) if match[1] is not None]


def expand(text: str, values: Mapping[str, object]) -> str:
    """A value is never searched for placeholders of its own."""
    return _PLACEHOLDER.sub(lambda match: "${" if match[1] is None else str(values[match[1]]), text)


def check(text: str, allowed: Collection[str], variables: Collection[str] | None) -> None:
    """A name in capitals is a variable of the environment, where there are `variables`."""
    for name in names_in(text):
        if name in allowed or name in (variables or ()):
            continue
        shown = f"${{{name[:40]}}}"
        if _VARIABLE.fullmatch(name) and variables is not None and name.lower() not in allowed:
            raise BadInput(f"{shown} needs the variable {name[:40]}, which is not set.")
        if name in FRAMEWORKS:
            raise BadInput(f"{shown} can only be the first item of run.")
        known = ", ".join(f"${{{each}}}" for each in allowed)
        if name in (*OF_A_MESSAGE, *OF_AN_INSTANCE):
            raise BadInput(f"{shown} has no value here. This can hold {known}.")
        hint = did_you_mean(name, allowed) or f" This can hold {known}. Write $${{ for a plain ${{."
        raise BadInput(f"There is no placeholder {shown} here.{hint}")
