import asyncio
import socket
import sys

import pytest

from kafka_lab.runtime.ports import HOST, Listener


class Greeter(asyncio.Protocol):
    def connection_made(self, transport):
        transport.write(b"hello")
        transport.close()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps a port that refuses.")
def test_a_port_that_refuses_is_kept_from_others_and_accepts_again():
    async def play():
        listener = Listener(Greeter, lambda data: b"")
        for _ in range(3):
            listener.accept()
            listener.accept()
            reader, writer = await asyncio.open_connection(HOST, listener.port)
            assert await reader.read() == b"hello"
            writer.close()
            listener.refuse()
            with pytest.raises(ConnectionRefusedError):
                await asyncio.open_connection(HOST, listener.port)
            with pytest.raises(OSError, match="in use"):
                socket.create_server((HOST, listener.port))
        listener.close()

    asyncio.run(asyncio.wait_for(play(), 30))
