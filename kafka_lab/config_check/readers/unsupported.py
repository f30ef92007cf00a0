"""Kafka Connect and Kafka Streams. Both set their clients' settings and commit in ways of their own."""

import re

from kafka_lab.config_check.forms import TRY_IT
from kafka_lab.config_check.parts import ConfigEntry, Dropped
from kafka_lab.config_check.vocabulary import words

CONNECT, STREAMS = "Kafka Connect", "Kafka Streams"
_OF_CONNECT = re.compile(
    r"(^|connect |config )(key|value) converter$|(^| )(config|offset|status) storage (topic|file filename)$"
    r"|(^| )connector class$"
)
_OF_STREAMS = re.compile(r"(^| )kafka streams ")
_ONLY_IN_STREAMS = re.compile(
    r"(^| )(processing guarantee|num stream threads|default (key|value) serde|kafka application id)$"
)


def program_of(entry: ConfigEntry) -> str:
    """`Kafka Connect` or `Kafka Streams`, if only that program has such a key."""
    name = " ".join(words(entry.name[:300]))
    if re.search(r"(^| )(logging|log|topics?) .*streams", name):
        return ""
    if _OF_CONNECT.search(name) or re.fullmatch(r"[\w.-]+->[\w.-]+\.enabled", entry.name):
        return CONNECT
    if name.startswith(("spring kafka", "spring cloud stream", "mp messaging")):  # A plain client ignores such keys.
        return STREAMS if _OF_STREAMS.search(name) or entry.value in ("kstream", "ktable", "globalktable") else ""
    return STREAMS if _OF_STREAMS.search(name) or _ONLY_IN_STREAMS.search(name) else ""


def marks_in(entries: list[ConfigEntry]) -> list[tuple[str, ConfigEntry]]:
    """The entries that show such a program, each with its name. Connect's come first."""
    marks = [(program, entry) for entry in entries if (program := program_of(entry))]
    names = {entry.name: entry for entry in entries}
    is_client = any(name == "group.id" or name.endswith("serializer") for name in names)
    has_state = "state.dir" in names or "commit.interval.ms" in names
    if "application.id" in names and (has_state or ("bootstrap.servers" in names and not is_client)):
        marks.append((STREAMS, names["application.id"]))
    return sorted(marks, key=lambda each: each[0])


def dropped(program: str, where: str) -> Dropped:
    why = f"{where}: this is for {program}, which the check does not try. It sets its own clients' settings. {TRY_IT}"
    return Dropped(program.split()[1].lower(), program, why)
