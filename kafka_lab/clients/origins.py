"""Tells which record a message stands for, after the app has changed it with `set_value` or built a new one."""

from typing import Any

from kafka_lab.clients.context import Context
from kafka_lab.history.events import Event, Received


class Origins:
    """The id and the place of each record that this worker's consumer has handed out."""

    def __init__(self, context: Context) -> None:
        self._job, channel = context.job, context.channel
        self._ids: dict[tuple[str, int, int], int] = {}
        self._places: dict[int, tuple[str, int, int]] = {}
        self._next_listener, channel.on_event = channel.on_event, self._note

    def record_of(self, message: Any, id: int | None) -> dict[str, Any] | None:
        """The fields of an event about it. `id` is from its value, and counts first, since offsets are reused."""
        topic = message.topic() if message.topic() in self._job.topics.values() else self._job.reads
        place = (topic, message.partition(), message.offset())
        if id is None and (id := self._ids.get(place)) is None:
            return None
        if None in place:
            if id not in self._places:
                raise ValueError(
                    f"process() got message {id} with no partition or offset, and this process has not read it. "
                    "Keep both, and give them to Message()."
                )
            place = self._places[id]
        return {"id": id, "topic": place[0], "partition": place[1], "offset": place[2]}

    def _note(self, event: Event) -> None:
        self._next_listener(event)
        if isinstance(event, Received):
            place = (event.topic, event.partition, event.offset)
            self._ids[place], self._places[event.id] = event.id, place
