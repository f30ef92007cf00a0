"""Tells the lines that an app's author wrote from those of the lab, of Python and of libraries."""

import os
import site
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from traceback import FrameSummary
from types import CodeType

_LAB = Path(__file__).parents[1]
_LAB_APPS = f"{_LAB / 'clients' / 'apps'}{os.sep}"
_OTHERS = tuple(
    f"{folder}{os.sep}"
    for folder in (_LAB, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
)


def is_own(file: str) -> bool:
    """The lab's own apps count too, when one of them is the app."""
    return file.startswith(_LAB_APPS) or not file.startswith((*_OTHERS, "<frozen "))


def is_written(code: CodeType) -> bool:
    """By the app's author, and not made by a library such as `dataclasses`."""
    generated = code.co_filename == "<string>" and code.co_name.startswith("__")
    return is_own(code.co_filename) and not generated


def innermost_line(frames: Iterable[FrameSummary]) -> str:
    """`line 7 of billing (consumer.commit())`. Empty if no frame is the author's."""
    own = [frame for frame in frames if is_own(frame.filename)]
    return line_in_words(own[-1].lineno or 0, own[-1].name, own[-1].line or "") if own else ""


def line_in_words(number: int, function: str, text: str) -> str:
    return f"line {number} of {function}" + (f" ({text[:120]})" if text else "")
