"""What one producer, consumer or topic comes to: each setting with its origin, as the real program works it out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from kafka_lab.config_check import strays, values
from kafka_lab.config_check.found import Entry, Part
from kafka_lab.config_check.placeholders import is_template
from kafka_lab.config_check.vocabulary import ALIASES, spoken
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import SETTINGS

Origin = Literal["file", "default", "implied", "unknown"]
IDEMPOTENCE = "enable.idempotence"
IN_FLIGHT = "max.in.flight.requests.per.connection"
GIVEN = "given with --set"


@dataclass(frozen=True)
class Value:
    value: str | None
    origin: Origin
    source: str = ""
    """The file and line, or the reason."""
    entry: Entry | None = field(default=None, compare=False, repr=False)
    guess: str | None = None
    passed: bool = False
    """The client is handed it, rather than working it out."""


Values = dict[str, Value]


def names(section: str, client: str) -> list[str]:
    """The settings that the check reads, and the only ones whose values it ever shows."""
    return [each.name for each in SETTINGS.values() if each.section == section and each.default(client) is not None]


def of_client(part: Part, client: str, given: Mapping[str, str], warnings: list[str]) -> Values:
    read = names(part.role, client)
    entries = [entry.passed_as(_canonical(entry.key, client)) for entry in part.entries]
    warnings += [*part.warnings, *strays.in_client(part, [each for each in entries if each.key not in read], client)]
    chosen = _last_of_each([entry for entry in entries if entry.key in read], warnings)
    found: Values = {}
    for key in read:
        if key in given:
            found[key] = Value(given[key], "file", GIVEN, passed=True)
        elif key in chosen:
            found[key] = _from_entry(chosen[key], part, client, warnings)
        elif key in part.presets:
            preset, why = part.presets[key]
            found[key] = Value(preset, "unknown" if preset is None else "implied", why, passed=preset is not None)
        elif part.hidden:
            found[key] = Value(None, "unknown", part.hidden)
        else:
            found[key] = Value(values.default_of(client, part.role, key), "default")
    if part.hidden:
        warnings.append(f"The {part.role}'s other settings are unknown: {part.hidden}.")
    if part.role == "producer":
        _imply_for_producer(found, client, warnings)
    elif client == "java" and not part.grouped and not any(entry.key == "group.id" for entry in entries):
        _without_a_group(found, warnings)
    conflicts = _producer_conflicts(found, client) if part.role == "producer" else _consumer_conflicts(found, client)
    if part.style != "dump" and (conflict := next(conflicts, None)):
        keys, why = conflict
        pair = " together with ".join(f"{key}={found[key].value} ({found[key].source or 'default'})" for key in keys)
        raise BadInput(f"The {part.role} would not start: {values.NAMES[client]} refuses {pair}. {why}")
    return found


def of_topic(topic: Part | None, broker: Part | None, given: Mapping[str, str], warnings: list[str]) -> Values:
    """What a topic does not set, it has from its broker."""
    found: Values = {}
    for part in filter(None, (broker, topic)):
        warnings += part.warnings
        read = [entry for entry in part.entries if entry.key in names("topic", "java")]
        for key, entry in _last_of_each(read, warnings).items():
            found[key] = _from_entry(entry, part, "java", warnings)
    for key in names("topic", "java"):
        if key in given:
            found[key] = Value(given[key], "file", GIVEN, passed=True)
        elif key not in found and topic and topic.hidden:
            found[key] = Value(None, "unknown", topic.hidden)
        elif key not in found and broker and not broker.hidden:
            default = "1" if key == "replication.factor" else SETTINGS[f"topic.{key}"].default("java")
            found[key] = Value(default, "default", "the broker's own default", passed=True)
        elif key not in found:
            why = "the topic inherits it from its cluster" if topic else "no file describes the topic"
            found[key] = Value(None, "unknown", broker.hidden if broker else why)
    replicas, least = found["replication.factor"].value, found["min.insync.replicas"].value
    if replicas and least and int(least) >= int(replicas) and least != "1":
        capped = "Kafka 4 caps it there, and older brokers refuse every write with acks=all. Even so, one"
        warnings.append(
            f"min.insync.replicas={least} is {'above' if int(least) > int(replicas) else 'equal to'} the replication "
            f"factor. {capped if int(least) > int(replicas) else 'So one'} broker that is down stops those writes."
        )
    return {key: found[key] for key in names("topic", "java")}


def _canonical(key: str, client: str) -> str:
    if client == "java":
        return key
    bare = key.removeprefix("topic.")
    if bare in ("acks", "auto.offset.reset", "delivery.timeout.ms", "request.timeout.ms", "partitioner", *ALIASES):
        key = bare
    return (
        "auto.commit.enable"
        if key in ("topic.enable.auto.commit", "topic.auto.commit.enable")
        else ALIASES.get(key, key)
    )


def _last_of_each(entries: list[Entry], warnings: list[str]) -> dict[str, Entry]:
    chosen: dict[str, Entry] = {}
    for entry in entries:
        earlier = chosen.get(entry.key)
        if earlier and earlier.value != entry.value and earlier.source.name == entry.source.name:
            warnings.append(f"{earlier.where}: {spoken(earlier.name)} is overridden by line {entry.line}.")
        chosen[entry.key] = entry
    return chosen


def _from_entry(entry: Entry, part: Part, client: str, warnings: list[str]) -> Value:
    on_broker = part.role in ("topic", "broker")

    def parsed(raw: str) -> str:
        return values.for_topic(entry.key, raw) if on_broker else values.for_client(client, part.role, entry.key, raw)

    if entry.value is not None and is_template(entry.value):
        entry = replace(entry, value=None, why="it is a placeholder")
    if entry.value is None and entry.key == "transactional.id":
        return Value("(set)", "file", entry.where, entry, passed=True)
    if entry.value is None:
        warnings.append(f"{entry.where}: {entry.key} is unknown, since {entry.why}.")
        try:
            guess = None if entry.guess is None else parsed(entry.guess)
        except values.Refused:
            guess = None
        return Value(None, "unknown", f"{entry.where}: {entry.why}", entry, guess)
    try:
        value = parsed(entry.value)
    except values.Refused as takes:
        who = "Kafka" if on_broker else values.NAMES[client]
        raise BadInput(f"{entry.where}: {values.refusal(who, entry.key, entry.value, takes)}") from None
    if entry.key == "transactional.id" and entry.why:
        value = value and "(set)"
    elif (
        not on_broker
        and client == "librdkafka"
        and values.misread_by_librdkafka(part.role, entry.key, entry.value, value)
    ):
        warnings.append(
            f"{entry.where}: librdkafka reads {entry.key} as {value}, and drops whatever follows the digits."
        )
    return Value(value, "file", f"{entry.where}{f', {entry.why}' * bool(entry.why)}", entry, passed=True)


def _imply_for_producer(found: Values, client: str, warnings: list[str]) -> None:
    def imply(key: str, value: str | None, why: str) -> bool:
        implied = found[key].origin == "default" and found[key].value != value
        if implied:
            found[key] = Value(value, "unknown" if value is None else "implied", why)
        return implied

    transactional = bool(found["transactional.id"].value)
    linger, timeout = _number(found, "linger.ms"), _number(found, "delivery.timeout.ms")
    if client == "librdkafka":
        if transactional:
            imply(IDEMPOTENCE, "true", "a transactional.id turns it on")
            imply("delivery.timeout.ms", found["transaction.timeout.ms"].value, "it follows transaction.timeout.ms")
        if found[IDEMPOTENCE].value != "false":
            imply(IN_FLIGHT, found[IDEMPOTENCE].value and "5", "idempotence limits it to 5")
        if linger is not None and timeout and timeout <= linger:
            imply("linger.ms", f"{timeout - 0.1:g}", "it must be less than delivery.timeout.ms")
        return
    acks, retries = found["acks"].value, found["retries"].value
    cause = f"acks={acks}" if acks in ("0", "1") else "retries=0" if retries == "0" else ""
    if cause and not transactional and imply(IDEMPOTENCE, "false", f"{cause} turns it off"):
        warnings.append(f"{cause} silently turns {IDEMPOTENCE} off, which the Java client otherwise has on.")
    elif None in (acks, retries) and not transactional:
        imply(IDEMPOTENCE, None, "it is on unless acks is 0 or 1, or retries is 0")
    request = _number(found, "request.timeout.ms")
    if linger is not None and request is not None and timeout is not None and linger + request > timeout:
        imply("delivery.timeout.ms", str(int(linger + request)), "it must cover linger.ms and one request")


def _without_a_group(found: Values, warnings: list[str]) -> None:
    auto = found["enable.auto.commit"]
    if auto.origin == "default":
        found["enable.auto.commit"] = Value("false", "implied", "there is no group.id; with one it is true")
    elif auto.value == "true":
        warnings.append(f"{auto.source}: the Java client refuses enable.auto.commit=true unless code adds a group.id.")


def _producer_conflicts(found: Values, client: str) -> Iterator[tuple[list[str], str]]:
    idempotence, transactional = found[IDEMPOTENCE], bool(found["transactional.id"].value)
    asker = "transactional.id" if transactional and not idempotence.passed else IDEMPOTENCE
    if transactional and idempotence.value == "false":
        yield ["transactional.id", IDEMPOTENCE], "Transactions are built on idempotence."
    if idempotence.value == "true" and found["acks"].value in ("0", "1"):
        yield [asker, "acks"], "Idempotence needs acks=all."
    if idempotence.value == "true" and found["retries"].value == "0":
        yield [asker, "retries"], "Idempotence needs retries above 0."
    wanted = idempotence.value == "true" or (client == "java" and idempotence.origin == "implied")
    if wanted and (_number(found, IN_FLIGHT) or 0) > 5:
        yield [IN_FLIGHT], f"It allows at most 5, unless {IDEMPOTENCE}=false is written out."
    linger, timeout = _number(found, "linger.ms"), _number(found, "delivery.timeout.ms")
    if timeout is None:
        return
    if client == "java":
        if timeout < (linger or 0) + (_number(found, "request.timeout.ms") or 0):
            yield (
                ["delivery.timeout.ms", "request.timeout.ms"],
                "It must be at least linger.ms plus request.timeout.ms.",
            )
    elif 0 < timeout <= (linger or 0):
        yield ["delivery.timeout.ms", "linger.ms"], "It must be greater than linger.ms."
    elif transactional and timeout > (_number(found, "transaction.timeout.ms") or timeout):
        yield ["delivery.timeout.ms", "transaction.timeout.ms"], "It must not outlast the transaction."


def _consumer_conflicts(found: Values, client: str) -> Iterator[tuple[list[str], str]]:
    session = _number(found, "session.timeout.ms")
    if found["group.protocol"].value == "consumer":
        for key in ("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"):
            if found[key].origin == "file":
                yield [key, "group.protocol"], "Under that protocol the broker decides it."
    elif session is not None and client == "java":
        if (_number(found, "heartbeat.interval.ms") or 0) >= session:
            yield ["heartbeat.interval.ms", "session.timeout.ms"], "A heartbeat must come before the session ends."
    elif session is not None and (_number(found, "max.poll.interval.ms") or session) < session:
        yield ["max.poll.interval.ms", "session.timeout.ms"], "It must be at least as long as the session."


def _number(found: Values, key: str) -> float | None:
    value = found[key].value
    return None if value is None else float(value)
