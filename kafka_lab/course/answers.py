"""Takes in what a learner hands to an exercise, and tells whether it is still the starting state."""

import ast
import linecache
import traceback
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import cloudpickle
from IPython.core.getipython import get_ipython

from kafka_lab.clients.serialization import App
from kafka_lab.course.material import Exercise
from kafka_lab.course.trials import Answer
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import SECTIONS
from kafka_lab.scenarios.values import flat
from kafka_lab.text import listing

_reading = ContextVar("reading", default=False)
_starters: dict[str, object] = {}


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
    """Does nothing, unless this module is running the cell that calls it."""
    if _reading.get():
        settings = flat(**{section: given.pop(section, None) for section in SECTIONS})
        raise _HandedIn(settings, given)


def of_cell(exercise: Exercise, cell: str) -> Answer:
    """What the exercise's own starter or solution hands in. Its apps keep the helpers that they have at that time."""
    with _run(exercise, cell) as answer:
        apps = dict(answer.apps)
        with suppress(Exception):  # Planning a run says why an app cannot be copied.
            apps = cloudpickle.loads(cloudpickle.dumps(apps)) if get_ipython() else apps
    return Answer(answer.settings, apps)


def is_starter(exercise: Exercise, answer: Answer) -> bool:
    """The starter is run once in a kernel, so a later change to a helper in another cell counts as an answer."""
    if exercise.starter not in _starters:
        try:
            with _run(exercise, exercise.starter) as starter:
                _starters[exercise.starter] = _essence(starter)
        except BadInput:  # It needs a cell that has not run, so it is not what the learner has just run.
            return False
    return _essence(answer) == _starters[exercise.starter]


def same(one: Answer, other: Answer) -> bool:
    """Comments, layout and the names of local variables make no difference."""
    return _essence(one) == _essence(other)


@contextmanager
def _run(exercise: Exercise, cell: str) -> Iterator[Answer]:
    """Among the notebook's names, which it may replace until the block ends.

    A statement at a time, as IPython does it: a call on a module compiles differently beside that module's import.
    """
    shell: Any = get_ipython()
    names = shell.user_ns if shell else {"__name__": "__main__"}
    before, cell = dict(names), shell.transform_cell(cell) if shell else cell
    file = f"<exercise {zlib.crc32(cell.encode()):x}>"
    linecache.cache[file] = (len(cell), None, cell.splitlines(keepends=True), file)
    names.setdefault("lesson", SimpleNamespace(check=hand_in))
    try:
        yield _handed_in(exercise, cell, file, names)
    finally:
        for name in names.keys() - before.keys() if shell else ():
            del names[name]
        names.update(before)


def _handed_in(exercise: Exercise, cell: str, file: str, names: dict[str, Any]) -> Answer:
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


def _essence(answer: Answer) -> object:
    return dict(answer.settings), {name: fingerprint(app) for name, app in answer.apps.items()}


def fingerprint(thing: object, seen: frozenset[object] = frozenset()) -> object:
    """That of a function covers the notebook's helpers and constants that it uses."""
    if isinstance(thing, CodeType):
        parameters = thing.co_varnames[: thing.co_argcount + thing.co_kwonlyargcount]  # The lab fills them by name.
        return thing.co_code, thing.co_names, parameters, tuple(map(fingerprint, thing.co_consts))
    if not isinstance(thing, FunctionType):
        return repr(thing)
    used = ((name, thing.__globals__.get(name)) for name in _names_in(thing.__code__) if thing not in seen)
    helpers = {
        name: fingerprint(value, seen | {thing})
        for name, value in used
        if isinstance(value, int | float | str | tuple | list | dict)
        or (isinstance(value, FunctionType) and value.__globals__ is thing.__globals__)
    }
    return fingerprint(thing.__code__), thing.__defaults__, helpers


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))
