"""The `ProducerConfig values:` and `ConsumerConfig values:` that a Java client logs when it starts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check.parts import ConfigEntry, Dropped, Part, Role, on_java
from kafka_lab.config_check.readers import brokers, unsupported
from kafka_lab.config_check.sources import ConfigFile, Edit, changing, setting_elsewhere
from kafka_lab.config_check.vocabulary import BROKER_KEYS, DECISIVE_KEYS, READ_KEYS, keys_of
from kafka_lab.errors import BadInput

_HEADER = re.compile(r"(?<![A-Za-z])([A-Za-z]{1,40})Config values:")
_SERIALIZER = re.compile(r"(?:key|value)\.(de)?serializer = class ")
_SIGNS = re.compile(f"(Producer|Consumer|Kafka|Streams|Distributed|Standalone)Config values:|{_SERIALIZER.pattern}")
_PAIR = re.compile(r"(?<![\w.])([a-z][a-z\d.]{0,80}) +=(?: +(.*))?$")
_READ_PAIR = re.compile(rf"\s((?:{'|'.join(map(re.escape, sorted(READ_KEYS)))}) +=.*)")
_BARE_PAIR = re.compile(r"\s*([a-z][\w.-]*) +=( |$)")
_OWNERS = {
    unsupported.STREAMS: re.compile(r"client\.id = \S*-(Global)?StreamThread"),
    unsupported.CONNECT: re.compile(
        r"client\.id = (connector-(consumer|producer|dlq)|\S*-(offsets|statuses|configs)\s)"
    ),
}
"""Both give their clients names of their own."""
_LONGEST_DUMP = 200_000
_BREAKS = re.compile(r"(?:\\{1,4}r)?\\{1,4}n|#012")
_BLANKS = re.compile(r"\\{1,4}t|#011|(?:\x1b|\\u001[bB])\[[\d;]{0,20}m|\t")


def is_dump(text: str) -> bool:
    lines = (line for line in text.split("\n") if "Config values:" in line or "serializer = class " in line)
    return any(not line.lstrip().startswith("#") and _SIGNS.search(line) for line in lines)


def lines_of(source: ConfigFile) -> set[int]:
    """The lines of all dumps that have nothing before their keys. A dump lists its keys in alphabetical order."""
    numbers: set[int] = set()
    last: str | None = "" if not _HEADER.search(source.text) else None
    for number, line in enumerate(source.lines, 1):
        if "Config values:" in line:
            numbers.add(number)
            last = None if " = " in line else ""
        elif last is not None and (pair := _BARE_PAIR.match(line)):
            last = pair[1] if pair[1] > last or line[0] == "\t" else None
            numbers |= set() if last is None else {number}
    return numbers


def read(source: ConfigFile) -> Iterator[Part | Dropped]:
    # Log collectors escape line breaks and tabs. Each replacement keeps the length, so that offsets still hold.
    text = _BREAKS.sub(lambda match: "\n".rjust(len(match[0])), source.text)
    text = _BLANKS.sub(lambda match: " " * len(match[0]), text)
    headers = [(match[1].lower(), match.end()) for match in _HEADER.finditer(text)]
    if not headers and (serializer := _SERIALIZER.search(text)):
        headers = [("consumer" if serializer[1] else "producer", 0)]
    seen: set[tuple[object, ...]] = set()
    for (kind, start), (_, end) in zip(headers, [*headers[1:], ("", len(text))], strict=False):
        dump = text[start : min(end, start + _LONGEST_DUMP)]
        if kind in ("streams", "distributed", "standalone"):
            program = unsupported.STREAMS if kind == "streams" else unsupported.CONNECT
            yield unsupported.dropped(program, source.at(source.line_at(start)))
        elif kind == "kafka":
            yield _broker(source, start, dump)
        elif kind not in ("producer", "consumer"):
            continue
        elif program := next((name for name, sign in _OWNERS.items() if sign.search(dump)), ""):
            yield unsupported.dropped(program, source.at(source.line_at(start)))
        elif (settings := (kind, *_READ_PAIR.findall(dump))) not in seen or len(settings) == 1:
            seen.add(settings)  # A service logs the same again for each thread and each restart.
            yield _part(source, "producer" if kind == "producer" else "consumer", start, dump)


def _broker(source: ConfigFile, start: int, text: str) -> Part:
    line = source.line_at(start)
    elsewhere = f"the configuration of the broker that logged line {line} of {source.name}"
    entries: dict[str, ConfigEntry] = {}
    for pair in re.finditer(r"(?<![\w.])([a-z][a-z\d.]{0,80}) = \[?([\w,-]+)", text):
        change = partial(_change, source, (start + pair.start(), start + pair.end()), elsewhere, pair[1])
        entries.setdefault(pair[1], ConfigEntry(pair[1], pair[2], source, source.line_at(start + pair.start()), change))
    logged = [entry for entry in entries.values() if entry.value != "null" and entry.key in BROKER_KEYS]
    broker = brokers.part(source.label(line), logged, partial(setting_elsewhere, elsewhere))
    is_whole = {"default.replication.factor", "unclean.leader.election.enable"} <= entries.keys()
    return replace(broker, why_partial="" if is_whole else f"the dump in {source.name} is cut short")


def _part(source: ConfigFile, role: Role, start: int, text: str) -> Part:
    first, line_break, rest = text.partition("\n")
    text = re.sub(r" (?=[a-z][a-z\d.]{0,80} =( |$))", "\n", first) + line_break + rest
    line, known = source.line_at(start), keys_of("java", role)
    elsewhere = f"the configuration of the {role} that logged line {line} of {source.name}"
    entries: dict[str, ConfigEntry] = {}
    margin = None
    for row in re.finditer(r".+", text):
        pair = _PAIR.search(row[0].rstrip()[:1000])
        if pair is None or pair[1] not in known or pair[1] in entries:
            continue
        # What a collector puts before each line is the same for a whole dump, but for its clock.
        shape = re.sub(r"[\d\s]+", "", row[0][: pair.start()])
        margin = shape if margin is None else margin
        if shape == margin:
            span = (start + row.start() + pair.start(), start + row.start() + pair.end())
            value = re.sub(r'class |[\[\]]|".*', "", pair[2] or "")
            change = partial(_change, source, span, elsewhere, pair[1])
            entries[pair[1]] = ConfigEntry(pair[1], value, source, source.line_at(span[0]), change)
    if not entries:
        raise BadInput(
            f"{source.at(line)}: no settings follow this heading. They are on the lines below it: "
            "`grep -A 150 'Config values:'` keeps them. The log must be one process's, with the oldest line first."
        )
    needed = known.keys() & {*DECISIVE_KEYS, "retries", "value.serializer", "value.deserializer"}
    logged, add = [entry for entry in entries.values() if entry.value != "null"], partial(setting_elsewhere, elsewhere)
    part = on_java(role, source.label(line), logged, add, "the Java client wrote this log")
    why_partial = "" if needed <= entries.keys() else f"the dump in {source.name} is cut short"
    return replace(part, style="dump", why_partial=why_partial)


def _change(source: ConfigFile, span: tuple[int, int], elsewhere: str, key: str, value: str) -> Edit:
    """Nobody edits a log. The splice gives the dump that the service would write after the change."""
    edit = changing(source, *span, f"{key} = {value}")
    return replace(edit, action="set", where=f"In {elsewhere}, set", text=f"{key}={value}")
