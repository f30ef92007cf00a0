"""What one producer, consumer or topic comes to: each setting with its origin, as the real program works it out."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from kafka_lab.clients.profiles import kafka
from kafka_lab.clients.profiles.profile import ClientConfig, ClientProfile
from kafka_lab.config_check import unknown_keys, values
from kafka_lab.config_check.parts import ConfigEntry, Part
from kafka_lab.config_check.placeholders import is_template
from kafka_lab.config_check.vocabulary import READ_SETTINGS
from kafka_lab.errors import BadInput

Origin = Literal["file", "default", "implied", "unknown"]
IDEMPOTENCE = "enable.idempotence"
IN_FLIGHT = "max.in.flight.requests.per.connection"
_GIVEN = "given with --set"
_TOPIC_DEFAULTS = {each.name: each.by_broker["kafka"] for each in READ_SETTINGS.values() if each.section == "topic"}
_TOPIC_DEFAULTS["replication.factor"] = "1"  # The lab's own is 3.


@dataclass(frozen=True)
class Value:
    value: str | None
    origin: Origin
    source: str = ""
    """The file and line, or the reason."""
    entry: ConfigEntry | None = field(default=None, compare=False, repr=False)
    guess: str | None = None
    passed: bool = False
    """The client is handed it, rather than working it out."""


Values = dict[str, Value]


def defaults(section: str, client: ClientProfile) -> dict[str, str]:
    """Of the settings that the check reads, which are the only ones whose values it ever shows."""
    known = {**client.defaults, kafka.ASSIGNORS: client.default_assignors}
    return {each.name: known[key] for key, each in READ_SETTINGS.items() if each.section == section and key in known}


def of_client(
    part: Part, client: ClientProfile, given: Mapping[str, str], doubts: list[ConfigEntry], warnings: list[str]
) -> Values:
    """`doubts` are lines that no reader took, and that name one of its settings."""
    read = {key: default for key, default in defaults(part.role, client).items() if key not in part.lacks}
    for key in given.keys() - read.keys():
        raise BadInput(
            f"--set {part.role}.{key}: {'your library' if key in part.lacks else client.title} has no such setting."
        )
    entries = [entry.passed_as(client.canonical_name(entry.key)) for entry in part.entries]
    warnings += part.warnings
    warnings += unknown_keys.in_client(part, [entry for entry in entries if entry.key not in read], client)
    chosen = _last_of_each([entry for entry in entries if entry.key in read], warnings)
    settings: Values = {}
    for key, default in read.items():
        if key in given:
            settings[key] = Value(given[key], "file", _GIVEN, passed=True)
        elif entry := chosen.get(key):
            settings[key] = _from_entry(entry, partial(values.for_client, client, part.role), client.title, warnings)
            if values.is_misread(client, part.role, entry, value := settings[key].value):
                warnings.append(
                    f"{entry.where}: {client.title} reads {key} as {value}, and drops whatever follows the digits."
                )
        elif key in part.presets:
            settings[key] = _preset(*part.presets[key])
        else:
            settings[key] = Value(None, "unknown", part.why_partial) if part.why_partial else Value(default, "default")
    if part.why_partial:
        warnings.append(f"The {part.role}'s other settings are unknown: {part.why_partial}.")
    _apply_doubts(settings, part.role, doubts, partial(values.for_client, client, part.role), warnings)
    _apply_rules(settings, part, client, warnings)
    for key, option in part.options.items():
        settings[key] = _from_entry(option.passed_as(key), values.for_framework, "Spring", warnings)
    return settings


def of_topic(
    topic: Part | None, broker: Part | None, given: Mapping[str, str], doubts: list[ConfigEntry], warnings: list[str]
) -> Values:
    """What a topic does not set, it has from its broker."""
    settings: Values = {}
    for part in filter(None, (broker, topic)):
        warnings += part.warnings
        settings |= {key: _preset(*each) for key, each in part.presets.items()}
        for key, entry in _last_of_each([e for e in part.entries if e.key in _TOPIC_DEFAULTS], warnings).items():
            settings[key] = _from_entry(entry, values.for_topic, "Kafka", warnings)
    settings |= {key: Value(value, "file", _GIVEN, passed=True) for key, value in given.items()}
    for key in _TOPIC_DEFAULTS.keys() - settings.keys():
        if broker and not broker.why_partial:
            settings[key] = Value(_TOPIC_DEFAULTS[key], "default", "the broker's own default", passed=True)
        else:
            why = broker.why_partial if broker else "the topic inherits it from its cluster"
            settings[key] = Value(None, "unknown", why)
    # No line can change what the cluster itself has printed.
    printed = {entry.key for entry in topic.entries} if topic and topic.style == "dump" else set()
    _apply_doubts(settings, "topic", [each for each in doubts if each.key not in printed], values.for_topic, warnings)
    replicas, least = settings["replication.factor"].value, settings["min.insync.replicas"].value
    if replicas and least and int(least) >= int(replicas) and least != "1":
        capped = (
            "Kafka 3.7 and later cap it at that factor, and older brokers refuse every write with acks=all. "
            "Even with the cap, one"
        )
        warnings.append(
            f"min.insync.replicas={least} is {'above' if int(least) > int(replicas) else 'equal to'} the replication "
            f"factor. {capped if int(least) > int(replicas) else 'So one'} broker that is down stops those writes."
        )
    return {key: settings[key] for key in _TOPIC_DEFAULTS}


def _preset(value: str | None, why: str) -> Value:
    return Value(value, "unknown" if value is None else "implied", why, passed=True)


def _apply_doubts(
    settings: Values, role: str, doubts: list[ConfigEntry], parse: Callable[[str, str], str], warnings: list[str]
) -> None:
    """The team's code may pass such a line on. So the setting is unknown, unless the line has the same value."""
    for entry in doubts:
        now, theirs = settings.get(entry.key), None
        with suppress(values.InvalidValue):
            theirs = None if entry.value is None else parse(entry.key, entry.value.lower())
        if now is None or now.source == _GIVEN or now.origin == "unknown" or theirs == now.value:
            continue
        why = f"{entry.where} may set it"
        settings[entry.key] = Value(None, "unknown", why, entry, theirs)
        warnings.append(
            f"{entry.cited} is not read, and may decide the {role}'s {entry.key}. So that is "
            f"unknown. Give the real value with --set {role}.{entry.key}=VALUE."
        )


