"""Every connection to a node passes through here, frame by frame.

Only the lab's owner is let in, and the proxy signs in to the node for them. It forges or changes no other frame.
"""

import asyncio
import struct
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import cast

from kafka_lab.history.events import Direction, Event, Intercepted
from kafka_lab.proxy import kafka_frames
from kafka_lab.proxy.links import Ends, Link, Rule
from kafka_lab.proxy.service import ServiceWire
from kafka_lab.runtime import ports

LARGEST_FRAME = 128 << 20
_ROUTINE_REQUESTS = {
    "Fetch",
    "ShareFetch",
    "Metadata",
    "Heartbeat",
    "ConsumerGroupHeartbeat",
    "ShareGroupHeartbeat",
    "",
}


class Proxy:
    def __init__(self, emit: Callable[[Event], None], protocol: "type[Connection]", password: str) -> None:
        self.emit = emit
        self.password = password
        """What the nodes ask of every caller."""
        self._protocol = protocol
        self.rules: list[Rule] = []
        self.isolated: set[int] = set()
        self.awaited: set[int] = set()
        """Nodes that are about to listen. Their callers are kept waiting, since one that is refused backs off."""
        self.connections: set[Connection] = set()
        self.last_used = time.monotonic()
        """When a client last sent a request."""
        self.listeners: dict[tuple[int, str], ports.Listener] = {}
        """By node, and by the name of the node's own listener."""
        self.service: ServiceWire | None = None
        """Set while a user's service is being tried."""

    def listen(self, node: int, listener: str, port: int, any_user: bool = False) -> int:
        """Returns the port that stands in for one of a node's own. `any_user` suits callers that sign in themselves."""
        refusal = None if any_user else self._protocol.refusal
        ours = ports.Listener(lambda: self._protocol(self, Ends(listener, node), port).requests, refusal)
        self.listeners[node, listener] = ours
        ours.accept()
        return ours.port

    def reservations(self) -> list[int]:
        """File descriptors. While any process has them, no other user can listen on the proxy's ports."""
        return [number for each in self.listeners.values() if (number := each.reservation.fileno()) >= 0]

    def has_clients(self) -> bool:
        return any(each.ends.listener == "CLIENT" and not each.requests.ended for each in self.connections)

    def faults(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.name]

    def add(self, rule: Rule) -> None:
        """The rule applies to frames that are already waiting, too."""
        self.rules.append(rule)
        if rule.name:
            self.emit(rule.event(active=True))
        for connection in list(self.connections):
            connection.apply(rule)

    def retire(self, rule: Rule) -> None:
        self.rules.remove(rule)
        if rule.name:
            self.emit(rule.event(active=False))

    def heal(self, names: Collection[str] | None = None) -> None:
        for rule in self.faults():
            if names is None or rule.name in names:
                self.retire(rule)
        for connection in list(self.connections):
            connection.release(lambda rule: bool(rule.name) and (names is None or rule.name in names))

    @contextmanager
    def paused(self, nodes: Collection[int]) -> Iterator[None]:
        """No record and no acknowledgement reaches or leaves these nodes. This is no fault, so it has no name."""
        rule = Rule("", "hold", "", Link("", ("CLIENT", "REPLICATION"), ("Produce", "Fetch")), nodes=tuple(nodes))
        self.add(rule)
        try:
            yield
        finally:
            self.lift(rule)

    def lift(self, rule: Rule) -> None:
        """Ends one rule, and lets go of the frames that it kept."""
        self.retire(rule)
        for connection in list(self.connections):
            connection.release(lambda other: other is rule)

    def sever(self, node: int) -> None:
        """Closes a node's connections, with whatever waits in them."""
        for connection in list(self.connections):
            if node in (connection.ends.server, connection.ends.caller):
                connection.close()

    def separates(self, broker: int, controller: int) -> bool:
        ends = Ends("CONTROLLER", controller, broker)
        return bool(self.isolated & {broker, controller}) or any(
            rule.action != "delay" and rule.covers(ends) for rule in self.rules
        )

    def unanswered(self) -> dict[str, int]:
        """See `protocol.Observe`."""
        counts: dict[str, int] = {}
        for connection in self.connections:
            if (worker := connection.ends.worker) and not connection.carried.isdisjoint(("Produce", "Publish")):
                counts[worker] = counts.get(worker, 0) + (0 if connection.requests.ended else connection.unanswered)
        return counts


