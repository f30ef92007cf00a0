"""What each text holds by itself: documents, variables, programs, and parts that need no other file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kafka_lab.config_check import mixtures
from kafka_lab.config_check.forms import form_of
from kafka_lab.config_check.mixtures import Text
from kafka_lab.config_check.parts import ConfigEntry, Document, Dropped, Environment, Part, entries_of
from kafka_lab.config_check.readers import commands, describe, dumps, helm, manifests
from kafka_lab.config_check.relevance import setting_named
from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.config_check.syntax import lines, trees
from kafka_lab.config_check.syntax.trees import Tree
from kafka_lab.config_check.vocabulary import normalized
from kafka_lab.errors import BadInput

_MAX_DOCUMENTS = 300


@dataclass(repr=False)
class Contents:
    texts: list[Text] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    programs: list[ConfigFile] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    commanded: list[Part] = field(default_factory=list)
    """The topics and brokers of commands, whose variables are not filled in yet."""
    dropped: list[Dropped] = field(default_factory=list)
    passed_over: set[tuple[str, int]] = field(default_factory=set)
    """Lines of objects and commands that a reader has dealt with as a whole, each with its file's name."""
    copies: set[tuple[str, int]] = field(default_factory=set)
    """Lines that may repeat settings, and set none."""

    @property
    def entries(self) -> list[ConfigEntry]:
        return entries_of(self.documents) + entries_of(self.environments)


def contents_of(sources: Iterable[ConfigFile]) -> Contents:
    contents = Contents()
    for source in sources:
        texts = mixtures.split(source)
        contents.texts += texts
        for text in texts:
            for parts, numbers in () if text.form in ("python", "log") else commands.read(text.source):
                contents.commanded += parts
                contents.passed_over |= {(source.name, number) for number in numbers}
            _add(contents, text)
    if len(contents.documents) > _MAX_DOCUMENTS:
        raise BadInput(f"A check takes at most {_MAX_DOCUMENTS} documents and sections. Give it those of one service.")
    holders: list[Document | Environment] = [*contents.documents, *contents.environments]
    for holder in holders:
        if holder.entries and not holder.entries[0].source.is_named:
            settle_conflicts([holder])
    return contents


def settle_conflicts(holders: Iterable[Document | Environment]) -> None:
    """Where nothing shows which of two values wins, the setting is unknown. A paste may be two files in any order."""
    first: dict[str, ConfigEntry] = {}
    for holder in holders:
        for at, entry in enumerate(holder.entries):
            earlier = first.setdefault(normalized(entry.name), entry)
            if earlier.value != entry.value and setting_named(entry.name):
                why = f"{earlier.where} gives it another value, and nothing shows which one wins"
                holder.entries[at] = entry.unknown(why)


def _add(contents: Contents, text: Text, embedded: bool = False) -> None:
    source = text.source
    match text.form:
        case "python":
            contents.programs.append(source)
        case "log":
            found = list(dumps.read(source))
            contents.parts += [each for each in found if isinstance(each, Part)]
            contents.dropped += [each for each in found if isinstance(each, Dropped)]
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
                _add_tree(contents, tree, embedded)


def _add_tree(contents: Contents, tree: Tree, embedded: bool) -> None:
    source = tree.source
    if manifests.is_manifest(tree):  # kubectl keeps a copy of the whole object in an annotation.
        contents.copies |= {(source.name, line) for line in tree["metadata"].span}
    if dropped := manifests.unread_kind(tree):
        contents.dropped.append(dropped)
        contents.passed_over |= {(source.name, line) for line in tree.span}
    elif values := helm.values_in(tree):
        contents.parts += helm.read(values)
        contents.passed_over |= {(source.name, line) for line in helm.lines_read(values)}
        rest = [entry for entry in manifests.settings(tree) if entry.line not in values.span]
        contents.documents += [Document(source, rest, nested=True)] if rest and not tree["kind"].text else []
    else:
        found = list(manifests.strimzi(tree))
        contents.parts += found
        contents.passed_over |= {(source.name, line) for line in tree["spec"].span} if found else set()
        contents.environments += manifests.environments(tree)
        for inner in () if embedded else manifests.files_in(tree):
            _add(contents, Text(inner, form_of(inner), source.name), embedded=True)
        entries = manifests.strays(tree) if manifests.is_manifest(tree) else manifests.settings(tree)
        contents.documents += [Document(source, entries, nested=True)] if entries else []
