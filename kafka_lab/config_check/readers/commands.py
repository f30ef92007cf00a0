"""Commands that create a topic or start a broker, wherever they stand: in Compose, a manifest, a script or a paste."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from kafka_lab.config_check.parts import ConfigEntry, Part, label
from kafka_lab.config_check.readers import brokers
from kafka_lab.config_check.sources import ConfigFile, Edit, changing, setting_elsewhere
from kafka_lab.config_check.vocabulary import BROKER_KEYS

_TOKEN = re.compile(r"""(?<!\S)#.*|&&|\|\||[;\n]|(?:\$?\$\{[^{}\s]*\}|\{\{[^{}\n]*\}\}|[^\s"'\[\]\\;&|])+""")
_PROGRAM = re.compile(r"(.*/)?(kafka-[a-z-]+(\.sh|\.bat)?|rpk)")
_OURS = re.compile(r"""--(create|override|(add|delete)-config)|topic[\s"',-]+create""")
PROMPT = r"(?:(?:[\w.-]+@[^\n$#%>]{1,100}|\[[^\]\n]{1,100}\]|(?:ba)?sh-[\d.]+|PS [^>\n]{1,100})[$#%>]|[$%])"
_ALONE = re.compile(
    rf"(?m)^(?:{PROMPT} +)?(?:(?:docker|kubectl|sudo) .{{0,200}}? )?(?:[\w./$-]*/)?"
    r"(?:kafka-[\w.-]+ +(?=[-\\]|\S+ +-)|rpk )(?:.*\\\n)*+.*"
)
_TOPIC_FLAGS = {"--partitions": "partitions", "--replication-factor": "replication.factor"}
_RPK_FLAGS = {"-p": "--partitions", "-r": "--replication-factor", "--replicas": "--replication-factor"}
_RPK_FLAGS |= {"-c": "--config", "--topic-config": "--config"}
_DECIDING = ("replication.factor", "min.insync.replicas")
Word = tuple[str, int]
"""With the offset at which it begins."""


def lines_of(source: ConfigFile) -> set[int]:
    """The lines of Kafka's commands that stand by themselves, as in a paste from a terminal."""
    return {line for match in _ALONE.finditer(source.text) for line in source.lines_between(*match.span())}


def read(source: ConfigFile) -> Iterator[tuple[list[Part], range]]:
    """What each command describes, and the numbers of its lines."""
    for command in _commands(source) if _OURS.search(source.text) else ():
        if parts := _parts(source, command):
            yield parts, source.lines_between(command[0][1], command[-1][1] + 1)


def _parts(source: ConfigFile, command: list[Word]) -> list[Part]:
    texts, flags = [text for text, _ in command], _flags(command)
    if ("topic", "create") in (pairs := list(pairwise(texts))):
        after = command[pairs.index(("topic", "create")) + 1 :]
        names = [word for before, word in pairwise(after) if "-" not in (word[0][0], before[0][0])]
        flags = [(_RPK_FLAGS.get(flag, flag), value) for flag, value in _flags(after)]
        is_rpk = "rpk" in source.text or "redpanda" in source.text
        return [_topic(source, command, [*flags, ("--topic", name)]) for name in names if is_rpk]
    if "--create" in texts and any(flag == "--topic" for flag, _ in flags):
        return [_topic(source, command, flags)]
    if {"--add-config", "--delete-config"} & set(texts) and ("--topic" in texts or "topics" in texts):
        return [replace(_topic(source, command, flags), created_by="")]
    overrides = [_pair(source, value) for flag, value in flags if flag == "--override"]
    if not any(entry.key in BROKER_KEYS for entry in overrides):
        return []
    add = partial(_add, source, command, "--override")
    return [brokers.part(source.label(source.line_at(command[0][1])), overrides, add)]


