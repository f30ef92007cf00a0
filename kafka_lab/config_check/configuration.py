"""From files to one producer, one consumer and one topic, each with its effective settings. It needs no cluster."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from kafka_lab.clients.registry import PROFILES
from kafka_lab.config_check import effective, leftovers
from kafka_lab.config_check.choice import candidates_in, choose, client_for, is_picked
from kafka_lab.config_check.discovery import Discovery, discover
from kafka_lab.config_check.effective import Values
from kafka_lab.config_check.parts import CLIENT_ROLES, ROLES, SECTIONS, Dropped, Part, Presets, label
from kafka_lab.config_check.relevance import role_of
from kafka_lab.config_check.sources import MAX_FILES, ConfigFile, setting_in_code
from kafka_lab.config_check.values import given_setting
from kafka_lab.config_check.vocabulary import ALIASES, CHECKED_CLIENTS, DECISIVE_KEYS, READ_KEYS, only_for
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.values import clean_client
from kafka_lab.text import listing


@dataclass(frozen=True)
class CheckRequest:
    """The files, and what the user says of all that they leave open."""

    sources: tuple[ConfigFile, ...]
    client: str | None = None
    profile: str | None = None
    picks: tuple[str, ...] = ()
    given: Mapping[str, str] = field(default_factory=dict)
    """Settings that go over the files', under `section.key`."""


@dataclass(frozen=True, repr=False)
class Configuration:
    request: CheckRequest
    client: str | None
    """None if the files describe no client."""
    because: str
    parts: dict[str, Part]
    settings: dict[str, Values]
    """By section. One that no file describes is missing."""
    warnings: list[str]
    dropped: list[Dropped]
    """What the input has and the check cannot try. A build does not pass with any of it."""
    not_picked: list[Part]
    """What the user chose to leave out."""
    found: Discovery

    def value(self, key: str) -> str | None:
        section, _, name = key.partition(".")
        setting = self.settings.get(section, {}).get(name)
        return setting.value if setting else None

    def part_of(self, section: str) -> Part:
        """A topic that no file describes has its broker's defaults."""
        return self.parts.get(section) or self.parts["broker"]


def read(
    sources: list[ConfigFile],
    client: str | None,
    profile: str | None,
    picks: Iterable[str],
    settings: Mapping[str, object],
) -> Configuration:
    """The arguments are as the user gave them."""
    given = dict(given_setting(key, value) for key, value in settings.items())
    client = clean_client(client, CHECKED_CLIENTS) if client else None
    profile = str(profile).strip() if profile else None
    return read_request(CheckRequest(tuple(sources), client, profile, tuple(map(str, picks)), given))


def read_request(request: CheckRequest) -> Configuration:
    if len(request.sources) > MAX_FILES:
        raise BadInput(f"A check takes at most {MAX_FILES} files. Give it those of one service.")
    found = discover(list(request.sources), request.profile)
    warnings = list(found.warnings)
    if not found.parts:
        raise BadInput(leftovers.refusal(found, request.sources))
    if unknown := [pick for pick in request.picks if not any(is_picked(part, (pick,)) for part in found.parts)]:
        names = listing([part.name for part in found.parts])
        raise BadInput(f"--pick {label(unknown[0], 'NAME')} matches nothing. The files have {names}.")
    parts: dict[str, Part] = {}
    candidates = candidates_in(found.parts)
    for role in ROLES:
        if part := choose(role, candidates, request.picks, warnings):
            parts[role] = part
    dropped, not_picked = leftovers.passed_over(found, parts, request.picks)
    given: dict[str, dict[str, str]] = {}
    for role in SECTIONS:
        given[role] = {key.partition(".")[2]: value for key, value in request.given.items() if key.startswith(role)}
        if role in CLIENT_ROLES and role in parts:
            parts[role] = _with_what_code_decides(parts[role])
        elif given[role] and role not in parts and not (role == "topic" and "broker" in parts):
            parts[role] = Part(role, role, [], partial(setting_in_code, role), grouped=True)
    client, because = client_for([parts[role] for role in CLIENT_ROLES if role in parts], found.parts, request.client)
    doubts = {role: [each for each in found.coverage.doubts if role_of(each.key) == role] for role in SECTIONS}
    settings: dict[str, Values] = {}
    for role in CLIENT_ROLES:
        if client and role in parts:
            settings[role] = effective.of_client(parts[role], PROFILES[client], given[role], doubts[role], warnings)
    if "topic" in parts or "broker" in parts:
        topic, broker = parts.get("topic"), parts.get("broker")
        settings["topic"] = effective.of_topic(topic, broker, given["topic"], doubts["topic"], warnings)
    dropped += [
        leftovers.dropped_role(role, doubts[role][0]) for role in SECTIONS if doubts[role] and role not in settings
    ]
    warnings += _topic_warnings(parts, found.parts)
    warnings += _encoding_warnings(request.sources, settings)
    warnings += [each.why for each in dropped]
    warnings += leftovers.not_understood(found.coverage, warnings)
    warnings = list(dict.fromkeys(warnings))
    return Configuration(request, client, because, parts, settings, warnings, dropped, not_picked, found)


def _with_what_code_decides(part: Part) -> Part:
    """Where a team's code makes the client, an address and a group say nothing about acks or commits."""
    if part.certain or part.why_partial:
        return part
    deciding = [key for key in DECISIVE_KEYS if only_for(key) == part.role]
    keys = {ALIASES.get(entry.key, entry.key) for entry in part.entries}
    if keys & ({*deciding, "transactional.id"} if part.style == "loose" else READ_KEYS - {"session.timeout.ms"}):
        return part
    if part.style == "exact" and any("serializer" in key for key in keys):
        warning = "The files only say how to connect. So your clients use the defaults, unless your code sets more."
        return replace(part, warnings=[*part.warnings, warning])
    about = "acks and idempotence" if part.role == "producer" else "commits and the offset reset"
    warning = (
        f"The files only say how to connect the {part.role}, and nothing about {about}. "
        "Your code decides those, so they are unknown."
    )
    presets: Presets = dict.fromkeys(deciding, (None, "your code decides it"))
    return replace(part, presets=presets | part.presets, warnings=[*part.warnings, warning])


def _topic_warnings(chosen: dict[str, Part], parts: list[Part]) -> Iterator[str]:
    used = [part.topic for part in parts if part.topic]
    described = {part.name for part in parts if part.role == "topic"}
    if used and "topic" in chosen and not described & set(used):
        yield f"The files describe the topic {chosen['topic'].name}, but the clients use {listing(used, most=4)}."


def _encoding_warnings(sources: tuple[ConfigFile, ...], settings: dict[str, Values]) -> Iterator[str]:
    entries = [value.entry for values in settings.values() for value in values.values() if value.entry]
    for source in sources:
        first = next((each for each in entries if each.source.name == source.name and each.line == 1), None)
        if source.byte_order_mark and first and re.match(r"[\w.%-]+ *=", source.text):
            yield (
                f"{first.where}: the file begins with a byte-order mark. The check reads {first.key} as it was meant, "
                "and Java takes the mark for part of the key and ignores the setting. Save the file without one."
            )
        if source.no_break_spaces:
            yield f"{source.name} has no-break spaces. The check reads them as spaces, and your service will not."
