"""The syntaxes with a key to a line: Java properties, ini and env files."""

import configparser
import io
import re
from collections.abc import Callable, Iterator

import javaproperties
from dotenv.parser import parse_stream

from kafka_lab.config_check.parts import ConfigEntry, Keys
from kafka_lab.config_check.sources import ConfigFile, adding_after, changing
from kafka_lab.config_check.vocabulary import CLIENT_KEYS
from kafka_lab.errors import BadInput

MAX_LINE = 20_000
MAX_KEYS = 20_000
VARIABLE = r"(?:[A-Z_][A-Z0-9_]*|[A-Za-z]+__\w+)"
"""The name of an environment variable. .NET writes its own as `Kafka__Acks`."""
_KEY = re.compile(r"(?:\\.|[^\s=:\\])*[ \t]*[=:]?[ \t]*")


def properties(source: ConfigFile) -> list[list[ConfigEntry]]:
    """A list for each document: Spring begins a new one at `#---`."""
    _check_size(source)
    documents: list[list[ConfigEntry]] = [[]]
    offset = 0
    try:
        for element in javaproperties.parse(source.text):
            if isinstance(element, javaproperties.KeyValue):
                if not element.key.startswith((";", "//")):  # Meant as a comment, and no client has such a key.
                    documents[-1].append(_entry(source, element.key, element.value, offset, element.source, ".".join))
            elif element.source.rstrip() in ("#---", "!---"):
                documents.append([])
            offset += len(element.source)
    except javaproperties.InvalidUEscapeError:
        raise BadInput(
            f"{source.at(source.line_at(offset))}: Java refuses the file, since \\u must be followed by four hex "
            "digits. Double each backslash of a Windows path."
        ) from None
    return documents


def ini(source: ConfigFile) -> dict[str, list[ConfigEntry]]:
    """By section. What stands before the first is under ``."""
    _check_size(source)
    lines, number = source.text.split("\n"), 0

    def numbered() -> Iterator[str]:
        nonlocal number
        yield "[\0]"
        for number, line in enumerate(lines, 1):  # noqa: B007 (optionxform reads it)
            if not line.lstrip().startswith(("=", ":")):
                yield line.strip()  # Or configparser would take an indented key for part of the value above.

    class Parser(configparser.RawConfigParser):
        def optionxform(self, optionstr: str) -> str:
            return f"{number} {optionstr}"

    parser = Parser(strict=False, allow_no_value=True, default_section="\0\0")
    parser.read_file(numbered())
    sections: dict[str, list[ConfigEntry]] = {}
    for section in parser.sections():
        entries = sections.setdefault(section.strip("\0 "), [])
        for option, value in parser.items(section):
            line, _, key = option.partition(" ")
            if value is None and key.split()[0] in CLIENT_KEYS:
                raise BadInput(f"{source.at(int(line))}: an ini file needs = between a key and its value.")
            if value is not None:
                entries.append(_entry(source, key, value, source.start_of(int(line)), lines[int(line) - 1], ".".join))
    return sections


def env(source: ConfigFile) -> list[ConfigEntry]:
    _check_size(source)
    entries, offset = [], 0
    for binding in parse_stream(io.StringIO(source.text)):
        text = binding.original.string
        is_command = not re.match(r"\s*(export +)?[A-Z_]", text)  # A script is read for its variables.
        if binding.error and not is_command and re.search(r"(?i)kafka|spring_|messaging|acks", text):
            line = source.line_at(offset + len(text) - len(text.lstrip()))
            raise BadInput(f"{source.at(line)}: an env file has NAME=value on each line, with any quotes closed.")
        if binding.key:
            entries.append(_entry(source, binding.key, binding.value, offset, text, variable_name))
        offset += len(text)
    return entries


def variable_name(keys: Keys) -> str:
    return re.sub(r"[^A-Z0-9]", "_", "_".join(keys).upper())


def _entry(
    source: ConfigFile, key: str, value: str | None, offset: int, text: str, name: Callable[[Keys], str]
) -> ConfigEntry:
    variable = name is variable_name
    start, end = offset + len(text) - len(text.lstrip()), offset + len(text.rstrip())
    export = "export " if variable and source.text.startswith(("export ", "export\t"), start) else ""
    match = _KEY.match(source.text, start, end)
    equals = " = " if match and match[0].endswith(" = ") and not variable else "="
    return ConfigEntry(
        key,
        value,
        source,
        source.line_at(start),
        change=lambda new: changing(source, start, end, f"{export}{key}{equals}{new}"),
        add=lambda keys, new: adding_after(source, end, f"{export}{name(keys)}{equals}{new}"),
        why="its value comes from the shell" if value is None else "",
        variable=variable,
    )


def _check_size(source: ConfigFile) -> None:
    """The parsers take a time that grows with the square of a line's length."""
    length = keys = 0
    for number, line in enumerate(source.text.split("\n"), 1):
        length += len(line)
        keys += line.lstrip()[:1] not in ("", "#")
        if length > MAX_LINE:
            raise BadInput(f"{source.at(number)}: a line may have at most {MAX_LINE:,} characters.")
        if keys > MAX_KEYS:
            raise BadInput(f"{source.at(number)}: a configuration file may have at most {MAX_KEYS:,} values.")
        length = length if line.endswith("\\") else 0
