"""Whose a socket is, with sockets that real users made. A socket belongs to the effective user who made it."""

import asyncio
import os
import socket
import struct
from contextlib import contextmanager, suppress

import needs
import pytest
from users import OWNER, STRANGER

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import owners, ports
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.waiting import NotYet, wait_until

ROOT = 0


@contextmanager
def acting_as(user):
    needs.root()
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(ROOT)


def socket_of(user, family=socket.AF_INET):
    with acting_as(user):
        return socket.socket(family)


@contextmanager
def call_from(user, family=socket.AF_INET):
    with socket.create_server((HOST, 0)) as server, socket_of(user, family) as caller:
        caller.connect((HOST if family == socket.AF_INET else f"::ffff:{HOST}", server.getsockname()[1]))
        with server.accept()[0] as accepted:
            yield caller, accepted


def admits(owner, accepted):
    with acting_as(owner):
        return owners.admits(accepted)


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
@pytest.mark.parametrize(
    ("owner", "user", "admitted"),
    [(OWNER, OWNER, True), (OWNER, ROOT, True), (OWNER, STRANGER, False), (ROOT, STRANGER, False)],
)
def test_only_the_owner_and_root_are_admitted(owner, user, admitted, family):
    with call_from(user, family) as (caller, accepted):
        assert admits(owner, accepted) == admitted
        caller.shutdown(socket.SHUT_WR)
        assert admits(owner, accepted) == admitted


@pytest.mark.parametrize("owner", [OWNER, ROOT])
def test_a_closed_socket_does_not_pass_for_root_s(owner):
    with call_from(STRANGER) as (caller, accepted):
        ends = caller.getsockname(), caller.getpeername()
        caller.close()
        assert not admits(owner, accepted)
        wait_until("the kernel to forget its user", lambda: owners._find(*ends).uid == ROOT or NotYet("it has not"))
        assert not admits(owner, accepted)


@pytest.mark.parametrize("owner", [OWNER, ROOT])
def test_the_owner_s_closed_socket_is_admitted_while_the_kernel_knows_its_user(owner):
    with call_from(owner) as (caller, accepted):
        caller.setblocking(False)
        with suppress(BlockingIOError):
            while True:  # With data left to send, its end is not acknowledged.
                caller.send(bytes(1 << 16))
        caller.close()
        assert admits(owner, accepted) == owners._closing_sockets_have_owners()


def test_a_reset_connection_does_not_pass_for_a_later_one_from_the_same_port():
    with socket.create_server((HOST, 0)) as server, socket_of(OWNER) as later:
        with socket_of(STRANGER) as caller:
            caller.bind((HOST, 0))  # A port that no other connection has.
            caller.connect(server.getsockname())
            accepted, address = server.accept()
            caller.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        later.bind(address)
        later.connect(server.getsockname())
        with accepted:
            assert not admits(OWNER, accepted)


def test_no_connection_is_made_to_another_user_who_took_a_server_s_port():
    port = ports.ServerPort()
    with socket_of(STRANGER) as squatter:
        squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        squatter.bind((HOST, port.number))
        squatter.listen()
        squatter.setblocking(False)
        with pytest.raises(ConnectionRefusedError, match="No server of this lab"):
            asyncio.run(ports.connect(port.number))
        with pytest.raises(BlockingIOError):
            squatter.accept()
    port.close()


def test_a_kernel_that_cannot_tell_admits_nobody_until_the_user_says_so(monkeypatch):
    monkeypatch.setattr(owners, "_NETLINK_SOCK_DIAG", 31)  # No kernel has this protocol.
    with call_from(ROOT) as (_, accepted):
        assert not owners.admits(accepted)
        with pytest.raises(LabError, match="set KAFKA_LAB_ANY_USER=1"):
            owners.check_kernel()
        monkeypatch.setenv("KAFKA_LAB_ANY_USER", "yes")
        assert not owners.admits(accepted)
        with pytest.raises(BadInput, match="must be 1 or 0, not yes"):
            owners.check_kernel()
        monkeypatch.setenv("KAFKA_LAB_ANY_USER", "1")
        owners.check_kernel()
        assert owners.admits(accepted)
