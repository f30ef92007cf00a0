"""Quarkus and SmallRye Reactive Messaging: a producer or consumer for each Kafka channel."""

import re
from dataclasses import replace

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
    mark_irrelevant,
    mark_overridden,
    mark_used,
    on_java,
)
from kafka_lab.config_check.placeholders import FALLBACK, filled
from kafka_lab.config_check.readers import plain
from kafka_lab.config_check.readers.profiles import files_profile, in_order, profiles_of_files
from kafka_lab.config_check.syntax.lines import variable_name
from kafka_lab.config_check.vocabulary import FAILURE_STRATEGY
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

_PROFILED = re.compile(r"%([^.]+)\.(.*)|_([A-Z0-9]+)_((?:MP|KAFKA|QUARKUS)_.*)")
_CHANNEL = re.compile(r'mp\.messaging\.(incoming|outgoing)\.("[^"]+"|[^.]+)\.(.+)')
_CONNECTOR = "mp.messaging.connector.smallrye-kafka."
_DANGERS = {
    "commit-strategy=latest": "loses messages on a crash if they are handled out of order",
    "commit-strategy=ignore": "leaves all commits to enable.auto.commit, or makes none",
    "waitForWriteCompletion=false": "lets your code go on before Kafka has a message",
    "fail-on-deserialization-failure=false": "gives your handler null for a message that cannot be decoded",
}
_OWN: tuple[str, ...] = ("connector", "type", "topic", "topics", "enabled", "retry", "partitions", "failure-strategy")
_OWN += ("dead-letter-queue.topic", "kafka-configuration", *(each.partition("=")[0] for each in _DANGERS))
"""The connector's attributes, which no client gets."""
_ATTRIBUTES = {variable_name((key,)): key for key in (*sorted(known.CLIENT_KEYS), *_OWN)}
_ANY = "default"
"""The channel that stands for those which only the code names."""
_WAYS: dict[str, Role] = {"outgoing": "producer", "incoming": "consumer"}


def is_quarkus(entries: list[ConfigEntry]) -> bool:
    keys = [_split(entry)[1].lower() for entry in entries]
    if any(re.match(r"mp[._]messaging[._](incoming|outgoing|connector)[._]", key) for key in keys):
        return True
    has_profiles = any(entry.name.startswith("%") for entry in entries)
    is_application = has_profiles or any(key.startswith(("quarkus.", "quarkus_")) for key in keys)
    return is_application and any(re.match(r"(quarkus[._])?kafka[._-]", key) for key in keys)


def is_about_kafka(entry: ConfigEntry) -> bool:
    return bool(re.match(r"(?i)(mp[._]messaging|kafka)[._]", _split(entry)[1]))


def read(documents: list[Document], variables: list[ConfigEntry], profile: str | None, name: str) -> list[Part]:
    active = _active(documents, variables, profile)
    config = _config(documents, variables, active)
    if "kafka" not in (text := " ".join(f"{key} {entry.value}" for key, entry in config.items()).lower()):
        config = {} if known.OTHER_BROKERS.search(text) else config
    channels = list(dict.fromkeys((match[1], match[2]) for key in config if (match := _CHANNEL.fullmatch(key))))
    limit_clients(channels, "the channels")
    for_all, for_connector = _under(config, "kafka."), _under(config, _CONNECTOR)
    for_own_code = [for_all.pop(key) for key in list(for_all) if re.match(r"(producer|consumer)s?\.", key)]
    has_messaging = any(key.startswith("mp.messaging.") for key in config)
    if for_own_code and not has_messaging:
        own = [replace(entry, name=f"kafka.{entry.key}", renamed=None) for entry in (*for_all.values(), *for_own_code)]
        return plain.of_application(plain.under_prefixes(name, own), list(config.values()))
    mark_irrelevant(entry for key, entry in for_all.items() if key in for_connector)
    common = for_all | for_connector
    # Quarkus attaches a channel that only the code names. So a key that only one role has shows that there is one.
    shown = {known.only_for(key) for key in common if key != "session.timeout.ms"}
    shown |= {"consumer" for key in ("failure-strategy", "commit-strategy") if key in common}
    parts = [part for each in channels if (part := _channel(config, common, *each, name))]
    for way, role in _WAYS.items():
        is_likely = role in shown or (not channels and bool(common))
        if (
            is_likely
            and all(part.role != role for part in parts)
            and (part := _channel(config, common, way, _ANY, name))
        ):
            parts.append(replace(part, presumed=not has_messaging))
    _note_what_is_unseen(parts, common, [] if profile else _other_profiles(documents, active))
    return parts


def _note_what_is_unseen(parts: list[Part], common: dict[str, ConfigEntry], profiles: list[str]) -> None:
    taken = {id(entry.usage) for entry in entries_of(parts)}
    for part in parts:
        if profiles:
            part.warnings.append(
                f"Kafka's settings differ under {listing(profiles)}. To check that, use --profile NAME."
            )
            part.unseen.append(f"the profile {listing(profiles)}")
        part.unseen += [
            f"a channel that only your code names, which gets {key} from {entry.where}"
            for key, entry in common.items()
            if key in known.DECISIVE_KEYS and known.only_for(key) == part.role and id(entry.usage) not in taken
        ]


def _other_profiles(documents: list[Document], active: list[str]) -> list[str]:
    """Those that have settings for Kafka, and that production may use."""
    entries = [entry for entry in entries_of(documents) if is_about_kafka(entry)]
    names = [name for entry in entries for name in (*_split(entry)[0], files_profile(entry.source))]
    return [label(name, "another") for name in dict.fromkeys(names) if name not in ("", "dev", "test", *active)]


