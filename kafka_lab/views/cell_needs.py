"""What the running cell would need from other cells, if it were run again in a new kernel."""

import builtins
import re
import symtable
from collections.abc import Iterator
from typing import Any

from IPython.core.getipython import get_ipython

CELLS_ABOVE = "cells above"
_SETUP = {"lesson": "lesson = Lesson(…)", "Lesson": "import Lesson", "kl": "import kafka_lab as kl"}
"""The names that the extension can define by itself, each with the line that a learner would look for."""


def running_request() -> dict[str, Any]:
    """The message that the kernel is answering. It is empty where there is no kernel."""
    shell: Any = get_ipython()
    return shell.get_parent() if hasattr(shell, "get_parent") else {}


def running_cell_needs() -> str:
    shell: Any = get_ipython()
    code = running_request().get("content", {}).get("code")
    return needs(shell.transform_cell(code)) if code else CELLS_ABOVE


def needs(code: str) -> str:
    """Empty if nothing, or else a line of the setup, or `CELLS_ABOVE`."""
    _, missing = global_names(code)
    if missing - _SETUP.keys():
        return CELLS_ABOVE
    return next((line for name, line in _SETUP.items() if name in missing), "")


def global_names(code: str) -> tuple[set[str], set[str]]:
    """Those that some code defines, and those that it needs from elsewhere."""
    table = symtable.symtable(re.sub(r"\b(await|async)\s", "", code), "cell", "exec")
    defined = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    return defined, set(_globals_used(table)) - defined - vars(builtins).keys()


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced())
    for child in table.get_children():
        yield from _globals_used(child)
