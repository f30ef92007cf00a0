"""Spring Cloud Stream's Kafka binder: a producer or a consumer for each binding, and the topics that it creates."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import (
    CLIENT_ROLES,
    ConfigEntry,
    Part,
    Role,
    adding,
    label,
    limit_clients,
    mark_irrelevant,
)
from kafka_lab.config_check.readers import spring
from kafka_lab.config_check.readers.spring_binding import STREAM, Properties, after, is_about_kafka
from kafka_lab.config_check.readers.stream_bindings import binder_of, binder_type, bindings_of
from kafka_lab.config_check.sources import Edit

_BINDER = f"{STREAM}.kafka.binder"
_BOOTS_PREFIX = "spring.kafka.producer.transaction-id-prefix"
_ANY = "default"
"""The binding that stands for those which only the code names, as with StreamBridge."""
_BY_VERSION = "Spring Cloud Stream's required-acks is 1 up to its version 5.0.1, and all from 5.0.2"
_WITHOUT_EFFECT_ON_A_RUN = re.compile(
    r"(maxattempts|backoff\w+|defaultretryable|retryableexceptions\w*|dlq\w+|autocommitoffset|autocommitonerror"
    r"|ackeachrecord|autorebalanceenabled|sync|errorchannelenabled|requiredgroups|autoaddpartitions|autoaltertopics"
    r"|polltimeout|messagekeyexpression|standardheaders|instanceindex|instancecount|partitioned|dynamicdestinations)"
)
"""Properties of the error handler and of the listener's loop. The result says what it assumes about both."""


def read(properties: Properties, name: str) -> list[Part]:
    anchors = [entry for entry in properties.entries if is_about_kafka(entry)]
    names_kafka = any("kafka" in f"{entry.name} {entry.value}".lower() for entry in anchors)
    if not names_kafka and any(known.OTHER_BROKERS.search(entry.name) for entry in properties.entries):
        return []
    if not names_kafka:
        properties.warnings.append("The files name no binder. The check assumes that it is Kafka's.")
    declared = bindings_of(properties)
    limit_clients(declared, "the bindings")
    ours = [each for each in declared if binder_type(properties, each[0]) in ("kafka", "")]
    for binding in {binding for binding, _ in declared} - {binding for binding, _ in ours}:
        mark_irrelevant(entry for _, entry in properties.under(f"{STREAM}.bindings.{binding}"))
    unnamed = [role for role in CLIENT_ROLES if all(role != each for _, each in ours)]
    configured = [role for role in unnamed if _has_settings_for(properties, role)]
    missing = configured if declared or configured else unnamed
    parts: list[Part] = []
    for binding, role in ours + [(_ANY, role) for role in missing]:
        own = _with_binders_environment(properties, binding)
        client = _client(own, properties, binding, role, name)
        parts += [client, *(replace(each, presumed=client.presumed) for each in _topics(own, binding, role))]
        if sum(each == binding for each, _ in ours) > 1:
            client.warnings.append(
                f"The binding {label(binding, name)} may send or receive. It is read as both a producer and a consumer."
            )
    parts += _beside_the_binder(properties, parts)
    for rest, entry in properties.under(STREAM):
        if rest and _WITHOUT_EFFECT_ON_A_RUN.fullmatch(known.normalized(rest[-1])):
            mark_irrelevant([entry])
    return properties.completed(parts, list(spring.unbound(properties)))


def _has_settings_for(properties: Properties, role: Role) -> bool:
    """Whether the binder has settings that only a client of this role can use."""
    paths = [f"{_BINDER}.{role}-properties", f"{STREAM}.kafka.default.{role}", f"{STREAM}.default.{role}"]
    paths += [f"{_BINDER}.required-acks", f"{_BINDER}.transaction"] if role == "producer" else []
    own = _with_binders_environment(properties, _ANY)
    shared = any(known.only_for(entry.key) == role for entry in own.map(f"{_BINDER}.configuration"))
    return shared or any(own.under(path) for path in paths) or (role == "producer" and role in spring.roles_in(own))


