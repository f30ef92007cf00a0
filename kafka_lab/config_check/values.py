"""Reads one value as the real client or broker does, or says why it would be refused."""

import re
from typing import Any

from kafka_lab.clients.profiles.profile import ClientProfile
from kafka_lab.config_check.parts import SECTIONS, ConfigEntry
from kafka_lab.config_check.vocabulary import OPTIONS, keys_of, normalized
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import INT, LONG, SETTINGS
from kafka_lab.scenarios.values import DEFAULT, clean_value, find
from kafka_lab.text import listing

_SAME = {"smallest": "earliest", "beginning": "earliest", "largest": "latest", "end": "latest"}
_ASSIGNORS = {
    f"org.apache.kafka.clients.consumer.{name.replace('-', '')}Assignor": name.lower()
    for name in ("Range", "RoundRobin", "Sticky", "Cooperative-Sticky")
}
_TOPIC_RANGES = {
    "partitions": (1, INT),
    "replication.factor": (1, 32767),
    "min.insync.replicas": (1, INT),
    "flush.messages": (1, LONG),
    "flush.ms": (0, LONG),
    "retention.ms": (-1, LONG),
    "segment.ms": (1, LONG),
    "max.message.bytes": (0, INT),
}
_HARMLESS = (
    r"[-+]?\d{1,6}(\.\d{1,3})? ?(ms|s|m|h|d|kb|mb)?|all|none|true|false|yes|no|on|off|earliest|latest|smallest|largest"
    r"|beginning|end|error|read.(un)?committed|gzip|snappy|lz4|zstd|leader|one"
)


class InvalidValue(Exception):
    """Its text completes "it takes"."""


def for_client(client: ClientProfile, role: str, key: str, raw: str) -> str:
    parse = _PARSERS[client.value_syntax]
    value = parse(key, keys_of(client.name, role)[key], raw.strip())
    if key == "transactional.id":
        return value if re.fullmatch(r"[\w.-]{0,100}", value) else "(set)"
    return "all" if (key, value) == ("acks", "-1") else _SAME.get(value, value)


def for_topic(key: str, raw: str) -> str:
    raw = raw.strip()
    if key in _TOPIC_RANGES:
        return _whole(raw, *_TOPIC_RANGES[key])
    if key == "cleanup.policy":
        policies = sorted(set(_comma_separated(raw)))
        if not set(policies) <= {"compact", "delete"}:
            raise InvalidValue("delete, compact, or both with a comma")
        return ",".join(policies)
    return _one_of(raw.lower(), ["true", "false"])


def for_framework(key: str, raw: str) -> str:
    spellings = {normalized(word): word for word in OPTIONS[key]}
    return spellings.get(normalized(raw)) or _one_of(raw, list(OPTIONS[key]))


def given_setting(key: str, raw: object) -> tuple[str, str]:
    """One that the user gives beside the files. Their cluster may be larger than the lab's."""
    setting = find(key)
    if not setting.on_kafka:
        raise BadInput(f"{setting.key} is a setting for RabbitMQ, and a check is about Kafka.")
    if setting.section not in SECTIONS:
        raise BadInput(f"A check takes producer., consumer. and topic. settings, and chooses {setting.key} itself.")
    if setting.name in ("replication.factor", "partitions") and re.fullmatch(r"[1-9]\d{0,3}", str(raw)):
        return setting.key, str(raw)
    if (value := clean_value(setting, raw)) == DEFAULT:
        raise BadInput(f"{setting.key} needs the value that your service has, since defaults differ.")
    return setting.key, value


def is_misread(client: ClientProfile, role: str, entry: ConfigEntry, value: str | None) -> bool:
    """C reads `30s` as 30 and `010` as 8."""
    if client.value_syntax != "c" or value in (None, "all") or entry.value is None:
        return False
    numeric = keys_of(client.name, role)[entry.key]["type"] in ("integer", "float")
    return numeric and not re.fullmatch(rf"\+?{re.escape(str(value))}(\.0*)?", entry.value.strip())


