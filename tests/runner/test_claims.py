"""Every claim of the catalogue, on each client that it is about."""

import pytest

from kafka_lab.runner.claims import check_claim
from kafka_lab.scenarios import library


def marks(scenario, claim, client):
    """CI plays both clients for a scenario's first claim and where the two differ, and otherwise the first."""
    both = claim is scenario.claims[0] or claim.on("librdkafka") != claim.on("java")
    return [] if both or client == claim.clients[0] else [pytest.mark.slow]


CLAIMS = [
    pytest.param(
        scenario, claim, client, id=f"{scenario.name}/{claim.name}/{client}", marks=marks(scenario, claim, client)
    )
    for scenario in library.catalogue()
    for claim in scenario.claims
    for client in claim.clients
]


@pytest.mark.full
@pytest.mark.parametrize(("scenario", "claim", "client"), CLAIMS)
def test_the_claim_holds(scenario, claim, client):
    outcome = check_claim(scenario, claim, client)
    assert outcome.held, f"{claim.says} {' '.join(outcome.problems)} The history is {outcome.history}"
