""".NET's configuration: appsettings files, variables with `__`, and the enums of Confluent.Kafka."""

import re
from dataclasses import replace
from functools import partial

from kafka_lab.config_check.parts import ConfigEntry, Document, Keys, Part, entries_of, label, mark_overridden
from kafka_lab.config_check.readers import plain
from kafka_lab.config_check.sources import Edit, setting_elsewhere
from kafka_lab.config_check.syntax import trees
from kafka_lab.config_check.vocabulary import READ_KEYS, normalized, words
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

_ENUMS = {
    "auto.offset.reset": ("latest", "earliest", "error"),
    "isolation.level": ("read_uncommitted", "read_committed"),
    "partitioner": ("random", "consistent", "consistent_random", "murmur2", "murmur2_random"),
    "compression.type": ("none", "gzip", "snappy", "lz4", "zstd"),
    "partition.assignment.strategy": ("range", "roundrobin", "cooperative-sticky"),
    "group.protocol": ("classic", "consumer"),
    "acks": ("0", "1"),
}
"""librdkafka's value for each member, in the order of the members' numbers."""
_ACKS = {"none": "0", "leader": "1", "all": "all"}
_FILE = re.compile(r"appsettings(?:\.([\w.-]+))?\.json")
_PROPERTY = re.compile(r"(^|[.:]|__)(BootstrapServers|Acks|GroupId|AutoOffsetReset|EnableAutoCommit)$")
_ENVIRONMENT = ("ASPNETCORE_ENVIRONMENT", "DOTNET_ENVIRONMENT")


def is_settings_file(document: Document) -> bool:
    is_json = document.nested and trees.is_json(document.source.text)
    return bool(_FILE.fullmatch(document.source.base)) or (is_json and any(map(_is_property, document.entries)))


def is_variable(entry: ConfigEntry) -> bool:
    return entry.variable and "__" in entry.name and _is_property(entry)


def read(documents: list[Document], variables: list[ConfigEntry], profile: str | None, name: str) -> list[Part]:
    """An environment's file goes over appsettings.json, and variables go over both."""
    offered = [each for each in dict.fromkeys(map(_environment_of, documents)) if each]
    named = [entry.value for entry in variables if entry.name in _ENVIRONMENT and entry.value]
    chosen = (profile or next(reversed(named), "") or (offered[0] if len(offered) == 1 else "production")).lower()
    if profile and offered and chosen not in (*offered, "default", "production"):
        raise BadInput(f"No file has the profile {label(profile, 'that was asked for')}. They have {listing(offered)}.")
    loaded = [each for wanted in ("", chosen) for each in documents if _environment_of(each) == wanted]
    entries = entries_of(loaded) + [entry for entry in variables if "__" in entry.name]
    last = {normalized(entry.name): entry for entry in entries}
    mark_overridden(entries_of(documents) + entries, last.values())
    parts = plain.under_prefixes(name, list(last.values()))
    for part in parts:
        beside = part.entries[-1]
        part.entries = [_converted(entry) for entry in part.entries]
        part.add = partial(_add, beside) if _is_respelled(beside) else part.add
        part.client, part.because, part.framework = "librdkafka", "Confluent's .NET client is built on it", "dotnet"
        if offered and not profile:
            used = f"the environment {chosen}" if chosen in offered else "no environment's file"
            part.warnings = [*part.warnings, f"This is read with {used}. --profile sets another."]
    return parts


def _is_property(entry: ConfigEntry) -> bool:
    return bool(_PROPERTY.search(entry.name)) or bool(re.match(r"(?i:kafka\w*)__\w", entry.name))


def _is_respelled(entry: ConfigEntry) -> bool:
    """A dictionary's keys are librdkafka's own, such as `bootstrap.servers`."""
    return not entry.name.endswith(entry.key)


def _environment_of(document: Document) -> str:
    match = _FILE.fullmatch(document.source.base)
    return label(match[1], "") if match and match[1] else ""


def _converted(entry: ConfigEntry) -> ConfigEntry:
    """.NET takes an enum's member by its name, in any case, or by its number."""
    if entry.key not in READ_KEYS or not _is_respelled(entry):
        return entry
    members, value = _ENUMS.get(entry.key, ()), entry.value
    spellings = {normalized(each): each for each in members} | {str(at): each for at, each in enumerate(members)}
    spellings |= _ACKS if entry.key == "acks" else {}
    if value and re.fullmatch(r"\w+", value):
        value = spellings.get(normalized(value), value)
    elif value and re.fullmatch(r"\d+:\d\d:\d\d", value):
        return replace(entry, value=None, why="only your code converts a TimeSpan")
    return replace(entry, value=value, change=lambda new: entry.change(_as_written(entry.key, new)))


def _as_written(key: str, value: str) -> str:
    return _pascal_case(value) if key in _ENUMS else value


def _pascal_case(name: str) -> str:
    return "".join(word.title() for word in words(name))


def _add(beside: ConfigEntry, key: str, value: str) -> Edit:
    name = {"retries": "MessageSendMaxRetries", "delivery.timeout.ms": "MessageTimeoutMs"}.get(key, _pascal_case(key))
    name = "MaxInFlight" if key.startswith("max.in.flight") else name
    levels: Keys = (*re.split(r"[.:]|__", beside.name)[:-1], name)
    if beside.variable:
        return setting_elsewhere(f"the section of {beside.where}", name, _as_written(key, value))
    return beside.add(levels, _as_written(key, value))
