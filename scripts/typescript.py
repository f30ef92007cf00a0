"""TypeScript's declarations for a module's TypedDicts, so that both sides of a message are checked against one type."""

from types import ModuleType, NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from kafka_lab.brokers.server import ServerStatus
from kafka_lab.history.events import NodeState

_NOT_IMPORTED = {"ServerStatus": ServerStatus, "NodeState": NodeState}
"""The module that has the cluster's status names these only for mypy."""
_SIMPLE = {int: "number", float: "number", str: "string", bool: "boolean", NoneType: "null"}


def declarations(module: ModuleType) -> str:
    """Of the TypedDicts that the module names, and of those that they use."""
    text = f"// scripts/make_docs.py makes this from {module.__name__.replace('.', '/')}.py.\n"
    wanted = [each for each in vars(module).values() if is_typeddict(each)]
    for kind in wanted:  # It grows meanwhile.
        lines = (
            f"  {key}{'?' if key in kind.__optional_keys__ else ''}: {_type(field, wanted)};\n"
            for key, field in get_type_hints(kind, localns=_NOT_IMPORTED).items()
        )
        text += f"\nexport interface {kind.__name__} {{\n{''.join(lines)}}}\n"
    return text


def _type(kind: Any, wanted: list[Any]) -> str:
    if get_origin(kind) is Literal:
        return " | ".join(f'"{each}"' for each in get_args(kind))
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if is_typeddict(kind):
        wanted += [] if kind in wanted else [kind]
        return str(kind.__name__)
    parts = [_type(each, wanted) for each in get_args(kind) or get_type_hints(kind).values()]
    if get_origin(kind) in (Union, UnionType):
        return " | ".join(parts)
    if get_origin(kind) is list:
        return f"({parts[0]})[]" if " | " in parts[0] and not parts[0].endswith("]") else f"{parts[0]}[]"
    if get_origin(kind) is dict:
        return f"Record<{', '.join(parts)}>"
    return f"[{', '.join(parts)}]"  # A tuple, named or not.
