"""What the supervisor and its callers agree on. No cluster is needed."""

import json
import zlib
from dataclasses import fields

import pytest

from kafka_lab.brokers.server import RunResources
from kafka_lab.errors import LabError
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.runtime.waiting import NotYet
from kafka_lab.supervisor import protocol
from kafka_lab.supervisor.address import VERSION, Address
from kafka_lab.supervisor.client import SupervisorClient


def test_every_request_is_in_the_union_that_the_supervisor_handles():
    assert set(protocol.Request.__subclasses__()) == set(protocol.REQUESTS.values())


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        (protocol.Begin("run", {}), RunResources("127.0.0.1:1", ClusterSpec((1, 2), 9, "4.4.0"), {"main": "a"}, {})),
        (protocol.InSync(), NotYet("broker 1 is frozen")),
        (protocol.InSync(), True),
    ],
)
def test_a_reply_has_its_type_again_after_json(asked, reply):
    assert asked.read_reply(json.loads(json.dumps(reply, default=vars))) == reply


def test_the_version_changes_with_the_requests():
    """If this fails, write the new checksum into `address.VERSION`."""
    requests = {name: [each.name for each in fields(kind)] for name, kind in protocol.REQUESTS.items()}
    assert zlib.crc32(repr(requests).encode()) == VERSION


def test_a_supervisor_of_another_version_is_not_called():
    with pytest.raises(LabError, match=r"Another version of kafka-lab .* `kafka-lab down`"):
        SupervisorClient(Address(port=0, token="", pid=0))
