"""Signing in to RabbitMQ. Its user `guest` has a secret password, which the proxy puts in for the lab's owner."""

from pika import data as fields
from pika import spec
from pika.frame import Method

from kafka_lab.runtime.ports import NOT_YOURS

GUEST = "guest"
_START_OK = spec.Connection.StartOk.INDEX.to_bytes(4)
_ARGUMENTS = 11
"""Where they begin in a method's frame: after its type, channel, size and method."""


def with_password(frame: bytes, password: str) -> bytes:
    """Changes only a sign-in that a stock RabbitMQ takes for `guest`, so a wrong password is still refused."""
    if frame[0] != spec.FRAME_METHOD or frame[7:_ARGUMENTS] != _START_OK:
        return frame
    start = _ARGUMENTS + 4 + int.from_bytes(frame[_ARGUMENTS : _ARGUMENTS + 4])  # After the client's properties.
    middle = start + 1 + frame[start]
    end = middle + 4 + int.from_bytes(frame[middle : middle + 4])
    if not _is_guest(frame[start + 1 : middle], frame[middle + 4 : end]):
        return frame
    payload = frame[7:start] + b"\x05PLAIN" + _sized(f"\0{GUEST}\0{password}".encode()) + frame[end:-1]
    return frame[:3] + _sized(payload) + frame[-1:]


def refusal(data: bytes) -> bytes:
    """A client expects the broker to begin a connection before it closes one."""
    start = spec.Connection.Start(server_properties={"capabilities": {}}, mechanisms="PLAIN AMQPLAIN")
    close = spec.Connection.Close(spec.ACCESS_REFUSED, f"ACCESS_REFUSED - {NOT_YOURS}", 0, 0)
    return b"".join(Method(0, method).marshal() for method in (start, close))


def _is_guest(mechanism: bytes, response: bytes) -> bool:
    if mechanism == b"AMQPLAIN":
        table = fields.decode_table(_sized(response), 0)[0]
        return table.get("LOGIN") == table.get("PASSWORD") == GUEST
    return mechanism == b"ANONYMOUS" or (mechanism == b"PLAIN" and response.split(b"\0")[1:] == [GUEST.encode()] * 2)


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data
