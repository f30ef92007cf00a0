"""A publishing channel. It records the broker's verdict on each publish, whether or not the app looks at it."""

import time
from collections import deque
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from pika import BasicProperties
from pika.exceptions import StreamLostError
from pika.spec import Basic

from kafka_lab.clients.context import Context
from kafka_lab.clients.rabbitmq.channel import PUBLISH_NUMBER, RecoveringChannel
from kafka_lab.clients.run_ids import ids_of_run, known_id, with_id_header
from kafka_lab.history.events import DeliveryReport, Produced

_BROKE = "the connection broke before the broker had answered"


class Publisher(RecoveringChannel):
    needs_poll = True
    """A source with nothing to hand out keeps polling the channel, which is how it learns of a broken connection."""

    def __init__(self, context: Context) -> None:
        self.next_publish_seq_no = 1
        self._ids = ids_of_run(context)
        self._confirm = "none"
        self._unconfirmed: dict[int, tuple[int, str]] = {}
        """By sequence number, the id and the routing key."""
        self._returned: dict[int | None, str] = {}
        self._on_return: list[Callable[..., object]] = []
        self._callbacks: deque[Callable[[], object]] = deque()
        """The app's callbacks. Inside pika's loop, an exception in one would only close the connection."""
        super().__init__(context)
        self._set_up(lambda: self._real.add_on_return_callback(self._note_return))

    def add_on_return_callback(self, callback: Callable[..., object]) -> None:
        self._on_return.append(callback)

    def confirm_delivery(self, ack_nack_callback: Callable[[Any], object]) -> None:
        self._confirm = "confirms"
        self._set_up(lambda: self._call("confirm_delivery", partial(self._note_confirm, ack_nack_callback)))

    def tx_select(self) -> None:
        self._confirm = "transactions"
        self._set_up(lambda: self._call("tx_select"))

    def tx_commit(self) -> None:
        self._context.faults.reach("before-commit", [id for id, _ in self._unconfirmed.values()])
        committed = self._call("tx_commit")
        if committed:
            self._report(list(self._unconfirmed), acked=True)
        self._recover()
        if not committed:
            raise StreamLostError(_BROKE)

    def basic_publish(
        self,
        exchange: str,
        routing_key: str,
        body: str | bytes,
        properties: BasicProperties | None = None,
        mandatory: bool = False,
    ) -> None:
        if exchange:
            raise ValueError(f'This run has no exchange {exchange!r}. Publish to "", with message.routing_key.')
        id = self._ids.identify(body, "basic_publish()")
        stamped = copy(properties or BasicProperties())
        stamped.headers = with_id_header(body, {**(stamped.headers or {}), PUBLISH_NUMBER: time.monotonic_ns() // 1000})
        how = {"confirm": self._confirm, "persistent": stamped.delivery_mode == 2, "mandatory": bool(mandatory)}
        self._context.faults.reach("before-send", (id,))
        self._context.emit(Produced, id=id, topic=routing_key, **how)
        self._real.basic_publish(exchange, routing_key, body, stamped, mandatory)
        self._unconfirmed[self.next_publish_seq_no] = (id, routing_key)
        if self._confirm == "none":
            self._report([self.next_publish_seq_no])
        self.next_publish_seq_no += 1

    def poll(self, timeout: float) -> None:
        self.process_data_events(timeout)

    def error_of(self, id: int) -> str:
        return ""

    def close(self) -> None:
        super().close()
        self._run_callbacks()

    def _recover(self) -> None:
        self._run_callbacks()
        super()._recover()

    def _run_callbacks(self) -> None:
        while self._callbacks:
            self._callbacks.popleft()()

    def _on_broken(self) -> None:
        self._report(list(self._unconfirmed), error=_BROKE)
        self.next_publish_seq_no = 1

    def _note_return(self, _: object, method: Any, properties: BasicProperties, body: bytes) -> None:
        """A return comes before its message's confirm."""
        if self._confirm != "none":
            self._returned[known_id(body)] = f"the broker returned it with {method.reply_text}"
        self._callbacks.extend(partial(callback, self, method, properties, body) for callback in self._on_return)

    def _note_confirm(self, callback: Callable[[Any], object], frame: Any) -> None:
        last, acked = frame.method.delivery_tag, isinstance(frame.method, Basic.Ack)
        numbers = [number for number in self._unconfirmed if number <= last] if frame.method.multiple else [last]
        self._report(numbers, acked, "" if acked else "the broker refused it with a nack")
        self._callbacks.append(partial(callback, frame))

    def _report(self, numbers: list[int], acked: bool = False, error: str = "") -> None:
        for id, routing_key in map(self._unconfirmed.pop, numbers):
            verdict = self._returned.pop(id, error)
            self._context.emit(DeliveryReport, id=id, topic=routing_key, acked=acked, error=verdict)
