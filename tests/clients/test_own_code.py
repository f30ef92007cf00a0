"""Which frames an app's traceback shows."""

import json
from pathlib import Path

import pytest

from kafka_lab import clients
from kafka_lab.clients.own_code import is_worker

CLIENTS = Path(clients.__file__).parent


@pytest.mark.parametrize("file", ["worker.py", "java/consumer.py", "a_new_client/adapter.py"])
def test_the_frames_of_any_client_are_left_out(file):
    assert is_worker(str(CLIENTS / file))


@pytest.mark.parametrize("file", [__file__, json.__file__, str(CLIENTS / "apps" / "commits.py")])
def test_the_frames_of_an_app_and_of_its_libraries_stay(file):
    assert not is_worker(file)
