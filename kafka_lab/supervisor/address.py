"""Where the one supervisor of a lab home listens, or why it has ended.

A supervisor holds a lock on the file `alive` for as long as it lives, so no stale file can pass for one.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from kafka_lab.errors import LabError
from kafka_lab.runtime import directories

VERSION = 1708675149
"""A checksum of the protocol's requests. A supervisor can outlive an upgrade, and would then misread its callers."""


class Address(NamedTuple):
    port: int
    token: str
    pid: int
    version: int = 0
    """Of its protocol."""

    def check_version(self) -> None:
        if self.version != VERSION:
            raise LabError("Another version of kafka-lab started the running cluster. Run `kafka-lab down` first.")


@contextmanager
def vacancy() -> Iterator[IO[str] | None]:
    """Gives the locked file `alive`, or None if a supervisor has it. No other process starts or stops one meanwhile."""
    folder = directories.cluster()
    import fcntl  # Windows has none, and its users must get as far as the message that sends them to WSL.

    with (folder / "turn").open("w") as turn, (folder / "alive").open("w") as alive:
        fcntl.flock(turn, fcntl.LOCK_EX)
        try:
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            vacant = True
        except BlockingIOError:
            vacant = False
        try:
            yield alive if vacant else None
        finally:
            fcntl.flock(turn, fcntl.LOCK_UN)  # Closing would not release it for a child that another thread forked.


def find() -> Address | None:
    with vacancy() as vacant:
        return None if vacant else read()


def read() -> Address:
    return Address(**json.loads((directories.cluster() / "address").read_bytes()))


def write(address: Address) -> None:
    draft = directories.cluster() / "address.new"
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(address._asdict()))
    draft.replace(draft.with_name("address"))


def stop_reason() -> str:
    """Why the last supervisor ended, if it had the time to say."""
    try:
        return (directories.cluster() / "stop-reason").read_text(encoding="utf-8")
    except FileNotFoundError:
        return ""


def why_it_ended() -> str | None:
    """For a lab with no supervisor, and None if it never had one. It leaves out the advice to run a cell again."""
    if reason := stop_reason():
        return reason.partition(" Run this again")[0]
    if (directories.cluster() / "address").exists() and read().version == VERSION:
        return "The lab's supervisor has died. Starting a new cluster removes what it left behind."
    return None