def _beside_the_binder(properties: Properties, parts: list[Part]) -> Iterator[Part]:
    """A KafkaTemplate or a @KafkaListener gets `spring.kafka` alone, whatever the binder sets over it."""
    for role in spring.roles_in(properties):
        boot = spring.client(properties, role, "KafkaTemplate" if role == "producer" else "KafkaListener")
        bound = [{entry.key: entry.value for entry in part.entries} for part in parts if part.role == role]
        own = {
            entry.key: entry.value for entry in boot.entries if entry.key in (*known.DECISIVE_KEYS, "transactional.id")
        }
        if not any(own.items() <= each.items() for each in bound):
            yield boot
        elif role == "consumer" and "auto.offset.reset" not in own:
            properties.unseen.append("any @KafkaListener, which does not get the binder's defaults")


def _with_binders_environment(properties: Properties, binding: str) -> Properties:
    own = properties.under(f"{STREAM}.binders.{binder_of(properties, binding)}.environment")
    inner = [replace(entry, name=("_" if entry.variable else ".").join(rest)) for rest, entry in own]
    return Properties(properties.entries + inner)


def _typed(properties: Properties, key: str, *paths: str) -> list[ConfigEntry]:
    return [entry.passed_as(key) for path in paths if (entry := properties.get(path))]


def _client(properties: Properties, application: Properties, binding: str, role: Role, name: str) -> Part:
    """From the weakest to the strongest: Spring Boot's, the binder's, all bindings', and this binding's."""
    part = spring.client(properties, role, label(binding, name))
    default, extension = f"{STREAM}.kafka.default.{role}", f"{STREAM}.kafka.bindings.{binding}.{role}"
    shared = properties.map(f"{_BINDER}.configuration")
    part.entries += [e for e in shared if e.key in known.keys_of("java", role) or e.key not in known.CLIENT_KEYS]
    part.entries += properties.map(f"{_BINDER}.{role}-properties")
    own = properties.map(f"{default}.configuration") + properties.map(f"{extension}.configuration")
    if role == "producer":
        _add_producer(part, properties, own)
    else:
        _add_consumer(part, properties, own, binding)
    part.add = _adder(application, part, binding)
    part.topic = label(_destinations(properties, binding)[0], "") if binding != _ANY else ""
    part.presumed = not (binder_type(properties, binding) == "kafka" or properties.under(extension))
    part.warnings += _misplaced(properties, binding, role)
    return part


def _add_producer(part: Part, properties: Properties, own: list[ConfigEntry]) -> None:
    part.presets |= {"acks": (None, _BY_VERSION), "linger.ms": ("0", "Spring Cloud Stream sets it")}
    # Spring Boot's prefix is for its own producer factory, which the binder does not use.
    part.entries = [entry for entry in part.entries if after(entry, _BOOTS_PREFIX) != ()]
    part.entries[:0] = _typed(properties, "acks", f"{_BINDER}.required-acks")
    if prefix := _typed(properties, "transactional.id", f"{_BINDER}.transaction.transaction-id-prefix"):
        mark_irrelevant(own)  # All bindings then share the transaction's producer.
        own = properties.map(f"{_BINDER}.transaction.producer.configuration") + prefix
    part.entries += own


def _add_consumer(part: Part, properties: Properties, own: list[ConfigEntry], binding: str) -> None:
    paths = (f"{STREAM}.kafka.default.consumer", f"{STREAM}.kafka.bindings.{binding}.consumer")
    group = properties.get(f"{STREAM}.bindings.{binding}.group") or properties.get(f"{STREAM}.default.group")
    has_group = group and group.value != ""
    reset = ("earliest", "the binding has a group") if has_group else ("latest", "the binding has no group")
    part.presets["auto.offset.reset"] = reset
    part.presets["enable.auto.commit"] = ("false", "Spring Cloud Stream turns it off")
    part.presets["auto.commit.interval.ms"] = ("100", "Spring Cloud Stream sets it")
    removed = [entry for entry in part.entries if entry.key == "enable.auto.commit"]
    mark_irrelevant(removed)
    part.warnings += [
        f"{entry.where}: enable.auto.commit does nothing for a binding: the binder removes it at this level."
        for entry in removed
        if (entry.value or "").strip().lower() == "true"
    ]
    starts = _typed(properties, "auto.offset.reset", *(f"{path}.start-offset" for path in paths))
    part.entries = [entry for entry in part.entries if entry.key != "enable.auto.commit"] + own
    part.entries += [replace(each, value=each.value and each.value.lower()) for each in starts]
    part.options |= {each.key: each for each in _typed(properties, "ack-mode", *(f"{p}.ack-mode" for p in paths))}
    dead_letters = [properties.text(f"{path}.enable-dlq") for path in paths]
    if next(filter(None, reversed(dead_letters)), "") == "true":
        part.remarks = ["A message that fails goes to the binding's dead-letter topic. Someone has to read that topic."]
    else:
        part.remarks = [f"Spring Cloud Stream retries a message that fails, logs it, {spring.SKIPS}"]
    part.warnings += [
        f"{entry.where}: with reset-offsets, every start ignores the committed offsets. With latest it skips the "
        "backlog, and with earliest it processes the whole topic again. The check does not try that."
        for entry in _typed(properties, "", *(f"{path}.reset-offsets" for path in paths))[-1:]
        if entry.value == "true"
    ]