@dataclass(eq=False, slots=True)
class Frame:
    data: bytes
    request: kafka_frames.RequestHeader
    """For a response, the request that it answers."""
    waits: dict[Rule, float] = field(default_factory=dict)
    """Until when each rule keeps it."""
    discarded: bool = False


class Flow(asyncio.Protocol):
    """One socket of a connection, with the frames that came from it and have yet to go out of the other."""

    def __init__(self, connection: "Connection", direction: Direction) -> None:
        self.connection = connection
        self.direction = direction
        self.transport: asyncio.Transport | None = None
        self.queue: deque[Frame] = deque()
        self.swallowed_by: Rule | None = None
        self.ended = False
        self.timer: asyncio.TimerHandle | None = None
        self._buffer = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(high=32 << 20)
        self.connection.opened(self)

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        while not self.ended and (size := self.connection.frame_size(buffer)):
            if size > LARGEST_FRAME:
                self.connection.close()
            if len(buffer) < size:
                return
            frame = bytes(buffer[:size])
            del buffer[:size]
            try:
                self.connection.arrived(self, frame)
            except (struct.error, LookupError):  # Not the broker's protocol. A broker would hang up too.
                self.connection.close()

    def connection_lost(self, error: Exception | None) -> None:
        self.connection.lost(self)

    def pause_writing(self) -> None:
        if source := self.connection.other(self).transport:
            source.pause_reading()

    def resume_writing(self) -> None:
        if source := self.connection.other(self).transport:
            source.resume_reading()

    def discard_from(self, first: Frame | None) -> None:
        """Throws away a waiting frame with all those behind it."""
        while first and not first.discarded:
            self.queue.pop().discarded = True

    def end(self) -> None:
        self.ended = True
        if self.transport:
            self.transport.close()


