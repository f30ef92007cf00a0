"""What a key's name says about an entry that no reader took."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import Role

_ONLY_KAFKA = {known.normalized(key): key for key in known.DECISIVE_KEYS if key != "isolation.level"}
_ONLY_KAFKA["minisr"] = "min.insync.replicas"
_ALSO_ELSEWHERE = {
    **dict.fromkeys(("ack", "acknowledgement", "acknowledgements", "acknowledgment", "acknowledgments"), "acks"),
    **dict.fromkeys(("idempotence", "idempotent", "idempotency"), "enable.idempotence"),
    **dict.fromkeys(("autocommit", "autocommitenable", "autocommitenabled"), "enable.auto.commit"),
    **dict.fromkeys(("offsetreset", "offsetresetconfig", "offsetresetstrategy"), "auto.offset.reset"),
    **dict.fromkeys(("replicationfactor", "replication"), "replication.factor"),
    "isolationlevel": "isolation.level",
}
_NOT_A_CLIENT = {"admin", "async", "dlq", "letter", "datasource", "hikari", "jdbc", "solr", "redis", "mongodb", "nats"}
_CONTEXT = {"kafka", "producer", "producers", "consumer", "consumers", "topic", "topics", "messaging", "binder"}
_INTERNAL = {"offsets", "transaction", "storage", "confluent", "license", "metrics", "reporter", "coordinator"}
_INTERNAL |= {"monitoring", "kafkastore", "ksql", "balancer", "telemetry"}
"""Words that put a replication factor on one of Kafka's own topics."""
_OTHER_SYSTEMS = {"logging", "log", "logger", "management", "devservices", "eureka", "rabbit", "rabbitmq", "springdoc"}
_OTHER_SYSTEMS |= {"ssl", "sasl", "security", "jaas", "registry", "schema", "admin", "health", "zookeeper", "json"}
_OTHER_SYSTEMS |= {"otel", "tracing", "serilog", "ui", "opts", "jmx", "oauth", "truststore", "keystore", "avro"}
_ABOUT_DELIVERY = re.compile(
    r"ack|commit|offset|retr|attempt|idempot|replica|isr|transaction|isolat|guarantee|semantic|flush|a?sync|fail|error"
    r"|strateg|deliver|unclean"
)
_NAMES = {"topic", "topics", "name", "names", "id", "group", "url", "uri", "server", "servers", "host", "hosts", "port"}
_NAMES |= {"broker", "brokers", "address", "addresses", "bootstrap", "endpoint", "destination", "cluster", "prefix"}
_NAMES |= {"user", "username", "password", "pwd", "secret", "key", "token", "serializer", "deserializer", "version"}
_TUNING = {"concurrency", "partition", "partitions", "threads", "content", "header", "headers", "enabled", "encoding"}
_TUNING |= {"decoding", "timeout", "interval", "size", "bytes", "wait", "compression", "retention", "serde", "image"}
_TUNING |= {"observation", "startup", "reader", "connection", "protocol", "mechanism", "cleanup", "batch", "type"}
_TUNING |= {"merge", "broadcast", "throttled", "pattern", "shutdown", "subject", "schemas", "debug", "events"}
_KEYS = {known.normalized(key): key for key in known.CLIENT_KEYS | known.TOPIC_KEYS | known.BROKER_KEYS if "." in key}


def role_of(key: str) -> Role:
    return "producer" if known.only_for(key) == "producer" else "consumer" if known.only_for(key) else "topic"


def setting_named(name: str, about_kafka: bool = False) -> str | None:
    """The setting that decides about loss, and that a name such as `app.kafka.offsetReset` ends in."""
    words = known.words(name[-200:])
    if words[-1:] == ["config"]:  # As in Java's ACKS_CONFIG.
        words = words[:-1]
    spellings = _ONLY_KAFKA | (_ALSO_ELSEWHERE if about_kafka or _CONTEXT & set(words) else {})
    if {"topic", "topics"} & set(words):
        spellings |= {"replicas": "replication.factor"}
    if "producer" in words:
        spellings |= {"retries": "retries"}
    key = _ending_of(words, spellings)
    if key is None or _NOT_A_CLIENT & set(words) or ("kafka" not in words and known.OTHER_BROKERS.search(name)):
        return None
    if words[-1] == "ack" and "consumer" in words:
        return None
    return None if role_of(key) == "topic" and _INTERNAL & set(words) else key


def is_irrelevant(name: str) -> bool:
    """It is not about Kafka, or it is an address, a name, a credential or a matter of speed."""
    return _is_irrelevant(tuple(word for word in known.words(name[-200:]) if not word.isdigit()))


def _ending_of(words: Sequence[str], keys: Mapping[str, str]) -> str | None:
    """The key that the longest run of last words spells."""
    return next((keys[rest] for cut in range(len(words)) if (rest := "".join(words[cut:])) in keys), None)


@lru_cache(maxsize=1000)
def _is_irrelevant(words: tuple[str, ...]) -> bool:
    if not (_CONTEXT & set(words) or words[:3] == ("spring", "cloud", "stream")) or _OTHER_SYSTEMS & set(words):
        return True
    if key := _ending_of(words, _KEYS):
        return key not in ("transactional.id", "delivery.timeout.ms", "message.timeout.ms")
    if words[-1] in _NAMES or _INTERNAL - {"transaction"} & set(words):
        return True
    is_named_topic = bool({"topic", "topics"} & set(words[:-1])) and not words[-1].startswith("replica")
    if any(_ABOUT_DELIVERY.match(word) for word in words[-3:]) and not is_named_topic:
        return False
    return bool((_NAMES | _TUNING) & set(words))
