"""The bindings of Spring Cloud Stream: which there are, which way each one goes, and which binder it uses."""

import re

from kafka_lab.config_check.parts import CLIENT_ROLES, Role, limit_clients, mark_used
from kafka_lab.config_check.readers.spring_binding import STREAM, Properties
from kafka_lab.config_check.vocabulary import normalized, words

_OF_A_FUNCTION = re.compile(r"(?i)[-_](in|out)[-_]\d+$")
_LEVELS = ("destination", "group", "binder", "content", "contenttype", *CLIENT_ROLES)
"""What follows a binding's name."""
_WAYS: dict[str, Role] = {"in": "consumer", "input": "consumer", "out": "producer", "output": "producer"}
_BINDER_TYPES = ("kafka", "rabbit", "kstream", "ktable", "globalktable")


def bindings_of(properties: Properties) -> list[tuple[str, Role]]:
    """A binding whose direction the files do not show is listed with both roles. A group shows nothing."""
    certain = _declared(properties)
    names = {normalized(name): name for name in certain}
    sections: dict[str, set[str]] = {}
    for rest, entry in properties.under(f"{STREAM}.bindings") + properties.under(f"{STREAM}.kafka.bindings"):
        levels = [each.lower() for each in rest]
        width = next((at for at, word in enumerate(levels) if at and word in _LEVELS), 1) if entry.variable else 1
        if name := "-".join(rest[:width]):
            names.setdefault(normalized(name), name)
            sections.setdefault(normalized(name), set()).update(levels[width : width + 1])
    limit_clients(names, "the bindings")
    for rest, entry in properties.under(f"{STREAM}.function.bindings"):
        if normalized("".join(rest)) != normalized(properties.resolved(entry).value or ""):
            names.pop(normalized("".join(rest)), None)  # Keys under the name that it had before do nothing.
    has_functions = bool(_definition(properties) or certain or any(map(_OF_A_FUNCTION.search, names.values())))
    return [
        (name, role)
        for key, name in names.items()
        for role in (
            sorted(certain[name], reverse=True) if name in certain else _roles(name, sections[key], has_functions)
        )
    ]


def binder_of(properties: Properties, binding: str) -> str:
    declared = {rest[0] for rest, _ in properties.under(f"{STREAM}.binders") if rest}
    paths = (f"bindings.{binding}.binder", "default.binder", "default-binder")
    named = next(filter(None, (properties.text(f"{STREAM}.{path}") for path in paths)), "")
    return named or (declared.pop() if len(declared) == 1 else "")


def binder_type(properties: Properties, binding: str) -> str:
    """Empty if the files do not show it."""
    binder = binder_of(properties, binding)
    kind = binder if binder in _BINDER_TYPES else properties.text(f"{STREAM}.binders.{binder}.type")
    return kind or ("" if "kafka" in binder.lower() else binder)


def _declared(properties: Properties) -> dict[str, set[Role]]:
    """Those that a function's binding was renamed to, and those that are listed as inputs or outputs."""
    roles: dict[str, set[Role]] = {}
    for rest, entry in properties.under(f"{STREAM}.function.bindings"):
        way, name = _OF_A_FUNCTION.search("-".join(rest)), properties.resolved(entry).value
        if way and name:
            mark_used([entry])
            roles.setdefault(name, set()).add(_WAYS[way[1].lower()])
    for path, way_ in (("input-bindings", "in"), ("output-bindings", "out"), ("source", "out")):
        for name in filter(None, map(str.strip, properties.text(f"{STREAM}.{path}").split(";"))):
            if not properties.under(f"{STREAM}.bindings.{name}-{way_}-0"):
                roles.setdefault(name, set()).add(_WAYS[way_])
    return roles


def _definition(properties: Properties) -> str:
    return properties.text("spring.cloud.function.definition") or properties.text(f"{STREAM}.function.definition")


def _roles(name: str, sections: set[str], has_functions: bool) -> tuple[Role, ...]:
    if way := _OF_A_FUNCTION.search(name):
        return (_WAYS[way[1].lower()],)
    by_word = {_WAYS[word] for word in words(name) if word in _WAYS}
    signs = by_word | {role for role in CLIENT_ROLES if role in sections}
    if has_functions:  # They read only from the bindings above, and StreamBridge sends to a binding of any name.
        signs.add("producer")
    return tuple(signs) if len(signs) == 1 else CLIENT_ROLES