class Connection(ABC):
    """A caller's socket and the proxy's socket to the node. It lasts until the node has closed its side."""

    def __init__(self, proxy: Proxy, ends: Ends, port: int) -> None:
        self.ends = ends
        self.requests = Flow(self, "request")
        self.responses = Flow(self, "response")
        self.carried: set[str] = set()
        self.unanswered = 0
        self._proxy = proxy
        self._port = port
        self._connecting: asyncio.Task[None] | None = None

    @staticmethod
    @abstractmethod
    def refusal(data: bytes) -> bytes:
        """See `ports.Refusal`."""

    @abstractmethod
    def frame_size(self, buffer: bytearray) -> int:
        """Of the frame at the start of the buffer, or 0 until enough of it has come to tell."""

    @abstractmethod
    def _note_request(self, data: bytes) -> kafka_frames.RequestHeader: ...

    @abstractmethod
    def _note_response(self, data: bytes) -> kafka_frames.RequestHeader: ...

    @abstractmethod
    def _count_out(self, flow: Flow, frame: Frame) -> None:
        """A frame has left the proxy."""

    def awaits(self, requests: Collection[str]) -> bool:
        """Whether the node has yet to answer a request of one of these types."""
        return False

    def other(self, flow: Flow) -> Flow:
        return self.responses if flow is self.requests else self.requests

    def opened(self, flow: Flow) -> None:
        if flow is self.responses:
            if flow.ended:
                flow.end()
            self._forward(self.requests)
        elif self.ends.server in self._proxy.isolated:
            self.close()
        else:
            self._proxy.connections.add(self)
            self._connecting = asyncio.create_task(self._connect())

    async def _connect(self) -> None:
        while True:
            try:
                line = await ports.connect(self._port)
                await asyncio.get_running_loop().create_connection(lambda: self.responses, sock=line)
                return
            except OSError:
                if self.requests.ended or self.ends.server not in self._proxy.awaited:
                    return self.close()
            await asyncio.sleep(0.02)

    def arrived(self, flow: Flow, data: bytes) -> None:
        if flow is self.requests:
            frame = Frame(data, self._note_request(data))
            if self.ends.caller in self._proxy.isolated:
                self.close()
                return
        else:
            frame = Frame(data, self._note_response(data))
        if self.requests.ended:
            return
        flow.queue.append(frame)
        if flow.swallowed_by:
            self._report(flow.swallowed_by, flow, frame)
            flow.queue.pop()
            return
        for rule in list(self._proxy.rules):
            if not frame.discarded:
                self._try(rule, flow, frame)
        self._forward(flow)

    def apply(self, rule: Rule) -> None:
        for flow in (self.requests, self.responses):
            for frame in list(flow.queue):
                if not frame.discarded:
                    self._try(rule, flow, frame)
            self._forward(flow)
        lasting_cut = rule.action == "cut" and rule.remaining is None
        if lasting_cut and rule.covers(self.ends) and any(map(rule.concerns, self.carried)):
            self._disconnect()

    def _try(self, rule: Rule, flow: Flow, frame: Frame) -> None:
        if not rule.catches(self.ends, frame.request.api, flow.direction):
            return
        self._report(rule, flow, frame)
        if rule.action == "hold":
            frame.waits[rule] = float("inf")
        elif rule.action == "delay":
            frame.waits[rule] = time.monotonic() + rule.ms / 1000
        elif rule.action == "cut":
            flow.discard_from(frame)
            self._disconnect()
        elif frame.request.expects_reply:
            flow.discard_from(frame)
            flow.swallowed_by = rule
        else:
            frame.discarded = True
            flow.queue.remove(frame)
            self._count_out(flow, frame)
        if rule.remaining is not None:
            rule.remaining -= 1
            if rule.remaining == 0 and rule.action != "hold":
                self._proxy.retire(rule)

    def _report(self, rule: Rule, flow: Flow, frame: Frame) -> None:
        if rule.name and self.ends.worker and frame.request.api not in _ROUTINE_REQUESTS:
            self._proxy.emit(
                Intercepted(
                    fault=rule.name,
                    action=rule.action,
                    worker=self.ends.worker,
                    broker=self.ends.server,
                    request=frame.request.api,
                    direction=flow.direction,
                )
            )

    def release(self, healed: Callable[[Rule], bool]) -> None:
        for flow in (self.requests, self.responses):
            if flow.swallowed_by and healed(flow.swallowed_by):
                self._disconnect()
            for frame in flow.queue:
                frame.waits = {rule: until for rule, until in frame.waits.items() if not healed(rule)}
            self._forward(flow)

    def _forward(self, flow: Flow) -> None:
        sink = self.other(flow).transport
        if sink is None or sink.is_closing():
            return
        if flow.timer:
            flow.timer.cancel()
        while flow.queue:
            frame = flow.queue[0]
            wait = max(frame.waits.values()) - time.monotonic() if frame.waits else 0
            if wait > 0:
                if wait != float("inf"):
                    flow.timer = asyncio.get_running_loop().call_later(wait, self._forward, flow)
                return
            sink.write(flow.queue.popleft().data)
            self._count_out(flow, frame)
        if flow is self.requests and flow.ended:
            try:
                sink.write_eof()
            except OSError:
                self.close()

    def lost(self, flow: Flow) -> None:
        if flow is self.requests:
            self._disconnect()
        else:
            self.close()

    def _disconnect(self) -> None:
        """Ends the caller's side. What a fault keeps dies with it, and the node works through what was let pass."""
        self.requests.end()
        self.responses.discard_from(next(iter(self.responses.queue), None))
        self.requests.discard_from(next((frame for frame in self.requests.queue if frame.waits), None))
        self._forward(self.requests)

    def close(self) -> None:
        self._proxy.connections.discard(self)
        for flow in (self.requests, self.responses):
            flow.discard_from(next(iter(flow.queue), None))
            flow.end()
