"""Ports on loopback for the supervisor and the servers that it starts, which other users can neither use nor take."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from kafka_lab.runtime import owners
from kafka_lab.runtime.owners import HOST as HOST

NOT_YOURS = "This kafka-lab belongs to another user. `kafka-lab status` shows the addresses of your own."
_REFUSED_FOR_S = 2
"""How long a refused caller has to ask, and to read the answer."""

Refusal = Callable[[bytes], bytes]
"""What another user is told, given the first bytes that they sent."""


def reserve_port(sharing: int = socket.SO_REUSEADDR) -> tuple[int, socket.socket]:
    """A free port. Linux lets a server listen on it while the socket keeps it from being handed out again."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, sharing, 1)
    reservation.bind((HOST, 0))
    port = reservation.getsockname()[1]
    if sys.platform != "linux":
        reservation.close()
    return port, reservation


class ServerPort:
    """The port of a server in another process. While that server starts, any user can take it, so use `connect`."""

    def __init__(self) -> None:
        self.number, self._reservation = reserve_port()

    def lock(self) -> None:
        """Nobody can begin to listen on it. A server that already does is not disturbed."""
        self._share(False)

    def unlock(self) -> None:
        self._share(True)

    def close(self) -> None:
        self._reservation.close()

    def _share(self, shared: bool) -> None:
        if owners.are_checked():
            self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, shared)


async def connect(port: int) -> socket.socket:
    """A connection that a secret may be sent on: one socket of ours listened both before and after it was made."""
    if not (listener := owners.listener(port)):
        raise ConnectionRefusedError(f"No server of this lab listens on port {port}.")
    line = socket.socket(proto=socket.IPPROTO_TCP)  # Only then does asyncio turn Nagle's algorithm off.
    try:
        line.setblocking(False)
        await asyncio.get_running_loop().sock_connect(line, (HOST, port))
        if owners.listener(port) != listener:
            raise ConnectionRefusedError(f"The server on port {port} has ended.")
    except BaseException:
        line.close()
        raise
    return line


class Listener:
    """A port that can refuse connections for a while, as a dead server's does, and then accept them again."""

    def __init__(self, protocol: Callable[[], asyncio.Protocol], refusal: Refusal | None) -> None:
        """Without a `refusal`, other users are let in too."""
        # Linux shares such a port only among the sockets of one user.
        self.port, self.reservation = reserve_port(socket.SO_REUSEPORT)
        self._protocol = (lambda: _Gate(protocol, refusal)) if refusal else protocol
        self._server: asyncio.Server | None = None

    async def accept(self) -> None:
        if self._server is None:
            listening = socket.create_server((HOST, self.port), reuse_port=sys.platform == "linux")
            # Given a socket and told not to start, this never yields, so no `refuse` can come in between.
            loop = asyncio.get_running_loop()
            self._server = await loop.create_server(self._protocol, sock=listening, start_serving=False)
            await self._server.start_serving()

    def refuse(self) -> None:
        """Connections that were accepted stay open."""
        if self._server:
            self._server.close()
            self._server = None

    def close(self) -> None:
        self.refuse()
        self.reservation.close()


class _Gate(asyncio.Protocol):
    """Hands the owner's connection to the real protocol, which never hears of anybody else's."""

    def __init__(self, protocol: Callable[[], asyncio.Protocol], refusal: Refusal) -> None:
        self._protocol, self._refusal = protocol, refusal
        self._answered = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if owners.admits(transport.get_extra_info("socket")):
            transport.set_protocol(protocol := self._protocol())
            protocol.connection_made(transport)
        else:
            asyncio.get_running_loop().call_later(_REFUSED_FOR_S, self._transport.abort)

    def data_received(self, data: bytes) -> None:
        if not self._answered:
            self._answered = True
            self._transport.write(self._refusal(data))
            with suppress(OSError):  # The caller has gone.
                self._transport.write_eof()
