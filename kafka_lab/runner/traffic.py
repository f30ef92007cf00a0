"""Numbers the messages of a run, and gives each its key and size."""

from kafka_lab.clients.protocol import SourceMessage
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.steps import Send

CUSTOMERS = ("ben", "cleo", "dev", "eve", "mia", "vic")
"""Both clients' hashes spread these evenly over two partitions and over three."""


class Traffic:
    def __init__(self) -> None:
        self.messages: list[SourceMessage] = []
        self.last_send = 0
        """The first id of the latest `send`."""

    def issue(self, send: Send, setup: Setup) -> list[SourceMessage]:
        self.last_send = first = len(self.messages)
        size, too_large = setup.number("app.message.bytes"), setup.number("topic.max.message.bytes") + 100
        for index in range(send.count):
            oversize = send.oversize_every and (index + 1) % send.oversize_every == 0
            key = send.keys[index % len(send.keys)] if send.keys else _key(first + index, setup.number("app.keys"))
            message = SourceMessage(
                first + index, key, too_large if oversize else size, send.cancelled, send.unroutable
            )
            self.messages.append(message)
        return self.messages[first:]


def _key(id: int, keys: int) -> str | None:
    if not keys:
        return None
    return CUSTOMERS[id % keys] if id % keys < len(CUSTOMERS) else f"customer-{id % keys}"
