"""A broker's settings, as the defaults that its topics inherit."""

import re
from collections.abc import Callable
from dataclasses import replace

from kafka_lab.config_check import unknown_keys
from kafka_lab.config_check.parts import ConfigEntry, Document, Environment, Part, adding
from kafka_lab.config_check.sources import Edit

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
_IDENTITY = {"broker.id", "process.roles", "advertised.listeners", "advertised.host.name"}
_HINTS = {"node.id", "listeners", "log.dirs", "zookeeper.connect"}
_CLIENTS_ONLY = {"acks", "bootstrap.servers", "group.id", "enable.idempotence", "auto.offset.reset", "brokers"}


def in_document(document: Document) -> Part | None:
    entries = document.entries
    return part(document.source.base, entries, adding(entries[-1])) if _is_broker(entries) else None


def in_environment(environment: Environment) -> Part | None:
    """Bitnami's image takes `KAFKA_CFG_`, and Apache's and Confluent's take `KAFKA_`."""
    entries = [entry.passed_as(_key(entry.name)) for entry in environment.entries if entry.name.startswith("KAFKA_")]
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
    broker.warnings += [
        f"{entry.cited} does nothing: this image takes a broker's settings with {prefix}_."
        for entry in ignored
        if entry.key in _DEFAULTS
    ]
    return broker


def part(name: str, entries: list[ConfigEntry], add: Callable[[str, str], Edit]) -> Part:
    inherited: dict[str, list[ConfigEntry]] = {}
    for key, (setting, unit) in _DEFAULTS.items():
        if scaled := [_scaled(entry, unit).passed_as(setting) for entry in entries if entry.key == key]:
            inherited[setting] = scaled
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


def _key(variable: str) -> str:
    return re.sub(r"^KAFKA_(CFG_)?", "", variable).lower().replace("_", ".")


def _scaled(entry: ConfigEntry, unit: int) -> ConfigEntry:
    if unit == 1 or not re.fullmatch(r"\s*-?\d{1,10}\s*", entry.value or ""):
        return entry
    return replace(entry, value=str(max(int(entry.value or 0) * unit, -1)))
