"""The keys that the real clients and the broker have. `scripts/ask_clients.py` gets them from those programs."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from kafka_lab.clients.registry import KAFKA_CLIENTS, PROFILES
from kafka_lab.scenarios.settings import SETTINGS

_KEYS = json.loads(Path(__file__).with_name("keys.json").read_bytes())
CHECKED_CLIENTS = tuple(client for client in KAFKA_CLIENTS if client in _KEYS)
TOPIC_KEYS = frozenset(_KEYS["topic"])
BROKER_KEYS = frozenset(_KEYS["broker"])
CLIENT_KEYS = frozenset(key for client in CHECKED_CLIENTS for keys in _KEYS[client].values() for key in keys)

_ONLY_IN_RUNS = (
    "consumer.group.instance.id",
    "topic.message.timestamp.type",
    "topic.message.timestamp.before.max.ms",
)
READ_SETTINGS = {key: each for key, each in SETTINGS.items() if key not in _ONLY_IN_RUNS}
"""The lab's settings, without those that no finding depends on."""
ALIASES = {
    alias: SETTINGS[key].name for each in PROFILES.values() for key, names in each.aliases.items() for alias in names
}
"""The clients' own spellings of the settings that the check reads."""
READ_KEYS = frozenset(ALIASES) | {
    each.name for each in READ_SETTINGS.values() if each.section in ("producer", "consumer") and each.on_kafka
}
"""The clients' keys whose values the check looks at."""
DECISIVE_KEYS = (
    "acks",
    "enable.idempotence",
    "enable.auto.commit",
    "enable.auto.offset.store",
    "auto.offset.reset",
    "isolation.level",
    "min.insync.replicas",
    "unclean.leader.election.enable",
)
"""Keys that decide about loss, and that nothing but Kafka has."""
FAILURE_STRATEGY, ACK_MODE = "failure-strategy", "ack-mode"
OPTIONS = {
    FAILURE_STRATEGY: ("ignore", "dead-letter-queue", "delayed-retry-topic"),
    ACK_MODE: ("record", "batch", "time", "count", "count_time", "manual", "manual_immediate"),
}
"""Settings of Quarkus and of Spring that choose the consumer's loop in a run, each with its values."""
OTHER_BROKERS = re.compile(r"(?i)rabbit|amqp|pulsar|mqtt|kinesis|pubsub|solace|rocketmq|servicebus|eventhub|sqs|jms")
_MEANT = {
    "ack": "acks",
    "requiredacks": "acks",
    "retry": "retries",
    "maxretries": "retries",
    "idempotence": "enable.idempotence",
    "idempotent": "enable.idempotence",
    "autocommit": "enable.auto.commit",
    "autocommitenable": "enable.auto.commit",
    "autocommitenabled": "enable.auto.commit",
    "offsetreset": "auto.offset.reset",
    "minisr": "min.insync.replicas",
    "messagemaxretentionms": "retention.ms",
    "flushmessagesflushms": "flush.messages",
    "transactionidprefix": "transactional.id",
}
_FRAMEWORK_WORDS = (
    "spring kafka cloud stream binder bindings configuration properties mp messaging incoming outgoing connector "
    "smallrye quarkus cfg app prod dev test listener template mode ack required idempotent enabled isr prefix spec "
    "config services environment custom my service settings strategy failure offsets attempts sync async dlq dead "
    "letter semantics guarantee function definition java opts replicas autocommit"
)


def keys_of(client: str, role: str) -> dict[str, Any]:
    """For a setting that the check reads, the value has its `type` and what it `takes`."""
    keys: dict[str, Any] = _KEYS[client][role]
    return keys


def clients_with(key: str) -> list[str]:
    return [client for client in CHECKED_CLIENTS if any(key in keys for keys in _KEYS[client].values())]


def only_for(key: str) -> str | None:
    """`producer` or `consumer`, if the other has no use for the key."""
    roles = [role for role in ("producer", "consumer") if any(key in _KEYS[client][role] for client in CHECKED_CLIENTS)]
    return roles[0] if len(roles) == 1 else None


def is_distinctive(key: str) -> bool:
    """A database or a web server has `retries` and `batch.size` too."""
    common = ("batch.size", "client.id", "group.id", "compression.type", "compression.level", "log.queue")
    return key == "acks" or (key in CLIENT_KEYS and "." in key and key not in common and not key.startswith("ssl."))


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", name)]


def normalized(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def meant(name: str, known: Iterable[str]) -> str | None:
    """The known key that `name` is a slip for. It errs on the side of None, since apps have keys of their own."""
    return _meant(normalized(name), frozenset(known)) if len(name) < 80 else None


@lru_cache(maxsize=1000)
def _meant(name: str, known: frozenset[str]) -> str | None:
    spellings = {normalized(key): key for key in known}
    spellings |= {normalized(alias): key for alias, key in ALIASES.items() if key in known}
    spellings = {slip: key for slip, key in _MEANT.items() if key in known} | spellings
    close = get_close_matches(name, spellings, n=1, cutoff=0.87)
    return spellings[close[0]] if close else None


def masked(name: str) -> str:
    """A key, fit to be shown. A stray line can make a key of a password, so only Kafka's own words are repeated."""
    if len(name) > 150 or not re.fullmatch(r"""[\w.%\[\]"-]+""", name):
        return "a key"
    shown = re.sub(r"[^\W_]+", lambda word: word[0] if _is_known(word[0]) else "*", name)
    return shown if re.search(r"[^\W_]", shown) else "a key"


@lru_cache(maxsize=1000)
def _is_known(word: str) -> bool:
    parts = words(word)
    return "".join(parts) == word.lower() and all(
        part in _words() or (part.isalpha() and get_close_matches(part, _words(), n=1, cutoff=0.8)) for part in parts
    )


@cache
def _words() -> frozenset[str]:
    keys = CLIENT_KEYS | TOPIC_KEYS | BROKER_KEYS
    known = {word for key in keys for word in (*words(key), normalized(key))} | set(_FRAMEWORK_WORDS.split())
    return frozenset(known - {"password", "secret"})
