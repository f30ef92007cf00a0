"""The text of the user's files, and changes to it. Changes are made only in memory."""

import json
import re
import sys
from bisect import bisect_right
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Literal

from kafka_lab.errors import BadInput
from kafka_lab.scenarios.documents import MAX_BYTES
from kafka_lab.text import printable

MAX_FILES = 20
MAX_LOG_BYTES = 20 * MAX_BYTES
PASTED = "the pasted text"
_ENDINGS = ("yml", "yaml", "json", "ini", "env", "properties", "conf", "py", "sh")
LOG_LINE = re.compile(r".{0,200}?(\d\d:\d\d:\d\d|\b(TRACE|DEBUG|INFO|WARN(ING)?|ERROR)\b)|[ \t]+at |[\w.-]+ +\| ")
_LOG_NOISE = re.compile(rf"(?m)^(?!.*(?: =|Config values:|Topic:))(?:{LOG_LINE.pattern}).*")
"""A log's line that has no setting."""


@dataclass(frozen=True)
class ConfigFile:
    name: str
    text: str = field(repr=False)
    byte_order_mark: bool = False
    no_break_spaces: bool = False
    """Both are read as their author meant them, and the real program may take them literally."""
    inner: str = ""
    """The name of a file that a ConfigMap holds, or of one text in a mixture. The rest of the text is then blank."""
    path: Path | None = None

    @property
    def base(self) -> str:
        return (self.inner or PurePath(self.name).name).lower()

    @property
    def ending(self) -> str:
        return self.base.rpartition(".")[2] if "." in self.base else ""

    @property
    def is_named(self) -> bool:
        """Its name shows that it is one file of one form. Any other text may be several files in a row."""
        return self.ending in _ENDINGS or self.base.startswith(".env.")

    @property
    def hint(self) -> str:
        """What follows a message about its syntax."""
        return "" if self.is_named else " If these are several files, give each by itself."

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def content_lines(self) -> set[int]:
        """The numbers of the lines that are neither blank nor comments."""
        return {number for number, line in enumerate(self.lines, 1) if has_content(line)}

    def only(self, numbers: Container[int], inner: str) -> "ConfigFile":
        """With the other lines blank, so that lines keep their numbers and edits their offsets."""
        lines = (line if number in numbers else " " * len(line) for number, line in enumerate(self.lines, 1))
        return replace(self, text="\n".join(lines), inner=inner)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def lines_between(self, start: int, end: int) -> range:
        """The numbers of the lines that the text between two offsets touches."""
        return range(self.line_at(start), self.line_at(end - 1) + 1)

    def start_of(self, line: int) -> int:
        return self._starts[line - 1]

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def label(self, line: int) -> str:
        """What the user picks a client by that has no name but its line."""
        return f"{self.base}:{line}" if "." in self.base else f"line-{line}"

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


@dataclass(frozen=True)
class Edit:
    """One step of a fix. `text` is what the user is shown, and holds nothing of the file but a setting's name."""

    file: str
    line: int
    action: Literal["change", "add", "set", "run"]
    where: str
    text: str
    splice: tuple[int, int, str] | None = None
    """The stretch of the source that goes, and what comes in its place."""


def has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//", ";", "!", "---"))


def changing(source: ConfigFile, start: int, end: int, new: str, text: str = "") -> Edit:
    """A setting that has a line to itself is shown with its indentation, so that it can be pasted over that line."""
    line, text = source.line_at(start), text or new
    before = source.text[source.start_of(line) : start]
    alone = before.strip() == ("-" if text.startswith("- ") else "")
    where = f"In {source.name}, change {'' if alone else 'the setting on '}line {line} to"
    margin = before[: len(before) - len(before.lstrip())] if alone else ""
    return Edit(source.name, line, "change", where, margin + text, (start, end, new))


def adding_after(source: ConfigFile, offset: int, lines: str) -> Edit:
    """Below the line that `offset` is in."""
    end = source.text.find("\n", offset)
    end, line = len(source.text) if end < 0 else end, source.line_at(offset)
    return Edit(source.name, line, "add", f"In {source.name}, add below line {line}", lines, (end, end, f"\n{lines}"))


def setting_elsewhere(where: str, key: str, value: str) -> Edit:
    """For a setting that has no place in the files."""
    return Edit("", 0, "set", f"In {where}, set", f"{key}={value}")


def setting_in_code(section: str, key: str, value: str) -> Edit:
    return setting_elsewhere(f"the {section}'s configuration", key, value)


def edited(source: ConfigFile, edits: Iterable[Edit]) -> ConfigFile:
    text = source.text
    splices = {edit.splice for edit in edits if edit.file == source.name and edit.splice}
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return replace(source, text=text)


def from_files(files: Iterable[str | PathLike[str]]) -> list[ConfigFile]:
    """`-` is standard input."""
    sources: dict[str, ConfigFile] = {}
    for file in files:
        if not isinstance(file, str | PathLike):
            raise BadInput(f"check takes the paths of files, one an argument, and got a {type(file).__name__}.")
        name = "standard input" if file == "-" else printable(str(file))
        if name in sources:
            continue
        try:
            if file == "-":
                content = sys.stdin.buffer.read(MAX_LOG_BYTES + 1)
            else:
                with Path(file).expanduser().open("rb") as opened:
                    content = opened.read(MAX_LOG_BYTES + 1)
        except (OSError, ValueError, RuntimeError) as error:
            if re.search(r"[\n=]|: ", str(file)):
                raise BadInput("That is a file's content and not its path. In Python, pass it as text=.") from None
            raise BadInput(f"Cannot read {name}: {getattr(error, 'strerror', 'not a valid path')}.") from None
        sources[name] = replace(from_bytes(name, content), path=Path(file).expanduser())
    return list(sources.values())


def from_bytes(name: str, content: bytes) -> ConfigFile:
    encoding = json.detect_encoding(content)
    text = re.sub(r"\r+\n?", "\n", content.decode(encoding, errors="replace"))
    is_log = "Config values:" in text
    if len(content) > (MAX_LOG_BYTES if is_log else MAX_BYTES):
        raise BadInput(
            f"{name} is too large. The limit is 1 MB for a configuration file, and 20 MB for a Java client's log. "
            "From a larger log, keep only what `grep -A 150 'Config values:'` finds."
        )
    if is_log:
        text = text.replace("\0", "")  # A log that was rotated in place has a hole of zeros.
        text = _LOG_NOISE.sub("", text) if len(content) > MAX_BYTES else text
    if "\0" in text:
        raise BadInput(f"{name} is not a text file, so it has no Kafka settings to read.")
    no_break_spaces = "\N{NO-BREAK SPACE}" in text
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{ZERO WIDTH NO-BREAK SPACE}", "")
    return ConfigFile(printable(name), text, encoding == "utf-8-sig", no_break_spaces)


def from_text(text: str, name: str = PASTED) -> ConfigFile:
    return from_bytes(name, text[: MAX_LOG_BYTES + 1].encode(errors="replace"))
