"""The catalogue's files, and what `kafka-lab list` shows of each."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from kafka_lab.scenarios.model import Scenario


class Entry(TypedDict):
    name: str
    question: str
    theme: str
    happens: str
    claims: list[dict[str, str]]


@cache
def files() -> dict[str, Path]:
    """By name, in teaching order. A file's number gives its place."""
    return {path.stem.partition("-")[2]: path for path in sorted(Path(__file__).with_name("catalogue").glob("*.yaml"))}


def entry_of(scenario: "Scenario") -> Entry:
    claims = [{"name": claim.name, "says": claim.says} for claim in scenario.claims]
    return Entry(
        name=scenario.name, question=scenario.question, theme=scenario.theme, happens=scenario.happens, claims=claims
    )


def catalogue() -> list[Entry]:
    """Reads the texts with libyaml, and validates nothing. Loading the scenarios takes over ten times as long."""
    import yaml

    entries = []
    for name, path in files().items():
        given = yaml.load(path.read_bytes(), yaml.CBaseLoader)
        claims = [{"name": claim["name"], "says": claim["says"]} for claim in given["claims"]]
        entries.append(
            Entry(name=name, question=given["question"], theme=given["theme"], happens=given["happens"], claims=claims)
        )
    return entries
