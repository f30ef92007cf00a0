"""The supervisor's own requests. They go straight to the node that it chooses, past the proxy and its faults."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from kafka.protocol.api_header import ResponseClassRegistry

from kafka_lab.errors import LabError
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.proxy import kafka_access
from kafka_lab.runtime.ports import connect

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Unreachable(LabError):
    pass


class BrokerClient:
    """A node answers one request at a time on a connection, so each request in flight has one to itself."""

    def __init__(self, spec: ClusterSpec, ports: Mapping[int, int], password: str) -> None:
        self._spec, self._ports = spec, ports
        self._sign_in = kafka_access.sign_in(password)
        self._idle: dict[int, list[Connection]] = defaultdict(list)
        self._open: dict[int, set[asyncio.StreamWriter]] = defaultdict(set)
        self._silent: set[int] = set()

    def expect_answers(self, node: int, expected: bool) -> None:
        """Requests to a frozen or dead node fail at once, also those that have been asked."""
        if expected:
            self._silent.discard(node)
            return
        self._silent.add(node)
        self._idle[node].clear()
        for writer in self._open.pop(node, ()):
            writer.transport.abort()

    async def ask(self, node: int, request: Any, timeout: float = 10) -> Any:
        request.with_header(correlation_id=0, client_id="kafka-lab")
        try:
            async with asyncio.timeout(timeout):
                answer = await self._exchange(node, request.encode(header=True, framed=True))
        except (OSError, EOFError) as error:
            raise Unreachable(f"{self._spec.name_of(node)} does not answer") from error
        return ResponseClassRegistry.get_response_class(request.header).decode(answer, header=True)

    async def _exchange(self, node: int, frame: bytes) -> bytes:
        if node in self._silent:  # Connections would fill a frozen node's backlog, and the next one would hang.
            raise ConnectionAbortedError
        idle = self._idle[node]
        is_new = not idle
        reader, writer = await asyncio.open_connection(sock=await connect(self._ports[node])) if is_new else idle.pop()
        self._open[node].add(writer)
        try:
            if node in self._silent:  # It fell silent while this was connecting.
                raise ConnectionAbortedError
            if reader.at_eof():  # Kafka closes a connection that has been idle for ten minutes.
                self._drop(node, writer)
                return await self._exchange(node, frame)
            writer.write(self._sign_in + frame if is_new else frame)
            for _ in range(kafka_access.SIGN_IN_ANSWERS + 1 if is_new else 1):
                answer = await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
        except BaseException:
            self._drop(node, writer)
            raise
        idle.append((reader, writer))
        return answer

    def _drop(self, node: int, writer: asyncio.StreamWriter) -> None:
        self._open[node].discard(writer)
        writer.transport.abort()