def _commands(source: ConfigFile) -> Iterator[list[Word]]:
    """A line break ends a command, unless a flag or a flag's value follows: YAML may fold it, or list its words."""
    command: list[Word] = []
    broken = False
    for match in _TOKEN.finditer(source.text):
        text = match[0].strip(",")
        if text == "\n":
            broken = source.text[match.start() - 1 : match.start()] != "\\"
        elif text == "-":
            broken = False
        elif text and not text.startswith("#"):
            last = command[-1][0] if command else ""
            goes_on = text.startswith("-") or (last.startswith("--") and "=" not in last)
            begins = _PROGRAM.fullmatch(text) and not last.startswith("-")
            if text in ("&&", "||", ";") or text.endswith(":") or begins or (broken and not goes_on):
                yield from [command] if command else []
                command = []
            if text not in ("&&", "||", ";"):
                command.append((text, match.start() + match[0].index(text)))
            broken = False
    yield from [command] if command else []


def _flags(command: list[Word]) -> list[tuple[str, Word]]:
    flags = []
    for (text, start), following in zip(command, [*command[1:], ("-", 0)], strict=True):
        flag, equals, value = text.partition("=")
        if re.fullmatch(r"-[a-z]\d+", text):
            flags.append((text[:2], (text[2:], start + 2)))
        elif flag.startswith("-") and (equals or not re.match(r"-(?!\d)", following[0])):
            flags.append((flag, (value, start + len(flag) + 1) if equals else following))
    return flags


def _topic(source: ConfigFile, command: list[Word], flags: list[tuple[str, Word]]) -> Part:
    line = source.line_at(command[0][1])
    name, entries = source.label(line), []
    for written, (text, start) in flags:
        # Kafka's tools take a flag by any beginning that is its alone.
        flag = next((each for each in _TOPIC_FLAGS if len(written) > 10 and each.startswith(written)), written)
        if flag in ("--topic", "--entity-name"):
            name = label(text, name)
        elif flag in _TOPIC_FLAGS and text != "-1":
            entries.append(_entry(source, _TOPIC_FLAGS[flag], (text, start), f"{flag} "))
        elif flag == "--replica-assignment":
            entry = _entry(source, "replication.factor", (text, start), f"{flag} ")
            change = partial(setting_elsewhere, f"the command at {entry.where}", "--replication-factor")
            entries.append(replace(entry, value=str(text.partition(",")[0].count(":") + 1), change=change))
        elif flag == "--delete-config":
            removed = [_entry(source, key, (text, start), "") for key in text.split(",")]
            change = partial(setting_elsewhere, "the settings of the topic")
            entries += [
                replace(e, value=None, why="a command removes it", change=partial(change, e.key)) for e in removed
            ]
        elif flag in ("--config", "--add-config"):
            pairs = re.finditer(r"[a-z.]+=(?:(?!,[a-z.]+=).)*", text)
            entries += [_pair(source, (pair[0], start + pair.start())) for pair in pairs]
    add = partial(_add, source, command, "--config")
    topic = Part("topic", name, entries, add, mergeable=True, created_by=f"the command at {source.at(line)}")
    values, first = {value for _, value in flags}, min(start for _, (_, start) in flags)
    if any(word[0].startswith(("$", "{{")) and word not in values for word in command if word[1] > first):
        topic.presets = dict.fromkeys(_DECIDING, (None, "a variable adds to the command that creates the topic"))
    return topic


def _pair(source: ConfigFile, word: Word) -> ConfigEntry:
    key, _, value = word[0].partition("=")
    return _entry(source, key, (value, word[1] + len(key) + 1), f"{key}=")


def _entry(source: ConfigFile, key: str, word: Word, shown: str) -> ConfigEntry:
    value, start = word

    def change(new: str) -> Edit:
        edit = changing(source, start, start + len(value), new)
        return replace(edit, where=f"In {source.name}, change the argument on line {edit.line} to", text=shown + new)

    return ConfigEntry(key, value.replace("$$", "$"), source, source.line_at(start), change)


def _add(source: ConfigFile, command: list[Word], flag: str, key: str, value: str) -> Edit:
    flags = {name: each for each, name in _TOPIC_FLAGS.items()}
    new = f"{flags[key]} {value}" if key in flags else f"{flag} {key}={value}"
    line = source.line_at(command[0][1])
    return Edit(source.name, line, "set", f"In {source.name}, add to the command that begins on line {line}", new)
