"""Fills in `${...}` from the files that were given. The lab's own environment is never looked at."""

import re
from collections.abc import Callable
from dataclasses import replace

from kafka_lab.config_check.parts import ConfigEntry, mark_used
from kafka_lab.errors import BadInput

Lookup = Callable[[str], ConfigEntry | None]

FALLBACK = "the fallback for"
_INNERMOST = re.compile(r"\$\{([^{}]*)\}")
_BARE = re.compile(r"(?<!\$)\$([A-Za-z_]\w*)(?![\w$.])")
_TEMPLATE = re.compile(r"\$\{|\{\{|\{%|#\{|\$\(|^\s*([@%$_])\1?[\w.-]+\1\1?\s*$|^\s*<[^<>]+>\s*$|^\s*\$\w+\s*$")
_MAX_STEPS = 100
_MISSING = "\0"


def filled(entry: ConfigEntry, lookup: Lookup, shell: bool = False) -> ConfigEntry:
    """A default follows `:` in Spring and Quarkus, and `:-` or `-` in a shell and in Compose."""
    if entry.value is None or "$" not in entry.value:
        return entry
    missing: list[str] = []
    defaulted: list[str] = []
    text = _BARE.sub(r"${\1}", entry.value) if shell else entry.value
    for _ in range(_MAX_STEPS):
        match = _INNERMOST.search(text)
        if match is None or len(text) > 10_000:
            break
        name, joint, default = [*re.split(r"(:?[-?+])" if shell else "(:)", match[1], maxsplit=1), "", ""][:3]
        target = lookup(name)
        if target and not shell:
            mark_used([target])
        if target and target.value is not None and (target.value or joint != ":-") and "+" not in joint:
            new = target.value
        elif joint in (":", ":-", "-") and not (target and target.value is None):
            new = default
            defaulted.append(name)
        else:
            new = _MISSING
            missing.append(name)
        text = text[: match.start()] + new + text[match.end() :]
    else:
        raise BadInput(
            f"{entry.where}: "
            f"its placeholders refer to each other in a cycle, or take over {_MAX_STEPS} steps to resolve."
        )
    if _MISSING in text:
        return replace(entry, value=None, why=f"it comes from {variable(missing[-1])}, which no file here sets")
    why = f"{FALLBACK} {variable(defaulted[-1])}, which no file here sets" if defaulted else ""
    return replace(entry, value=text, why=why or "from a placeholder")


def named_in(entries: list[ConfigEntry]) -> set[str]:
    return {name for entry in entries for name in re.findall(r"\$\{?([\w.-]+)", entry.value or "")}


def is_template(value: str) -> bool:
    """Something that a build or a deployment replaces: `${X}`, `{{ x }}`, `@x@`, `%X%`, `__X__`, `<x>`."""
    return bool(_TEMPLATE.search(value[:200]))


def variable(name: object) -> str:
    return name if isinstance(name, str) and re.fullmatch(r"[A-Z][A-Z0-9_]{0,60}", name) else "a placeholder"
