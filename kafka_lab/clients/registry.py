"""The clients that a worker can run on."""

from kafka_lab.clients.profiles.java import Java
from kafka_lab.clients.profiles.librdkafka import Librdkafka
from kafka_lab.clients.profiles.pika import Pika
from kafka_lab.clients.profiles.profile import ClientProfile

PROFILES: dict[str, ClientProfile] = {profile.name: profile for profile in (Librdkafka(), Java(), Pika())}


def clients_of(broker: str) -> tuple[str, ...]:
    """The default comes first."""
    return tuple(name for name, profile in PROFILES.items() if profile.broker == broker)


KAFKA_CLIENTS = clients_of("kafka")
