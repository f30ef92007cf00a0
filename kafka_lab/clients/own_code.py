"""Tells the lines that an app's author wrote from those of the lab, of Python and of libraries."""

import os
import site
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from traceback import FrameSummary, format_exception_only, format_list
from types import CodeType

_LAB = Path(__file__).parents[1]
_CLIENTS = f"{_LAB / 'clients'}{os.sep}"
_LAB_APPS = f"{_CLIENTS}apps{os.sep}"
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


def is_worker(file: str) -> bool:
    """Whether it is part of the worker around the app, on any client. An app's traceback leaves those frames out."""
    in_clients = file.startswith(_CLIENTS) and not file.startswith(_LAB_APPS)
    return in_clients or file.endswith(("contextlib.py", "<frozen runpy>"))


def last_line(exception: BaseException) -> str:
    return "".join(format_exception_only(exception)).strip()


def error_report(exception: BaseException, frames: list[FrameSummary]) -> dict[str, str]:
    """The fields of `process.Raised` that say where it happened."""
    lines = ["Traceback (most recent call last):\n", *format_list(frames), last_line(exception)]
    return {"traceback": "".join(lines), "at": innermost_line(frames)}


def innermost_line(frames: Iterable[FrameSummary]) -> str:
    """`line 7 of billing (consumer.commit())`. Empty if no frame is the author's."""
    own = [frame for frame in frames if is_own(frame.filename)]
    return line_in_words(own[-1].lineno or 0, own[-1].name, own[-1].line or "") if own else ""


def line_in_words(number: int, function: str, text: str) -> str:
    return f"line {number} of {function}" + (f" ({text[:120]})" if text else "")
