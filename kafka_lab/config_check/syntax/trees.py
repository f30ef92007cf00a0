"""YAML, and with it JSON. Only the tree of nodes is built, so no tag constructs anything."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from kafka_lab.config_check.parts import ConfigEntry, Keys
from kafka_lab.config_check.sources import ConfigFile, Edit, adding_after, changing
from kafka_lab.config_check.vocabulary import masked, normalized
from kafka_lab.errors import BadInput
from kafka_lab.scenarios import yaml_text

_JSON = re.compile(r"(?:\s|(?://|#).*+|/\*(?s:.*?)\*/)*+\{(?![{%])")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*+"?)|(?<![\w:])//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_BOOLEANS = {"yes": "true", "on": "true", "true": "true", "no": "false", "off": "false", "false": "false"}


@dataclass(frozen=True, repr=False)
class Tree:
    """A node, with the key that it stands under."""

    source: ConfigFile
    node: Any
    key: Any = None

    @cached_property
    def children(self) -> dict[str, "Tree"]:
        """Of a mapping, with `<<` merged in."""
        own: dict[str, Tree] = {}
        merged: dict[str, Tree] = {}
        for key, node in self.node.value if isinstance(self.node, MappingNode) else ():
            child = Tree(self.source, node, key)
            if not isinstance(key, ScalarNode):
                continue
            if key.value == "<<":
                for other in child.items or [child]:
                    merged = other.children | merged
            elif own.setdefault(key.value, child) is not child:
                raise BadInput(
                    f"{self.source.at(child.line)}: {masked(key.value)} is already in this mapping, on line "
                    f"{own[key.value].line}. YAML forbids that, and Spring and Compose refuse the file. "
                    f"Merge the two.{self.source.hint}"
                )
        return merged | own

    @property
    def items(self) -> list["Tree"]:
        return [Tree(self.source, node) for node in self.node.value] if isinstance(self.node, SequenceNode) else []

    @property
    def line(self) -> int:
        return self.source.line_at((self.key or self.node).start_mark.index) if self.node else 1

    @property
    def text(self) -> str | None:
        """A scalar as it is written. None for null and for anything else."""
        if not isinstance(self.node, ScalarNode):
            return None
        text: str = self.node.value
        return None if not self.node.style and text in ("", "~", "null", "Null", "NULL") else text

    @property
    def typed(self) -> str | None:
        """A scalar as YAML 1.1 has it, which Spring, Quarkus and kubectl read: `off` is false and `010` is 8."""
        text = self.text
        if text is None or self.node.style or len(text) > 40:
            return text
        if re.fullmatch(r"[-+]?([1-9][\d_]*|0[0-7_]*|0x[\da-fA-F]+)", text, re.ASCII):
            digits = text.replace("_", "")
            return str(int(digits, 16 if "x" in digits else 8 if digits.lstrip("+-").startswith("0") else 10))
        return _BOOLEANS.get(text.lower(), text) if text in (text.lower(), text.upper(), text.title()) else text

    @property
    def span(self) -> range:
        """The numbers of its lines."""
        if self.node is None:
            return range(0)
        end = len(self.source.text[: self.node.end_mark.index].rstrip())
        return range(self.line, self.source.line_at(end) + 1)

    def __getitem__(self, name: str) -> "Tree":
        return self.children.get(name) or Tree(self.source, None)

    def leaves(self, keys: Keys = ()) -> Iterator[tuple[Keys, "Tree"]]:
        for name, child in self.children.items():
            yield from child.leaves((*keys, name))
        for index, item in enumerate(self.items):
            yield from item.leaves((*keys[:-1], f"{''.join(keys[-1:])}[{index}]"))
        if isinstance(self.node, ScalarNode) or (keys and self._is_template):
            yield keys, self

    def block(self, name: str) -> ConfigFile | None:
        """The text of a `|` scalar as a file of its own, where it stands, so that its lines keep their numbers."""
        if getattr(self.node, "style", None) != "|":
            return None
        text = self.source.text
        start, end = text.find("\n", self.node.start_mark.index) + 1, self.node.end_mark.index
        block = re.sub(r"(?m)^( +)(#?---)$", r"\2\1", text[start:end])
        return replace(self.source, text=re.sub(r".", " ", text[:start]) + block, inner=name or self.source.inner)

    def entry(self, name: str, add: Callable[[Keys, str], Edit], value: str | None = None) -> ConfigEntry:
        """With null as an empty value."""
        value = "{{}}" if self._is_template else self.typed if value is None else value
        return ConfigEntry(name, value or "", self.source, self.line, self.change, add)

    def change(self, value: str) -> Edit:
        quote = self.node.style if getattr(self.node, "style", None) in ("'", '"') else ""
        new = f"{quote}{value}{quote}"
        start, end = self.node.start_mark.index, self.node.end_mark.index
        if self.key is None:
            return changing(self.source, start, end, new, f"- {new}")
        if start < self.key.start_mark.index:  # An alias stands for its anchor, which other keys may share.
            alias = re.compile(r"\*[^\s,\]}]+").search(self.source.text, self.key.end_mark.index)
            end = alias.end() if alias else end
        elif anchor := getattr(self.node, "anchor", None):
            new = f"&{anchor} {new}"
        if self.text is None and start >= self.key.start_mark.index and not self.node.value:
            end = self.source.text.index(":", self.key.end_mark.index) + 1
        start, end = self.key.start_mark.index, len(self.source.text[:end].rstrip())
        return changing(self.source, start, end, f"{self.source.text[start : self.key.end_mark.index]}: {new}")

    def add(self, keys: Keys, value: str) -> Edit:
        """Into the deepest mapping along `keys` that exists. A key with dots may stand for several levels."""
        for depth in range(len(keys) - 1, 0, -1):
            for name, child in self.children.items():
                if normalized(name) == normalized("".join(keys[:depth])) and isinstance(child.node, MappingNode):
                    return child.add(keys[depth:], value)
                if normalized(name) == normalized("".join(keys[:depth])) and child.node.value == "":
                    start = child.key.start_mark
                    return adding_after(self.source, start.index, _nested(keys[depth:], value, start.column + 2))
        start = self.node.start_mark.index
        if self.node.flow_style:
            new = "".join(f'"{key}": {{' for key in keys)[:-1] + f'"{value.strip(chr(34))}"' + "}" * (len(keys) - 1)
            start, line = self.source.text.index("{", start) + 1, self.source.line_at(start)
            where = f"In {self.source.name}, add inside the braces that open on line {line}"
            return Edit(self.source.name, line, "add", where, f"{new},", (start, start, f"{new}, "))
        first = self.node.value[0][0].start_mark
        lines = _nested(keys, value, first.column)
        line = self.source.line_at(first.index)
        if line > 1 and not self.source.text[first.index - first.column : first.index].strip():
            return adding_after(self.source, self.source.start_of(line - 1), lines)
        new = f"{lines.lstrip()}\n{' ' * first.column}"
        where = f"In {self.source.name}, add before the key on line {line}"
        return Edit(self.source.name, line, "add", where, lines, (first.index, first.index, new))

    @property
    def _is_template(self) -> bool:
        """To YAML, Helm's `{{ .Values.acks }}` is a mapping whose key is a mapping."""
        return isinstance(self.node, MappingNode) and any(isinstance(key, MappingNode) for key, _ in self.node.value)


