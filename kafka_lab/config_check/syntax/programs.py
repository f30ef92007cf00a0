"""Follows a Python program's dicts through its syntax tree. Nothing of the program is run.

What it cannot be sure of is `Unknown`: a value from outside the file, or one that only some paths assign.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from kafka_lab.config_check.placeholders import variable
from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.config_check.vocabulary import CLIENT_KEYS
from kafka_lab.errors import BadInput

Function = ast.FunctionDef | ast.AsyncFunctionDef
Branches = tuple[tuple[int, int], ...]
"""The branches that lead to a statement: each a fork, and the arm that was taken."""

MAX_STEPS = 500_000
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_CASTS: dict[str, Callable[[Any], Any]] = {"int": int, "float": float, "str": str}
_READ_ONLY = ("print", "pprint", "debug", "info", "warning", "error", "items", "keys", "values", "dump", "__init__")
"""Calls that leave a dict as it is."""


@dataclass(frozen=True)
class Unknown:
    why: str = "the program computes it when it runs"
    guess: object = None


@dataclass(frozen=True)
class Write:
    path: Branches
    value: Any
    node: ast.expr
    """The expression that gave the value."""


@dataclass(eq=False)
class TrackedDict:
    """A dict."""

    node: ast.expr
    created: Branches
    name: str = ""
    keys: dict[str, list[Write]] = field(default_factory=dict)
    why_partial: str = ""
    """Why it may hold more than `keys`."""
    merged: bool = False
    """It went into another table."""


@dataclass(frozen=True)
class ClientCall:
    """A call that makes a client, and the settings that it is handed."""

    node: ast.Call
    callee: str
    settings: dict[str, Write]
    table: TrackedDict
    lines: tuple[int, ...]
    """Its own, and those of the calls that led to it."""


Scope = dict[str, list[Write]]
_ABSENT = Unknown("only some paths through the program set it")


def parse(source: ConfigFile) -> ast.Module:
    # A piece that was copied out of a function is indented as a whole.
    first = next((line for line in source.lines if line.strip()[:1] not in ("", "#")), "")
    indented = first[:1].isspace()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"if 1:\n{source.text}" if indented else source.text)
            return ast.increment_lineno(tree, -1) if indented else tree
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = max((getattr(error, "lineno", None) or 1) - indented, 1)
        problem = "not valid Python, or newer than the Python that the lab runs on."
        raise BadInput(f"{source.at(line)}: {problem}{source.hint}") from None


class ProgramWalker:
    def __init__(
        self, source: ConfigFile, is_client: Callable[[str], bool], environment: Callable[[str], str | None]
    ) -> None:
        self.client_calls: list[ClientCall] = []
        self.tables: list[TrackedDict] = []
        self.imports: dict[str, str] = {}
        self._source, self._is_client, self._environment = source, is_client, environment
        self._globals: Scope = {}
        self._scope = self._globals
        self._path: Branches = ()
        self._stack: list[tuple[Function, list[Write], int]] = []
        self._functions: dict[str, list[Function]] = {}
        self._classes: set[str] = set()
        self._steps = 0
        try:
            self._walk(parse(source))
        except RecursionError:
            raise BadInput(f"{source.name} is nested too deeply to be read.") from None

    def settings_of(self, table: TrackedDict) -> dict[str, Write]:
        read = {key: self._read(writes, table.created, optional=True) for key, writes in table.keys.items()}
        return {key: write for key, write in read.items() if write and write.value is not None}

    def _walk(self, module: ast.Module) -> None:
        called = set()
        for node in ast.walk(module):
            if isinstance(node, Function):
                self._functions.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.ClassDef):
                self._classes.add(node.name)
            elif isinstance(node, ast.Call):
                called.add(_name(node.func).removeprefix("self."))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports |= {each.asname or each.name: home + each.name for each in node.names}
        self._block(module.body)
        # Anyone may call the other functions, in any order. On the second round each sees what the others did.
        roots = [
            each
            for name, namesakes in self._functions.items()
            for each in namesakes
            if name not in called or len(namesakes) > 1
        ]
        kept = len(self.client_calls), len(self.tables)
        for _ in range(2):
            del self.client_calls[kept[0] :], self.tables[kept[1] :]
            for function in sorted(roots, key=lambda each: each.lineno):
                with self._branch(function, 0, sure=function.name == "__init__"):
                    self._call(function, [], {}, function, outside=True)

    @contextmanager
    def _branch(self, fork: ast.AST, arm: int, sure: bool = False) -> Iterator[None]:
        before = self._path
        self._path += () if sure else ((id(fork), arm),)
        yield
        self._path = before

    def _read(self, writes: list[Write], created: Branches = (), optional: bool = False) -> Write | None:
        """The last write that surely happened, weighed against the later ones that may have."""
        possible, here = [], dict(self._path)
        for write in reversed(writes):
            self._steps += 1
            if any(here.get(fork, arm) != arm for fork, arm in write.path):
                continue
            possible.append(write)
            if all(step in self._path or step in created for step in write.path):
                break
        else:
            if optional and possible:
                return Write(self._path, Unknown(_ABSENT.why, _guess_of(possible[0].value)), possible[0].node)
        if not possible:
            return None
        return Write(self._path, self._either([each.value for each in possible]), possible[0].node)

    def _either(self, values: list[Any]) -> Any:
        if all(value is values[0] or (value == values[0] and type(value) is type(values[0])) for value in values):
            return values[0]
        tables = [value for value in values if isinstance(value, TrackedDict)]
        if not tables:
            return Unknown("it depends on the path that the program takes")
        merged, all_settings = self._table(tables[0].node), [self.settings_of(each) for each in tables]
        merged.why_partial = next((each.why_partial for each in tables if each.why_partial), "")
        if any(value is not None and not isinstance(value, TrackedDict) for value in values):
            merged.why_partial = f"line {tables[0].node.lineno} is only one of its sources"
            all_settings.append({})
        for key, write in {key: write for settings in all_settings for key, write in settings.items()}.items():
            value = self._either([each[key].value if key in each else _ABSENT for each in all_settings])
            self._put(merged, key, value, write.node)
        for each in tables:
            each.merged = True
        return merged

    def _block(self, body: list[ast.stmt]) -> None:
        for node in body:
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                result = self._value(value)
                for target in targets:
                    self._assign(target, result, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self._value(value), value)
            case ast.AugAssign(target=target, op=op, value=value):
                if isinstance(table := self._value(target), TrackedDict):
                    self._merge(table, self._value(value), value)
                else:
                    self._assign(target, _calculated(op, table, self._value(value)), value)
            case ast.Delete(targets=targets):
                for target in targets:
                    self._assign(target, None, target)
            case ast.Return(value=ast.expr() as value) if self._stack:
                self._stack[-1][1].append(Write(self._path, self._value(value), value))
            case ast.Expr(value=value):
                self._value(value, alone=True)
            case ast.If(test=test, body=body, orelse=orelse):
                self._value(test)
                sure = isinstance(test, ast.Constant) or (
                    isinstance(test, ast.Compare) and _name(test.left) == "__name__"
                )
                for arm, block in enumerate((body, orelse)):
                    with self._branch(node, arm, sure=sure and arm == 0 and bool(getattr(test, "value", True))):
                        self._block(block)
            case ast.With(items=items, body=body) | ast.AsyncWith(items=items, body=body):
                for item in items:
                    self._value(item.context_expr)
                    if item.optional_vars:
                        self._assign(item.optional_vars, Unknown(), item.context_expr)
                self._block(body)
            case ast.Try(body=body, handlers=handlers, orelse=orelse, finalbody=finalbody):
                self._block(body + orelse)
                for arm, handler in enumerate(handlers):
                    with self._branch(node, arm):
                        self._block(handler.body)
                self._block(finalbody)
            case ast.For() | ast.AsyncFor() | ast.While():
                with self._branch(node, 0):
                    if not isinstance(node, ast.While):
                        self._assign(node.target, Unknown(), node.iter)
                    self._block(node.body + node.orelse)
            case ast.Match(cases=cases):
                for arm, case in enumerate(cases):
                    with self._branch(node, arm):
                        self._block(case.body)
            case ast.ClassDef(name=name, body=body):
                outer, self._scope = self._scope, {}
                self._block(body)
                for key, writes in self._scope.items():
                    # The fields of a dataclass or of settings are defaults, which whoever makes one can replace.
                    if (node.decorator_list or node.bases) and not isinstance(writes[-1].value, TrackedDict | Unknown):
                        writes = [Write((), Unknown("it is only a field's default", writes[-1].value), writes[-1].node)]
                    self._globals |= {f"{owner}.{key}": list(writes) for owner in (name, "self", "cls")}
                self._scope = outer
            case ast.Global(names=names):
                self._scope |= {name: self._globals.setdefault(name, []) for name in names}

    def _assign(self, target: ast.expr, value: Any, node: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            table, key = self._value(target.value), self._value(target.slice)
            if isinstance(table, Unknown) and isinstance(key, str) and key in CLIENT_KEYS:
                # A dict from elsewhere, of which one key is now known.
                table = self._table(target.value)
                self._mark_incomplete(table, target)
                self._assign(target.value, table, target.value)
            if isinstance(table, TrackedDict):
                self._put(table, key, value, node)
        elif isinstance(target, ast.Tuple | ast.List):
            for each in target.elts:
                self._assign(each, Unknown(), node)
        elif name := _name(target):
            (self._globals if "." in name else self._scope).setdefault(name, []).append(Write(self._path, value, node))
            if isinstance(value, TrackedDict):
                value.name = value.name or name.rpartition(".")[2]

    def _table(self, node: ast.expr) -> TrackedDict:
        self.tables.append(TrackedDict(node, self._path))
        return self.tables[-1]

    def _put(self, table: TrackedDict, key: Any, value: Any, node: ast.expr) -> None:
        self._steps += 1
        if not isinstance(key, str):
            self._mark_incomplete(table, node)
        elif key == "default.topic.config":
            self._merge(table, value, node)
        else:
            table.keys.setdefault(key, []).append(Write(self._path, value, node))
            if isinstance(value, TrackedDict):
                value.name = value.name or key

    def _mark_incomplete(self, table: TrackedDict, node: ast.expr) -> None:
        table.why_partial = f"on line {node.lineno} of {self._source.name}, settings come from elsewhere"
        for key, write in self.settings_of(table).items():
            unknown = Unknown(f"line {node.lineno} may replace it", _guess_of(write.value))
            table.keys[key].append(Write(self._path, unknown, write.node))

    def _merge(self, table: TrackedDict, other: Any, node: ast.expr) -> None:
        if not isinstance(other, TrackedDict) or other.why_partial:
            self._mark_incomplete(table, node)
        if isinstance(other, TrackedDict):
            other.merged = True
            for key, write in self.settings_of(other).items():
                self._put(table, key, write.value, write.node)

    def _fill(self, table: TrackedDict, call: ast.Call, arguments: list[Any]) -> TrackedDict:
        for argument in arguments[:1]:
            self._merge(table, argument, call)
        for keyword in call.keywords:
            if keyword.arg:
                self._put(table, keyword.arg, self._value(keyword.value), keyword.value)
            else:
                self._merge(table, self._value(keyword.value), keyword.value)
        return table

    def _value(self, node: ast.expr, alone: bool = False) -> Any:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise BadInput(f"{self._source.name} is too complex to analyse. Give the check the part with the settings.")
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name() | ast.Attribute() if name := _name(node):
                write = self._read(self._scope.get(name) or self._globals.get(name, []))
                return write.value if write else Unknown("it comes from outside this file")
            case ast.Dict(keys=keys, values=values):
                table = self._table(node)
                for key, each in zip(keys, values, strict=True):
                    if key is None:
                        self._merge(table, self._value(each), each)
                    else:
                        self._put(table, self._value(key), self._value(each), each)
                return table
            case ast.BinOp(left=left, op=op, right=right):
                first, second = self._value(left), self._value(right)
                if isinstance(op, ast.BitOr) and (isinstance(first, TrackedDict) or isinstance(second, TrackedDict)):
                    table = self._table(second.node if isinstance(second, TrackedDict) else first.node)
                    self._merge(table, first, left)
                    self._merge(table, second, right)
                    return table
                return _calculated(op, first, second)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _calculated(ast.Sub(), 0, self._value(operand))
            case ast.IfExp(body=body, orelse=orelse):
                return self._either([self._value(body), self._value(orelse)])
            case ast.Await(value=value):
                return self._value(value, alone)
            case ast.Subscript(value=value, slice=key):
                return self._item(value, self._value(key), Unknown())
            case ast.Call():
                return self._called(node, alone)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self._value(child)
        return Unknown()

    def _item(self, holder: ast.expr, key: Any, default: Any) -> Any:
        if _name(holder).rpartition(".")[2] in ("environ", "getenv"):
            text = self._environment(key) if isinstance(key, str) else None
            why = f"it comes from {variable(key)} in the environment"
            return Unknown(why, _guess_of(default)) if text is None else text
        if isinstance(table := self._value(holder), TrackedDict) and isinstance(key, str):
            if write := self._read(table.keys.get(key, []), table.created, optional=True):
                return write.value
            return Unknown(guess=_guess_of(default)) if table.why_partial else default
        return Unknown(guess=_guess_of(default))

    def _called(self, call: ast.Call, alone: bool) -> Any:
        name = _name(call.func)
        head, dot, tail = name.partition(".")
        callee, last = self.imports.get(head, head) + dot + tail, getattr(call.func, "attr", name)
        arguments = [self._value(each) for each in call.args]
        first, second = [*arguments, None, None][:2]
        origin = first.node if isinstance(first, TrackedDict) else call
        if self._is_client(callee) and name not in self._classes:
            lines = (call.lineno, *(line for _, _, line in reversed(self._stack)))
            takes_topics = callee.endswith("KafkaConsumer")  # In kafka-python and aiokafka, before the keywords.
            table = self._fill(TrackedDict(origin, self._path), call, [] if takes_topics else arguments)
            self.client_calls.append(ClientCall(call, callee, self.settings_of(table), table, lines))
            return Unknown()
        if last in ("dict", "deepcopy") or callee == "copy.copy":
            return self._fill(self._table(origin), call, arguments)
        if name in _CASTS and len(arguments) == 1:
            return _applied(_CASTS[name], first)
        if last == "getenv":
            return self._item(call.func, first, second)
        if isinstance(call.func, ast.Attribute):
            if last == "get":
                return self._item(call.func.value, first, second)
            if isinstance(table := self._value(call.func.value), TrackedDict):
                return self._method(table, last, call, arguments)
        keywords = {each.arg: self._value(each.value) for each in call.keywords}
        if len(functions := self._functions.get(name.removeprefix("self."), [])) == 1:
            return self._call(functions[0], [Unknown(), *arguments] if "." in name else arguments, keywords, call)
        if alone and last.islower() and last not in _READ_ONLY:
            for table in (each for each in (*arguments, *keywords.values()) if isinstance(each, TrackedDict)):
                self._mark_incomplete(table, call)
        return Unknown()

    def _method(self, table: TrackedDict, method: str, call: ast.Call, arguments: list[Any]) -> Any:
        if method == "copy":
            return self._fill(self._table(table.node), call, [table])
        if method == "update":
            self._fill(table, call, arguments)
        elif method == "pop" and arguments:
            self._put(table, arguments[0], None, call)
        elif method == "setdefault" and len(arguments) == 2:
            present = isinstance(arguments[0], str) and arguments[0] in self.settings_of(table)
            if not table.why_partial and not present:
                self._put(table, arguments[0], arguments[1], call.args[1])
        elif method not in _READ_ONLY:
            self._mark_incomplete(table, call)
        return Unknown()

    def _call(
        self, function: Function, arguments: list[Any], keywords: dict[str | None, Any], at: Any, outside: bool = False
    ) -> Any:
        if len(self._stack) > 8 or any(function is each for each, _, _ in self._stack):
            return Unknown()
        spec = function.args
        names = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        defaults: dict[str, ast.expr | None] = dict(zip(reversed(names), reversed(spec.defaults), strict=False))
        defaults |= dict(zip((each.arg for each in spec.kwonlyargs), spec.kw_defaults, strict=True))
        given = dict(zip(names, arguments, strict=False)) | keywords
        scope: Scope = {each.arg: [Write(self._path, Unknown(), at)] for each in (spec.vararg, spec.kwarg) if each}
        for name in {*names, *defaults}:
            default = defaults.get(name)
            value = given[name] if name in given else self._value(default) if default else Unknown()
            if name not in given and (outside or None in given):
                value = Unknown("it is a parameter of the function", _guess_of(value))
            scope[name] = [Write(self._path, value, at)]
        if spec.kwarg and not outside and None not in given:
            rest = self._table(at)
            for keyword in (each for each in at.keywords if each.arg not in scope):
                self._put(rest, keyword.arg, given[keyword.arg], keyword.value)
            scope[spec.kwarg.arg] = [Write(self._path, rest, at)]
        outer, self._scope = self._scope, scope
        self._stack.append((function, [], at.lineno))
        self._block(function.body)
        self._scope, returned = outer, self._stack.pop()[1]
        return self._either([each.value for each in returned]) if returned else Unknown()


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{owner}.{node.attr}" if (owner := _name(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""


def _guess_of(value: Any) -> object:
    return value.guess if isinstance(value, Unknown) else None if isinstance(value, TrackedDict) else value


def _applied(cast: Callable[[Any], Any], value: Any) -> Any:
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, Unknown):
            return value if value.guess is None else Unknown(value.why, cast(value.guess))
        if isinstance(value, str | int | float):
            return cast(value)
    return Unknown()


def _calculated(op: ast.operator, left: Any, right: Any) -> Any:
    numbers = all(isinstance(each, int | float) and abs(each) < 2**64 for each in (left, right))
    with suppress(ArithmeticError, TypeError, ValueError):
        if numbers and type(op) in _OPERATORS and (right <= 64 or not isinstance(op, ast.Pow | ast.LShift)):
            return _OPERATORS[type(op)](left, right)
    return Unknown(left.why) if isinstance(left, Unknown) else Unknown()
