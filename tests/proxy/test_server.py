import asyncio

from kafka.protocol.metadata import MetadataRequest

from kafka_lab.proxy.kafka import KafkaConnection
from kafka_lab.proxy.server import Proxy
from kafka_lab.runtime.ports import HOST, reserve_port

CONTROLLER = 100


def test_only_the_caller_of_an_awaited_node_is_kept_until_it_listens():
    request = MetadataRequest(version=9, topics=[])
    request.with_header(correlation_id=0, client_id="test")
    frame = request.encode(header=True, framed=True)
    port, keeper = reserve_port()

    async def call():
        proxy = Proxy(lambda event: None, KafkaConnection, "password")
        proxy.awaited.add(CONTROLLER)
        _, kept = await asyncio.open_connection(HOST, proxy.listen(CONTROLLER, "CONTROLLER", port))
        kept.write(frame)
        answer, refused = await asyncio.open_connection(HOST, proxy.listen(1, "CLIENT", port))
        assert await answer.read() == b""
        callers = asyncio.Queue()
        server = await asyncio.start_server(lambda *ends: callers.put_nowait(ends), HOST, port)
        arriving, accepted = await callers.get()
        assert await arriving.readexactly(len(frame)) == frame
        for each in (kept, refused, accepted, server, *proxy.connections, *proxy.listeners.values()):
            each.close()

    with keeper:
        asyncio.run(asyncio.wait_for(call(), 30))
