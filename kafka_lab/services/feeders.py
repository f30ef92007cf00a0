"""Gives a service its input, as records in a topic or as HTTP requests, and records what became of each."""

import http.client
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from queue import SimpleQueue
from typing import Literal
from urllib.parse import quote, urlsplit

from confluent_kafka import KafkaError, Message, Producer

from kafka_lab.errors import LabError
from kafka_lab.history import events as ev
from kafka_lab.history.message_ids import key_text
from kafka_lab.history.participants import ParticipantId
from kafka_lab.history.service_ids import MOST_IDS, ServiceIds
from kafka_lab.runtime.ports import HOST
from kafka_lab.services.environment import Environment
from kafka_lab.services.placeholders import expand

LAB = ParticipantId.of("producer")
KEYS = 8
_NO_MESSAGE = MOST_IDS - 1
"""The id in the key and the headers of a poison record."""
_UNDECODABLE = b"\xff\xfe\x00 not a message"
_CONNECTIONS, _ANSWER_S = 4, 30


class Feeder(ABC):
    """Any thread may send."""

    def __init__(self, environment: Environment, ids: ServiceIds, record: Callable[[ev.Event], None]) -> None:
        self._service, self._ids, self._record = environment.service, ids, record
        self._values = environment.values()
        self._lock = threading.Lock()
        self.sent = 0
        self.asked = 0
        """How many records or requests that makes, with repeats and poison."""
        self.problem = ""
        """Why the lab's own input did not go."""

    def send(self, count: int, failing: bool = False) -> range:
        with self._lock:
            ids = range(self.sent, min(self.sent + count, _NO_MESSAGE))
            for id in ids:
                self._record(ev.Sent(worker=LAB, id=id, key=key_text(self._key(id)) or None))
                if failing:
                    self._record(ev.FailingSent(id=id))
                self.asked += 1
                self._give(id, self._service.failing or "" if failing else self._service.input.payload)
            self.sent = ids.stop
            self._flush()
        return ids

    def send_again(self, ids: range) -> None:
        with self._lock:
            for id in ids:
                self.asked += 1
                self._give(id, self._service.input.payload)
            self._flush()

    def send_poison(self, kind: Literal["undecodable", "tombstone"]) -> None:
        raise LabError("A poison pill needs a topic as the input.")

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _give(self, id: int, payload: str) -> None: ...

    def _flush(self) -> None:  # noqa: B027 (HTTP requests go one by one)
        """Sends what has been given, and does not wait."""

    def _key(self, id: int) -> str | None:
        key = self._service.input.key
        return None if key is None else self._filled(key, id)

    def _filled(self, text: str, id: int) -> str:
        own = {"uuid": self._ids.uuid(id), "number": self._ids.number(id), "key": id % KEYS + 1}
        return expand(text, self._values | own)


