"""A connection through the proxy that speaks AMQP 0-9-1. A queue has no files to read, so its evidence is here."""

from typing import Any

from pika import spec
from pika.exceptions import AMQPError
from pika.frame import Body, Header, Method, decode_frame

from kafka_lab.history.events import Dispatched, Published
from kafka_lab.history.message_ids import Headers, id_of
from kafka_lab.proxy import amqp_access
from kafka_lab.proxy.kafka_frames import RequestHeader, worker_of
from kafka_lab.proxy.links import Ends
from kafka_lab.proxy.server import Connection, Flow, Frame, Proxy

_PROTOCOL_HEADER = b"AMQP"
_REQUESTS: dict[type, str] = {
    spec.Connection.StartOk: "Connect",
    spec.Basic.Publish: "Publish",
    spec.Tx.Commit: "Commit",
    **dict.fromkeys((spec.Basic.Ack, spec.Basic.Nack, spec.Basic.Reject), "Receipt"),
}
_RESPONSES: dict[type, str] = {
    spec.Basic.Deliver: "Delivery",
    **dict.fromkeys((spec.Basic.Ack, spec.Basic.Nack, spec.Basic.Return, spec.Tx.CommitOk), "Confirm"),
}


class _Assembly:
    """A message is a method frame, a header frame with its size, and as many body frames as that takes."""

    def __init__(self) -> None:
        self.method: Any = None
        self._size, self._body = 0, b""
        self._headers: Headers = None

    def add(self, part: Any) -> int | None:
        """Returns a numbered message's id once its last frame is there."""
        if isinstance(part, Method):
            self.method = part.method
        elif isinstance(part, Header):
            self._size, self._body, self._headers = part.body_size, b"", part.properties.headers
        elif isinstance(part, Body):
            self._body += part.fragment
            return id_of(self._body, self._headers) if len(self._body) == self._size else None
        return None


class AmqpConnection(Connection):
    """The lab's workers use one channel on each connection."""

    refusal = staticmethod(amqp_access.refusal)

    def __init__(self, proxy: Proxy, ends: Ends, port: int) -> None:
        super().__init__(proxy, ends, port)
        self._passed_on, self._delivered = _Assembly(), _Assembly()
        self._auto_ack = self._transactional = False
        self._prefetch = 0
        self._uncommitted: list[Published] = []

    def frame_size(self, buffer: bytearray) -> int:
        if len(buffer) < 8:
            return 0
        return 8 if buffer.startswith(_PROTOCOL_HEADER) else 8 + int.from_bytes(buffer[3:7])

    def arrived(self, flow: Flow, data: bytes) -> None:
        if flow is self.requests and "Connect" not in self.carried:
            try:
                data = amqp_access.with_password(data, self._proxy.password)
            except AMQPError as error:
                raise LookupError("This is no AMQP table.") from error
        super().arrived(flow, data)

    def _note_request(self, data: bytes) -> RequestHeader:
        method: Any = getattr(_decoded(data), "method", None)
        if isinstance(method, spec.Connection.StartOk):
            name = (method.client_properties or {}).get("connection_name", "")
            self.ends = self.ends._replace(worker=worker_of(str(name)))
        elif isinstance(method, spec.Basic.Consume):
            self._auto_ack = bool(method.no_ack)
        elif isinstance(method, spec.Basic.Qos):
            self._prefetch = method.prefetch_count
        kind = _REQUESTS.get(type(method), "")
        self.carried.add(kind)
        return _request(kind)

    def _note_response(self, data: bytes) -> RequestHeader:
        part = _decoded(data)
        id, method = self._delivered.add(part), self._delivered.method
        if id is not None and self.ends.worker and isinstance(method, spec.Basic.Deliver):
            self._proxy.emit(
                Dispatched(
                    worker=self.ends.worker,
                    id=id,
                    auto_ack=self._auto_ack,
                    redelivered=bool(method.redelivered),
                    prefetch=self._prefetch,
                )
            )
        kind = _RESPONSES.get(type(getattr(part, "method", None)), "")
        self.carried.add(kind)
        return _request(kind)

    def _count_out(self, flow: Flow, frame: Frame) -> None:
        if flow is self.responses or not self.ends.worker:
            return
        id, method = self._passed_on.add(_decoded(frame.data)), self._passed_on.method
        self._transactional |= isinstance(method, spec.Tx.Select)
        if id is not None:
            self._uncommitted.append(Published(worker=self.ends.worker, id=id, routing_key=method.routing_key))
        if not self._transactional or isinstance(method, spec.Tx.Commit):
            for event in self._uncommitted:
                self._proxy.emit(event)
            self._uncommitted.clear()


def _decoded(data: bytes) -> Any:
    try:
        return decode_frame(data)[1]
    except AMQPError as error:
        raise LookupError("This is no AMQP frame.") from error


def _request(kind: str) -> RequestHeader:
    return RequestHeader(kind, version=0, correlation=0, client="", expects_reply=True)