def _config(documents: list[Document], variables: list[ConfigEntry], active: list[str]) -> dict[str, ConfigEntry]:
    loaded = in_order([each for each in documents if files_profile(each.source) in ("", *active)], active, last="yaml")
    config: dict[str, ConfigEntry] = {}
    for entries in (*(each.entries for each in loaded), variables):
        for wanted in ("", *active):
            for entry in entries:
                profiles, key = _split(entry)
                if wanted in profiles:
                    config[_dotted(key, config) if entry.variable else key] = entry
    mark_overridden(entries_of(documents) + variables, config.values())
    return config


def _under(config: dict[str, ConfigEntry], prefix: str) -> dict[str, ConfigEntry]:
    def lookup(key: str) -> ConfigEntry | None:
        return config.get(variable_name((key,))) or config.get(key) or config.get(_dotted(key, config))

    below = {key.removeprefix(prefix): entry for key, entry in config.items() if key.startswith(prefix)}
    if prefix == "kafka.":
        below = {key if key in _OWN else re.sub(r"[^a-z0-9.]", ".", key.lower()): e for key, e in below.items()}
    below = {key: filled(entry, lookup) if _is_read(key) else entry for key, entry in below.items()}
    mark_irrelevant(entry for entry in below.values() if entry.value == "")
    return {key: entry.passed_as(key) for key, entry in below.items() if entry.value != ""}


def _is_read(key: str) -> bool:
    return key in _OWN or re.sub(r"^(producer|consumer)\.", "", key) in known.READ_KEYS


def _channel(
    config: dict[str, ConfigEntry], common: dict[str, ConfigEntry], way: str, channel: str, name: str
) -> Part | None:
    role, prefix = _WAYS[way], f"mp.messaging.{way}.{channel}."
    common = {key: entry for key, entry in common.items() if known.only_for(key) in (role, None)}
    own = _under(config, prefix)
    attributes = common | own
    mark_irrelevant(entry for key, entry in common.items() if key in own or key in _OWN)
    options = {key: (attributes[key].value or "").strip().lower() for key in _OWN if key in attributes}
    connector = options.get("connector") or options.get("type", "")
    # A fallback of false says little about production, where a variable turns the channel on.
    is_off = options.get("enabled") == "false" and not attributes["enabled"].why.startswith(FALLBACK)
    if (connector and "kafka" not in connector) or is_off:
        mark_irrelevant(own.values())
        return None
    mark_used(entry for key, entry in attributes.items() if key in _OWN)
    in_channel = [entry for key, entry in config.items() if key.startswith(prefix)]
    anchor = min(in_channel or config.values(), key=lambda e: (e.variable, _split(e)[0] != [""], not is_about_kafka(e)))
    add = adding(anchor, "mp", "messaging", way, channel) if in_channel else adding(anchor, "kafka")
    entries = [entry for key, entry in attributes.items() if key not in _OWN]
    part = on_java(role, label(channel.strip('"'), name), entries, add, "Quarkus uses it")
    part.framework = "quarkus"
    if in_channel and "topics" not in attributes:
        part.topic = label(attributes["topic"].value if "topic" in attributes else channel, "")
    if not in_channel:
        part.warnings.append(
            f"No key names an {way} channel. The {role} is read as a channel that only your code names. "
            f"If your code makes its own Kafka{role.title()}, give the check its log."
        )
    _add_the_connector(part, attributes, options)
    if connector not in ("smallrye-kafka", ""):
        return replace(part, presets={}, why_partial="its connector is not SmallRye's")
    return part


def _add_the_connector(part: Part, attributes: dict[str, ConfigEntry], options: dict[str, str]) -> None:
    if part.role == "consumer":
        part.commits_early = True
        part.presets["enable.auto.commit"] = ("false", "SmallRye's connector turns it off")
        _add_failure_strategy(part, attributes, options)
    elif "transactional.id" not in attributes:
        part.presets["acks"] = ("1", "SmallRye's connector sets it")
    else:
        part.presets["acks"] = ("all", "Quarkus sets it for a channel with KafkaTransactions")
    if "kafka-configuration" in attributes:
        part.why_partial = "kafka-configuration takes settings from a bean in your code"
    for key, value in options.items():
        if danger := _DANGERS.get(f"{key}={value}"):
            part.warnings.append(f"{attributes[key].where}: {key}={value} {danger}. The check does not try that.")


def _add_failure_strategy(part: Part, attributes: dict[str, ConfigEntry], options: dict[str, str]) -> None:
    entry, strategy = attributes.get(FAILURE_STRATEGY), options.get(FAILURE_STRATEGY, "fail")
    if strategy == "fail":
        part.remarks = ["Quarkus stops the channel at a message that fails. Nothing is lost, and nothing goes on."]
    elif entry and strategy == "delayed-retry-topic" and "dead-letter-queue.topic" in options:
        part.remarks = [
            "A message that fails every retry goes to the dead-letter topic. Someone has to read that topic."
        ]
    elif entry:
        is_known = strategy in known.OPTIONS[FAILURE_STRATEGY] or entry.value is None
        part.options[FAILURE_STRATEGY] = entry if is_known else entry.unknown("it names a bean in your code")
        part.remarks = ["A handler that catches an error and continues loses that message (skipped-failure)."]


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