class TopicFeeder(Feeder):
    """New keys take the partitions in turn, so that a few messages reach them all.

    The records of one call go together. Otherwise a service could fetch the first few alone, and be idle again when a
    fault follows their effects.
    """

    def __init__(
        self, environment: Environment, ids: ServiceIds, record: Callable[[ev.Event], None], partitions: int
    ) -> None:
        super().__init__(environment, ids, record)
        self._topic, self._partitions = self._service.input.topic or "", partitions
        self._places: dict[object, int] = {}
        settings = {"bootstrap.servers": self._values["bootstrap_servers"], "client.id": LAB, "log_level": 0}
        self._producer = Producer(settings | {"enable.idempotence": True, "linger.ms": 5000, "message.timeout.ms": 0})
        self._queued, self._closed = threading.Event(), threading.Event()
        self._polling = threading.Thread(target=self._poll, name="kafka-lab service input", daemon=True)
        self._polling.start()

    def send_poison(self, kind: Literal["undecodable", "tombstone"]) -> None:
        """It goes just ahead of the next message."""

        def reported(error: KafkaError | None, stored: Message) -> None:
            self._record(ev.PoisonSent(kind=kind, partition=stored.partition() or 0, offset=stored.offset() or 0))
            self._note_refusal(error)

        with self._lock:
            self.asked += 1
            key = self._key(_NO_MESSAGE) or ("1" if kind == "tombstone" else None)
            value = _UNDECODABLE if kind == "undecodable" else None
            self._produce(_NO_MESSAGE, key, value, self._partition(self.sent), reported)
            self._flush()

    def close(self) -> None:
        self._closed.set()
        self._polling.join()
        self._producer.purge()
        self._producer.close()

    def _give(self, id: int, payload: str) -> None:
        key = self._key(id)
        self._record(ev.Produced(worker=LAB, id=id, topic=self._topic, key=key_text(key)))
        self._produce(id, key, self._filled(payload, id).encode(), self._partition(id), partial(self._reported, id))

    def _flush(self) -> None:
        self._queued.set()

    def _produce(
        self, id: int, key: str | None, value: bytes | None, partition: int, reported: Callable[..., None]
    ) -> None:
        headers = {name: self._filled(text, id) for name, text in self._service.input.headers.items()}
        self._producer.produce(self._topic, value, key, partition, on_delivery=reported, headers=dict(headers))

    def _partition(self, id: int) -> int:
        key = self._key(id)
        return self._places.setdefault(id if key is None else key, len(self._places) % self._partitions)

    def _reported(self, id: int, error: KafkaError | None, stored: Message) -> None:
        report = partial(ev.DeliveryReport, worker=LAB, id=id, topic=self._topic)
        if error:
            self._record(report(error=error.name()))
            self._record(ev.Failed(worker=LAB, id=id, error=error.name()))
        else:
            self._record(report(partition=stored.partition() or 0, offset=stored.offset() or 0, acked=True))
        self._note_refusal(error)

    def _note_refusal(self, error: KafkaError | None) -> None:
        if error:
            self.problem = f"Kafka refused the input for {self._topic}: {error.str()}."

    def _poll(self) -> None:
        while not self._closed.is_set():
            if self._queued.wait(0.02):
                self._queued.clear()
                if self._producer.flush(0.02):
                    self._queued.set()


class HttpFeeder(Feeder):
    """Like a load balancer, it sends only while `serving` is set."""

    def __init__(self, environment: Environment, ids: ServiceIds, record: Callable[[ev.Event], None]) -> None:
        super().__init__(environment, ids, record)
        assert self._service.input.http
        self._request = self._service.input.http
        self.port = urlsplit(self._filled(self._request.url, 0)).port or 80
        self.serving = threading.Event()
        self._closed = False
        self._queue: SimpleQueue[tuple[int, str] | None] = SimpleQueue()
        for _ in range(_CONNECTIONS):
            threading.Thread(target=self._work, name="kafka-lab service input", daemon=True).start()

    def listens(self) -> bool:
        with suppress(OSError), socket.create_connection((HOST, self.port), timeout=1) as probe:
            return bool(probe.getsockname() != probe.getpeername())  # Linux can connect a socket to itself.
        return False

    def close(self) -> None:
        self._closed = True
        self.serving.set()
        for _ in range(_CONNECTIONS):
            self._queue.put(None)

    def _give(self, id: int, payload: str) -> None:
        self._queue.put((id, payload))

    def _work(self) -> None:
        for id, payload in iter(self._queue.get, None):
            self.serving.wait()
            if self._closed:
                return
            self._record(ev.Produced(worker=LAB, id=id, topic=""))
            error = self._ask(id, payload)
            self._record(ev.DeliveryReport(worker=LAB, id=id, topic="", acked=not error, error=error))
            if error:
                self._record(ev.Failed(worker=LAB, id=id, error=error))

    def _ask(self, id: int, payload: str) -> str:
        """Why it failed, if it did. It follows no redirect and uses no proxy, so it never leaves this machine."""
        url, body = urlsplit(self._filled(self._request.url, id)), self._filled(payload, id)
        headers = {name.title(): self._filled(text, id) for name, text in self._request.headers.items()}
        if body.lstrip().startswith(("{", "[")):
            headers.setdefault("Content-Type", "application/json")
        target = quote(f"{url.path or '/'}{'?' if url.query else ''}{url.query}", safe="%/:=&?~+!$,;'@()*[]")
        try:
            with closing(http.client.HTTPConnection(HOST, self.port, timeout=_ANSWER_S)) as connection:
                connection.request(self._request.method, target, body.encode(), headers)
                with connection.getresponse() as response, suppress(OSError, http.client.HTTPException):
                    response.read(1 << 20)
        except TimeoutError:
            return f"no response arrived within {_ANSWER_S} s"
        except (OSError, ValueError, http.client.HTTPException):
            return "the connection closed without a response"
        return "" if 200 <= response.status < 300 else f"the response had status {response.status}"
