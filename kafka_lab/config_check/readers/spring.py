"""Spring Boot's `spring.kafka` properties."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import (
    CLIENT_ROLES,
    ConfigEntry,
    Keys,
    Part,
    Role,
    entries_of,
    label,
    mark_irrelevant,
    mark_overridden,
    on_java,
)
from kafka_lab.config_check.readers import plain, unsupported
from kafka_lab.config_check.readers.spring_binding import Properties, after, converted, is_about_kafka
from kafka_lab.config_check.sources import Edit
from kafka_lab.errors import BadInput

_TYPED = {
    "producer": {
        "acks": ("acks", "text"),
        "retries": ("retries", "number"),
        "batch-size": ("batch.size", "size"),
        "buffer-memory": ("buffer.memory", "size"),
        "compression-type": ("compression.type", "text"),
        "transaction-id-prefix": ("transactional.id", "text"),
    },
    "consumer": {
        "auto-commit-interval": ("auto.commit.interval.ms", "duration"),
        "auto-offset-reset": ("auto.offset.reset", "text"),
        "enable-auto-commit": ("enable.auto.commit", "boolean"),
        "heartbeat-interval": ("heartbeat.interval.ms", "duration"),
        "isolation-level": ("isolation.level", "isolation"),
        "max-poll-interval": ("max.poll.interval.ms", "duration"),
        "max-poll-records": ("max.poll.records", "number"),
    },
}
_SECTIONS = {"producer": "producer", "template": "producer", "consumer": "consumer", "listener": "consumer"}
SKIPS = "and continues with the next. Such a message is lost unless your code sets up a dead-letter topic."
_OF_THE_CONTAINER = ("listener", "template")
"""Sections that set no key of a client. The result says what it assumes about the listener's loop."""


def read(properties: Properties, name: str) -> list[Part]:
    if not properties.under("spring.kafka"):
        return []
    roles = roles_in(properties)
    parts = [replace(client(properties, role, name), presumed=not roles) for role in roles or CLIENT_ROLES]
    warnings = list(unbound(properties))
    if not any(entry.key in known.READ_KEYS for entry in entries_of(parts)):
        warnings.append("The files only say how to connect. So Spring's defaults apply, unless your code sets more.")
    return properties.completed(parts, warnings)


def roles_in(properties: Properties) -> list[Role]:
    """Those that `spring.kafka` has settings for."""
    common = {entry.key for entry in properties.map("spring.kafka.properties")} & known.READ_KEYS
    shown = {known.only_for(key) for key in common - {"session.timeout.ms"}}
    shown |= {role for section, role in _SECTIONS.items() if properties.under(f"spring.kafka.{section}")}
    return [role for role in CLIENT_ROLES if role in shown]


def read_own_keys(properties: Properties, name: str) -> list[Part]:
    """Such as `app.kafka.acks`, from which the team's code makes its clients. Profiles and placeholders still count."""
    last = {known.normalized(entry.name): entry for entry in properties.entries}
    mark_overridden(properties.entries, last.values())
    entries = [entry for entry in last.values() if not unsupported.program_of(entry)]
    return properties.completed(plain.of_application(plain.under_prefixes(name, entries), entries), [])


def client(properties: Properties, role: Role, name: str) -> Part:
    """Common properties, then the client's typed keys, then its own properties."""
    common = [entry for entry in properties.map("spring.kafka.properties") if known.only_for(entry.key) in (role, None)]
    typed = []
    for written, (key, kind) in _TYPED[role].items():
        entry = properties.get(f"spring.kafka.{role}.{written}")
        entry = entry and converted(entry, kind)
        if entry and (key, entry.value) == ("transactional.id", ""):  # Even an empty prefix turns transactions on.
            entry = replace(entry, value="(set)")
        if entry:
            typed.append(entry.passed_as(key))
    entries = [entry for entry in common if entry.key != "isolation.level"]
    entries += typed + properties.map(f"spring.kafka.{role}.properties")
    part = on_java(role, name, entries, partial(_add, properties, role), "Spring uses it")
    part.framework = "spring"
    if role == "producer":
        part.topic = label(properties.text("spring.kafka.template.default-topic"), "")
    else:
        mark_irrelevant(entry for entry in common if entry.key == "isolation.level")
        part.presets["enable.auto.commit"] = plain.IN_A_LISTENER
        part.remarks.append(f"Spring's default error handler tries a message that fails ten times, logs it, {SKIPS}")
        part.warnings += [
            f"{entry.where}: isolation.level does nothing among the common properties: the default of "
            "spring.kafka.consumer.isolation-level overrides it. Set that one."
            for entry in common
            if entry.key == "isolation.level"
        ]
        _check_ack_mode(properties, part)
    return part


def _check_ack_mode(properties: Properties, part: Part) -> None:
    mode = properties.get("spring.kafka.listener.ack-mode")
    part.options |= {"ack-mode": mode} if mode else {}
    if mode and known.normalized(mode.value or "").startswith("manual"):
        auto = [properties.resolved(entry) for entry in part.entries if entry.key == "enable.auto.commit"]
        if auto and (auto[-1].value or "").strip().lower() == "true":
            raise BadInput(
                f"{mode.where}: Spring's listener container refuses to start with a manual ack-mode together with "
                f"enable.auto.commit=true ({auto[-1].where})."
            )
        part.remarks.append("With a manual ack-mode, a listener that acknowledges before its work is done can lose it.")


def _add(properties: Properties, role: Role, key: str, value: str) -> Edit:
    return anchor(properties, role).add(("spring", "kafka", role, *_levels_of(role, key)), value)


def _levels_of(role: str, key: str) -> Keys:
    """Where a client's key belongs under `spring.kafka.<role>`."""
    return next(((written,) for written, (name, _) in _TYPED[role].items() if name == key), ("properties", key))


def anchor(properties: Properties, role: Role) -> ConfigEntry:
    """Beside the role's other keys, and rather in a file than among variables."""
    entries = [entry for entry in reversed(properties.entries) if is_about_kafka(entry)]
    return min(entries, key=lambda entry: (entry.variable, role not in entry.name.lower()))


def unbound(properties: Properties) -> Iterator[str]:
    for rest, entry in properties.under("spring.kafka")[:500]:
        role = rest[0].lower() if rest and rest[0].lower() in CLIENT_ROLES else ""
        rest = rest[1:] if role else rest
        bound = [f"spring.kafka.{role}.{written}" for written in _TYPED.get(role, ())]
        if not rest or rest[0].lower() in ("properties", "streams"):
            continue
        is_bound = any(after(entry, path) == () for path in (*bound, "spring.kafka.template.transaction-id-prefix"))
        if is_bound or rest[0].lower() in ("admin", "retry"):
            mark_irrelevant([entry])
            continue
        spellings = {key: key for key in known.READ_KEYS if "java" in known.clients_with(key)}
        spellings |= {written: key for typed in _TYPED.values() for written, (key, _) in typed.items()}
        inner = rest[1:] if rest[0].lower() in ("listener", "template", "producers", "consumers") else rest
        if rest[0].lower() in _OF_THE_CONTAINER:
            mark_irrelevant([entry])
        if near := known.meant("".join(inner), spellings):
            mark_irrelevant([entry])
            key = spellings[near]
            owner = known.only_for(key) or role or "producer"
            yield (
                f"{entry.cited} does nothing: Spring Boot has no such property. "
                f"Did you mean spring.kafka.{owner}.{'.'.join(_levels_of(owner, key))}?"
            )
