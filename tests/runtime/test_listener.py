import asyncio
import socket

from kafka_lab.runtime.ports import HOST, Listener


def test_an_accepted_connection_sends_each_response_at_once():
    """With Nagle's algorithm, the second of two responses waits 40 ms."""

    async def no_delay():
        accepted = asyncio.get_running_loop().create_future()

        class Protocol(asyncio.Protocol):
            def connection_made(self, transport):
                accepted.set_result(
                    transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
                )
                transport.abort()

        listener = Listener(Protocol, None)
        listener.accept()
        with socket.create_connection((HOST, listener.port)):
            result = await accepted
        listener.close()
        await asyncio.sleep(0)  # Lets the transport close its socket.
        return result

    assert asyncio.run(no_delay())
