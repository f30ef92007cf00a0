"""The producers and consumers of a Python program."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.found import Entry, Part, at_most, label
from kafka_lab.config_check.readers import plain
from kafka_lab.config_check.sources import Edit, Source, adding_after, changing, setting_elsewhere
from kafka_lab.config_check.syntax.programs import Sighting, Table, Unknown, Walk, Write

_CONFLUENT = re.compile(r"(confluent_kafka\.[\w.]*|)(Serializing|Deserializing|Avro|AIO)?(Producer|Consumer)")
_OTHER = re.compile(r"((kafka|aiokafka)\.[\w.]*|)(AIO)?Kafka(Producer|Consumer)")


def read(source: Source, variables: list[Entry]) -> list[Part]:
    environment = {entry.name: entry.value for entry in variables}
    walk = Walk(source, lambda name: bool(_CONFLUENT.fullmatch(name) or _OTHER.fullmatch(name)), environment.get)
    confluent = any(name.startswith("confluent_kafka") for name in walk.imports.values())
    sightings = [each for each in walk.sightings if "." in each.callee or confluent or _is_kafka(each.settings)]
    at_most(sightings, source.name)
    made = [_made(source, each, sightings) for each in sightings]
    known_roles = {part.role for part in made if not part.faint}
    defined = [part for part in _defined(source, walk, confluent) if not (known_roles and part.faint)]
    defined = [part for part in defined if part.role not in known_roles]
    # A client whose settings could not be followed most likely gets the dict that reaches no other.
    return [part for part in made if not (part.faint and part.role in {each.role for each in defined})] + defined


def _made(source: Source, sighting: Sighting, sightings: list[Sighting]) -> Part:
    """One function may make several clients. Each then goes by the line that calls it."""
    others = [each.lines for each in sightings if each.call is sighting.call and each.lines != sighting.lines]
    lines = (line for at, line in enumerate(sighting.lines) if all(each[at : at + 1] != (line,) for each in others))
    table = sighting.table
    part = Part(
        "producer" if sighting.callee.endswith("Producer") else "consumer",
        _name(source, next(lines, sighting.lines[0])),
        _entries(source, sighting.settings),
        partial(_add, source, table),
        hidden=table.hidden,
        faint=bool(table.hidden and not sighting.settings),
        shared=sum(each.table.node is table.node for each in sightings) > 1,
    )
    return _on_another_client(part, sighting.callee) if _OTHER.fullmatch(sighting.callee) else _on_librdkafka(part)


def _defined(source: Source, walk: Walk, confluent: bool) -> Iterator[Part]:
    """Settings that are only defined here, and handed to a client somewhere else."""
    for table in walk.tables:
        if table.merged or not _is_kafka(settings := walk.settings_of(table)):
            continue
        keywords = any("_" in key and key.replace("_", ".") in known.CLIENT_KEYS for key in settings)
        entries = [
            entry.passed_as(entry.key.replace("_", ".")) if keywords else entry for entry in _entries(source, settings)
        ]
        name = label(table.name, _name(source, table.node.lineno))
        for part in plain.clients(name, entries, partial(_add, source, table), table.name):
            part.hidden = table.hidden
            if keywords:
                yield _on_another_client(replace(part, client=None), "KafkaProducer")
            else:
                yield _on_librdkafka(part) if confluent else replace(part, style="loose")


def _is_kafka(settings: dict[str, Write]) -> bool:
    keys = {key.replace("_", ".") for key in settings}
    return bool(keys & {"bootstrap.servers", "acks", "auto.offset.reset"}) or any(map(known.is_distinctive, settings))


def _name(source: Source, line: int) -> str:
    return f"{source.base}:{line}" if "." in source.base else f"line-{line}"


def _on_librdkafka(part: Part) -> Part:
    entries = [
        each for each in part.entries if not re.fullmatch(r"(key|value)\.(de)?serializer|\w+_cb|max_workers", each.key)
    ]
    return replace(part, entries=entries, client="librdkafka", because="confluent-kafka is built on it", certain=True)


def _on_another_client(part: Part, callee: str) -> Part:
    """What is written can be tried on a client that the user picks. What is not written cannot be known."""
    library = "aiokafka" if "aio" in callee.lower() else "kafka-python"
    entries = [entry.passed_as(entry.key.replace("_", ".")) for entry in part.entries]
    return replace(
        part,
        entries=[entry for entry in entries if entry.key in known.CLIENT_KEYS],
        add=lambda key, value: part.add(key.replace(".", "_"), value),
        because=f"the program uses {library}, which the lab does not run",
        hidden=f"{library} has defaults of its own",
        style="loose",
        grouped=True,
        warnings=[f"The program uses {library}. Its settings are tried on another client, which may behave otherwise."],
    )


def _entries(source: Source, settings: dict[str, Write]) -> list[Entry]:
    entries = []
    for key, write in settings.items():
        unknown = write.value if isinstance(write.value, Unknown) else Unknown()
        value = _text(write.value)
        entries.append(
            Entry(
                name=key,
                value=value,
                source=source,
                line=write.node.lineno,
                change=partial(_change, source, key, write.node),
                add=lambda keys, new: setting_elsewhere(source.name, keys[-1], new),
                key=key,
                why=unknown.why if value is None else "",
                guess=_text(unknown.guess),
            )
        )
    return entries


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**64) else None


def _literal(value: str) -> str:
    return value.title() if value in ("true", "false") else value if value.isdigit() else f'"{value}"'


def _offset(source: Source, line: int, column: int) -> int:
    """The syntax tree counts columns in bytes."""
    start = source.start_of(line)
    return start + len(source.text[start : start + column].encode()[:column].decode(errors="ignore"))


def _change(source: Source, key: str, node: ast.expr, value: str) -> Edit:
    start = _offset(source, node.lineno, node.col_offset)
    end = _offset(source, node.end_lineno or node.lineno, node.end_col_offset or 0)
    before = re.search(r"""(["'][\w.]+["']\]? *[:=] *|\w+ *= *)$""", source.text[max(start - 100, 0) : start])
    written = before[0] if before and key in before[0] and "]" not in before[0] else f'"{key}": '
    edit = changing(source, start, end, _literal(value), written + _literal(value))
    return replace(edit, where=f"In {source.name}, change the setting on line {edit.line} to")


def _add(source: Source, table: Table, key: str, value: str) -> Edit:
    node = table.node
    start = _offset(source, node.lineno, node.col_offset)
    new = f'"{key}": {_literal(value)},'
    if isinstance(node, ast.Dict) and not table.hidden:
        if node.values and (first := node.keys[0] or node.values[0]).lineno > node.lineno:
            margin = re.match(r"[ \t]*", source.text[source.start_of(first.lineno) :][:200])
            return adding_after(source, start, (margin[0] if margin else "") + new)
        where = f"In {source.name}, add inside the braces that open on line {node.lineno}"
        return Edit(source.name, node.lineno, "add", where, new, (start + 1, start + 1, f"{new} "))
    new = new[:-1] if "_" not in key else f"{key}={_literal(value)}"
    return Edit(source.name, node.lineno, "set", f"In {source.name}, add to the settings of line {node.lineno}", new)