def refusal(who: str, name: str, raw: str, takes: object) -> str:
    """The value is repeated only if it is a word or a number that Kafka users write."""
    shown = f"={raw.strip()}" if re.fullmatch(_HARMLESS, raw.strip(), re.IGNORECASE) else " with this value"
    hint = ""
    if not raw.strip():
        shown = " with an empty value"
    elif re.search(r"\s(#|;|//)", raw):
        hint = " A comment after a value counts as part of it: give it a line of its own."
    elif raw.strip()[0] in "\"'":
        hint = " Quotes count as part of the value here: leave them out."
    elif raw.strip()[-1] in ",;":
        hint = " The comma or semicolon at its end counts as part of it."
    return f"{who} refuses {name}{shown}: it takes {takes}.{hint}"


def _as_java(key: str, about: dict[str, Any], raw: str) -> str:
    if key == "transactional.id":
        if not raw:
            raise InvalidValue("a name that is not empty")
        return raw
    if key == "partition.assignment.strategy":
        if any("." not in name for name in _comma_separated(raw)):
            raise InvalidValue("the full names of assignor classes")
        return ",".join(_ASSIGNORS.get(name, "custom") for name in _comma_separated(raw))
    if about["type"] == "integer":
        return _whole(raw, *about["takes"])
    if key == "auto.offset.reset" and re.fullmatch(r"by_duration:(?i:P(?=.)(\d+D)?(T(\d+H)?(\d+M)?([\d.]+S)?)?)", raw):
        return raw
    words = [word for word in about["takes"] if ":" not in word]
    return _one_of(raw if about["type"] == "string" else raw.lower(), words)


def _as_c(key: str, about: dict[str, Any], raw: str) -> str:
    if key == "transactional.id":
        return raw
    if key == "partition.assignment.strategy":
        names = _comma_separated(raw)
        if not (set(names) <= {"range", "roundrobin"} or names == ["cooperative-sticky"]):
            raise InvalidValue("range and roundrobin, or cooperative-sticky alone")
        return ",".join(names)
    if key == "partitioner":
        return _one_of(raw, list(SETTINGS["producer.partitioner"].values or ()))
    if about["type"] == "boolean":
        raw = {"t": "true", "1": "true", "f": "false", "0": "false"}.get(raw.lower(), raw)
    if about["type"] in ("boolean", "enum"):
        return _one_of(raw.lower(), about["takes"])
    if key == "acks" and raw.lower() == "all":
        return "all"
    number: float | None = None
    if match := re.match(r"\s*[-+]?0[xX][\da-fA-F]{1,30}", raw):
        number = int(match[0], 16)
    elif about["type"] == "float":
        match = re.match(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", raw, re.ASCII)
        number = float(match[0]) if match else None
    elif match := re.match(r"\s*[-+]?(0[0-7]{0,30}|([1-9]\d{0,30}))", raw, re.ASCII):
        number = int(match[0], 10 if match[2] else 8)
    if key == "acks" and number not in (-1, 0, 1):
        raise InvalidValue("0, 1 or all, because brokers reject every other number")
    low, high = about["takes"]
    if number is None or not low <= number <= high:
        raise InvalidValue(f"a number from {low} to {high}")
    return str(int(number) if number == int(number) else number)


_PARSERS = {"java": _as_java, "c": _as_c}


def _comma_separated(raw: str) -> list[str]:
    return [name.strip() for name in raw.split(",") if name.strip()]


def _whole(raw: str, low: int, high: int) -> str:
    if not (re.fullmatch(r"[-+]?\d{1,25}", raw) and low <= int(raw) <= high):
        raise InvalidValue(f"a whole number from {max(low, -1)} to {high}, with no unit")
    return str(int(raw))


def _one_of(word: str, words: list[Any]) -> str:
    if word not in words:
        lower = ", in lower case" if word.lower() in words else ""
        raise InvalidValue(listing(words, "or") + lower)
    return word
