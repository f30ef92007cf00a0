"""A client's own keys: as they are in a properties or ini file, or under a prefix that the team's code takes off."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import (
    CLIENT_ROLES,
    ConfigEntry,
    Document,
    Keys,
    Part,
    Role,
    adding,
    entries_of,
    label,
    limit_clients,
)
from kafka_lab.config_check.relevance import setting_named
from kafka_lab.config_check.sources import Edit

_SPELLINGS = {known.normalized(key): key for key in sorted(known.CLIENT_KEYS)}
_ANCHORS = {"acks", "request.required.acks", "enable.idempotence", "auto.offset.reset", "enable.auto.commit"}
_ADDRESSES = {"bootstrap.servers", "metadata.broker.list"}
_FILLERS = {"cfg", "conf", "config", "configs", "configuration", "properties", "props", "settings", "options"}
_FILLERS |= {"client", "clients", "default", "defaults", "common", "global", "shared", "override", "librdkafka"}
_ON_THE_JVM = ("java", "the application runs on the JVM")
IN_A_LISTENER = ("false", "Spring's listener container turns it off")
"""The preset of enable.auto.commit."""
_BY_ANNOTATIONS = ("acks", "enable.auto.commit", "auto.offset.reset", "isolation.level")
"""What Micronaut's @KafkaClient and @KafkaListener can set."""
_ONLY_JAVA = re.compile(r"(key|value)\.(de)?serializer|sasl\.jaas\.config|ssl\.truststore\.")


def in_documents(documents: list[Document]) -> list[Part]:
    """The clients of one file that no framework reads."""
    if not documents:
        return []
    entries = entries_of(documents)
    exact = [] if documents[0].nested else in_file(documents)
    named = [_in_section(entry, each.section) for each in documents for entry in each.entries]
    loose = under_prefixes(documents[0].source.base, named)
    has_settings = not all(part.connection_only for part in loose)
    if exact and not (has_settings and _is_for_own_code([entry.name for entry in entries])):
        return exact
    return of_application(loose, entries)


def of_application(parts: list[Part], entries: list[ConfigEntry]) -> list[Part]:
    """Clients under a team's own keys, with what the file's other keys show about their framework."""
    levels = {re.split(r"[._]", entry.name.lower())[0] for entry in entries}
    uses_spring_kafka = any("org.springframework.kafka" in (entry.value or "") for entry in entries)
    on_the_jvm = uses_spring_kafka or levels & {"spring", "quarkus", "micronaut"}
    client, because = _ON_THE_JVM if on_the_jvm else client_of(entries_of(parts))
    for part in parts:
        part.client, part.because = client, because
        if "micronaut" in levels:
            part.framework = "micronaut"
            if ".default." not in part.entries[-1].name and re.search(r"(produc|consum)ers\.", part.entries[-1].name):
                # A named section takes nothing from the one called default.
                part.entries = [entry for entry in part.entries if ".default." not in entry.name]
            why = "an annotation in the code can set it"
            part.presets = {key: (None, why) for key in _BY_ANNOTATIONS if known.only_for(key) == part.role}
        elif uses_spring_kafka and part.role == "consumer":
            part.presets["enable.auto.commit"] = IN_A_LISTENER
        elif "spring" in levels and part.role == "consumer":
            part.presets["enable.auto.commit"] = (None, "it is off if your code uses Spring's listener container")
    return parts


def _is_for_own_code(names: list[str]) -> bool:
    """No client takes `bootstrap_servers`, or `producer.acks`."""
    dotted = [name for name in names if "." in name and name in known.CLIENT_KEYS]
    respelled = any(
        known.is_distinctive(".".join(known.words(name))) for name in names if name not in known.CLIENT_KEYS
    )
    prefixed = any(re.match(r"(kafka|producer|consumer)\.", name) for name in names)
    bare = any(name in known.DECISIVE_KEYS or "serializer" in name for name in names if name in known.CLIENT_KEYS)
    return (respelled and not dotted) or (prefixed and not bare)


def _in_section(entry: ConfigEntry, section: str | None) -> ConfigEntry:
    if not section:
        return entry
    depth = section.count(".") + 1
    return replace(entry, name=f"{section}.{entry.name}", add=lambda keys, value: entry.add(keys[depth:], value))


