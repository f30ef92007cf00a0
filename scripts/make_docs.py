"""Rewrites what is made from the code: parts of docs/, and the sidebar's types. --check only names the stale files.

In a page, such a part lies between `<!-- made from the code: NAME -->` and `<!-- end -->`.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic.fields import FieldInfo
from ruamel.yaml import YAML
from typescript import declarations

from kafka_lab import cli
from kafka_lab.brokers.kafka.monitoring.prometheus import FILES
from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.scenarios import conditions, library, model, steps
from kafka_lab.scenarios.fields import Model
from kafka_lab.scenarios.model import schema_text
from kafka_lab.scenarios.settings import INT, LONG, SECTIONS, SETTINGS, Setting
from kafka_lab.services import model as services
from kafka_lab.supervisor import protocol
from kafka_lab.supervisor.tools import TOOLS
from kafka_lab.views.playground import protocol as picture_protocol

DOCS = Path(__file__).parents[1] / "docs"
PART = re.compile(r"(<!-- made from the code: ([a-z-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def code(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def scenarios() -> str:
    rows, theme = [], ""
    for scenario in library.catalogue():
        if scenario.theme != theme:
            rows.append([f"**{(theme := scenario.theme)}**", "", ""])
        claims = (f"{claim.says} (`{claim.name}`)" if claim.name else claim.says for claim in scenario.claims)
        rows.append([f"`{scenario.name}`", scenario.happens or scenario.question, "<br>".join(claims)])
    return table(["Name", "What happens", "What the cluster confirms"], rows)


def keys(of: type[Model], defaults: bool = True) -> str:
    rows = [
        [f"`{field.alias or name}`", _meaning(field), *([_default(field)] if defaults else [])]
        for name, field in of.model_fields.items()
    ]
    return table(["Key", "Meaning", *(["Default"] if defaults else [])], rows)


def _meaning(field: FieldInfo) -> str:
    options = (field.annotation, *get_args(field.annotation))
    words = [word for option in options for word in get_args(option) if isinstance(word, str)]
    text = field.description or ""
    return f"{text} One of {code(words)}." if not all(f"`{word}`" in text for word in words) else text


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    shown = isinstance(field.default, str | int) and field.default != ""
    return f"`{str(field.default).lower()}`" if shown else ""


def step_options() -> str:
    actions: dict[type[Model], list[str]] = {}
    for action, kind in steps.STEPS.items():
        if kind.has_options:
            with_the_fields = next(each for each in kind.__mro__ if inspect.get_annotations(each))
            actions.setdefault(with_the_fields, []).append(action)
    return "\n".join(
        f"### {code(names)}\n\nA bare value is `{kind.short}`.\n\n{keys(kind)}" for kind, names in actions.items()
    )


def waits() -> str:
    rows = [[f"`{each}`", each.value] for each in conditions.State]
    rows += [[f"`{{{each}: N}}`", each.value] for each in conditions.Count]
    return table(["Condition", "It holds when"], [*rows, ["`{event: NAME}`", "The event has happened."]])


def settings() -> str:
    def row(setting: Setting) -> list[str]:
        also = f" Also {code(setting.aliases)}." if setting.aliases else ""
        librdkafka, java = _kafka_defaults(setting)
        default = java if java == librdkafka else f"librdkafka {librdkafka}, Java {java}"
        return [f"`{setting.name}`", setting.help + also, _takes(setting), default]

    kafkas = [setting for setting in SETTINGS.values() if setting.on_kafka]
    return "\n".join(
        f"### `{section}`\n\n"
        + table(["Setting", "Meaning", "Values", "Default"], (row(s) for s in kafkas if s.section == section))
        for section in SECTIONS
        if section != "queue"
    )


def rabbitmq_settings() -> str:
    theirs = (each for each in SETTINGS.values() if each.default("pika") is not None)
    rows = ([f"`{each.key}`", each.help, _takes(each), f"`{each.default('pika')}`"] for each in theirs)
    return table(["Setting", "Meaning", "Values", "Default"], rows)


def alerts() -> str:
    rules = YAML(typ="safe").load(FILES / "alerts.yml")["groups"][0]["rules"]
    return table(["Alert", "What it means"], ([f"`{r['alert']}`", r["annotations"]["description"]] for r in rules))


def _kafka_defaults(setting: Setting) -> list[str]:
    return [_value(setting.default(client)) for client in KAFKA_CLIENTS]


def _value(default: str | None) -> str:
    special = {None: "has none", "": "unset", str(INT): "unlimited", str(LONG): "never"}
    return special.get(default, f"`{default}`")


def _takes(setting: Setting) -> str:
    if not isinstance(setting.values, range):
        return code(setting.values) if setting.values else "a name"
    low, high = setting.values[0], setting.values[-1]
    return f"{low} or more" if high >= INT else f"{low} to {high}"


def client_defaults() -> str:
    differing = (setting for setting in SETTINGS.values() if len(setting.kafka_defaults) > 1)
    return table(["Setting", "librdkafka", "Java"], ([f"`{s.key}`", *_kafka_defaults(s)] for s in differing))


def commands() -> str:
    root: Any = cli.app
    rows = [[_usage("kafka-lab", root), (root.help or "").split("\n\n")[-1].strip()]]
    for name, command in root.commands.items():
        for word, each in getattr(command, "commands", {"": command}).items():
            rows.append([_usage(f"{name} {word}".strip(), each), " ".join((each.help or "").split())])
    return table(["Command", "Does"], rows)


def _usage(name: str, command: Any) -> str:
    words = [name]
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            words.append(parameter.metavar or parameter.name.upper())
        elif parameter.opts != ["--json"]:
            value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
            words.append(f"[{parameter.opts[0]}{value}]{'...' if parameter.multiple else ''}")
    return f"`{' '.join(words)}`"


PARTS: dict[str, Callable[[], str]] = {
    "scenarios": scenarios,
    "scenario-keys": partial(keys, model.Scenario, defaults=False),
    "steps": partial(keys, steps.WrittenStep, defaults=False),
    "step-options": step_options,
    "conditions": waits,
    "claim-keys": partial(keys, model.Claim),
    "button-keys": partial(keys, model.Button),
    "figures": lambda: f"{code(model.FIGURES)}.\n",
    "events": lambda: f"{code(conditions.EVENTS)}.\n",
    "settings": settings,
    "rabbitmq-settings": rabbitmq_settings,
    "alerts": alerts,
    "client-defaults": client_defaults,
    "commands": commands,
    "service-keys": partial(keys, services.Service, defaults=False),
    "tools": lambda: f"{code(TOOLS)}.\n",
}


def fresh() -> Iterator[tuple[Path, str]]:
    yield DOCS / "scenario.schema.json", schema_text()
    yield DOCS / "service.schema.json", services.schema_text()
    yield DOCS.parent / "labext/src/protocol.ts", declarations(protocol)
    yield DOCS.parent / "kafka_lab/views/frontend/protocol.d.ts", declarations(picture_protocol)
    for page in sorted(DOCS.glob("*.md")):
        yield page, PART.sub(lambda part: f"{part[1]}\n{PARTS[part[2]]()}\n{part[3]}", page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    stale = {path: text for path, text in fresh() if not path.exists() or path.read_text(encoding="utf-8") != text}
    if stale and "--check" in sys.argv:
        sys.exit(f"Stale: {', '.join(path.name for path in stale)}. Run `python scripts/make_docs.py`.")
    for path, text in stale.items():
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path.relative_to(DOCS.parent)}")
