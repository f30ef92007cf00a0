"""What a scenario may do on one kind of broker."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from kafka_lab.clients.profiles.profile import ClientConfig, ClientProfile, Conflict
from kafka_lab.history.brokers import BROKERS
from kafka_lab.scenarios.steps import Step


class BrokerRules(ABC):
    page: str
    """The page of the docs that lists its settings and steps."""
    has_free_play = False

    def lab_settings(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """What the lab sets for every client of this broker, unless the user has chosen it."""
        return {}

    def client_conflicts(self, profile: ClientProfile, config: ClientConfig) -> Iterator[Conflict]:
        return profile.conflicts(config)

    @abstractmethod
    def complete(self, config: ClientConfig, own_apps: Mapping[str, str]) -> None:
        """Picks the apps that the settings call for. Raises BadInput for what the broker or an app cannot do."""

    @abstractmethod
    def check_step(self, step: Step) -> None:
        """Raises BadInput for one that has no meaning on this broker."""


def rules_of(broker: str) -> BrokerRules:
    rules: BrokerRules = BROKERS[broker].load("rules")()
    return rules
