"""Steps and settings as a person writes them in a scenario file."""

import json
import re
from collections.abc import Mapping
from typing import Any

from kafka_lab.scenarios.conditions import Counted, Happened, State
from kafka_lab.scenarios.steps import Step

_NUMBER_OR_BOOLEAN = r"-?(0|[1-9]\d*)|true|false"
_PLAIN = r"(?!(null|true|false|yes|no|on|off)$)[A-Za-z]([A-Za-z0-9 ._=/()?,'-]*[A-Za-z0-9._)?])?|\d+\.\.\d*"


def written(step: Step) -> dict[str, Any]:
    """As plain data, in its shortest form: `{"kill": "leader"}`."""
    options = {}
    for name, field in type(step).model_fields.items():
        if (value := getattr(step, name)) != field.default:
            options[field.alias or name] = list(value) if name == "keys" else _plain(value)
    return {step.action: options[step.short] if list(options) == [step.short] else options}


def typed(settings: Mapping[str, str]) -> dict[str, Any]:
    """With numbers and booleans as such, which need no quotes."""
    return {
        key: json.loads(value) if re.fullmatch(_NUMBER_OR_BOOLEAN, value) else value for key, value in settings.items()
    }


def entry(key: str, value: object) -> str:
    """One line of YAML. Text that YAML could take for anything else is quoted."""
    return f"{key}: {_yaml(value, nested=False)}"


def _plain(value: object) -> object:
    match value:
        case tuple():
            return _plain(value[0]) if len(value) == 1 else [_plain(each) for each in value]
        case dict():
            return typed(value)
        case Counted(count, number):
            return {str(count): number}
        case Happened(event):
            return {"event": event}
        case State() | str():
            return str(value)
    return value


def _yaml(value: object, nested: bool = True) -> str:
    match value:
        case dict():
            return f"{{{', '.join(f'{key}: {_yaml(each)}' for key, each in value.items())}}}"
        case list():
            items = (_yaml(each)[1:-1] if isinstance(each, dict) and len(each) == 1 else _yaml(each) for each in value)
            return f"[{', '.join(items)}]"
        case str() if re.fullmatch(_PLAIN, value, re.IGNORECASE | re.ASCII) and not (nested and {*value} & {*",?"}):
            return value
        case str():
            quoted = json.dumps(value, ensure_ascii=False)
            return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
    return json.dumps(value)


def comment(text: str) -> str:
    """One line, whatever the text holds."""
    line = " ".join(text.split())
    return "# " + "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
