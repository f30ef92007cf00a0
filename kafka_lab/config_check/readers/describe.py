"""What `kafka-topics --describe` and `kafka-configs --describe` print about topics."""

import re
from functools import partial

from kafka_lab.config_check.parts import ConfigEntry, Part
from kafka_lab.config_check.sources import ConfigFile, Edit
from kafka_lab.config_check.vocabulary import TOPIC_KEYS

_SUMMARY = re.compile(
    r"Topic: *([\w.-]{1,249})\s+(?:TopicId: *\S+\s+)?PartitionCount: *(\d+)\s+ReplicationFactor: *(\d+)"
    r"(?:\s+Configs:[ \t]*((?:\S|, (?=[a-z.]+=))*))?"
)
_WRAPPED = re.compile(r" *\n(?![$#>]|Topic:)(\S+) *$", re.MULTILINE)
_SERVER = '--bootstrap-server "$BROKERS"'
_CONFIGS = re.compile(
    r"(?:Dynamic|All) configs for topic ([\w.-]{1,249}) are: *((?:\n(?:[ \t]+|(?=.* sensitive=))[a-z.]+=.*)*)"
)
_PARTITION = re.compile(
    r"Topic: *[\w.-]{1,249}\s+Partition: *\d+(?:\s+(?:Leader|Replicas|Isr|Elr|LastKnownElr): ?[\d,]*)*"
)


def lines_of(source: ConfigFile) -> set[int]:
    """The numbers of the lines that these tools printed, in a text that may hold other things too."""
    spans = [(match.start(), _configs_of(match)[1]) for match in _found(_SUMMARY, source)]
    spans += [match.span() for pattern in (_CONFIGS, _PARTITION) for match in _found(pattern, source)]
    return {line for span in spans for line in source.lines_between(*span)}


def read(source: ConfigFile) -> list[Part]:
    topics: dict[str, Part] = {}

    def note(topic: str, offset: int, pairs: list[tuple[str, str]]) -> None:
        part = topics.setdefault(
            topic, Part("topic", topic, [], partial(_command, topic), mergeable=True, style="dump")
        )
        for key, value in pairs:
            part.entries.append(ConfigEntry(key, value, source, source.line_at(offset), partial(_command, topic, key)))

    for match in _found(_SUMMARY, source):
        configs = re.split(r",(?=[a-z.]+=)", _configs_of(match)[0])
        pairs = [(key, value) for key, equals, value in (each.partition("=") for each in configs) if equals]
        note(match[1], match.start(), [("partitions", match[2]), ("replication.factor", match[3]), *pairs])
    for match in _found(_CONFIGS, source):
        note(match[1], match.start(), re.findall(r"\n[ \t]*([a-z.]+)=(\S*)", match[2]))
    return [part for name, part in topics.items() if not name.startswith("__")] or list(topics.values())


def _found(pattern: re.Pattern[str], source: ConfigFile) -> list[re.Match[str]]:
    matches = pattern.finditer(source.text)
    return [each for each in matches if not source.lines[source.line_at(each.start()) - 1].lstrip().startswith("#")]


def _configs_of(summary: re.Match[str]) -> tuple[str, int]:
    """The list of configs, and where it ends. A narrow terminal breaks it anywhere.

    The next line belongs to it only if the two halves make a key of a topic, or a value.
    """
    configs, end = (summary[4] or "").replace(" ", ""), summary.end()
    while summary[4] is not None and (more := _WRAPPED.match(summary.string, end)):
        last, first = configs.rpartition(",")[2], more[1].partition(",")[0]
        if "=" in last:
            goes_on = bool(re.fullmatch(r"\d*", first) or re.fullmatch(r"[a-z.]+=[a-zA-Z]+", last + first))
        else:
            goes_on = (last + first).partition("=")[0] in (*TOPIC_KEYS, "delete", "compact")
        if not goes_on:
            break
        configs, end = configs + more[1], more.end()
    return configs, end


def _command(topic: str, key: str, value: str) -> Edit:
    if key == "replication.factor":
        command = f"kafka-reassign-partitions.sh {_SERVER} --execute --reassignment-json-file plan.json"
        return Edit("", 0, "run", f"List {value} replicas for each partition of {topic} in plan.json, and run", command)
    command = f"kafka-configs.sh {_SERVER} --alter --topic {topic} --add-config {key}={value}"
    return Edit("", 0, "run", "On your cluster, run", command)
