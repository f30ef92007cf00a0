"""What the lab knows about a client without loading it. Keys have their section, and their Java names."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Conflict(NamedTuple):
    """Settings with which the client's constructor raises."""

    keys: tuple[str, ...]
    why: str
    allowed_in_files: bool = False
    """Format 1 lets a scenario file hold these settings, so the file opens and only their run is refused."""


@dataclass
class ClientConfig:
    values: dict[str, str | None]
    """With the defaults. A value that is None or missing is unknown, and no conflict rests on it."""
    given: Collection[str]
    """The keys that are not left to the client."""
    implied: dict[str, str] = field(default_factory=dict)
    """For a setting that another one changed, a sentence that says so."""

    def __getitem__(self, key: str) -> str | None:
        return self.values.get(key)

    def number(self, key: str) -> float | None:
        return None if (value := self[key]) is None else float(value)

    def imply(self, key: str, value: str | None, why: str) -> None:
        if key in self.values and key not in self.given and self[key] != value:
            self.values[key], self.implied[key] = value, why


class ClientProfile:
    name: str
    title: str
    """Its name inside a sentence."""
    short_title: str
    broker: str
    adapter: str
    """Names the `clients.adapters.ClientAdapter` that a worker loads."""
    defaults: Mapping[str, str]
    """For each setting of the lab's allow-list that this client has."""
    aliases: Mapping[str, tuple[str, ...]] = {}
    """Its own other names for those settings."""
    nearest: Mapping[str, str] = {}
    """For a setting that it lacks, the one to use."""
    lab_settings: Mapping[str, str] = {}
    """What the lab sets in order to be quick."""
    default_assignors: str = ""
    """The whole default of partition.assignment.strategy. `defaults` has the first, which a group of them agrees on."""
    inert_keys: Mapping[str, str] = {}
    """Keys that it takes and that do nothing, each with the reason."""
    refuses_unknown_keys: bool = False
    value_syntax: Literal["c", "java"]
    """The language by whose rules it reads numbers and words."""

    extras: Mapping[str, tuple[str, ...]]
    """By role, what an app can ask for, by the names of the parameters after its first two."""
    first_parameter: str = ""
    """What apps call the client that they are given, if not `producer` and `consumer`."""
    jars: Literal["client"] | None = None
    """The set in `jars.txt` that it needs."""
    parallel_runs: int = 1
    """How many runs of a crash map go side by side."""
    commits_on_a_timer: bool = False
    """Whether auto-commit runs beside the app, and not inside its poll."""

    def canonical_name(self, name: str) -> str:
        """The setting that it takes a name for. Neither has a section."""
        return next((key.partition(".")[2] for key, names in self.aliases.items() if name in names), name)

    def add_implications(self, config: ClientConfig) -> None:
        """Changes the defaults that the client works out from other settings."""

    def conflicts(self, config: ClientConfig) -> Iterator[Conflict]:
        """For a config that has its implications."""
        return iter(())
