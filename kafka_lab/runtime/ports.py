"""Ports on loopback for the supervisor and the servers that it starts, which other users can neither use nor take."""

import asyncio
import socket
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

from kafka_lab.runtime import owners
from kafka_lab.runtime.owners import HOST as HOST

NOT_YOURS = "This kafka-lab belongs to another user. `kafka-lab status` shows the addresses of your own."
_MOST_WAITING = 512
_MOST_REFUSED = 16
"""So many are told why at a time, on each port. More could use up the supervisor's file descriptors."""
_REFUSED_FOR_S = 1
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
        """`protocol` never hears of another user's connection, unless there is no `refusal`."""
        # Linux shares such a port only among the sockets of one user.
        self.port, self.reservation = reserve_port(socket.SO_REUSEPORT)
        self._protocol, self._refusal = protocol, refusal
        self._loop = asyncio.get_running_loop()
        self._listening: socket.socket | None = None
        self._accepted: deque[tuple[Callable[[], asyncio.Protocol], socket.socket]] = deque()
        self._refused: list[socket.socket] = []
        self._handing_over: asyncio.Task[None] | None = None

    def accept(self) -> None:
        if self._listening is None:
            self._listening = socket.create_server((HOST, self.port), reuse_port=sys.platform == "linux")
            self._listening.setblocking(False)
            self._loop.add_reader(self._listening, self._take_connections, self._listening)

    def refuse(self) -> None:
        """Connections that were accepted stay open."""
        if self._listening:
            self._loop.remove_reader(self._listening)
            self._listening.close()
            self._listening = None

    def close(self) -> None:
        self.refuse()
        self.reservation.close()

    def _take_connections(self, listening: socket.socket) -> None:
        """A caller may send and close at once, and the kernel then soon forgets its user. So all else has to wait."""
        with suppress(OSError):  # No more are waiting.
            for _ in range(_MOST_WAITING - len(self._accepted)):
                self._sort(listening.accept()[0])
        if not self._handing_over or self._handing_over.done():
            self._handing_over = self._loop.create_task(self._hand_over())

    def _sort(self, accepted: socket.socket) -> None:
        if not self._refusal or owners.admits(accepted):
            self._accepted.append((self._protocol, accepted))
            return
        self._refused = [each for each in self._refused if each.fileno() >= 0]
        if len(self._refused) < _MOST_REFUSED:
            self._refused.append(accepted)
            self._accepted.append((partial(_Refused, self._refusal), accepted))
        else:
            accepted.close()

    async def _hand_over(self) -> None:
        """One at a time, so that a burst of connections does not keep the next ones from being looked up."""
        while self._accepted:
            with suppress(OSError):  # The caller has gone.
                protocol, accepted = self._accepted.popleft()
                # Otherwise the second of two responses waits 40 ms for the acknowledgement of the first.
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                await self._loop.connect_accepted_socket(protocol, accepted)


class _Refused(asyncio.Protocol):
    def __init__(self, refusal: Refusal) -> None:
        self._refusal, self._answered = refusal, False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        asyncio.get_running_loop().call_later(_REFUSED_FOR_S, self._transport.abort)

    def data_received(self, data: bytes) -> None:
        if not self._answered:
            self._answered = True
            self._transport.write(self._refusal(data))