def in_file(documents: list[Document]) -> list[Part]:
    """What stands before the first section, or in one such as `[default]`, goes into all the others."""
    name = documents[0].source.base
    if documents[0].section is None:
        entries = entries_of(documents)
        if not _is_kafka(entries) and not _names_a_client(name.partition(".")[0], entries):
            return []
        return [replace(part, mergeable=True) for part in clients(name, entries, adding(entries[-1]), name)]
    sections = {each.section or "": each.entries for each in documents}
    common: list[ConfigEntry] = []
    own = {}
    for section, entries in sections.items():
        if set(known.words(section)) <= {*_FILLERS, "kafka"}:
            common += entries if "kafka" in section.lower() or _is_kafka(entries) else []
        elif entries and (_is_kafka(entries) or _names_a_client(section, entries)):
            own[label(section.replace(" ", "-").replace(":", "-"), f"line-{entries[0].line}")] = entries
    limit_clients(own, name)
    parts = [
        replace(part, shared=part.shared or any(known.only_for(entry.key) for entry in common))
        for section, entries in own.items()
        for part in clients(section, common + entries, adding(entries[-1]), section, deciding=entries)
    ]
    if _is_kafka(common):
        roles = {part.role for part in parts}
        rest = [part for part in clients(name, common, adding(common[-1]), name) if part.role not in roles]
        parts += [part for part in rest if not roles or any(each.key in _ANCHORS for each in _own(common, part.role))]
    return parts


def clients(
    name: str,
    entries: list[ConfigEntry],
    add: Callable[[str, str], Edit],
    hint: str,
    deciding: list[ConfigEntry] | None = None,
) -> list[Part]:
    """The keys show whether it is a producer, a consumer or both. Where they do not, a name in `hint` may."""
    named = [role for role in CLIENT_ROLES if role in hint.lower()]
    shown = [role for role in CLIENT_ROLES if _own(entries if deciding is None else deciding, role)]
    sure = [role for role in shown if any(re.search(r"serializer|group\.id", each.key) for each in _own(entries, role))]
    roles = [role for role in CLIENT_ROLES if role in named + sure] if set(named) & set(shown) else shown or named
    client, because = client_of(entries)
    connection_only = not any(each.key in known.READ_KEYS or known.only_for(each.key) for each in entries)
    parts = [Part(role, name, entries, add, client, because, shared=len(roles) != 1) for role in roles or CLIENT_ROLES]
    return [replace(part, connection_only=connection_only, presumed=part.role not in named) for part in parts]


def client_of(entries: list[ConfigEntry]) -> tuple[str | None, str]:
    """By the keys that only one of the two has. Java passes over strange keys, so its serializers settle it."""
    only = {owners[0]: each.key for each in entries if len(owners := known.clients_with(each.key)) == 1}
    if strong := [each.key for each in entries if _ONLY_JAVA.match(each.key) and each.key in known.CLIENT_KEYS]:
        only = {"java": strong[0]}
    if len(only) != 1:
        return None, ""
    ((client, key),) = only.items()
    return client, f"only it has {key}"


def under_prefixes(name: str, entries: list[ConfigEntry]) -> list[Part]:
    """`KAFKA_ACKS`, `app.kafka.producer.acks`. A prefix also has what stands under a shorter one."""
    groups: dict[Keys, list[ConfigEntry]] = {}
    for entry in entries:
        if split := _split(entry):
            if entry.value == "" and split[1] != "transactional.id":
                entry = replace(entry, value=None, why="it is empty, and only your code knows what that means")
            groups.setdefault(split[0], []).append(entry.passed_as(split[1]))
    groups = {prefix: group for prefix, group in groups.items() if _is_a_client(prefix, group)}
    parts: dict[tuple[Keys, Role], Part] = {}
    outermost_first = sorted(groups, key=lambda prefix: (len(prefix), prefix != ("kafka",)))
    limit_clients(groups, "one file")
    for prefix in reversed(outermost_first):
        above = [outer for outer in outermost_first if _is_above(outer, prefix)]
        inherited = [entry for outer in above for entry in groups[outer]]
        called = "-".join(word for word in prefix if word != "kafka")
        called = label(called, name) if len(groups) > 1 else name
        add = partial(_add_beside, groups[prefix][-1])
        below = [inner for inner, _ in parts if _is_above(prefix, inner)]
        for part in clients(called, inherited, add, " ".join(prefix), deciding=groups[prefix]):
            same_role = [inner for inner in below if (inner, part.role) in parts]
            refined = any(set(inner) - set(prefix) <= {"kafka", part.role} for inner in same_role)
            if not refined and (not below or _own(groups[prefix], part.role)):
                parts[prefix, part.role] = replace(
                    part, style="loose", shared=True, client=None, because="", mergeable=True, grouped=True
                )
    if parts:
        next(iter(parts.values())).warnings = list(_near_misses(entries, groups))
    return list(parts.values())


