"""The producers and consumers of a Python program."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import ConfigEntry, Part, label, limit_clients
from kafka_lab.config_check.readers import plain
from kafka_lab.config_check.sources import ConfigFile, Edit, adding_after, changing
from kafka_lab.config_check.syntax.programs import ClientCall, ProgramWalker, TrackedDict, Unknown, Write

_CONFLUENT = re.compile(r"(confluent_kafka\.[\w.]*|)(Serializing|Deserializing|Avro|AIO)?(Producer|Consumer)")
_FOR_THE_BINDING = re.compile(r"(key|value)\.(de)?serializer|\w+_cb|max_workers")
_OTHER = re.compile(r"((kafka|aiokafka)\.[\w.]*|)(AIO)?Kafka(Producer|Consumer)")
_AIOKAFKA: dict[str, str | None] = {
    "enable.auto.commit": "true",
    "auto.commit.interval.ms": "5000",
    "auto.offset.reset": "latest",
    "isolation.level": "read_uncommitted",
}


def read(source: ConfigFile, variables: list[ConfigEntry]) -> list[Part]:
    environment = {entry.name: entry.value for entry in variables}
    walk = ProgramWalker(source, _is_client, environment.get)
    confluent = any(name.startswith("confluent_kafka") for name in walk.imports.values())
    calls = [each for each in walk.client_calls if "." in each.callee or confluent or _is_kafka(each.settings)]
    limit_clients(calls, source.name)
    made = [_made(source, each, calls) for each in calls]
    known_roles = {part.role for part in made if not part.connection_only}
    defined = [part for part in _defined(source, walk, confluent) if not (known_roles and part.connection_only)]
    defined = [part for part in defined if part.role not in known_roles]
    # A client whose settings could not be followed most likely gets the dict that reaches no other.
    covered = {part.role for part in defined}
    return [part for part in made if not (part.connection_only and part.role in covered)] + defined


def _is_client(callee: str) -> bool:
    return bool(_CONFLUENT.fullmatch(callee) or _OTHER.fullmatch(callee))


def _made(source: ConfigFile, call: ClientCall, calls: list[ClientCall]) -> Part:
    """One function may make several clients. Each then goes by the line that calls it."""
    others = [each.lines for each in calls if each.node is call.node and each.lines != call.lines]
    lines = (line for at, line in enumerate(call.lines) if all(each[at : at + 1] != (line,) for each in others))
    table = call.table
    part = Part(
        "producer" if call.callee.endswith("Producer") else "consumer",
        source.label(next(lines, call.lines[0])),
        _entries(source, call.settings),
        partial(_add, source, table),
        why_partial=table.why_partial,
        connection_only=bool(table.why_partial and not call.settings),
        shared=sum(each.table.node is table.node for each in calls) > 1,
    )
    return _on_another_client(part, call.callee) if _OTHER.fullmatch(call.callee) else _on_librdkafka(part)


def _defined(source: ConfigFile, walk: ProgramWalker, confluent: bool) -> Iterator[Part]:
    """Settings that are only defined here, and handed to a client somewhere else."""
    for table in walk.tables:
        if table.merged or not _is_kafka(settings := walk.settings_of(table)):
            continue
        keywords = any("_" in key and key.replace("_", ".") in known.CLIENT_KEYS for key in settings)
        entries = _dotted(_entries(source, settings)) if keywords else _entries(source, settings)
        name = label(table.name, source.label(table.node.lineno))
        for part in plain.clients(name, entries, partial(_add, source, table), table.name):
            part.why_partial = table.why_partial
            if keywords:
                yield _on_another_client(replace(part, client=None), " ".join(walk.imports.values()))
            else:
                yield _on_librdkafka(part) if confluent else replace(part, style="loose")


def _is_kafka(settings: dict[str, Write]) -> bool:
    keys = {key.replace("_", ".") for key in settings}
    return bool(keys & {"bootstrap.servers", "acks", "auto.offset.reset"}) or any(map(known.is_distinctive, settings))


def _on_librdkafka(part: Part) -> Part:
    entries = [each for each in part.entries if not _FOR_THE_BINDING.fullmatch(each.key)]
    because = "confluent-kafka is built on it"
    return replace(part, entries=entries, client="librdkafka", because=because, certain=True, framework="python")


def _on_another_client(part: Part, callee: str) -> Part:
    """What is written can be tried on a client that stands in. What is not written depends on the library's version."""
    library = "aiokafka" if "aiokafka" in callee.lower() else "kafka-python"
    written = [entry for entry in _dotted(part.entries) if entry.key in known.CLIENT_KEYS]
    other = replace(
        part,
        entries=written,
        add=lambda key, value: part.add(key.replace(".", "_"), value),
        because=f"the program uses {library}, which the lab does not run",
        why_partial=part.why_partial or f"{library} has defaults of its own",
        style="loose",
        grouped=True,
        framework="python",
        lacks=("enable.auto.offset.store",),
        warnings=[
            f"The program uses {library}. Its settings are tried on another client, which may behave differently."
        ],
    )
    return _on_aiokafka(other, is_whole=not part.why_partial) if library == "aiokafka" else other


