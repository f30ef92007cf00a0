"""What a run on RabbitMQ asks of the supervisor: a queue of its own, that queue's depth, and faults."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pika
from pika.exceptions import AMQPError

from kafka_lab.brokers.rabbitmq.heartbeats import MissedHeartbeats
from kafka_lab.brokers.rabbitmq.node import RabbitMQNode
from kafka_lab.brokers.server import START_TIMEOUT_S, BrokerServer, Emit, NewRun, RunResources, ServerStatus
from kafka_lab.history.brokers import BROKERS
from kafka_lab.history.events import NodeChanged, NodeFault, NodeState, QueueDepth
from kafka_lab.history.message_ids import END_MARKER
from kafka_lab.proxy.amqp import AmqpConnection
from kafka_lab.proxy.amqp_access import GUEST
from kafka_lab.proxy.links import LINKS, Link, check_choice
from kafka_lab.proxy.server import Proxy
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.waiting import Met, NotYet, async_wait_until

_CONNECTION_ERRORS = (AMQPError, OSError)
_SPEC = BROKERS["rabbitmq"].cluster
(_NODE,) = _SPEC.brokers
_LINKS = {
    "produce": Link("publishes are", ("CLIENT",), ("Publish", "Commit"), ("request",)),
    "acks": Link("confirms are", ("CLIENT",), ("Confirm",), ("response",)),
    "fetch": Link("deliveries are", ("CLIENT",), ("Delivery",), ("response",)),
    "commits": Link("acks are", ("CLIENT",), ("Receipt",), ("request",)),
    "client": LINKS["client"],
}


class RabbitMQServer(BrokerServer):
    spec, links = _SPEC, _LINKS

    def __init__(self, folder: Path, emit: Emit) -> None:
        self.node = RabbitMQNode(folder / "rabbitmq")
        self.proxy = Proxy(emit, AmqpConnection, self.node.password)
        self.state: NodeState = "down"
        self.address = ""
        self._emit = emit
        self._missed_heartbeats = MissedHeartbeats(self.node.log)
        self._lock = asyncio.Lock()
        self._connection: Any = None
        """The supervisor's own, past the proxy."""
        self._channel: Any = None
        self._queue: dict[str, Any] = {}
        self._depth: QueueDepth | None = None

    async def begin(self, run: NewRun, topic: Callable[[], str], emit: Emit, shared: bool) -> RunResources:
        """Starts the broker if need be, and replaces the last run's queue."""
        queue, settings = topic(), run.settings
        async with self._lock:
            if not self.address:
                self.node.prepare(Path(run.program))
                self.address = f"{HOST}:{self.proxy.listen(_NODE, 'CLIENT', self.node.port.number)}"
            await self._start()
            self._missed_heartbeats.skip()
            if self._queue:
                await asyncio.to_thread(self._channel.queue_delete, self._queue["queue"], timeout=START_TIMEOUT_S)
            arguments = {"x-queue-type": settings["type"]}
            self._queue = {"queue": queue, "durable": settings["durable"] == "true", "arguments": arguments}
            self._depth = None
            await self._measure()
            if settings["type"] == "quorum":
                recorded = partial(self.node.has_recorded, queue)
                await async_wait_until("RabbitMQ to record the queue", recorded, START_TIMEOUT_S)
        return RunResources(self.address, self.spec, {"main": queue}, {})

    def status(self) -> ServerStatus:
        return {"state": self.state, "pid": self.node.server.pid}

    async def observe(self, run: str) -> None:
        for notice in self._missed_heartbeats.read():
            self._emit(notice)
        if not self._lock.locked():
            async with self._lock:
                await self._check_state()

    async def in_sync(self, run: str) -> Met:
        return self.state == "up" or NotYet(f"RabbitMQ is {self.state}")

    async def mark_end(self) -> None:
        await asyncio.to_thread(self._channel.basic_publish, "", self._queue["queue"], END_MARKER)

    async def fault(self, action: NodeFault, nodes: Sequence[int], wait: bool) -> None:
        check_choice("fault on RabbitMQ", action, ("kill", "stop", "freeze", "start", "restart"))
        async with self._lock:
            await self._check_state()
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

    async def heal(self, wait: bool) -> None:
        self.proxy.heal()
        await self.fault("start", [_NODE], wait)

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
        await async_wait_until("RabbitMQ to start", self._connect, START_TIMEOUT_S, interval=0.05)
        self.proxy.isolated.clear()
        self._announce("up", "started")

    async def _connect(self) -> Met:
        """Workers are let in only after this, so the first depth is that of the queue as the restart left it."""
        self.node.server.check()
        if not self.node.has_its_port():
            return NotYet("it does not listen")
        try:
            login = pika.PlainCredentials(GUEST, self.node.password)
            where = pika.ConnectionParameters(HOST, self.node.port.number, credentials=login, heartbeat=0)
            self._connection = await asyncio.to_thread(pika.Connection, where)
            self._channel = await asyncio.to_thread(self._connection.channel)
            await self._measure()
        except _CONNECTION_ERRORS as error:
            await self._disconnect()
            return NotYet(f"it does not answer ({error!r})")
        return True

    async def _end(self, cause: str) -> None:
        if self.state == "down":
            return
        self.proxy.isolated.add(_NODE)
        await self.node.server.end(gracefully=cause == "stopped")
        self.proxy.sever(_NODE)
        self._depth = None
        self._announce("down", cause)
        await self._disconnect()

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await asyncio.to_thread(connection.abort)

    async def _check_state(self) -> None:
        if self.state == "up" and self.node.server.pid is None:
            await self._end("exited")
        if self.state == "up":
            with suppress(*_CONNECTION_ERRORS):  # It is dying, and the next check will see that.
                await self._measure()

    async def _measure(self) -> None:
        """Declaring a queue gives its depth, and makes it again if it has not survived, as any app would."""
        if self._queue:
            answer = await asyncio.to_thread(self._channel.queue_declare, **self._queue, timeout=START_TIMEOUT_S)
            depth = QueueDepth(ready=answer.method.message_count, consumers=answer.method.consumer_count)
            if depth != self._depth:
                self._depth = depth
                self._emit(depth)

    def _announce(self, state: NodeState, cause: str) -> None:
        self.state = state
        self._emit(NodeChanged(node=_NODE, state=state, cause=cause))
