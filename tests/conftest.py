import os

import pytest
from held_cluster import begin, other_home  # noqa: F401 (fixtures)

from kafka_lab.runtime import servers
from kafka_lab.supervisor import client as supervisor


@pytest.fixture(scope="session", autouse=True)
def lab_home(tmp_path_factory):
    """Each test process has a lab of its own. Downloads stay where they are."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KAFKA_LAB_HOME", str(home))
        yield home
        supervisor.down()


@pytest.fixture
def cluster():
    """A connection to this lab's cluster, which starts on first use."""
    with supervisor.connect() as connection:
        yield connection


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A developer may lack RabbitMQ or Prometheus. CI may not."""
    try:
        return (yield)
    except servers.Missing as absence:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(absence))


pytest_runtest_setup = pytest_runtest_call
