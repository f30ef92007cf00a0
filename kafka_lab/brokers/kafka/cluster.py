"""The nodes and their proxy: starting them, breaking them and bringing them back."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, get_args

from kafka.protocol.metadata import MetadataRequest

from kafka_lab.brokers.kafka import damage, properties
from kafka_lab.brokers.kafka.admin import Admin
from kafka_lab.brokers.kafka.client import BrokerClient, Unreachable
from kafka_lab.brokers.kafka.metadata_log import MetadataLog
from kafka_lab.brokers.kafka.nodes.node import Node
from kafka_lab.brokers.kafka.observer import Observer
from kafka_lab.brokers.server import START_TIMEOUT_S, Emit
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.brokers import ClusterSpec
from kafka_lab.history.events import (
    BrokerFenced,
    NodeChanged,
    NodeFault,
    NodeState,
    PartitionState,
    RemovalCause,
    StopRequested,
)
from kafka_lab.proxy import links
from kafka_lab.proxy.kafka import KafkaConnection
from kafka_lab.proxy.server import Proxy
from kafka_lab.runtime import passwords
from kafka_lab.runtime.ports import HOST
from kafka_lab.runtime.waiting import Met, NotYet, TimedOut, async_wait_until

_DAMAGE: dict[str, RemovalCause] = {"cut-power": "power-cut", "lose-disk": "disk-lost", "tear": "torn"}


class NodeHandle:
    """A node, with what the lab has done to it."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.lock = asyncio.Lock()
        self.running = self.serving = self.frozen = False
        self.listening = False
        """Whether it has answered a request. A broker does so a moment before it counts as serving."""
        self.ending = ""
        """Why the lab is ending the process."""
        self.exit_error = ""
        """Why the process ended, if the lab did not end it."""
        self.announced: NodeState = "down"
        self.monitor: asyncio.Task[None] | None = None


