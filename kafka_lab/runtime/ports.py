"""Free ports on loopback, for the servers that the supervisor starts."""

import asyncio
import socket
import sys
from collections.abc import Callable

HOST = "127.0.0.1"


def reserve_port() -> tuple[int, socket.socket]:
    """A free port. Linux lets a node listen on it while the socket keeps it from others, also when the node is down."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind((HOST, 0))
    port = reservation.getsockname()[1]
    if sys.platform != "linux":
        reservation.close()
    return port, reservation


class Listener:
    """A port that can refuse connections for a while, as a dead server's does, and then accept them again."""

    def __init__(self, protocol: Callable[[], asyncio.Protocol]) -> None:
        self.port, self._reservation = reserve_port()
        self._protocol = protocol
        self._server: asyncio.Server | None = None

    async def accept(self) -> None:
        if self._server is None:
            self._share_port(True)
            listening = socket.create_server((HOST, self.port))
            # Given a socket and told not to start, this never yields, so no `refuse` can come in between.
            loop = asyncio.get_running_loop()
            self._server = await loop.create_server(self._protocol, sock=listening, start_serving=False)
            await self._server.start_serving()

    def refuse(self) -> None:
        """Connections that were accepted stay open."""
        self._share_port(False)
        if self._server:
            self._server.close()
            self._server = None

    def close(self) -> None:
        self.refuse()
        self._reservation.close()

    def _share_port(self, shared: bool) -> None:
        """While it is not shared, another program cannot bind it even by its number."""
        if sys.platform == "linux":
            self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, shared)
