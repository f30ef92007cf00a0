"""The `ProducerConfig values:` and `ConsumerConfig values:` that a Java client logs when it starts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check.found import Entry, Part, Role
from kafka_lab.config_check.sources import Edit, Source, changing, setting_elsewhere
from kafka_lab.config_check.vocabulary import TELLING, keys_of
from kafka_lab.errors import BadInput

_HEADER = re.compile(r"(?<![A-Za-z])([A-Za-z]{1,40})Config values:")
_SERIALIZER = re.compile(r"(?:key|value)\.(de)?serializer = class ")
_SIGNS = re.compile(f"(Producer|Consumer)Config values:|{_SERIALIZER.pattern}")
_PAIR = re.compile(r"(?<![\w.])([a-z][a-z\d.]{0,80}) +=(?: +(.*))?$")
_BREAKS = re.compile(r"(?:\\r)?\\n|#012")
_BLANKS = re.compile(r"\\t|#011|(?:\x1b|\\u001[bB])\[[\d;]{0,20}m|\t")


def is_dump(text: str) -> bool:
    lines = (line for line in text.split("\n") if "Config values:" in line or "serializer = class " in line)
    return any(not line.lstrip().startswith("#") and _SIGNS.search(line) for line in lines)


def read(source: Source) -> Iterator[Part]:
    # Log collectors escape line breaks and tabs. Each replacement keeps the length, so that offsets still hold.
    text = _BREAKS.sub(lambda match: "\n".rjust(len(match[0])), source.text)
    text = _BLANKS.sub(lambda match: " " * len(match[0]), text)
    headers = [(match[1].lower(), match.end()) for match in _HEADER.finditer(text)]
    if not headers and (serializer := _SERIALIZER.search(text)):
        headers = [("consumer" if serializer[1] else "producer", 0)]
    for (kind, start), (_, end) in zip(headers, [*headers[1:], ("", len(text))], strict=False):
        if kind in ("producer", "consumer"):
            yield _part(source, "producer" if kind == "producer" else "consumer", start, text[start:end])


def _part(source: Source, role: Role, start: int, text: str) -> Part:
    first, line_break, rest = text.partition("\n")
    text = re.sub(r" (?=[a-z][a-z\d.]{0,80} =( |$))", "\n", first) + line_break + rest
    line, known = source.line_at(start), keys_of("java", role)
    elsewhere = f"the configuration of the {role} that logged line {line} of {source.name}"
    entries: dict[str, Entry] = {}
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
            entries[pair[1]] = Entry(
                name=pair[1],
                value=re.sub(r"class |[\[\]]", "", pair[2] or ""),
                source=source,
                line=source.line_at(span[0]),
                change=partial(_change, source, span, elsewhere, pair[1]),
                add=lambda keys, value: setting_elsewhere(elsewhere, keys[-1], value),
                key=pair[1],
            )
    if not entries:
        raise BadInput(
            f"{source.at(line)}: no settings follow this heading. They are on the lines below it: "
            "`grep -A 150 'Config values:'` keeps them."
        )
    needed = [key for key in known if key in TELLING or key in ("retries", "value.serializer", "value.deserializer")]
    return Part(
        role,
        f"{source.base}:{line}" if "." in source.base else f"line-{line}",
        [entry for entry in entries.values() if entry.value != "null"],
        partial(setting_elsewhere, elsewhere),
        client="java",
        because="the Java client wrote this log",
        certain=True,
        style="dump",
        grouped=True,
        hidden="" if all(key in entries for key in needed) else f"the dump in {source.name} is cut short",
    )


def _change(source: Source, span: tuple[int, int], elsewhere: str, key: str, value: str) -> Edit:
    """Nobody edits a log. The splice gives the dump that the service would write after the change."""
    edit = changing(source, *span, f"{key} = {value}")
    return replace(edit, action="set", where=f"In {elsewhere}, set", text=f"{key}={value}")
