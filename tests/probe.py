"""`python probe.py PORT...` tries each of the lab's protocols on ports of 127.0.0.1, and prints how far it got."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pika
from kafka.protocol.admin import DescribeConfigsRequest
from kafka.protocol.metadata import ApiVersionsRequest

from kafka_lab.proxy.kafka_frames import error_name

HOST = "127.0.0.1"
PATIENCE_S = 20


def ask(port, data):
    """All that the server says to a caller who has no more to say."""
    answer = b""
    with socket.create_connection((HOST, port), PATIENCE_S) as line, suppress(OSError):
        line.sendall(data)
        line.shutdown(socket.SHUT_WR)
        while more := line.recv(1 << 16):
            answer += more
    return answer


def ask_kafka(port, request):
    request.with_header(correlation_id=7, client_id="producer-1")
    with socket.create_connection((HOST, port), PATIENCE_S) as line, suppress(OSError), line.makefile("rb") as answers:
        line.sendall(request.encode(header=True, framed=True))
        if (head := answers.read(8))[4:] == (7).to_bytes(4):
            return answers.read(int.from_bytes(head[:4]) - 4)
    return b""


def kafka(port):
    if not (versions := ask_kafka(port, ApiVersionsRequest(version=0))):
        return None
    if ask_kafka(port, DescribeConfigsRequest(version=4, resources=[(2, "__consumer_offsets", None)])):
        return "Kafka: OPEN"
    error = int.from_bytes(versions[:2])
    return f"Kafka: {error_name(error)}" if error else "Kafka: only its API versions"


def amqp(port):
    try:
        pika.BlockingConnection(pika.ConnectionParameters(HOST, port)).close()
    except pika.exceptions.AMQPError as error:
        if "another user" in repr(error):
            return "AMQP: another user's"
        return "AMQP: wrong password" if "ACCESS_REFUSED" in repr(error) else f"AMQP: {error!r}"
    return "AMQP: OPEN"


def http(port):
    paths = ("/", "/metrics", "/-/healthy", "/api/v1/query?query=up")
    answers = [ask(port, f"GET {path} HTTP/1.1\r\nHost: lab\r\nConnection: close\r\n\r\n".encode()) for path in paths]
    statuses = sorted({answer[9:12].decode() for answer in answers if answer.startswith(b"HTTP/")})
    return f"HTTP: {' '.join(statuses)}" if statuses else None


def probe(port):
    if found := http(port) or kafka(port):
        return found
    if (answer := ask(port, b"AMQP\0\0\x09\x01")).startswith(b"\x01\0\0"):
        return amqp(port)
    status = b'\n{"id": 1, "request": "GetStatus", "fields": {}}\n'
    return "OPEN in some other protocol" if answer or ask(port, status) or ask(port, b"\0\x01n") else "hangs up"


if __name__ == "__main__":
    ports = list(map(int, sys.argv[1:]))
    with ThreadPoolExecutor(8) as pool:
        print(json.dumps(dict(zip(ports, pool.map(probe, ports), strict=True))))
