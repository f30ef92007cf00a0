"""The kinds of broker that a run can use, and the nodes of each. No other code names a broker's modules."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal


@dataclass(frozen=True)
class ClusterSpec:
    brokers: tuple[int, ...]
    controller: int | None = None
    release: str = ""
    """Such as `4.4.0`. Empty where it is not known."""

    @property
    def nodes(self) -> tuple[int, ...]:
        return self.brokers if self.controller is None else (*self.brokers, self.controller)

    def name_of(self, node: int) -> str:
        return "the controller" if node == self.controller else f"broker {node}"


@dataclass(frozen=True)
class Broker:
    name: str
    title: str
    destination: str
    """Its word for what a producer sends to."""
    cluster: ClusterSpec
    program: str | None
    """What has to be installed for it, if anything."""

    # Each of these names a class, so that a process imports only the layers and the brokers that it uses.
    rules: str
    """A `scenarios.setup.BrokerRules`."""
    server: str
    """A `brokers.server.BrokerServer`."""
    driver: str
    """A `runner.driver.BrokerDriver`."""
    storage: str
    """A `ledger.fates.Storage`."""
    explainer: str
    """An `explain.explainer.Explainer`."""

    def load(self, part: Literal["rules", "server", "driver", "storage", "explainer"]) -> Any:
        return resolve_name(getattr(self, part))


KAFKA = Broker(
    name="kafka",
    title="Kafka",
    destination="topic",
    cluster=ClusterSpec(brokers=(1, 2, 3), controller=100),
    program=None,
    rules="kafka_lab.scenarios.kafka:KafkaRules",
    server="kafka_lab.brokers.kafka.server:KafkaServer",
    driver="kafka_lab.runner.kafka:KafkaDriver",
    storage="kafka_lab.ledger.kafka:Logs",
    explainer="kafka_lab.explain.kafka:KafkaExplainer",
)
_RABBITMQ = Broker(
    name="rabbitmq",
    title="RabbitMQ",
    destination="queue",
    cluster=ClusterSpec(brokers=(1,)),
    program="rabbitmq-server",
    rules="kafka_lab.scenarios.rabbitmq:RabbitMQRules",
    server="kafka_lab.brokers.rabbitmq.server:RabbitMQServer",
    driver="kafka_lab.runner.rabbitmq:RabbitMQDriver",
    storage="kafka_lab.ledger.rabbitmq:Queue",
    explainer="kafka_lab.explain.rabbitmq:RabbitMQExplainer",
)
BROKERS = {broker.name: broker for broker in (KAFKA, _RABBITMQ)}
