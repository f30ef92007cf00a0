"""Takes in what a learner hands to an exercise, and tells whether it is still the starting state."""

import ast
import linecache
import traceback
import zlib
from collections.abc import Mapping
from contextvars import ContextVar
from types import CodeType, SimpleNamespace
from typing import Any

from IPython.core.getipython import get_ipython

from kafka_lab.clients.serialization import App
from kafka_lab.course.material import Exercise
from kafka_lab.course.trials import Answer
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import SECTIONS
from kafka_lab.scenarios.values import flat
from kafka_lab.text import listing

_reading = ContextVar("reading", default=False)


def checked(exercise: Exercise, settings: Mapping[str, str], **given: App | None) -> Answer:
    """Refuses what the exercise holds fixed: a learner could otherwise switch the fault off, or pick the lab's app."""
    apps = {name: app for name, app in given.items() if app is not None}
    for key in (*settings, *apps):
        if key not in exercise.may_change and key.partition(".")[0] not in exercise.may_change:
            raise BadInput(f"In this exercise you may not change {key}. You may change {allowed(exercise)}.")
    return Answer(settings, apps)


def allowed(exercise: Exercise) -> str:
    return listing(f"the {name}'s settings" if name in SECTIONS else name for name in exercise.may_change)


class _HandedIn(BaseException):
    """Ends a cell at its call of `check`."""

    def __init__(self, settings: Mapping[str, str], apps: Mapping[str, App | None]) -> None:
        self.settings, self.apps = settings, apps


def hand_in(name: str, **given: Any) -> None:
    """Does nothing, unless `of_cell` is running the cell that calls it."""
    if _reading.get():
        settings = flat(**{section: given.pop(section, None) for section in SECTIONS})
        raise _HandedIn(settings, given)


def of_cell(exercise: Exercise, cell: str) -> Answer:
    """What the exercise's own starter or solution hands in. It may use the notebook's names, and changes none.

    A statement at a time, as IPython does it: a call on a module compiles differently beside that module's import.
    """
    shell: Any = get_ipython()
    names = {"__name__": "__main__", "lesson": SimpleNamespace(check=hand_in)} | (shell.user_ns if shell else {})
    cell = shell.transform_cell(cell) if shell else cell
    file = f"<exercise {zlib.crc32(cell.encode()):x}>"
    linecache.cache[file] = (len(cell), None, cell.splitlines(keepends=True), file)
    token = _reading.set(True)
    try:
        for statement in ast.parse(cell).body:
            exec(compile(ast.Module([statement], []), file, "exec"), names)
    except _HandedIn as answer:
        return checked(exercise, answer.settings, **answer.apps)
    except Exception as error:
        raise BadInput(f"It raises {traceback.format_exception_only(error)[-1].strip()}") from None
    finally:
        _reading.reset(token)
    raise BadInput("It never calls lesson.check.")


def is_starter(exercise: Exercise, answer: Answer) -> bool:
    """A starter that needs a cell which has not run cannot be what the learner has just run."""
    try:
        return same(answer, of_cell(exercise, exercise.starter))
    except BadInput:
        return False


def same(one: Answer, other: Answer) -> bool:
    """Comments, layout and the names of local variables make no difference."""
    first, second = ({name: fingerprint(app) for name, app in answer.apps.items()} for answer in (one, other))
    return one.settings == other.settings and first == second


def fingerprint(thing: object) -> object:
    if isinstance(thing, CodeType):
        parameters = thing.co_varnames[: thing.co_argcount + thing.co_kwonlyargcount]  # The lab fills them by name.
        return thing.co_code, thing.co_names, parameters, tuple(map(fingerprint, thing.co_consts))
    if code := getattr(thing, "__code__", None):
        return fingerprint(code), getattr(thing, "__defaults__", None)
    return repr(thing)
