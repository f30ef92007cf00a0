"""Tells which form each file has, and sorts what the files hold by the reader that can make sense of it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from kafka_lab.config_check.found import Document, Environment, Part
from kafka_lab.config_check.readers import describe, dumps, manifests
from kafka_lab.config_check.sources import Source
from kafka_lab.config_check.syntax import lines, trees
from kafka_lab.errors import BadInput

Form = Literal["python", "dump", "describe", "yaml", "ini", "env", "properties"]

_ENDINGS: dict[str, Form] = {"yml": "yaml", "yaml": "yaml", "json": "yaml", "ini": "ini", "env": "env"}
_UNREAD = ("java", "kt", "scala", "groovy", "go", "js", "ts", "cs", "rb", "rs", "php", "tf", "xml", "toml", "ipynb")
_OTHER_CODE = r"(?m)^[^#\n]{0,200}(\.(put|setProperty|set)\( *(\"|\w+Config\.)|kafka\.ConfigMap\{)|^ *[\w.-]+ \{ *$"
_PYTHON = r"(?m)^(import \w|from [\w.]+ import |def \w+\()"
_PYTHON += r"|^ *[\w.]+(: [\w\[\], ]+)? = (\{(?!\{)|dict\(|[\w.]*(Produc|Consum)er\()"


@dataclass
class Contents:
    documents: list[Document] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    programs: list[Source] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """Those that need no other file to be understood."""


def contents_of(sources: list[Source]) -> Contents:
    contents = Contents()
    for source in sources:
        _add(contents, source)
    return contents


def form_of(source: Source) -> Form:
    """By its name where that is telling, and otherwise by what most of its lines look like."""
    text, ending = source.text, source.base.rpartition(".")[2]
    if ending == "py":
        return "python"
    if dumps.is_dump(text):
        return "dump"
    if describe.is_description(text):
        return "describe"
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    if source.base.startswith(".env."):
        return "env"
    if ending in _UNREAD or (ending != "properties" and re.search(_OTHER_CODE, text)):
        raise BadInput(
            f"{source.name} is in a form that the check does not read. From a JVM service, give it the "
            "`ProducerConfig values:` lines of the log. Otherwise write the settings as key=value lines."
        )
    if ending != "properties" and re.search(_PYTHON, text):
        return "python"
    if re.search(r"(?m)^ *\[[\w .:-]+\] *([#;].*)?$", text) and not text.lstrip().startswith("{"):
        return "ini"
    if ending == "properties":
        return "properties"
    variables = len(re.findall(r"(?m)^[ \t]*(export +)?[A-Z_][A-Z0-9_]* ?=", text))
    pairs = len(re.findall(r"(?m)^[ \t]*(export +)?[\w.%,\[\]-]+[ \t]*=", text))
    nested = len(re.findall(r"""(?m)^[ \t]*(- |["']?[\w.%-]+["']?:(\s|$))""", text))
    if nested > pairs or text.lstrip().startswith("{") or re.search(r"(?m)^apiVersion: ", text):
        return "yaml"
    return "env" if variables * 2 > pairs else "properties"


def _add(contents: Contents, source: Source, embedded: bool = False) -> None:
    match form_of(source):
        case "python":
            contents.programs.append(source)
        case "dump":
            contents.parts += dumps.read(source)
        case "describe":
            contents.parts += describe.read(source)
        case "env":
            contents.environments.append(Environment(source.base, lines.env(source)))
        case "ini":
            sections = lines.ini(source).items()
            contents.documents += [Document(source, entries, section=name) for name, entries in sections]
        case "properties":
            contents.documents += [Document(source, entries) for entries in lines.properties(source)]
        case "yaml":
            for tree in (each for root in trees.documents(source) for each in manifests.unlisted(root)):
                contents.parts += manifests.strimzi(tree)
                contents.environments += manifests.environments(tree)
                for inner in () if embedded else manifests.files_in(tree):
                    _add(contents, inner, embedded=True)
                if not manifests.is_manifest(tree):
                    contents.documents.append(Document(source, manifests.settings(tree), nested=True))
