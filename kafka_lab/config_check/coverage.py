"""Accounts for every line of the input: it is used, irrelevant, or not understood.

The readers mark what they took. This looks at the rest, and at the text itself, so that a reader's gap cannot hide.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.mixtures import Text
from kafka_lab.config_check.parts import CLIENT_ROLES, ConfigEntry, Part, Role, entries_of, mark_irrelevant, mark_used
from kafka_lab.config_check.relevance import is_irrelevant, role_of, setting_named
from kafka_lab.config_check.sources import LOG_LINE, ConfigFile, Edit, changing, has_content, setting_elsewhere
from kafka_lab.config_check.syntax import trees

_MAX_EXAMINED = 2000
_MAY_DECIDE = re.compile(r"(?i)ack|idempot|commit|offset|replica|isr|unclean|isolation|topic|--create")
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?:-D|--?)?([A-Za-z][\w.-]{0,200}+)\\?["']?"""
    r"""(?:\]? *[=:] *|(?<=-factor) +|(?<=-acks) +)(?:\\?["'])?(?=([\w${}-]{1,40}+))"""
)
_OF_A_DUMP = re.compile(r"(?<![\w.])(acks|retries|[a-z]+\.[a-z\d.]+) +=( |$)")
_SHOWS_REPLICAS = re.compile(
    r"\bNewTopic\(|--create\b.*--topic|--topic.*--create\b|partition \d+, leader -?\d+, replicas"
    r"|(?<![\w.-])(?!kafka-topics\.)(?P<script>(?i:[\w.-]{0,60}topic[\w.-]{0,60})\.(?:sh|py))\b"
)
"""Code, a command or a script that may create a topic, and what kcat prints about one."""
_REAL_KEYS = known.CLIENT_KEYS | known.TOPIC_KEYS | known.BROKER_KEYS
_OF_TOPICS = {each.name for each in known.READ_SETTINGS.values() if each.section == "topic"}


@dataclass(repr=False)
class FileLines:
    """The numbers of one file's lines. Blank lines and comments are in none of the sets."""

    name: str
    used: set[int] = field(default_factory=set)
    irrelevant: set[int] = field(default_factory=set)
    not_understood: set[int] = field(default_factory=set)


@dataclass(repr=False)
class Coverage:
    files: dict[str, FileLines]
    doubts: list[ConfigEntry] = field(default_factory=list)
    """Entries that no reader took, and that name a setting which decides about loss. Each has that setting's key."""
    not_understood: list[ConfigEntry] = field(default_factory=list)
    """Other entries that are about Kafka."""


def account(
    sources: list[ConfigFile],
    texts: list[Text],
    entries: list[ConfigEntry],
    parts: list[Part],
    passed_over: set[tuple[str, int]],
) -> Coverage:
    """`passed_over` has lines, each with its file's name, that are known to be irrelevant."""
    taken = entries_of(parts) + [entry for part in parts for entry in part.options.values()]
    _mark(parts)
    on_line: dict[tuple[str, int], list[ConfigEntry]] = {}
    for entry in entries + taken:
        on_line.setdefault((entry.source.name, entry.line), []).append(entry)
    coverage = Coverage({source.name: FileLines(source.name) for source in sources})
    unread = {id(entry.usage): entry for entry in entries if entry.usage.state == "unread"}.values()
    for entry in unread:
        if key := setting_named(entry.name):
            coverage.doubts.append(entry.passed_as(key))
        elif entry.value != "" and not is_irrelevant(entry.name):
            coverage.not_understood.append(entry)
    given = {source.base for source in sources}
    for text in texts:
        roles = {part.role for part in parts if any(each.source is text.source for each in part.entries)}
        for doubt in _inside_lines(text, on_line, passed_over):
            # Python's reader has followed the values of the clients that it found, past any that were overridden.
            is_followed = text.form == "python" and role_of(doubt.key) in roles
            is_followed &= "partial(" not in text.source.lines[doubt.line - 1]
            coverage.doubts += [] if is_followed or doubt.name.lower() in given else [doubt]
    del coverage.doubts[_MAX_EXAMINED:]
    for entry in coverage.not_understood + coverage.doubts:
        coverage.files[entry.source.name].not_understood.add(entry.line)
    for (name, line), here in on_line.items():
        if line not in coverage.files[name].not_understood and any(each.usage.state == "used" for each in here):
            coverage.files[name].used.add(line)
    for source in sources:
        lines = coverage.files[source.name]
        lines.irrelevant = source.content_lines - lines.used - lines.not_understood
    return coverage


def _mark(parts: list[Part]) -> None:
    for part in parts:
        mark_used([*(entry for entry in part.entries if _is_read(entry.key, part.role)), *part.options.values()])
    for part in parts:
        mark_irrelevant(entry for entry in part.entries if _has_no_effect(entry, part))


def _is_read(key: str, role: Role) -> bool:
    return key in known.READ_KEYS and known.only_for(key) in (role, None) if role in CLIENT_ROLES else key in _OF_TOPICS


def _has_no_effect(entry: ConfigEntry, part: Part) -> bool:
    """A program ignores or refuses a key that it does not have. In a paste, the key may be another file's."""
    is_passed_on = part.style != "loose" and (entry.source.is_named or part.certain)
    if setting_named(entry.key, about_kafka=True):
        return is_passed_on and (entry.key in _REAL_KEYS or bool(known.meant(entry.key, known.DECISIVE_KEYS)))
    # Quarkus mixes its connector's attributes with the client's keys.
    return entry.key in _REAL_KEYS or (is_passed_on and part.framework != "quarkus")


def _inside_lines(
    text: Text, on_line: dict[tuple[str, int], list[ConfigEntry]], passed_over: set[tuple[str, int]]
) -> Iterator[ConfigEntry]:
    """Settings inside a value, a command, a script or a manifest that no reader knows."""
    source = text.source
    bare = trees.without_comments(source.text) if text.form == "yaml" and trees.is_json(source.text) else source.text
    for number, line in enumerate(bare.split("\n"), 1) if text.form != "describe" else ():
        place = (source.name, number)
        if not _MAY_DECIDE.search(line) or not has_content(line) or place in passed_over:
            continue
        here = on_line.get(place, [])
        is_logged = text.form == "log" and (LOG_LINE.match(line) or _OF_A_DUMP.search(line[:1000]))
        if not is_logged and not (here and all(entry.usage.state != "unread" for entry in here)):
            yield from _entries_in(text, number, re.sub(r"\s(#|//) .*", "", line), here)


def _entries_in(text: Text, number: int, line: str, known_here: list[ConfigEntry]) -> Iterator[ConfigEntry]:
    source, own = text.source, [known.normalized(entry.name) for entry in known_here]
    about_kafka = text.form == "python" or bool(re.search(r"(?i)kafka|topic|replication.?factor", line))
    for match in _ASSIGNMENT.finditer(line):
        key = setting_named(match[1], about_kafka)
        if key and not any(name.endswith(known.normalized(match[1])) for name in own):
            start = source.start_of(number)
            change = partial(_change, source, start + match.start(2), start + match.end(2), key)
            yield ConfigEntry(match[1], match[2], source, number, change, renamed=key)
    if sign := _SHOWS_REPLICAS.search(line):
        elsewhere = partial(setting_elsewhere, "whatever creates the topic", "replication.factor")
        yield ConfigEntry(sign["script"] or "", None, source, number, elsewhere, renamed="replication.factor")


def _change(source: ConfigFile, start: int, end: int, key: str, value: str) -> Edit:
    edit = changing(source, start, end, value)
    return replace(edit, where=f"In {source.name}, change {key} on line {edit.line} to", text=value)
