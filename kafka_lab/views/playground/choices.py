"""Where the switches stand: all that is needed to plan the next run."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.settings import SETTINGS
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.values import clean, clean_client

CLIENT = "client"
"""The one switch that is not a setting."""


def switch_values(setup: Setup) -> dict[str, str]:
    """Every setting in force, and the client."""
    return setup.effective | {CLIENT: setup.client}


@dataclass(frozen=True)
class Choices:
    scenario: Scenario
    settings: dict[str, str]
    client: str
    claim: str | None = None
    producer_app: Callable[..., object] | None = None
    consumer_app: Callable[..., object] | None = None

    def plan(self) -> Plan:
        """Raises BadInput for a combination that the client would refuse."""
        return make_plan(
            self.scenario,
            settings=self.settings,
            client=self.client,
            claim=self.claim,
            producer_app=self.producer_app,
            consumer_app=self.consumer_app,
        )

    def flipped(self, key: str, value: str) -> "Choices":
        """On the other client, the settings that it lacks are left behind."""
        if key != CLIENT:
            return replace(self, settings=self.settings | clean({key: value}))
        client = clean_client(value)
        kept = {key: value for key, value in self.settings.items() if SETTINGS[key].default(client) is not None}
        return replace(self, settings=kept, client=client)
