"""The source of a learner's apps, with the helpers, classes and constants that they use."""

import ast
import dis
import inspect
import linecache
from collections.abc import Iterable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

from kafka_lab.clients.own_code import is_own, is_written


def source_with_helpers(app: object) -> str:
    """Whole statements, as they were typed. Of values from other cells only numbers show, since text can be secret."""
    functions = list(_functions(app, set()))
    used = {name: f.__globals__[name] for f in functions for name in _globals(f.__code__) if name in f.__globals__}
    parts: list[str] = []
    bound: set[str] = set()
    for file in dict.fromkeys(function.__code__.co_filename for function in reversed(functions)):
        codes = [function.__code__ for function in functions if function.__code__.co_filename == file]
        lines = linecache.getlines(file)
        if not lines:
            parts += [f"# Python kept no source of {code.co_name}." for code in codes]
        for statement in ast.parse("".join(lines)).body if lines else ():
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            last, names = statement.end_lineno or first, _bound_by(statement)
            if names & used.keys() or any(first <= code.co_firstlineno <= last for code in codes):
                parts.append("".join(lines[first - 1 : last]).rstrip())
                bound |= names
    numbers = [f"{name} = {value!r}" for name, value in used.items() if name not in bound and _is_number(value)]
    return _joined([*numbers, *parts]) or f"# Python kept no source of {getattr(app, '__name__', 'this function')}."


def _functions(thing: object, seen: set[int]) -> Iterator[FunctionType]:
    """The learner's own that `thing` leads to."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    if isinstance(thing, FunctionType) and is_written(thing.__code__):
        yield thing
    for other in _references(thing):
        yield from _functions(other, seen)


def _references(thing: object) -> Iterable[object]:
    match thing:
        case FunctionType() if is_own(thing.__code__.co_filename):
            names = set(_names(thing.__code__))
            found = [thing.__globals__[name] for name in _globals(thing.__code__) if name in thing.__globals__]
            found += inspect.getclosurevars(thing).nonlocals.values()
            members = [vars(each).get(name) for each in found if isinstance(each, ModuleType) for name in sorted(names)]
            return [*found, *members, *(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
        case partial():
            return [thing.func, *thing.args, *thing.keywords.values()]
        case MethodType():
            return [thing.__func__, thing.__self__]
        case property():
            return [thing.fget, thing.fset]
        case type():
            return [*vars(thing).values(), *thing.__bases__] if _is_own_class(thing) else []
        case dict():
            return list(thing.values())
        case list() | tuple():
            return thing
    return [type(thing), inspect.getattr_static(thing, "__wrapped__", None), getattr(thing, "__func__", None)]


def _is_own_class(kind: type) -> bool:
    file = getattr(inspect.getmodule(kind), "__file__", None)
    return kind.__module__ == "__main__" or bool(file and is_own(file))


def _inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _inner(constant)


def _names(code: CodeType) -> Iterator[str]:
    return (name for each in _inner(code) for name in each.co_names)


def _globals(code: CodeType) -> list[str]:
    instructions = (step for each in _inner(code) for step in dis.get_instructions(each))
    return list(dict.fromkeys(step.argval for step in instructions if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")))


def _bound_by(statement: ast.stmt) -> set[str]:
    """A function is left out: it is found by its code, which tells it from an older one of the same name."""
    match statement:
        case ast.Import() | ast.ImportFrom():
            return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
        case ast.ClassDef():
            return {statement.name}
        case ast.Assign() | ast.AnnAssign():
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _joined(parts: list[str]) -> str:
    """Blocks stand two lines apart, and one-line statements together."""
    text = ""
    for before, part in zip(["", *parts], parts, strict=False):
        text += ("\n\n\n" if "\n" in before + part else "\n") + part
    return text.strip()
