"""The `kafka_cluster` fixture.

pytest loads this module in every test run of the environment, so it imports the lab only once a test asks for it.
Cleaning up is the supervisor's work: it begins when this process's connections close, which even SIGKILL brings about.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from kafka_lab.api.cluster import Cluster
    from kafka_lab.supervisor.client import SupervisorClient

_HOLD: "pytest.StashKey[SupervisorClient]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("kafka-lab").addoption(
        "--kafka-lab-release", metavar="4.4|3.9", help="The release of Kafka that the kafka_cluster fixture runs."
    )


@pytest.fixture(scope="session")
def _kafka_lab_connections() -> Iterator[ExitStack]:
    """Holds the connection that keeps a cluster up from one test to the next."""
    from kafka_lab.errors import LabError
    from kafka_lab.supervisor import client as supervisor

    with ExitStack() as connections:
        yield connections
    with suppress(LabError):
        supervisor.status()  # A supervisor that is stopping answers no more, so this returns when it has gone.


@pytest.fixture
def kafka_cluster(request: pytest.FixtureRequest, _kafka_lab_connections: ExitStack) -> Iterator["Cluster"]:
    """A healed `kafka_lab.Cluster` that this test has to itself. Its faults, topics and groups end with the test."""
    from kafka_lab.api.cluster import Cluster
    from kafka_lab.errors import LabError
    from kafka_lab.supervisor import client as supervisor
    from kafka_lab.supervisor import protocol

    release = request.config.getoption("--kafka-lab-release")
    with ExitStack() as turn:
        try:
            with _kafka_lab_connections.pop_all():  # The last test may have stopped the cluster that these lead to.
                _kafka_lab_connections.enter_context(supervisor.connect(kafka=release, temporary=True))
            hold = turn.enter_context(supervisor.connect(kafka=release, temporary=True))
            hold.call(protocol.HoldCluster(request.node.nodeid[:200], test=True))
        except LabError as error:
            raise pytest.fail.Exception(f"kafka_cluster: {error}", pytrace=False) from None
        request.node.stash[_HOLD] = hold
        yield Cluster(kafka=hold.release.name)
        with suppress(supervisor.ConnectionLost):  # The test has stopped the cluster.
            hold.call(protocol.EndTest())


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    """Heals before any fixture is torn down, since closing a client can wait for a broker."""
    if hold := item.stash.get(_HOLD, None):
        from kafka_lab.errors import LabError
        from kafka_lab.supervisor import protocol

        with suppress(LabError):  # The fixture's own teardown meets the same, and reports it.
            hold.call(protocol.HealAll(wait=False))
