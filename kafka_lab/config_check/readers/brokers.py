"""A broker's settings, as the defaults that its topics inherit."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check import unknown_keys
from kafka_lab.config_check.parts import (
    MAX_CLIENTS,
    ConfigEntry,
    Document,
    Environment,
    Part,
    adding,
    label,
    mark_irrelevant,
    mark_used,
)
from kafka_lab.config_check.sources import Edit, setting_elsewhere
from kafka_lab.config_check.vocabulary import DECISIVE_KEYS

_HOUR = 3_600_000
_DEFAULTS = {
    "num.partitions": ("partitions", 1),
    "default.replication.factor": ("replication.factor", 1),
    "min.insync.replicas": ("min.insync.replicas", 1),
    "unclean.leader.election.enable": ("unclean.leader.election.enable", 1),
    "log.flush.interval.messages": ("flush.messages", 1),
    "log.flush.interval.ms": ("flush.ms", 1),
    "log.retention.hours": ("retention.ms", _HOUR),
    "log.retention.minutes": ("retention.ms", 60_000),
    "log.retention.ms": ("retention.ms", 1),
    "log.roll.hours": ("segment.ms", _HOUR),
    "log.roll.ms": ("segment.ms", 1),
    "log.cleanup.policy": ("cleanup.policy", 1),
    "message.max.bytes": ("max.message.bytes", 1),
}
"""With the topic's name for each, and its unit. Of two for one setting, the later wins."""
_CREATED = re.compile(r"(?<![\w.-])([\w.-]+):(\d{1,9}):(\d{1,9})(?::(compact|delete))?")
_IDENTITY = {"broker.id", "process.roles", "advertised.listeners", "advertised.host.name"}
_HINTS = {"node.id", "listeners", "log.dirs", "zookeeper.connect"}
_CLIENTS_ONLY = {"acks", "bootstrap.servers", "group.id", "enable.idempotence", "auto.offset.reset", "brokers"}


def in_document(document: Document) -> Part | None:
    entries = document.entries
    return part(document.source.base, entries, adding(entries[-1])) if _is_broker(entries) else None


def in_environment(environment: Environment) -> Part | None:
    """Bitnami's image takes `KAFKA_CFG_`, and Apache's and Confluent's take `KAFKA_`."""
    entries = [entry.passed_as(key_of(entry.name)) for entry in environment.entries if entry.name.startswith("KAFKA_")]
    if not _is_broker(entries):
        return None
    prefixed = [entry for entry in entries if entry.name.startswith("KAFKA_CFG_")]
    plain = [entry for entry in entries if not entry.name.startswith("KAFKA_CFG_")]
    prefix, ignored = "KAFKA_CFG" if prefixed else "KAFKA", []
    if "bitnami" in environment.image:
        prefix, entries, ignored = "KAFKA_CFG", prefixed, plain
    elif re.search(r"apache/kafka|confluentinc/", environment.image):
        prefix, entries, ignored = "KAFKA", plain, prefixed
    broker = part(environment.name, entries, adding((entries or ignored)[-1], prefix))
    if environment.incomplete:
        broker.why_partial = "the broker has variables from a file that was not given"
    mark_irrelevant(ignored)
    broker.warnings += [
        f"{entry.cited} does nothing: this image takes a broker's settings with {prefix}_."
        for entry in ignored
        if entry.key in _DEFAULTS
    ]
    return broker


def created_topics(environment: Environment, warnings: list[str]) -> Iterator[Part]:
    """KAFKA_CREATE_TOPICS of the wurstmeister image, with `name:partitions:replicas` for each topic."""
    for entry in (each for each in environment.entries if each.name == "KAFKA_CREATE_TOPICS"):
        mark_used([entry])
        if re.search(r"bitnami|apache/kafka|confluentinc/", environment.image):
            warnings.append(f"{entry.where}: KAFKA_CREATE_TOPICS does nothing: this image does not read it.")
            continue
        creator = f"KAFKA_CREATE_TOPICS at {entry.where}"
        found = list(_CREATED.finditer(entry.value or ""))[:MAX_CLIENTS]
        if entry.value != "" and not found:
            unknown = entry.unknown(entry.why or "it is not written as name:partitions:replicas")
            change = partial(setting_elsewhere, creator, "replicas")
            entries = [replace(unknown, change=change, guess=None).passed_as("replication.factor")]
            yield Part("topic", entry.source.label(entry.line), entries, _on_the_topic, created_by=creator)
        for match in found:
            name = label(match[1], entry.source.label(entry.line))
            entries = [
                replace(entry, value=match[group], change=partial(_change_created, entry, name, match)).passed_as(key)
                for group, key in enumerate(("partitions", "replication.factor", "cleanup.policy"), 2)
                if match[group]
            ]
            yield Part("topic", name, entries, _on_the_topic, mergeable=True, created_by=creator)


def _change_created(entry: ConfigEntry, name: str, topic: re.Match[str], replicas: str) -> Edit:
    edit = entry.change(topic.string[: topic.start(3)] + replicas + topic.string[topic.end(3) :])
    where = f"In {entry.source.name}, change this topic in KAFKA_CREATE_TOPICS on line {entry.line} to"
    return replace(edit, where=where, text=f"{name}:{topic[2]}:{replicas}")


def _on_the_topic(key: str, value: str) -> Edit:
    return setting_elsewhere("the settings of the topic or of the broker", key, value)


def overridden(broker: Part | None, overrides: Part) -> Part:
    """`--override` goes over the broker's file and its variables."""
    if broker is None:
        return replace(overrides, why_partial="the broker's server.properties was not given")
    return replace(broker, entries=broker.entries + overrides.entries, connection_only=False)


def part(name: str, entries: list[ConfigEntry], add: Callable[[str, str], Edit]) -> Part:
    inherited: dict[str, list[ConfigEntry]] = {}
    for key, (setting, unit) in _DEFAULTS.items():
        if scaled := [_scaled(entry, unit).passed_as(setting) for entry in entries if entry.key == key]:
            inherited[setting] = scaled
    # In a paste, a client's key among a broker's may come from another file.
    mark_irrelevant(each for each in entries if each.source.is_named or each.key not in DECISIVE_KEYS)
    names = {setting: key for key, (setting, _) in _DEFAULTS.items()}
    return Part(
        "broker",
        name,
        [entry for scaled in inherited.values() for entry in scaled],
        lambda key, value: add(names[key], value),
        connection_only=not inherited
        and any(entry.value == "controller" for entry in entries if entry.key == "process.roles"),
        warnings=list(unknown_keys.in_topic(entries, broker=True)),
    )


def _is_broker(entries: list[ConfigEntry]) -> bool:
    keys = {entry.key for entry in entries}
    specific = {*_DEFAULTS, "offsets.topic.replication.factor"} - {"message.max.bytes"}
    return bool(keys & _IDENTITY) or bool(keys & (specific | _HINTS) and not keys & _CLIENTS_ONLY)


def key_of(variable: str) -> str:
    return re.sub(r"^KAFKA_(CFG_)?", "", variable).lower().replace("_", ".")


def _scaled(entry: ConfigEntry, unit: int) -> ConfigEntry:
    if unit == 1 or not re.fullmatch(r"\s*-?\d{1,10}\s*", entry.value or ""):
        return entry
    return replace(entry, value=str(max(int(entry.value or 0) * unit, -1)))
