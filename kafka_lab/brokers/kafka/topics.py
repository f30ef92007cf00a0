"""Who leads a partition, asked as a learner's own client would ask: through the brokers' public addresses."""

from collections.abc import Mapping

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from kafka_lab.errors import BadInput, LabError, did_you_mean

_TIMEOUT_S = 30


def leader(servers: Mapping[int, str], name: str, partition: int) -> int | None:
    """`servers` has only the brokers that are up, since one that is frozen would keep the caller waiting."""
    if not servers:
        return None
    admin = AdminClient({"bootstrap.servers": ",".join(servers.values()), "log_level": 0})
    try:
        topics = admin.list_topics(timeout=_TIMEOUT_S).topics  # All of them: asking for one by name can create it.
    except KafkaException as exception:
        raise LabError(f"No broker answers: {exception.args[0].str()}. Heal the cluster first.") from None
    if name not in topics:
        raise BadInput(f"There is no topic {name!r}.{did_you_mean(str(name), topics)}")
    if partition not in topics[name].partitions:
        raise BadInput(f"{name} has no partition {partition!r}: it has {len(topics[name].partitions)}, from 0.")
    broker: int = topics[name].partitions[partition].leader
    return broker if broker in servers else None
