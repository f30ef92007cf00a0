"""The passwords of the servers behind the lab's own ports. Each lasts as long as one cluster."""

import os
import secrets
from pathlib import Path

USER = "kafka-lab"


def new() -> str:
    return secrets.token_hex(24)


def write(path: Path, text: str) -> None:
    """Writes a file that only its owner can ever read, whatever the folder and the umask allow."""
    path.unlink(missing_ok=True)
    with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
