"""The only Kafka frames that the proxy writes itself: its sign-in to a node, and its refusal of another user."""

import struct

from kafka_lab.runtime import passwords

SIGN_IN_ANSWERS = 2
_SASL_HANDSHAKE, _API_VERSIONS, _SASL_AUTHENTICATE = 17, 18, 36
_CLUSTER_AUTHORIZATION_FAILED = 31
_FIRST_FLEXIBLE_API_VERSIONS = 3


def sign_in(password: str) -> bytes:
    """SASL/PLAIN. Requests can follow at once, since a node reads in order and hangs up on a wrong password."""
    credentials = f"\0{passwords.USER}\0{password}".encode()
    handshake = _request(_SASL_HANDSHAKE, 1, struct.pack(">h5s", 5, b"PLAIN"))
    return handshake + _request(_SASL_AUTHENTICATE, 0, _sized(credentials))


def refusal(data: bytes) -> bytes:
    """A client begins with ApiVersions, and logs the error in the answer. Any other request gets no answer."""
    if len(data) < 12:
        return b""
    key, version, correlation = struct.unpack_from(">hhi", data, 4)
    if key != _API_VERSIONS:
        return b""
    if b"kafka-python" in data:  # It reads every answer that has an error as version 0.
        version = 0
    no_apis, throttle = bytes(4), bytes(4 if version else 0)
    rest = b"\x01" + throttle + b"\0" if version >= _FIRST_FLEXIBLE_API_VERSIONS else no_apis + throttle
    return _sized(struct.pack(">ih", correlation, _CLUSTER_AUTHORIZATION_FAILED) + rest)


def _request(key: int, version: int, body: bytes) -> bytes:
    return _sized(struct.pack(">hhih", key, version, 0, 0) + body)


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data
