"""What a run on RabbitMQ asks of the supervisor: a queue of its own, that queue's depth, and faults."""

import asyncio
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pika
from pika.exceptions import AMQPError

from kafka_lab.brokers.kafka.cluster import NODE_START_TIMEOUT_S
from kafka_lab.brokers.rabbitmq.node import RabbitMQNode
from kafka_lab.history.events import RABBITMQ, Event, NodeChanged, NodeState, QueueDepth
from kafka_lab.history.message_ids import END_MARKER
from kafka_lab.proxy import links
from kafka_lab.proxy.amqp import AmqpConnection
from kafka_lab.proxy.server import Proxy
from kafka_lab.runtime.layout import HOST
from kafka_lab.runtime.waiting import async_wait_until

_CONNECTION_ERRORS = (AMQPError, OSError)


class RabbitMQServer:
    def __init__(self, folder: Path, emit: Callable[[Event], None]) -> None:
        self.node = RabbitMQNode(folder)
        self.proxy = Proxy(emit, AmqpConnection)
        self.state: NodeState = "down"
        self.address = ""
        self._emit = emit
        self._lock = asyncio.Lock()
        self._connection: Any = None
        """The supervisor's own, past the proxy."""
        self._channel: Any = None
        self._queue: dict[str, Any] = {}
        self._depth: QueueDepth | None = None

    async def begin(self, script: Path, queue: str, settings: Mapping[str, str]) -> None:
        """Starts the broker if need be, and replaces the last run's queue."""
        async with self._lock:
            if not self.address:
                await self.node.prepare(script)
                self.address = f"{HOST}:{await self.proxy.listen(RABBITMQ, 'CLIENT', self.node.ports['amqp'])}"
            await self._start()
            if self._queue:
                await asyncio.to_thread(self._channel.queue_delete, self._queue["queue"], timeout=NODE_START_TIMEOUT_S)
            arguments = {"x-queue-type": settings["type"]}
            self._queue = {"queue": queue, "durable": settings["durable"] == "true", "arguments": arguments}
            self._depth = None
            await self._measure()
            if settings["type"] == "quorum":
                await async_wait_until(
                    "RabbitMQ to record the queue", lambda: self.node.unrecorded(queue), NODE_START_TIMEOUT_S
                )

    async def observe(self) -> dict[str, int]:
        unanswered = self.proxy.unanswered()
        if not self._lock.locked():
            async with self._lock:
                await self._look()
        return unanswered

    async def out_of_sync(self) -> str:
        return "" if self.state == "up" else f"RabbitMQ is {self.state}"

    async def mark_end(self) -> None:
        await asyncio.to_thread(self._channel.basic_publish, "", self._queue["queue"], END_MARKER)

    async def fault(self, action: str, nodes: Sequence[int], wait: bool) -> None:
        links.check_choice("fault on RabbitMQ", action, ("kill", "stop", "freeze", "start", "restart"))
        async with self._lock:
            await self._look()
            if action == "freeze" and self.state == "up":
                self.node.server.signal_all(signal.SIGSTOP)
                self._announce("frozen", "")
            elif action == "kill":
                await self._end("killed")
            elif action in ("stop", "restart"):
                self.node.server.signal_all(signal.SIGCONT)
                await self._end("stopped")
            if action in ("start", "restart"):
                await self._start()

    async def heal(self, wait: bool = True) -> None:
        self.proxy.heal()
        await self.fault("start", [RABBITMQ], wait)

    async def _start(self) -> None:
        if self.state != "down" and self.node.server.pid is None:
            await self._end("exited")
        if self.state == "frozen":
            self.node.server.signal_all(signal.SIGCONT)
            self._announce("up", "thawed")
        if self.state == "up":
            return
        if self.state == "down":
            await self.node.start()
            self._announce("starting", "started")
        await async_wait_until("RabbitMQ to start", self._connect, NODE_START_TIMEOUT_S, interval=0.05)
        self.proxy.isolated.clear()
        self._announce("up", "started")

    async def _connect(self) -> str:
        """Workers are let in only after this, so the first depth is that of the queue as the restart left it."""
        self.node.server.check()
        try:
            where = pika.ConnectionParameters(HOST, self.node.ports["amqp"], heartbeat=0)
            self._connection = await asyncio.to_thread(pika.Connection, where)
            self._channel = await asyncio.to_thread(self._connection.channel)
            await self._measure()
        except _CONNECTION_ERRORS as error:
            await self._disconnect()
            return f"it does not answer ({error!r})"
        return ""

    async def _end(self, cause: str) -> None:
        if self.state == "down":
            return
        self.proxy.isolated.add(RABBITMQ)
        await self.node.server.end(gracefully=cause == "stopped")
        self.proxy.sever(RABBITMQ)
        self._depth = None
        self._announce("down", cause)
        await self._disconnect()

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await asyncio.to_thread(connection.abort)

    async def _look(self) -> None:
        if self.state == "up" and self.node.server.pid is None:
            await self._end("exited")
        if self.state == "up":
            with suppress(*_CONNECTION_ERRORS):  # It is dying, and the next look will see that.
                await self._measure()

    async def _measure(self) -> None:
        """Declaring a queue gives its depth, and makes it again if it has not survived, as any app would."""
        if self._queue:
            answer = await asyncio.to_thread(self._channel.queue_declare, **self._queue, timeout=NODE_START_TIMEOUT_S)
            depth = QueueDepth(ready=answer.method.message_count, consumers=answer.method.consumer_count)
            if depth != self._depth:
                self._depth = depth
                self._emit(depth)

    def _announce(self, state: NodeState, cause: str) -> None:
        self.state = state
        self._emit(NodeChanged(node=RABBITMQ, state=state, cause=cause))