def _adder(application: Properties, part: Part, binding: str) -> Callable[[str, str], Edit]:
    anchor, role = spring.anchor(application, part.role), part.role
    for_all = adding(anchor, *f"{_BINDER}.{role}-properties".split("."))
    for_one = adding(anchor, *STREAM.split("."), "kafka", "bindings", binding, role, "configuration")
    return lambda key, value: (for_one if key == "enable.auto.commit" else for_all)(key, value)


def _destinations(properties: Properties, binding: str) -> list[str]:
    entry = properties.get(f"{STREAM}.bindings.{binding}.destination")
    return [each.strip() for each in (entry.value or "" if entry else binding).split(",")][:20]


def _topics(properties: Properties, binding: str, role: Role) -> Iterator[Part]:
    """What the files say of a topic that the binder creates. With nothing said, it has the broker's defaults."""
    paths = (f"{STREAM}.kafka.default.{role}.topic", f"{STREAM}.kafka.bindings.{binding}.{role}.topic")
    entries = _typed(properties, "replication.factor", f"{_BINDER}.replication-factor")
    entries += _typed(properties, "replication.factor", *(f"{path}.replication-factor" for path in paths))
    if entries and entries[-1].value == "-1":
        entries = []
    assigned = [entry for path in paths for _, entry in properties.under(f"{path}.replicas-assignments")]
    mark_irrelevant(assigned)
    entries += [
        replace(entry, value=None, why="replicas-assignments decides it").passed_as("replication.factor")
        for entry in assigned[:1]
    ]
    entries += [properties.resolved(entry) for path in paths for entry in properties.map(f"{path}.properties")]
    if properties.text(f"{_BINDER}.auto-create-topics") == "false":
        for entry in entries:
            entry.usage.state = "irrelevant"
        return

    def add(key: str, value: str) -> Edit:
        levels = ("replication-factor",) if key == "replication.factor" else ("properties", key)
        place = ("default", role) if binding == _ANY else ("bindings", binding, role)
        return spring.anchor(properties, role).add((*STREAM.split("."), "kafka", *place, "topic", *levels), value)

    for destination in _destinations(properties, binding) if entries else ():
        name = label(destination, label(binding, _ANY))
        yield Part("topic", name, entries, add, created_by="Spring Cloud Stream's binder")


def _misplaced(properties: Properties, binding: str, role: Role) -> Iterator[str]:
    places = {_BINDER: "", f"{STREAM}.kafka.bindings.{binding}.{role}": ""}
    places[f"{STREAM}.bindings.{binding}.{role}"] = "configuration"
    for path, filler in places.items():
        for rest, entry in properties.under(path)[:200]:
            meant = known.meant("".join(rest).removeprefix(filler), known.DECISIVE_KEYS)
            is_real = (
                known.normalized("".join(rest)) == "autocommitoffset" or after(entry, f"{_BINDER}.required-acks") == ()
            )
            if meant in known.keys_of("java", role) and not is_real:
                mark_irrelevant([entry])
                yield (
                    f"{entry.where}: {known.masked('.'.join(rest))} does nothing there: the binder has no such "
                    f"property. Did you mean {role}.configuration.{meant} under {STREAM}.kafka.bindings?"
                )