def _last_of_each(entries: list[ConfigEntry], warnings: list[str]) -> dict[str, ConfigEntry]:
    chosen: dict[str, ConfigEntry] = {}
    for entry in entries:
        earlier = chosen.get(entry.key)
        if earlier and entry.value not in (None, earlier.value) and earlier.source.name == entry.source.name:
            warnings.append(f"{earlier.cited} is overridden by line {entry.line}.")
        chosen[entry.key] = entry
    return chosen


def _from_entry(entry: ConfigEntry, parse: Callable[[str, str], str], who: str, warnings: list[str]) -> Value:
    if entry.value is not None and is_template(entry.value):
        entry = replace(entry, value=None, why="it is a placeholder")
    if entry.value is None and entry.key == "transactional.id":
        return Value("(set)", "file", entry.where, entry, passed=True)
    if entry.value is None:
        warnings.append(f"{entry.where}: {entry.key} is unknown, since {entry.why}.")
        guess = None
        with suppress(values.InvalidValue):
            guess = None if entry.guess is None else parse(entry.key, entry.guess)
        return Value(None, "unknown", f"{entry.where}: {entry.why}", entry, guess)
    try:
        value = parse(entry.key, entry.value)
    except values.InvalidValue as takes:
        raise BadInput(f"{entry.where}: {values.refusal(who, entry.key, entry.value, takes)}") from None
    if entry.key == "transactional.id" and entry.why:
        value = value and "(set)"
    return Value(value, "file", f"{entry.where}, {entry.why}" if entry.why else entry.where, entry, passed=True)


def _apply_rules(settings: Values, part: Part, client: ClientProfile, warnings: list[str]) -> None:
    """Puts in what the client implies, and raises BadInput for what it refuses."""
    prefix = f"{part.role}."
    given = [prefix + name for name, value in settings.items() if value.origin != "default"]
    config = ClientConfig({prefix + name: value.value for name, value in settings.items()}, given)
    if not part.grouped and not any(entry.key == "group.id" for entry in part.entries):
        config.values[kafka.GROUP_ID] = ""
    client.add_implications(config)
    for key, why in config.implied.items():
        settings[key.removeprefix(prefix)] = Value(config[key], "unknown" if config[key] is None else "implied", why)
    if kafka.IDEMPOTENCE in config.implied and config[kafka.IDEMPOTENCE] == "false":
        cause = kafka.against_idempotence(config)
        warnings.append(f"{cause} silently turns {IDEMPOTENCE} off, which {client.title} otherwise has on.")
    for conflict in () if part.style == "dump" else client.conflicts(config):
        names = [key.removeprefix(prefix) for key in conflict.keys]
        if kafka.GROUP_ID not in conflict.keys:
            pair = " together with ".join(
                f"{key}={settings[key].value} ({settings[key].source or 'default'})" for key in names
            )
            raise BadInput(f"The {part.role} would not start: {client.title} refuses {pair}. {conflict.why}")
        value = settings[names[0]]
        warnings.append(f"{value.source}: {client.title} refuses {names[0]}={value.value} unless code adds a group.id.")
