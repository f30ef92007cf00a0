"""Configuration files for the tests of `check`: the cases in config_check/cases, and texts written on the spot."""

import json
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from kafka_lab.config_check.configuration import read
from kafka_lab.config_check.sources import from_bytes
from kafka_lab.errors import BadInput

FOLDER = Path(__file__).parent / "config_check/cases"
JAVA = "key.serializer=org.apache.kafka.common.serialization.StringSerializer\n"


@dataclass(frozen=True)
class Case:
    folder: Path
    expected: dict

    @property
    def files(self):
        return {name: (self.folder / name).read_text() for name in self.expected["args"] if "." in name}

    @property
    def options(self):
        args = self.expected["args"]
        return {flag[2:]: args[at + 1] for at, flag in enumerate(args) if flag.startswith("--")}


CASES = {each.name: Case(each, json.loads((each / "expected.json").read_text())) for each in sorted(FOLDER.iterdir())}


def read_config(files, client=None, profile=None, pick=(), given=None):
    """`files` maps names to contents. A text alone counts as pasted."""
    files = files if isinstance(files, dict) else {"the pasted text": files}
    contents = {name: each if isinstance(each, bytes) else dedent(each).encode() for name, each in files.items()}
    return read([from_bytes(*each) for each in contents.items()], client, profile, pick, given or {})


def values(config, *keys):
    return [config.value(key) for key in keys]


def refusal(files, **options):
    with pytest.raises(BadInput) as refused:
        read_config(files, **options)
    return str(refused.value)


def warned(config, *words):
    return any(all(word in warning for word in words) for warning in config.warnings)
