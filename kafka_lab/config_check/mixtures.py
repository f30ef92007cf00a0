"""Splits a paste, or standard input, into the texts that it was put together from.

Each text keeps its place in the whole, so that a message names the line that the user sees.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePath

from kafka_lab.config_check.forms import PYTHON, SECTION, Form, form_of, refuse_if_unread
from kafka_lab.config_check.readers import commands, describe, dumps
from kafka_lab.config_check.sources import ConfigFile, has_content
from kafka_lab.config_check.syntax import programs, trees
from kafka_lab.config_check.syntax.lines import VARIABLE
from kafka_lab.config_check.vocabulary import BROKER_KEYS, CLIENT_KEYS, TOPIC_KEYS, is_distinctive
from kafka_lab.errors import BadInput

MAX_TEXTS = 40
_FILE = r"([\w./-]{0,200}\.(?:ya?ml|json|ini|env|properties|conf|py))"
_FENCE = re.compile(r" *```[\w+-]* *")
_HEADING = re.compile(rf"(?:(?:#+|//|-{{3,}}|==>|\$ cat) +|\*\*|`)?{_FILE}(?::| +<==| +-{{3,}}|\*\*|`)? *")
_PROMPT = re.compile(rf"{commands.PROMPT}( .*)?")
_KEY = r"""(?:[\w.%,\[\]-]+|"[^"]+"|'[^']+')"""
_PAIR = re.compile(r"""[ \t]*(?:export +)?([\w.%,\[\]"-]+)[ \t]*=""")
_VARIABLE = re.compile(rf"[ \t]*(export +)?{VARIABLE}=")
_YAML = re.compile(rf"[ \t]*(?:- +|---\s*$|(?!(?:else|try|except|finally):)({_KEY}):(?:\s|$))")
_NESTED = re.compile(rf"[ \t]*(?:- |{_KEY}:[ \t]*(?:$|[#|>&{{]))")
_OF_A_CLIENT = (
    r"acks|group\.id|bootstrap\.servers|.*serializer|enable\.(idempotence|auto\..*)|(%|spring\.|mp\.|kafka\.).*"
)
_OF_A_BROKER = {"broker.id", "node.id", "process.roles", "log.dirs", "default.replication.factor"}
_BRACKET = re.compile(r"[ \t]*[{}\[\]],? *$")


@dataclass(frozen=True, repr=False)
class Text:
    source: ConfigFile
    form: Form
    title: str
    """What a message calls it."""


def split(source: ConfigFile) -> list[Text]:
    if source.ending == "py":
        return [Text(source, "python", source.name)]
    numbers = {number for number, line in enumerate(source.lines, 1) if line.strip()}
    described = describe.lines_of(source)
    commanded = set() if source.is_named and not described else commands.lines_of(source)
    numbers_left = numbers - described - commanded
    logged = numbers_left - _beside_a_log(source) if dumps.is_dump(source.text) else set()
    groups: list[tuple[set[int], Form | None, str]] = [(described, "describe", ""), (logged, "log", "")]
    groups.append((commanded, "command", ""))
    for name, block in _blocks(source, sorted(numbers_left - logged)):
        whole = source.is_named or name
        groups += [(set(each), None, name) for each in ([block] if whole else _by_syntax(source, block))]
    groups = [each for each in groups if each[0] & source.content_lines]
    if len(groups) > MAX_TEXTS:
        raise _too_many(source)
    texts = []
    for lines, form, name in sorted(groups, key=lambda each: min(each[0])) or [(numbers, None, "")]:
        several = len(groups) > 1 and not source.is_named
        inner = name or (f"line-{min(lines)}" if several and not form else source.inner)
        part = replace(source, inner=inner) if lines == numbers else source.only(lines, inner)
        title = f"the part of {source.name} that begins on line {min(lines)}" if len(groups) > 1 else source.name
        texts.append(Text(part, form or form_of(part), title))
    return texts


def _too_many(source: ConfigFile) -> BadInput:
    return BadInput(f"{source.name} is a mixture of more than {MAX_TEXTS} texts. Give the check one service's files.")


def _blocks(source: ConfigFile, numbers: list[int]) -> Iterator[tuple[str, list[int]]]:
    """What stands between Markdown fences, shell prompts and file names, each with the name above it."""
    name, block = "", list[int]()
    fenced = source.text.lstrip().startswith("```")
    for number in numbers:
        line = source.lines[number - 1]
        heading = None if source.is_named else _HEADING.fullmatch(line)
        if source.is_named and not (fenced and _FENCE.fullmatch(line)):
            block.append(number)
        elif heading or _FENCE.fullmatch(line) or _PROMPT.fullmatch(line.rstrip()):
            if block:
                yield name, block
            name, block = PurePath(heading[1]).name if heading else "" if block else name, []
        else:
            block.append(number)
    if block:
        yield name, block