def documents(source: ConfigFile) -> list[Tree]:
    # Maven and Gradle replace @name@ before Spring reads the file. YAML allows no value to begin that way.
    text = re.sub(r"(?<=: )@([\w.-]+)@", r"$\1$", source.text)
    if is_json(text):
        text = without_comments(text).replace("\t", " ")
    try:
        return [Tree(source, node) for node in yaml_text.compose_all(text, source.name, "configuration")]
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = source.line_at(mark.index if mark else getattr(error, "position", 0))
        raise BadInput(f"{source.at(line)}: not valid YAML: {_cause(error, text)}.{source.hint}") from None


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def without_comments(text: str) -> str:
    """.NET allows comments in JSON. They become spaces, so that everything else keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or re.sub(r".", " ", match[0]), text)


def _nested(keys: Keys, value: str, column: int) -> str:
    return "\n".join(f"{' ' * (column + 2 * level)}{key}:" for level, key in enumerate(keys)) + f" {value}"


def _cause(error: Exception, text: str) -> str:
    """In the lab's own words, since the parser's quote the file."""
    problem = f"{getattr(error, 'context', '')} {getattr(error, 'problem', '')}"
    if isinstance(error, yaml_text.UnknownVersion):
        return str(error.problem)
    if isinstance(error, ReaderError):
        return "this line has a control character. Remove it"
    if "'\\t'" in problem:
        return "it is indented with spaces, and this line has a tab"
    if re.search(r"\{\{|\{%", text):
        return "it is a template. Check the output of `helm template`, or of your own template tool"
    if "undefined alias" in problem:
        return "a value begins with *, and no anchor has that name. Put it in quotes"
    if "quoted scalar" in problem:
        return "a quote is not closed, or a backslash inside double quotes is not doubled"
    return "check the indentation here and above, and put quotes around a value with special characters"
