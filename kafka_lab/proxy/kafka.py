"""A connection through the proxy that speaks Kafka's protocol: who is calling, and which writes await an answer."""

import asyncio
import time
from collections.abc import Collection

from kafka_lab.history.events import ProduceRefused, ProduceRequested
from kafka_lab.proxy import kafka_access, kafka_frames
from kafka_lab.proxy.links import Ends, Rule
from kafka_lab.proxy.server import Connection, Flow, Frame, Proxy
from kafka_lab.proxy.service import ServiceWire


class KafkaConnection(Connection):
    """The proxy signs in for a client. A node signs in to another by itself, which no fault affects or counts."""

    refusal = staticmethod(kafka_access.refusal)

    def __init__(self, proxy: Proxy, ends: Ends, port: int) -> None:
        super().__init__(proxy, ends, port)
        self._asked: dict[int, kafka_frames.RequestHeader] = {}
        self._service: ServiceWire | None = None
        """Set if the caller is an instance of a user's service."""
        self._identifying: asyncio.Task[None] | None = None
        self._own_answers = 0
        """How many of the node's next frames answer the proxy's sign-in."""

    def opened(self, flow: Flow) -> None:
        service = self._proxy.service
        if service and flow is self.requests and flow.transport and self.ends.listener == "CLIENT":
            flow.transport.pause_reading()
            self._identifying = asyncio.create_task(self._identify(service, flow.transport))
        if flow is self.responses and flow.transport and self.ends.listener == "CLIENT":
            flow.transport.write(kafka_access.sign_in(self._proxy.password))
            self._own_answers = kafka_access.SIGN_IN_ANSWERS
        super().opened(flow)

    def arrived(self, flow: Flow, data: bytes) -> None:
        if flow is self.responses and self._own_answers:
            self._own_answers -= 1
        else:
            super().arrived(flow, data)

    def _try(self, rule: Rule, flow: Flow, frame: Frame) -> None:
        if not self._is_sign_in(frame.request):
            super()._try(rule, flow, frame)

    def _is_sign_in(self, request: kafka_frames.RequestHeader) -> bool:
        """A node names itself in every request but these."""
        return self.ends.listener != "CLIENT" and not request.client

    async def _identify(self, service: ServiceWire, caller: asyncio.Transport) -> None:
        try:
            peer = caller.get_extra_info("peername")
            if peer and (worker := await asyncio.to_thread(service.owner, peer[1])):
                self._service, self.ends = service, self.ends._replace(worker=worker)
        finally:
            caller.resume_reading()

    def awaits(self, requests: Collection[str]) -> bool:
        return any(request.api in requests for request in self._asked.values())

    def frame_size(self, buffer: bytearray) -> int:
        return 4 + int.from_bytes(buffer[:4]) if len(buffer) >= 4 else 0

    def _note_request(self, data: bytes) -> kafka_frames.RequestHeader:
        request = kafka_frames.read_request(data)
        if self.ends.listener == "CLIENT":
            self._proxy.last_used = time.monotonic()
            if not self.carried:
                worker = self.ends.worker or kafka_frames.worker_of(request.client)
                self.ends = self.ends._replace(worker=worker, client=request.client)
            if self._service:
                self._service.note(self.ends.worker, id(self), request, data)
        elif not self.carried:
            self.ends = self.ends._replace(caller=kafka_frames.node_of(request.client))
        if not self._is_sign_in(request):
            self.carried.add(request.api)
        if request.expects_reply:
            self._asked[request.correlation] = request
        if request.api == "Produce" and self.ends.worker:
            self.unanswered += 1
            self._proxy.emit(ProduceRequested(worker=self.ends.worker, broker=self.ends.server))
        return request

    def _note_response(self, data: bytes) -> kafka_frames.RequestHeader:
        request = self._asked.pop(kafka_frames.correlation_of_response(data))
        if self._service:
            self._service.on_frame(self.ends.worker, request.api, True)
        if request.api == "Produce" and self.ends.worker:
            for error in kafka_frames.produce_errors(data, request.version):
                self._proxy.emit(ProduceRefused(worker=self.ends.worker, broker=self.ends.server, error=error))
        return request

    def _count_out(self, flow: Flow, frame: Frame) -> None:
        if frame.request.api == "Produce" and (flow is self.responses or not frame.request.expects_reply):
            self.unanswered -= 1