class KafkaCluster:
    def __init__(self, spec: ClusterSpec, nodes: Sequence[Node], emit: Emit) -> None:
        assert spec.controller is not None
        self.spec, self.controller = spec, spec.controller
        self.handles = {node.id: NodeHandle(node) for node in nodes}
        self.data = {id: handle.node.data for id, handle in self.handles.items()}
        self.emit = emit
        self.proxy = Proxy(emit, KafkaConnection, passwords.new())
        self.metadata = MetadataLog(
            self.data[self.controller], self._on_partition_state, lambda id: emit(BrokerFenced(node=id))
        )
        self.client = BrokerClient(
            spec, {node.id: next(iter(node.ports.values())) for node in nodes}, self.proxy.password
        )
        self.admin = Admin(self.client, self.controller, self.in_touch)
        self.observers: list[Observer] = []
        self.bootstrap_servers = ""
        self._advertised: dict[int, dict[str, int]] = {}
        self.on_serving: Callable[[int], object] = lambda node: None
        """Called each time that a node's new process has come up."""
        self._tasks: set[asyncio.Task[None]] = set()

    def listen(self) -> None:
        for id, handle in self.handles.items():
            # The socket of a node on another network has no owner here. That node still needs the password.
            elsewhere = handle.node.hosts != properties.ON_LOOPBACK
            self._advertised[id] = {
                name: self.proxy.listen(id, name, port, any_user=elsewhere and name != "CLIENT")
                for name, port in handle.node.ports.items()
            }
            self._refuse_clients(id)
        self.bootstrap_servers = ",".join(
            f"{HOST}:{self._advertised[broker]['CLIENT']}" for broker in self.spec.brokers
        )

    async def boot(self, jars: Sequence[Path]) -> None:
        self.proxy.awaited.add(self.controller)
        controller_port = self._advertised[self.controller]["CONTROLLER"]
        for id in (self.controller, *self.spec.brokers):
            node = self.handles[id].node
            await node.keep_reserved(self.proxy.reservations())
            await node.prepare(jars, self._advertised[id], controller_port, self.proxy.password)
            await self._start(id)
        await self.until_up(self.spec.nodes)
        self.proxy.awaited.clear()

    def kill_all(self) -> None:
        """Kills the nodes, for a supervisor that is about to exit. Their data is thrown away."""
        for handle in self.handles.values():
            handle.node.kill()

    def in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def state(self, id: int) -> NodeState:
        handle = self.handles[id]
        if not handle.running:
            return "down"
        if handle.frozen:
            return "frozen"
        if id in self.proxy.isolated:
            return "isolated"
        return "up" if handle.serving else "starting"

    def in_touch(self) -> list[int]:
        """The brokers that hear what the controller decides."""
        return [id for id in self.spec.brokers if self.state(id) == "up" and not self._cut_off(id)]

    def _cut_off(self, broker: int) -> bool:
        return self.proxy.separates(broker, self.controller) or self.state(self.controller) in ("down", "frozen")

    async def fault(self, action: NodeFault, nodes: Sequence[int], wait: bool = True) -> None:
        links.check_choice("fault", action, get_args(NodeFault))
        links.check_nodes(nodes, self.spec)
        nodes = sorted(set(nodes))
        if action in _DAMAGE:
            if self.controller in nodes:
                raise BadInput(
                    "Only a broker can lose power or data here. The lab does not damage the controller's log."
                )
            await self._destroy(nodes, _DAMAGE[action])
        elif action == "kill":
            await self._kill(nodes, "killed")
        elif action == "freeze":
            for id in nodes:
                self._freeze(id)
        elif action == "isolate":
            for id in nodes:
                self._isolate(id)
        else:
            work = self.in_background(self._cycle(nodes, stop=action != "start", start=action != "stop"))
            if wait:
                await work
                if action != "stop":
                    await self.until_up(nodes)
            elif action == "start" and not any(self.handles[id].lock.locked() for id in nodes):
                await work

    async def heal(self, wait: bool = True) -> None:
        await self.read_logs()
        self.proxy.heal()
        for handle in self.handles.values():
            handle.node.trim_log()
        await self.fault("start", self.spec.nodes, wait)

    async def read_logs(self) -> None:
        for observer in list(self.observers):
            await observer.read_logs()

    async def until_up(self, nodes: Sequence[int]) -> None:
        """Does not wait for a node that another fault keeps from coming up."""

        async def all_serving() -> Met:
            self.metadata.read()
            for id in nodes:
                if exit_error := self.handles[id].exit_error:
                    raise LabError(exit_error)
            for id in nodes:
                if self.state(id) not in ("starting", "up") or (id != self.controller and self._cut_off(id)):
                    continue
                if self.state(id) == "starting" or not await self._serves(id):
                    return NotYet(f"{self.spec.name_of(id)} is not serving (its log is {self.handles[id].node.log})")
            return True

        await async_wait_until("the nodes to come up", all_serving, START_TIMEOUT_S)

    async def _serves(self, id: int) -> bool:
        with suppress(Unreachable):
            if id == self.controller:
                return await self.admin.is_active()
            self.metadata.read()
            if id in self.metadata.unfenced:
                answer = await self.client.ask(id, MetadataRequest(version=9, topics=[]), timeout=2)
                return any(broker.node_id == id for broker in answer.brokers)
        return False

    async def _cycle(self, nodes: Sequence[int], stop: bool, start: bool) -> None:
        async def cycle(id: int) -> None:
            async with self.handles[id].lock:
                if stop:
                    await self._stop(id)
                if start:
                    await self.read_logs()
                    await self._start(id)

        await asyncio.gather(*map(cycle, nodes))

    async def _start(self, id: int) -> None:
        handle = self.handles[id]
        if handle.monitor and (handle.ending or not handle.node.alive):
            await handle.monitor
        if handle.running:
            self._thaw(id)
            self.proxy.isolated.discard(id)
            self._announce(id, "reconnected")
            self._accept_clients(id)
            return
        self.proxy.isolated.discard(id)
        await handle.node.start()
        handle.running, handle.ending, handle.exit_error = True, "", ""
        self.client.expect_answers(id, True)
        self._announce(id, "started")
        handle.monitor = self.in_background(self._monitor(id))

    async def _monitor(self, id: int) -> None:
        """Follows one process from its start to its end."""
        handle = self.handles[id]
        starting = self.in_background(self._await_serving(id))
        status = await handle.node.exited()
        handle.node.lock_ports()
        starting.cancel()
        handle.listening = False
        self._refuse_clients(id)
        self.proxy.sever(id)
        self.client.expect_answers(id, False)
        try:
            await self.read_logs()
        finally:
            handle.running = handle.serving = handle.frozen = False
            handle.exit_error = "" if handle.ending else handle.node.exit_error(status)
            self._announce(id, handle.ending or "exited")
        if handle.ending:
            await handle.node.stand_by()

    async def _await_serving(self, id: int) -> None:
        while id != self.controller and not self.handles[id].listening:
            try:
                await self.client.ask(id, MetadataRequest(version=9, topics=[]))
                self.handles[id].listening = True
            except Unreachable:
                await asyncio.sleep(0.05)
        self._accept_clients(id)
        while not await self._serves(id):
            await asyncio.sleep(0.05)
        self.handles[id].serving = True
        self._announce(id, "started")
        self.on_serving(id)

    def _accept_clients(self, id: int) -> None:
        if self.handles[id].listening and id not in self.proxy.isolated:
            self.proxy.listeners[id, "CLIENT"].accept()

    def _refuse_clients(self, id: int) -> None:
        """Some clients try the next bootstrap address only if a connection is refused, and not if it is closed."""
        if id != self.controller:
            self.proxy.listeners[id, "CLIENT"].refuse()

    async def _stop(self, id: int) -> None:
        handle = self.handles[id]
        if not handle.running or not handle.monitor:
            return
        self.metadata.read()  # What the controller decided before now is not this shutdown's doing.
        self._thaw(id)
        self.emit(StopRequested(node=id))
        handle.ending = handle.ending or "stopped"
        handle.node.terminate()

        async def ended() -> Met:
            # A broker asks the controller's leave to go, and would wait five minutes for it.
            cannot_stop = id != self.controller and (self._cut_off(id) or not handle.serving)
            return not handle.running or cannot_stop or NotYet("it is still running")

        with suppress(TimedOut):
            await async_wait_until(f"{self.spec.name_of(id)} to stop", ended)
        await self._kill([id], "killed")

    async def _kill(self, nodes: Sequence[int], cause: str) -> None:
        monitors = {id: monitor for id in nodes if self.handles[id].running and (monitor := self.handles[id].monitor)}
        for id in monitors:
            self.handles[id].ending = cause  # From here on, a heal waits for the end and then starts the node.
        try:
            await self.read_logs()
        finally:
            for id, monitor in monitors.items():
                if not monitor.done():
                    self.handles[id].node.kill()
                    self._refuse_clients(id)
                    self.proxy.sever(id)
        await asyncio.gather(*monitors.values())

    async def _destroy(self, nodes: Sequence[int], cause: RemovalCause) -> None:
        observer = next(iter(self.observers), None)
        async with AsyncExitStack() as locks:
            for id in nodes:
                await locks.enter_async_context(self.handles[id].lock)
            dead = [id for id in nodes if not self.handles[id].running]
            # Traffic stops first. Otherwise a record flushed after the last checkpoint would count as unflushed.
            with self.proxy.paused(nodes):
                if cause == "power-cut":
                    await asyncio.gather(*map(self._await_checkpoints, nodes))
                await self._kill(nodes, cause)
            for id in dead:
                self.emit(NodeChanged(node=id, state="down", cause=cause))
            for id in nodes:
                if observer:
                    await observer.damage(id, cause)
                else:
                    damage.inflict(cause, self.data[id], self._users_partitions())

    def _users_partitions(self) -> list[str]:
        self.metadata.read()
        topics = self.metadata.topics
        return [f"{topic}-{partition}" for topic in topics if not topic.startswith("__") for partition in topics[topic]]

    async def _await_checkpoints(self, id: int) -> None:
        """The second rewrite from now is sure to know of every flush so far."""
        handle = self.handles[id]
        seen: set[int] = set()

        async def rewritten() -> Met:
            seen.add(damage.checkpoint_time(self.data[id]))
            return len(seen) >= 3 or not handle.serving or handle.frozen or NotYet("it wrote none")

        await async_wait_until(f"broker {id} to write its checkpoint", rewritten)

    def _freeze(self, id: int) -> None:
        handle = self.handles[id]
        if handle.running:
            handle.node.freeze()
            handle.frozen = True
            self.client.expect_answers(id, False)
            self._announce(id, "")

    def _thaw(self, id: int) -> None:
        handle = self.handles[id]
        if handle.frozen:
            handle.node.thaw()
            handle.frozen = False
            self.client.expect_answers(id, True)
            self._announce(id, "thawed")

    def _isolate(self, id: int) -> None:
        self.proxy.isolated.add(id)
        self._refuse_clients(id)
        self.proxy.sever(id)
        self._announce(id, "")

    def _announce(self, id: int, cause: str) -> None:
        handle, state = self.handles[id], self.state(id)
        if state != handle.announced:
            handle.announced = state
            self.emit(NodeChanged(node=id, state=state, cause=cause))

    def _on_partition_state(self, state: PartitionState) -> None:
        for observer in self.observers:
            if state.topic in observer.topics:
                observer.emit(state)
