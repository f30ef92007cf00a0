"""Short names for settings and their values, as the switches and the split counts spell them."""

from collections.abc import Mapping, Sequence

from kafka_lab.scenarios.settings import INT, LONG, SETTINGS

_NAMES = {
    "producer.enable.idempotence": "idempotence",
    "producer.max.in.flight.requests.per.connection": "max.in.flight",
    "consumer.enable.auto.commit": "auto-commit",
    "consumer.enable.auto.offset.store": "auto-store",
    "consumer.partition.assignment.strategy": "assignment",
    "consumer.auto.ack": "auto-ack",
    "topic.min.insync.replicas": "min ISR",
    "topic.unclean.leader.election.enable": "unclean election",
    "cluster.eligible.leader.replicas": "eligible leader replicas",
}
_VALUES = {"true": "on", "false": "off", str(INT): "∞", str(LONG): "∞", "": "none"}


def name_of(key: str) -> str:
    return _NAMES.get(key) or key.partition(".")[2] or key


def value_of(value: str) -> str:
    return _VALUES.get(value, value)


def differences(setups: Sequence[Mapping[str, str]]) -> list[str]:
    """For each of several effective settings, each with its `client`, what sets it apart: `acks=1`, `acks=all`."""
    mixed = len({setup.get("client") for setup in setups}) > 1

    def chosen(key: str, setup: Mapping[str, str]) -> str | None:
        """Across clients, a default is no difference: naming the client says it."""
        defaults = SETTINGS[key].kafka_defaults if key in SETTINGS else set()
        return None if mixed and len(defaults) > 1 and setup.get(key) in defaults else setup.get(key)

    keys = dict.fromkeys(key for setup in setups for key in setup if key != "client")
    varied = [key for key in keys if len({chosen(key, setup) for setup in setups}) > 1]
    for key, follows in (
        ("app.consumer", "consumer.enable.auto.commit"),
        ("app.consumer", "consumer.enable.auto.offset.store"),
        ("app.consumer", "consumer.auto.ack"),
        ("app.producer", "producer.confirm"),
        ("producer.max.in.flight.requests.per.connection", "producer.enable.idempotence"),
    ):
        if key in varied and follows in varied and _go_together(key, follows, setups):
            varied.remove(key)

    def label(setup: Mapping[str, str]) -> str:
        parts = [f"{name_of(key)}={value_of(setup[key])}" for key in varied if key in setup]
        return ", ".join([setup.get("client", ""), *parts] if mixed else parts)

    return [label(setup) for setup in setups]


def _go_together(key: str, other: str, setups: Sequence[Mapping[str, str]]) -> bool:
    """The value of `other` tells that of `key`."""
    return len({(setup.get(key), setup.get(other)) for setup in setups}) == len({each.get(other) for each in setups})
