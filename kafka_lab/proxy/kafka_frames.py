"""The little that the proxy reads of Kafka's wire protocol: headers, a Produce request's acks, and its error codes."""

import re
import struct
from typing import NamedTuple

from kafka import errors
from kafka.protocol.api_key import ApiKey
from kafka.protocol.producer import ProduceResponse

from kafka_lab.history.participants import ANYONE, ParticipantId, parse_id

API_NAMES = {key.value: key.name for key in ApiKey}
_FIRST_FLEXIBLE_PRODUCE = 9
_RENAMED = {-1: "UNKNOWN_SERVER_ERROR", 6: "NOT_LEADER_OR_FOLLOWER", 10: "MESSAGE_TOO_LARGE"}
"""Errors that kafka-python calls by other names than Kafka does."""
_WORKER = re.compile(r"([a-z]+-\d+(?:\.\d+)?)(?:[/:].*)?")


class RequestHeader(NamedTuple):
    api: str
    version: int
    correlation: int
    client: str
    expects_reply: bool


def read_request(frame: bytes) -> RequestHeader:
    key, version, correlation, length = struct.unpack_from(">hhih", frame, 4)
    end = 14 + max(length, 0)
    api = API_NAMES.get(key, str(key))
    silent = api == "Produce" and acks_of(frame) == 0
    return RequestHeader(api, version, correlation, frame[14:end].decode(errors="replace"), not silent)


def acks_of(frame: bytes) -> int:
    """Of a Produce request. The field comes after the header's tags, if any, and the transactional id."""
    version, _, length = struct.unpack_from(">hih", frame, 6)
    position = 14 + max(length, 0)
    if version >= _FIRST_FLEXIBLE_PRODUCE:
        _, position = read_tags(frame, position)
        length, position = read_varint(frame, position)
        position += max(length - 1, 0)
    else:
        position += 2 + max(struct.unpack_from(">h", frame, position)[0], 0)
    return int(struct.unpack_from(">h", frame, position)[0])


def first_two_strings(frame: bytes) -> tuple[str, str]:
    """The group and the member of a ConsumerGroupHeartbeat request, or the client's name and version in ApiVersions."""
    _, position = read_tags(frame, 14 + max(struct.unpack_from(">h", frame, 12)[0], 0))
    texts = []
    for _ in range(2):
        length, start = read_varint(frame, position)
        position = start + length - 1
        texts.append(frame[start:position].decode())
    return texts[0], texts[1]


def correlation_of_response(frame: bytes) -> int:
    return int.from_bytes(frame[4:8], signed=True)


def produce_errors(frame: bytes, version: int) -> list[str]:
    """Kafka's names for the errors in a Produce response, each once."""
    if version > ProduceResponse.max_version:
        return []
    response = ProduceResponse.decode(frame, version=version, header=True, framed=True)
    codes = {partition.error_code for topic in response.responses for partition in topic.partition_responses}
    return [error_name(code) for code in sorted(codes) if code]


def error_name(code: int) -> str:
    return _RENAMED.get(code) or str(errors.for_code(code).message)


def worker_of(client: str) -> ParticipantId:
    """The worker that uses this client id, or nothing for somebody else's client."""
    match = _WORKER.fullmatch(client)
    return parse_id(match[1]) if match else ANYONE


def node_of(client: str) -> int | None:
    """A node's clients carry its id as their first number: `2`, `raft-client-2`, `broker-2-fetcher-0`."""
    match = re.search(r"\d+", client)
    return int(match[0]) if match else None


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """An unsigned number, and the position after it."""
    value = shift = 0
    while True:
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, position
        shift += 7


def read_tags(data: bytes, position: int) -> tuple[dict[int, bytes], int]:
    """The optional fields that end a structure, and the position after them."""
    tags = {}
    count, position = read_varint(data, position)
    for _ in range(count):
        tag, position = read_varint(data, position)
        size, position = read_varint(data, position)
        tags[tag] = data[position : position + size]
        position += size
    return tags, position
