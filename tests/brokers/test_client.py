import asyncio
import socket

import pytest
from kafka.protocol.metadata import MetadataRequest

from kafka_lab.brokers.kafka.client import BrokerClient, Unreachable
from kafka_lab.history.brokers import KAFKA


def test_no_connection_piles_up_at_a_frozen_node():
    """The kernel takes connections for a frozen process until its backlog is full, and then lets them hang."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = BrokerClient(KAFKA.cluster, {1: listener.getsockname()[1]}, "password")
        client.expect_answers(1, False)
        with pytest.raises(Unreachable):
            asyncio.run(client.ask(1, MetadataRequest(version=9, topics=[])))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
