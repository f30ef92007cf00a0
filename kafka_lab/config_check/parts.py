"""What readers find: entries, and the producers, consumers and topics that they add up to."""

import re
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass, field, replace
from typing import Literal

from kafka_lab.config_check.sources import ConfigFile, Edit, setting_elsewhere
from kafka_lab.config_check.vocabulary import masked
from kafka_lab.errors import BadInput

Role = Literal["producer", "consumer", "topic", "broker"]
CLIENT_ROLES: tuple[Role, ...] = ("producer", "consumer")
SECTIONS: tuple[Role, ...] = (*CLIENT_ROLES, "topic")
ROLES: tuple[Role, ...] = (*SECTIONS, "broker")
MAX_CLIENTS = 200
Keys = tuple[str, ...]
"""A key as its levels: `("spec", "config", "min.insync.replicas")`."""
Adder = Callable[[Keys, str], Edit]
Presets = dict[str, tuple[str | None, str]]
"""For each key a value, which is None if it is unknown, and the reason."""


@dataclass
class Usage:
    """What the readers made of an entry. All copies of the entry share it."""

    state: Literal["unread", "used", "irrelevant"] = "unread"


@dataclass(frozen=True, repr=False)
class ConfigEntry:
    """One key with its value, where a file has it."""

    name: str
    """As it is written, with the levels of a nested one joined by dots."""
    value: str | None
    """None if only the running program can know it."""
    source: ConfigFile
    line: int
    change: Callable[[str], Edit]
    """How to give it another value."""
    add: Adder = lambda keys, value: setting_elsewhere("the same place", keys[-1], value)
    """How to add another key to the same document, where the form has documents."""
    renamed: str | None = None
    why: str = ""
    """Why the value is unknown, or what it rests on."""
    guess: str | None = None
    """What an unknown value falls back on."""
    variable: bool = False
    """It is an environment variable."""
    usage: Usage = field(default_factory=Usage, compare=False)

    @property
    def key(self) -> str:
        """The name under which it reaches the client."""
        return self.name if self.renamed is None else self.renamed

    @property
    def where(self) -> str:
        return self.source.at(self.line)

    @property
    def cited(self) -> str:
        """How a warning about its key begins."""
        return f"{self.where}: {self.shown}"

    @property
    def shown(self) -> str:
        """Its name, fit to be shown. An entry that stands for a command or a script has no key of its own."""
        is_a_key = self.name and not self.name.endswith((".sh", ".py"))
        return masked(self.name) if is_a_key else "this line"

    def passed_as(self, key: str) -> "ConfigEntry":
        return replace(self, renamed=key)

    def unknown(self, why: str) -> "ConfigEntry":
        return replace(self, value=None, why=why, guess=self.value)


@dataclass(frozen=True, repr=False, eq=False)
class Document:
    """The keys of a properties file, of one section of an ini file, or of one YAML document."""

    source: ConfigFile
    entries: list[ConfigEntry]
    section: str | None = None
    nested: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Environment:
    """The variables of an env file, or those of one container."""

    name: str
    entries: list[ConfigEntry]
    container: bool = False
    image: str = ""
    includes: tuple[str, ...] = ()
    """The env files and ConfigMaps that a container takes more variables from."""
    incomplete: bool = False
    """One of those was not given."""


@dataclass(repr=False, eq=False)
class Part:
    """One producer, consumer, topic or broker."""

    role: Role
    name: str
    """What the user picks it by."""
    entries: list[ConfigEntry]
    """A later one overrides an earlier one."""
    add: Callable[[str, str], Edit]
    """How to give it a setting that it lacks."""
    client: str | None = None
    because: str = ""
    """What shows the client."""
    certain: bool = False
    """No other client is possible, whatever --client says."""
    presets: Presets = field(default_factory=dict)
    """What a framework sets unless the file does, and a sentence that says so."""
    why_partial: str = ""
    """If set, why the keys that it lacks are unknown rather than at their defaults."""
    style: Literal["exact", "loose", "dump"] = "exact"
    """Whether its keys go to the client as they are, through the team's own code, or are the client's own output."""
    shared: bool = False
    """Its entries serve a producer and a consumer alike."""
    connection_only: bool = False
    """Only connection settings speak for it."""
    mergeable: bool = False
    """It may be one of several files that are loaded into one client."""
    grouped: bool = False
    """A consumer that has a group, even with no group.id among its entries."""
    commits_early: bool = False
    """Its framework polls ahead of the work, so an automatic commit covers what is not done."""
    warnings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What its framework does that no setting of the client shows."""
    open_question: str = ""
    """A choice that the files leave open, and that was made as the framework makes it."""
    options: dict[str, ConfigEntry] = field(default_factory=dict)
    """Settings of its framework that change the loop in a run, such as `failure-strategy`."""
    lacks: tuple[str, ...] = ()
    """Settings of the client that it is tried on, which its own library does not have."""
    presumed: bool = False
    """Nothing in the files rules out that its settings are for Kafka Streams or Kafka Connect."""
    created_by: str = ""
    """For a topic: what creates it if it does not exist."""
    framework: Literal["", "spring", "quarkus", "micronaut", "dotnet", "python"] = ""
    container: str = ""
    unseen: list[str] = field(default_factory=list)
    """Other places that it takes settings from, and that the check was not given."""
    merged: tuple["Part", ...] = ()
    """The parts that it was put together from."""
    topic: str = ""
    """The topic that a client reads or writes, if the files name it."""


@dataclass(frozen=True)
class Dropped:
    """A text, a client or a topic that the input has, and that the check cannot try."""

    name: str
    """What the user skips it by."""
    title: str
    """What the verdict calls it."""
    why: str
    """Whole sentences."""
    is_text: bool = False


def mark_used(entries: Iterable[ConfigEntry]) -> None:
    for entry in entries:
        entry.usage.state = "used"


def mark_irrelevant(entries: Iterable[ConfigEntry]) -> None:
    """For entries that are known to change nothing in a run, such as those of a profile that is not active."""
    for entry in entries:
        if entry.usage.state == "unread":
            entry.usage.state = "irrelevant"


def mark_overridden(entries: Iterable[ConfigEntry], winners: Iterable[ConfigEntry]) -> None:
    kept = {id(entry) for entry in winners}
    mark_irrelevant(entry for entry in entries if id(entry) not in kept)


def entries_of(holders: Iterable[Document | Environment | Part]) -> list[ConfigEntry]:
    return [entry for each in holders for entry in each.entries]


def on_java(role: Role, name: str, entries: list[ConfigEntry], add: Callable[[str, str], Edit], because: str) -> Part:
    """A client that a framework makes, or that wrote a log. Either way its group is seen to."""
    return Part(role, name, entries, add, "java", because, certain=True, grouped=True)


def adding(beside: ConfigEntry, *levels: str) -> Callable[[str, str], Edit]:
    """Adds settings to the document that an entry is in, under these levels."""
    return lambda key, value: beside.add((*levels, key), value)


def limit_clients(clients: Sized, where: str) -> None:
    if len(clients) > MAX_CLIENTS:
        raise BadInput(f"There are more than {MAX_CLIENTS} clients in {where}. Give the check one service's files.")


def label(name: object, otherwise: str) -> str:
    """The name of a topic, channel, service or profile, if it looks like one."""
    return name if isinstance(name, str) and re.fullmatch(r"[\w.-]{1,100}", name) else otherwise