def _is_above(outer: Keys, inner: Keys) -> bool:
    return inner[: len(outer)] == outer or (outer == ("kafka",) and inner in (("producer",), ("consumer",)))


def _own(entries: list[ConfigEntry], role: Role) -> list[ConfigEntry]:
    """Hosted clusters hand out one file for both kinds of client, with a session.timeout.ms in it."""
    return [entry for entry in entries if known.only_for(entry.key) == role and entry.key != "session.timeout.ms"]


def _is_kafka(entries: list[ConfigEntry]) -> bool:
    return any(known.is_distinctive(entry.key) for entry in entries)


def _names_a_client(section: str, entries: list[ConfigEntry]) -> bool:
    words = set(known.words(section))
    ours = "kafka" in words or words <= {*CLIENT_ROLES, *_FILLERS}
    return ours and any(entry.key in known.CLIENT_KEYS for entry in entries)


def _split(entry: ConfigEntry) -> tuple[Keys, str] | None:
    # The prefix becomes the client's name, and a stray line can put a password into it.
    words = known.words(entry.name[:200]) if re.fullmatch(r"""[\w.%\[\]": -]+""", entry.name) else []
    for cut in range(len(words)):
        if key := _SPELLINGS.get("".join(words[cut:])):
            singular = (word.removesuffix("s") if word[:-1] in CLIENT_ROLES else word for word in words[:cut])
            return tuple(word for word in singular if word not in _FILLERS), key
    return None


def _is_a_client(prefix: Keys, group: list[ConfigEntry]) -> bool:
    keys = {entry.key for entry in group}
    if {"admin", "streams", "registry", "connect"} & set(prefix) and not set(prefix) & set(CLIENT_ROLES):
        return False
    if keys & (_ANCHORS | _ADDRESSES):
        return True
    specific = keys & {*known.READ_KEYS, "group.id"}
    if "kafka" in prefix:
        return prefix[-1] == "kafka" or bool(specific and set(prefix) & set(CLIENT_ROLES))
    return prefix in (("producer",), ("consumer",)) and _is_kafka(group)


def _add_beside(entry: ConfigEntry, key: str, value: str) -> Edit:
    """With the prefix of its neighbour, as that is written."""
    cuts = (cut for cut in range(len(entry.name)) if known.normalized(entry.name[cut:]) == known.normalized(entry.key))
    prefix = entry.name[: next(cuts, 0)]
    tail = entry.name[len(prefix) :].lstrip("._-")
    joint = next((sign for sign in "_-" if sign in tail and not entry.variable), ".")
    return entry.add((*filter(None, prefix.split(".")), key.replace(".", joint)), value)


def _near_misses(entries: list[ConfigEntry], groups: dict[Keys, list[ConfigEntry]]) -> Iterator[str]:
    taken = {(entry.name, entry.line) for group in groups.values() for entry in group}
    for entry in [entry for entry in entries if (entry.name, entry.line) not in taken][:500]:
        words = [word for word in known.words(entry.name[:200]) if word not in _FILLERS]
        rests = [words[len(prefix) :] for prefix in groups if prefix and tuple(words[: len(prefix)]) == prefix]
        meant = known.meant(min(map("".join, rests), key=len), known.READ_KEYS) if rests else None
        if meant and not setting_named(entry.name):
            yield (
                f"{entry.cited} is not read, because no client has a key with that name. "
                f"If your code passes it as {meant}, give that with --set."
            )
