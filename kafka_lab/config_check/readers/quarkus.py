"""Quarkus and SmallRye Reactive Messaging: a producer or consumer for each Kafka channel."""

import re
from collections.abc import Iterator

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import (
    ConfigEntry,
    Document,
    Part,
    Role,
    adding,
    entries_of,
    label,
    limit_clients,
    on_java,
)
from kafka_lab.config_check.placeholders import filled
from kafka_lab.config_check.readers.profiles import files_profile, in_order, profiles_of_files
from kafka_lab.config_check.syntax.lines import variable_name
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

_PROFILED = re.compile(r"%([^.]+)\.(.*)|_([A-Z0-9]+)_((?:MP|KAFKA|QUARKUS)_.*)")
_CHANNEL = re.compile(r'mp\.messaging\.(incoming|outgoing)\.("[^"]+"|[^.]+)\.(.+)')
_CONNECTOR = "mp.messaging.connector.smallrye-kafka."
_DANGERS = {
    "failure-strategy=ignore": "commits a message whose handler failed, which loses it",
    "commit-strategy=latest": "loses messages on a crash if they are handled out of order",
    "commit-strategy=ignore": "leaves all commits to enable.auto.commit, or makes none",
    "waitForWriteCompletion=false": "acknowledges a message before Kafka has it, which hides every failed send",
}
_OWN = ("connector", "topic", "enabled", "retry", "partitions", *(each.partition("=")[0] for each in _DANGERS))
"""The connector's attributes, which no client gets."""
_ATTRIBUTES = {variable_name((key,)): key for key in (*sorted(known.CLIENT_KEYS), *_OWN)}


def is_quarkus(entries: list[ConfigEntry]) -> bool:
    return any(re.match(r"(?i)mp[._]messaging[._](incoming|outgoing)[._]", _split(entry)[1]) for entry in entries)


def is_about_kafka(entry: ConfigEntry) -> bool:
    return bool(re.match(r"(?i)(mp[._]messaging|kafka)[._]", _split(entry)[1]))


def read(documents: list[Document], variables: list[ConfigEntry], profile: str | None, name: str) -> Iterator[Part]:
    active = _active(documents, variables, profile)
    loaded = in_order([each for each in documents if files_profile(each.source) in ("", *active)], active, last="yaml")
    config: dict[str, ConfigEntry] = {}
    for entries in (*(each.entries for each in loaded), variables):
        for wanted in ("", *active):
            for entry in entries:
                profiles, key = _split(entry)
                if wanted in profiles:
                    config[_dotted(key, config) if entry.variable else key] = entry

    def lookup(key: str) -> ConfigEntry | None:
        return config.get(variable_name((key,))) or config.get(key) or config.get(_dotted(key, config))

    def under(prefix: str) -> dict[str, ConfigEntry]:
        below = {key.removeprefix(prefix): entry for key, entry in config.items() if key.startswith(prefix)}
        if prefix == "kafka.":
            below = {re.sub(r"[^a-z0-9.]", ".", key.lower()): entry for key, entry in below.items()}
        below = {
            key: filled(entry, lookup) if key in (*known.READ_KEYS, *_OWN) else entry for key, entry in below.items()
        }
        return {key: entry.passed_as(key) for key, entry in below.items() if entry.value != ""}

    channels = dict.fromkeys((match[1], match[2]) for key in config if (match := _CHANNEL.fullmatch(key)))
    limit_clients(channels, "the channels")
    for way, channel in channels:
        role: Role = "producer" if way == "outgoing" else "consumer"
        prefix = f"mp.messaging.{way}.{channel}."
        common = under("kafka.") | under(_CONNECTOR)
        common = {key: entry for key, entry in common.items() if known.only_for(key) in (role, None)}
        attributes = common | under(prefix)
        options = {key: (attributes[key].value or "").strip().lower() for key in _OWN if key in attributes}
        if options.get("connector", "") in ("smallrye-kafka", "") and options.get("enabled") != "false":
            entries = [entry for key, entry in attributes.items() if key not in _OWN]
            in_channel = [entry for key, entry in config.items() if key.startswith(prefix)]
            anchor = min(in_channel, key=lambda entry: (entry.variable, _split(entry)[0] != [""]))
            add = adding(anchor, "mp", "messaging", way, channel)
            part = on_java(role, label(channel.strip('"'), name), entries, add, "Quarkus uses it")
            _add_the_connector(part, attributes, options)
            yield part


def _add_the_connector(part: Part, attributes: dict[str, ConfigEntry], options: dict[str, str]) -> None:
    if part.role == "consumer":
        part.commits_early = True
        part.presets["enable.auto.commit"] = ("false", "SmallRye's connector turns it off")
    elif "transactional.id" not in attributes:
        part.presets["acks"] = ("1", "SmallRye's connector sets it")
    else:
        part.presets["acks"] = ("all", "Quarkus sets it for a channel with KafkaTransactions")
    for key, value in options.items():
        if danger := _DANGERS.get(f"{key}={value}"):
            part.warnings.append(f"{attributes[key].where}: {key}={value} {danger}. The check does not try that.")


def _active(documents: list[Document], variables: list[ConfigEntry], profile: str | None) -> list[str]:
    """A packaged application runs as prod."""
    entries = entries_of(documents) + variables
    of_files = profiles_of_files(documents)
    offered = [label(name, "") for entry in entries for name in _split(entry)[0]] + of_files
    if profile:
        if not set(profile.split(",")) & {*offered, "prod", "dev", "test", "default"}:
            names = listing(["prod", *filter(None, offered)])
            raise BadInput(f"No file has the profile {label(profile, 'that was asked for')}. They have {names}.")
        return ["prod"] if profile == "default" else profile.split(",")
    named = [filled(e, lambda _: None).value for e in entries if variable_name((e.name,)) == "QUARKUS_PROFILE"]
    alone = len(of_files) == 1 and all(files_profile(each.source) for each in documents)
    return named[-1].split(",") if named and named[-1] else of_files if alone else ["prod"]


def _split(entry: ConfigEntry) -> tuple[list[str], str]:
    """The profiles that it is for, and its key. In YAML, `~` holds the value of a key that also has children."""
    name = entry.name.removesuffix(".~")
    match = _PROFILED.fullmatch(name)
    return ((match[1] or match[3].lower()).split(","), match[2] or match[4] or "") if match else ([""], name)


def _dotted(variable: str, config: dict[str, ConfigEntry]) -> str:
    """A variable has lost its dots and dashes. The channels of the files and the known attributes give them back."""
    prefixes = ["kafka.", _CONNECTOR]
    if variable.startswith("MP_"):
        prefixes += [key[: match.start(3)] for key in config if (match := _CHANNEL.fullmatch(key))]
    for prefix in prefixes:
        rest = variable.removeprefix(variable_name((prefix,)))
        if rest != variable and rest in _ATTRIBUTES:
            return prefix + _ATTRIBUTES[rest]
    # Of a known channel, this is some other attribute: `dead-letter-queue.topic` ends in a known one too.
    strange = not variable.startswith(tuple(variable_name((prefix,)) for prefix in prefixes))
    if strange and (match := re.fullmatch(r"MP_MESSAGING_(INCOMING|OUTGOING)_(\w{1,200})", variable)):
        words = match[2].split("_")
        for cut in range(1, len(words)):
            if attribute := _ATTRIBUTES.get("_".join(words[cut:])):
                return f"mp.messaging.{match[1]}.{'-'.join(words[:cut])}.".lower() + attribute
    return variable
