"""A connection through the proxy that speaks Kafka's protocol: who is calling, and which writes await an answer."""

import time

from kafka_lab.history.events import ProduceRefused, ProduceRequested
from kafka_lab.proxy import kafka_frames
from kafka_lab.proxy.links import Ends
from kafka_lab.proxy.server import Connection, Flow, Frame, Proxy


class KafkaConnection(Connection):
    def __init__(self, proxy: Proxy, ends: Ends, port: int) -> None:
        super().__init__(proxy, ends, port)
        self._asked: dict[int, kafka_frames.RequestHeader] = {}

    def frame_size(self, buffer: bytearray) -> int:
        return 4 + int.from_bytes(buffer[:4]) if len(buffer) >= 4 else 0

    def _note_request(self, data: bytes) -> kafka_frames.RequestHeader:
        request = kafka_frames.read_request(data)
        if self.ends.listener == "CLIENT":
            self._proxy.last_used = time.monotonic()
            if not self.carried:
                self.ends = self.ends._replace(worker=kafka_frames.worker_of(request.client))
        elif not self.carried:
            self.ends = self.ends._replace(caller=kafka_frames.node_of(request.client))
        self.carried.add(request.api)
        if request.expects_reply:
            self._asked[request.correlation] = request
        if request.api == "Produce" and self.ends.worker:
            self.unanswered += 1
            self._proxy.emit(ProduceRequested(worker=self.ends.worker, broker=self.ends.server))
        return request

    def _note_response(self, data: bytes) -> kafka_frames.RequestHeader:
        request = self._asked.pop(kafka_frames.correlation_of_response(data))
        if request.api == "Produce" and self.ends.worker:
            for error in kafka_frames.produce_errors(data, request.version):
                self._proxy.emit(ProduceRefused(worker=self.ends.worker, broker=self.ends.server, error=error))
        return request

    def _count_out(self, flow: Flow, frame: Frame) -> None:
        if frame.request.api == "Produce" and (flow is self.responses or not frame.request.expects_reply):
            self.unanswered -= 1
