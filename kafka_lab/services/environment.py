"""What a service's placeholders and variables are in one trial, and the masking of those values in its output."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from kafka_lab.runtime.ports import reserve_port
from kafka_lab.services import placeholders
from kafka_lab.services.model import Service
from kafka_lab.text import escape_controls

LAST_LINES, _LONGEST_LINE = 20, 300
_SHORTEST_MASKED, _SHORTEST_MASKED_IN_A_WORD = 4, 8
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_STACK_FRAME = re.compile(r"\s+(at \S|\.\.\. \d+ )")
_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@|password=([^&;\s]+)", re.IGNORECASE)
_NO_SECRETS = {"true", "false", "none", "null", "info", "debug", "warn", "error"}


class Environment:
    def __init__(self, service: Service, bootstrap_servers: str, scratch: Path) -> None:
        self.service = service
        self._common = {"bootstrap_servers": bootstrap_servers, "scratch": str(scratch), "python": sys.executable}
        self._ports: dict[int, int] = {}

    def variables(self, slot: int = 1) -> dict[str, str]:
        """The whole environment of an instance."""
        return self.service.variables({**os.environ, **self._placeholders(slot)})

    def values(self, slot: int = 1) -> dict[str, str]:
        """For the placeholders outside `env`."""
        return self.variables(slot) | self._placeholders(slot)

    def expand(self, texts: Sequence[str], slot: int = 1) -> list[str]:
        values = self.values(slot)
        return [placeholders.expand(text, values) for text in texts]

    def masked(self, text: str) -> str:
        """Each value from the environment is replaced by its variable's name."""
        pattern, names = self._secrets
        return pattern.sub(lambda match: f"${{{names[match[0]]}}}", text)

    def last_lines(self, output: bytes) -> str:
        """Of a program's output, fit to be stored and shown. The frames of a Java or Node stack are left out."""
        lines = self.masked(_COLOUR.sub("", output.decode(errors="replace"))).splitlines()
        kept = [line.rstrip() for line in lines if line.strip() and not _STACK_FRAME.match(line)][-LAST_LINES:]
        cut = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} …" for line in kept)
        return escape_controls("\n".join(cut))

    def _placeholders(self, slot: int) -> dict[str, str]:
        if slot not in self._ports:
            self._ports[slot], reservation = reserve_port()
            reservation.close()  # A service need not set SO_REUSEADDR.
        return self._common | {"port": str(self._ports[slot])}

    @cached_property
    def _secrets(self) -> tuple[re.Pattern[str], dict[str, str]]:
        """What the lab itself supplies is no secret, and nor is the name of a topic that the file names."""
        service = self.service
        public = {*self._placeholders(1).values(), *service.topics, *service.outputs}
        public |= {service.input.topic or "", service.dead_letters or ""}
        names = {
            part: name
            for name, value in (*os.environ.items(), *self.variables().items())
            if name not in ("PWD", "OLDPWD")  # The shell's own, and part of most paths in a traceback.
            for part in _parts(value)
            if len(part) >= _SHORTEST_MASKED and part not in public and part.lower() not in _NO_SECRETS
        }
        return re.compile("|".join(_patterns(names)) or "(?!)"), names


def _parts(value: str) -> Iterator[str]:
    """A program may print a value line by line, with escapes, or only the password in it."""
    yield from (value, repr(value)[1:-1], *(line.strip() for line in value.splitlines()))
    yield from (in_a_url or in_a_list for in_a_url, in_a_list in _PASSWORD.findall(value))


def _patterns(secrets: Iterable[str]) -> Iterator[str]:
    for secret in sorted(secrets, key=len, reverse=True):
        yield re.escape(secret) if len(secret) >= _SHORTEST_MASKED_IN_A_WORD else rf"(?<!\w){re.escape(secret)}(?!\w)"
