"""What `kafka-topics --describe` and `kafka-configs --describe` print about topics."""

import re
from functools import partial

from kafka_lab.config_check.parts import ConfigEntry, Part
from kafka_lab.config_check.sources import ConfigFile, Edit

_SUMMARY = re.compile(
    r"Topic: *([\w.-]{1,249})\s+(?:TopicId: *\S+\s+)?PartitionCount: *(\d+)\s+ReplicationFactor: *(\d+)"
    # A narrow terminal breaks the list of configs anywhere.
    r"(?:\s+Configs:[ \t]*((?:\S|, (?=[a-z.]+=))*(?: *\n(?=\S*[=,])(?![$#>]|Topic:)\S+ *$)*))?",
    re.MULTILINE,
)
_SERVER = '--bootstrap-server "$BROKERS"'
_CONFIGS = re.compile(r"(?:Dynamic|All) configs for topic ([\w.-]{1,249}) are: *((?:\n[ \t]*[a-z.]+=.*)*)")


def is_description(text: str) -> bool:
    return any(not _in_a_comment(match) for pattern in (_SUMMARY, _CONFIGS) for match in pattern.finditer(text))


def read(source: ConfigFile) -> list[Part]:
    topics: dict[str, Part] = {}

    def note(topic: str, offset: int, pairs: list[tuple[str, str]]) -> None:
        part = topics.setdefault(topic, Part("topic", topic, [], partial(_command, topic), mergeable=True))
        for key, value in pairs:
            part.entries.append(ConfigEntry(key, value, source, source.line_at(offset), partial(_command, topic, key)))

    for match in _SUMMARY.finditer(source.text):
        configs = re.split(r",(?=[a-z.]+=)", re.sub(r"\s", "", match[4] or ""))
        pairs = [(key, value) for key, equals, value in (each.partition("=") for each in configs) if equals]
        note(match[1], match.start(), [("partitions", match[2]), ("replication.factor", match[3]), *pairs])
    for match in _CONFIGS.finditer(source.text):
        note(match[1], match.start(), re.findall(r"\n[ \t]*([a-z.]+)=(\S*)", match[2]))
    return [part for name, part in topics.items() if not name.startswith("__")] or list(topics.values())


def _in_a_comment(match: re.Match[str]) -> bool:
    return match.string[match.string.rfind("\n", 0, match.start()) + 1 :][:50].lstrip().startswith("#")


def _command(topic: str, key: str, value: str) -> Edit:
    if key == "replication.factor":
        command = f"kafka-reassign-partitions.sh {_SERVER} --execute --reassignment-json-file plan.json"
        return Edit("", 0, "run", f"List {value} replicas for each partition of {topic} in plan.json, and run", command)
    command = f"kafka-configs.sh {_SERVER} --alter --topic {topic} --add-config {key}={value}"
    return Edit("", 0, "run", "On your cluster, run", command)