def _by_syntax(source: ConfigFile, block: list[int]) -> list[list[int]]:
    """YAML and JSON come out as whole runs of lines."""
    text = replace(source, text="\n".join(source.lines[number - 1] for number in block))
    refuse_if_unread(text)
    if PYTHON.search(text.text) and _is_python(text):
        return _by_owner({number: source.lines[number - 1] for number in block})
    runs, at = [], 0
    while at < len(block):
        continued = at > 0 and source.lines[block[at - 1] - 1].endswith("\\")
        length, is_tree = (1, False) if continued else _run_at(source, block, at)
        runs += [block[at : at + length]] if is_tree else []
        if len(runs) > MAX_TEXTS:
            raise _too_many(source)
        at += length
    taken = {number for run in runs for number in run}
    if any(_PAIR.match(source.lines[number - 1]) for number in block if number not in taken):
        # Properties may be written as `acks: 1` too.
        taken -= {number for number in taken if _is_flat_setting(source.lines[number - 1])}
        runs = [[number for number in run if number in taken] for run in runs]
    rest = [number for number in block if number not in taken and source.lines[number - 1].strip() != "---"]
    return [*runs, *_by_owner({number: source.lines[number - 1] for number in rest})]


def _by_owner(lines: dict[int, str]) -> list[list[int]]:
    """Variables, and a broker's keys, are set apart from a client's keys among them."""
    keys = {number: match[1] for number, line in lines.items() if (match := _PAIR.match(line))}
    of_broker = [number for number, key in keys.items() if key in BROKER_KEYS and key not in CLIENT_KEYS]
    has_client = any(re.fullmatch(_OF_A_CLIENT, key) for key in keys.values()) or any(map(PYTHON.match, lines.values()))
    if not (has_client and set(keys.values()) & _OF_A_BROKER):
        of_broker = []
    variables = [number for number, line in lines.items() if _VARIABLE.match(line)]
    others = {number: lines[number] for number in sorted(lines.keys() - {*variables, *of_broker})}
    text = "\n".join(others.values())
    if any(map(_is_about_kafka, others.values())) and not SECTION.search(text) and not PYTHON.search(text):
        return [of_broker, variables, list(others)]
    return [of_broker, sorted([*variables, *others])]


def _is_flat_setting(line: str) -> bool:
    key, _, value = line.partition(": ")
    return bool(value.strip()) and is_distinctive(key)


def _is_python(text: ConfigFile) -> bool:
    try:
        programs.parse(text)
    except BadInput:
        return False
    return True


def _run_at(source: ConfigFile, block: list[int], start: int) -> tuple[int, bool]:
    """How many lines belong to the one at `start`, and whether they are YAML or JSON with levels."""
    lines = (source.lines[block[at] - 1] for at in range(start, len(block)))
    first = next(lines)
    if first.lstrip().startswith("{") and trees.is_json(first):
        depth, length = _depth(first), 1
        while depth > 0 and (line := next(lines, None)) is not None:
            depth, length = depth + _depth(line), length + 1
        return length, True
    if not _YAML.match(first):
        return 1, False
    margin, length, nested = _indent(first), 1, bool(_NESTED.match(first))
    for line in lines:
        begins_another = _PAIR.match(line) or SECTION.match(line) or PYTHON.match(line) or trees.is_json(line)
        if _indent(line) <= margin and (begins_another or (_indent(line) < margin and has_content(line))):
            break
        length, nested = length + 1, nested or bool(_NESTED.match(line))
    return length, (nested and length > 1) or bool(re.search(r": *\{", first))


def _depth(line: str) -> int:
    bare = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", trees.without_comments(line))
    return bare.count("{") - bare.count("}")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _beside_a_log(source: ConfigFile) -> set[int]:
    """The lines that were pasted before or after a log: each run of `key=value` or YAML that is about Kafka."""
    dumped = dumps.lines_of(source)

    def is_setting(number: int) -> bool:
        line = source.lines[number - 1]
        shapes = (_PAIR, _YAML, _BRACKET, SECTION, _HEADING, PYTHON)
        return number not in dumped and (not has_content(line) or any(shape.match(line) for shape in shapes))

    filled = (number for number, line in enumerate(source.lines, 1) if line.strip())
    runs = [list(run) for shaped, run in groupby(filled, is_setting) if shaped]
    return {number for run in runs if any(_is_about_kafka(source.lines[each - 1]) for each in run) for number in run}


def _is_about_kafka(line: str) -> bool:
    if re.match(r"(from|import) \w*kafka", line):
        return True
    match = _PAIR.match(line) or _YAML.match(line)
    key = ((match and match[1]) or "").strip("\"'")
    if re.search(r"(Exception|Error)$", key) or (key.lower() == "kafka" and not _NESTED.match(line)):
        return False
    named = re.search(r"(?i)kafka|^(%\w+\.)?(spring|mp|quarkus|kind|services)\b|replication", key)
    return bool(named) or key in TOPIC_KEYS or is_distinctive(key)
