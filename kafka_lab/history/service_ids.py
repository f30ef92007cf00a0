"""A message's id as a user's service gets it: a UUID or a large number, which is then found again in any text.

Each trial has ids of its own, so that what an earlier one left in an outside database is never counted.
"""

import re
import secrets
import zlib
from dataclasses import dataclass
from functools import cached_property

MOST_IDS = 100_000


@dataclass(frozen=True)
class ServiceIds:
    tag: str
    """16 hexadecimal digits that all UUIDs of the trial share. Empty if the input has no UUID."""
    prefix: int
    """The first five digits of each number, or 0 if the input has none."""

    @classmethod
    def new(cls, uuids: bool, numbers: bool) -> "ServiceIds":
        """The numbers fit a 32-bit integer, and lie below today's time in seconds."""
        return cls(secrets.token_hex(8) if uuids else "", 10_001 + secrets.randbelow(5_999) if numbers else 0)

    def uuid(self, id: int) -> str:
        """Both ends differ from one message to the next, as in a random one."""
        tag, front = self.tag, zlib.crc32(f"{self.tag}{id}".encode())
        return f"{front:08x}-{tag[:4]}-4{tag[4:7]}-a{tag[7:10]}-{tag[10:]}{id:06x}"

    def number(self, id: int) -> int:
        return self.prefix * MOST_IDS + id

    def find(self, data: bytes) -> set[int]:
        """A UUID may be in capitals, or lack its dashes."""
        found = {int(digits, 16) for digits in self._uuid.findall(data.lower())} if self.tag else set()
        return found.union(map(int, self._number.findall(data))) if self.prefix else found

    @cached_property
    def _uuid(self) -> re.Pattern[bytes]:
        tag = self.tag
        return re.compile(f"{tag[:4]}-?4{tag[4:7]}-?a{tag[7:10]}-?{tag[10:]}([0-9a-f]{{6}})".encode())

    @cached_property
    def _number(self) -> re.Pattern[bytes]:
        """Not part of a longer number. One digit may follow, since in Protobuf the next field's tag can be one."""
        return re.compile(rf"{self.prefix}(?<!\d{{6}})(?<!\d\.\d{{5}})(\d{{5}})(?!\d\d)".encode())