def _on_aiokafka(part: Part, is_whole: bool) -> Part:
    """Its auto-commit runs in a task of its own, as librdkafka's does. So it can cover work that is not done."""
    entries = [_as_librdkafka_spells_it(entry) for entry in part.entries if entry.key != "max.poll.records"]
    values = {entry.key: entry.value for entry in entries}
    idempotent = "true" if values.get("transactional.id", "") != "" else values.get("enable.idempotence", "false")
    defaults = _AIOKAFKA | {
        "enable.idempotence": idempotent,
        "acks": {"true": "all", "false": "1"}.get(idempotent or ""),
    }
    return replace(
        part,
        entries=entries,
        client="librdkafka",
        because="it stands in for aiokafka, which also commits in the background",
        presets={key: (value, "aiokafka's default") for key, value in defaults.items() if is_whole},
        commits_early=True,
    )


def _as_librdkafka_spells_it(entry: ConfigEntry) -> ConfigEntry:
    return replace(entry, value="error") if (entry.key, entry.value) == ("auto.offset.reset", "none") else entry


def _dotted(entries: list[ConfigEntry]) -> list[ConfigEntry]:
    return [entry.passed_as(entry.key.replace("_", ".")) for entry in entries]


def _entries(source: ConfigFile, settings: dict[str, Write]) -> list[ConfigEntry]:
    entries = []
    for key, write in settings.items():
        change = partial(_change, source, key, write.node)
        entry = ConfigEntry(key, _text(write.value), source, write.node.lineno, change)
        unknown = write.value if isinstance(write.value, Unknown) else Unknown()
        entries.append(replace(entry, why=unknown.why, guess=_text(unknown.guess)) if entry.value is None else entry)
    return entries


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**64) else None


def _literal(value: str) -> str:
    return value.title() if value in ("true", "false") else value if value.isdigit() else f'"{value}"'


def _offset(source: ConfigFile, line: int, column: int) -> int:
    """The syntax tree counts columns in bytes."""
    start = source.start_of(line)
    return start + len(source.text[start : start + column].encode()[:column].decode(errors="ignore"))


def _change(source: ConfigFile, key: str, node: ast.expr, value: str) -> Edit:
    start = _offset(source, node.lineno, node.col_offset)
    end = _offset(source, node.end_lineno or node.lineno, node.end_col_offset or 0)
    before = re.search(r"""(["'][\w.]+["']\]? *[:=] *|\w+ *= *)$""", source.text[max(start - 100, 0) : start])
    written = before[0] if before and key in before[0] and "]" not in before[0] else f'"{key}": '
    edit = changing(source, start, end, _literal(value), written + _literal(value))
    return replace(edit, where=f"In {source.name}, change the setting on line {edit.line} to")


def _add(source: ConfigFile, table: TrackedDict, key: str, value: str) -> Edit:
    node = table.node
    start = _offset(source, node.lineno, node.col_offset)
    new = f'"{key}": {_literal(value)},'
    if isinstance(node, ast.Dict) and not table.why_partial:
        if node.values and (first := node.keys[0] or node.values[0]).lineno > node.lineno:
            margin = re.match(r"[ \t]*", source.text[source.start_of(first.lineno) :][:200])
            return adding_after(source, start, (margin[0] if margin else "") + new)
        where = f"In {source.name}, add inside the braces that open on line {node.lineno}"
        return Edit(source.name, node.lineno, "add", where, new, (start + 1, start + 1, f"{new} "))
    is_keyword = isinstance(node, ast.Call) and key.isidentifier()
    new = f"{key}={_literal(value)}" if is_keyword or "_" in key else new[:-1]
    edit = Edit(source.name, node.lineno, "set", f"In {source.name}, add to the settings of line {node.lineno}", new)
    if isinstance(node, ast.Call) and is_keyword and node.keywords and not table.why_partial:
        start = _offset(source, node.keywords[0].lineno, node.keywords[0].col_offset)
        return replace(edit, action="add", splice=(start, start, f"{new}, "))
    return edit
