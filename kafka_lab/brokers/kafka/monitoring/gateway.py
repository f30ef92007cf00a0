"""HTTP ports that only the lab's owner can use, with no password: in front of a server that wants one, or of a page."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial

from kafka_lab.runtime import passwords, ports

_CONNECT_S = 5
"""A frozen node's backlog fills up, and further connections would wait for minutes."""
_REPLACED = (b"authorization:", b"connection:")

_Answer = Callable[[list[bytes], asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
"""It gets the lines of a request's head, and the connection, which serves that one request."""


def to_server(port: int, password: str) -> ports.Listener:
    credentials = b64encode(f"{passwords.USER}:{password}".encode())

    async def relay(head: list[bytes], reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        line = await asyncio.wait_for(ports.connect(port), _CONNECT_S)
        answers, requests = await asyncio.open_connection(sock=line)
        with closing(requests):
            kept = [each for each in head if not each.lower().startswith(_REPLACED)]
            requests.write(b"\r\n".join([*kept, b"Authorization: Basic " + credentials, b"Connection: close\r\n\r\n"]))
            await asyncio.gather(_copy(reader, requests), _copy(answers, writer))

    return _listener(relay)


def to_page(content_type: str, make: Callable[[], bytes]) -> ports.Listener:
    """`make` runs in a thread."""

    async def send(head: list[bytes], reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(_response("200 OK", content_type, await asyncio.to_thread(make)))

    return _listener(send)


def _listener(answer: _Answer) -> ports.Listener:
    return ports.Listener(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), partial(_serve, answer)),
        lambda request: _response("403 Forbidden", "text/plain", f"{ports.NOT_YOURS}\n".encode()),
    )


async def _serve(answer: _Answer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError):
        await answer((await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")[:-2], reader, writer)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()


def _response(status: str, content_type: str, body: bytes) -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\nConnection: close"
    return f"{head}\r\n\r\n".encode() + body
