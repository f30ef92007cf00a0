"""The producers, consumers, topics and brokers in a set of files.

Each file's form decides its reader. Files of one application are read together, with its variables.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from kafka_lab.config_check import unknown_keys
from kafka_lab.config_check.parts import ConfigEntry, Document, Environment, Part, entries_of, label, limit_clients
from kafka_lab.config_check.placeholders import filled, named_in
from kafka_lab.config_check.readers import (
    brokers,
    describe,
    dumps,
    manifests,
    plain,
    python,
    quarkus,
    spring,
    spring_binding,
)
from kafka_lab.config_check.readers.profiles import is_application_file
from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.config_check.syntax import lines, trees
from kafka_lab.config_check.vocabulary import CLIENT_KEYS, DECISIVE_KEYS, is_distinctive, words
from kafka_lab.errors import BadInput

Form = Literal["python", "dump", "describe", "yaml", "ini", "env", "properties"]

_ENDINGS: dict[str, Form] = {"yml": "yaml", "yaml": "yaml", "json": "yaml", "ini": "ini", "env": "env"}
_UNREAD = ("java", "kt", "scala", "groovy", "go", "js", "ts", "cs", "rb", "rs", "php", "tf", "xml", "toml", "ipynb")
_OTHER_CODE = r"(?m)^[^#\n]{0,200}(\.(put|setProperty|set)\( *(\"|\w+Config\.)|kafka\.ConfigMap\{)|^ *[\w.-]+ \{ *$"
_PYTHON = r"(?m)^(import \w|from [\w.]+ import |def \w+\()"
_PYTHON += r"|^ *[\w.]+(: [\w\[\], ]+)? = (\{(?!\{)|dict\(|[\w.]*(Produc|Consum)er\()"
_MAX_DOCUMENTS = 300
_MAX_KEYS = 2000
_TOOLS = re.compile(
    r"kafka-ui|kafdrop|akhq|zookeeper|schema-registry|ksql|control-center|kafka-(exporter|rest)|redpandadata"
)
"""Images that talk to Kafka beside a team's own services."""


@dataclass
class Contents:
    documents: list[Document] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    programs: list[ConfigFile] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """Those that need no other file to be understood."""


def find_parts(sources: list[ConfigFile], profile: str | None, warnings: list[str]) -> list[Part]:
    contents = Contents()
    for source in sources:
        _add(contents, source)
    if len(contents.documents) > _MAX_DOCUMENTS:
        raise BadInput(f"A check takes at most {_MAX_DOCUMENTS} documents and sections. Give it those of one service.")
    ours, others = _split_off_application(contents.documents)
    parts, environments = contents.parts, []
    for environment in _environments(contents.environments, warnings):
        if broker := brokers.in_environment(environment):
            parts.append(broker)
        else:
            environments.append(environment)
    variables = entries_of(each for each in environments if not each.container)
    containers = [each for each in environments if each.container]
    limit_clients(containers, "the containers")

    entries = entries_of(ours)
    wanted = named_in([entry for entry in entries if _is_framework_key(entry) or "kafka" in entry.name.lower()])
    hosts = [each for each in containers if any(_is_framework_key(e, False) or e.name in wanted for e in each.entries)]
    applications: list[Part] = []
    for host in hosts or [Environment(ours[0].source.base if ours else "app", variables)]:
        applications += _application(ours, host, profile)
    if profile and not applications:
        warnings.append("--profile does nothing here: only Spring Boot's and Quarkus's files have profiles.")
    if not applications:
        ours, others, entries = [], others + ours, []
    used_files, used = {each.source.name for each in ours}, named_in(entries)
    unread = [entry for entry in _untaken(applications, entries) if not _is_framework_key(entry)]
    for program in contents.programs:
        if new_parts := python.read(program, variables + (containers[0].entries if len(containers) == 1 else [])):
            used_files.add(program.name)
            used |= set(re.findall(r"[A-Z][A-Z0-9_]+", program.text))
            applications += new_parts
    parts += applications

    for _, group in groupby(others, lambda each: id(each.source)):
        new_parts = _in_documents(documents := list(group))
        parts += new_parts
        unread += _untaken(new_parts, entries_of(documents))
    # What Compose takes from an env file belongs to its container, and describes no client of its own.
    passed_on = entries_of(each for each in contents.environments if each.container)
    taken = named_in(passed_on) | {entry.name for entry in passed_on if entry.value is None}
    for environment in environments:
        free = [each for each in environment.entries if environment.container or each.name not in taken]
        free = [each for each in free if each.name not in used and not _is_framework_key(each, False)]
        theirs = applications and (not environment.container or environment in hosts)
        new_parts = [] if theirs else plain.under_prefixes(environment.name, free)
        parts += [_of_container(part, environment) for part in new_parts]
        unread += _untaken(new_parts + applications, free)
        used_files |= {each.source.name for each in environment.entries if len(free) < len(environment.entries)}
    warnings += unknown_keys.unread(unread)
    used_files |= {entry.source.name for part in parts for entry in part.entries}
    if parts and len(sources) > 1:
        unused = [each.name for each in sources if each.name not in used_files]
        warnings += [f"{name} has nothing that the check reads." for name in unused]
    return parts


def _is_framework_key(entry: ConfigEntry, in_a_file: bool = True) -> bool:
    if entry.name in ("SPRING_PROFILES_ACTIVE", "QUARKUS_PROFILE") or spring_binding.is_about_kafka(entry):
        return True
    prefixed = in_a_file and entry.name.startswith(("%", "mp."))
    return quarkus.is_quarkus([entry]) or (prefixed and quarkus.is_about_kafka(entry))


def _split_off_application(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Those of a Spring Boot or Quarkus application, and the rest."""
    whole = [each for each in documents if each.section is None]
    marked = {id(d.source) for d in whole if spring_binding.is_spring(d.entries) or quarkus.is_quarkus(d.entries)}
    ours = [each for each in documents if id(each.source) in marked or is_application_file(each.source)]
    return ours, [each for each in documents if each not in ours]


def _environments(environments: list[Environment], warnings: list[str]) -> list[Environment]:
    """Env files that no container claims, and the containers with all their variables."""
    files = [each for each in environments if not each.container]
    variables = {entry.name: entry for each in files for entry in each.entries}
    containers: dict[str, Environment] = {}
    for each in (each for each in environments if each.container):
        earlier = containers.get(each.name, Environment(each.name, []))
        entries = entries_of(file for file in files if file.name in each.includes)
        entries = [*earlier.entries, *entries, *(_expanded(entry, variables) for entry in each.entries)]
        incomplete = earlier.incomplete or bool(set(each.includes) - {file.name for file in files})
        containers[each.name] = replace(each, entries=entries, image=each.image or earlier.image, incomplete=incomplete)
        if incomplete and any("KAFKA" in entry.name for entry in entries):
            warnings.append(f"{each.name} also takes variables from a file or ConfigMap that the check was not given.")
    claimed = {name for each in environments for name in each.includes}
    unclaimed = [each for each in files if each.name not in claimed]
    shared = [replace(each, entries=[_expanded(entry, variables) for entry in each.entries]) for each in unclaimed]
    return shared + [each for each in containers.values() if not _TOOLS.search(each.image)]


def _expanded(entry: ConfigEntry, variables: dict[str, ConfigEntry]) -> ConfigEntry:
    """`ACKS=${ACKS:-1}` in an env file refers to the shell, and not to itself."""
    if entry.value is None and entry.name in variables:
        return replace(entry, value=variables[entry.name].value, why="from the env file")
    return filled(entry, lambda name: None if variables.get(name) is entry else variables.get(name), shell=True)


def _application(documents: list[Document], host: Environment, profile: str | None) -> Iterator[Part]:
    entries = entries_of(documents) + host.entries
    name = label(host.name, "app")
    if sum(map(_is_framework_key, entries)) > _MAX_KEYS:
        raise BadInput(f"An application may have at most {_MAX_KEYS:,} settings for Kafka. Give the check a part.")
    if spring_binding.is_spring(entries):
        parts = spring.read(spring_binding.load(documents, host.entries, profile), name)
    elif quarkus.is_quarkus(entries):
        parts = list(quarkus.read(documents, host.entries, profile, name))
    elif documents and not any(is_distinctive(each.name) or each.name.startswith("%") for each in entries):
        parts = spring.read_own_keys(spring_binding.load(documents, host.entries, profile), name)
    else:
        parts = []
    return (_of_container(part, host) for part in parts)


def _of_container(part: Part, environment: Environment) -> Part:
    if not environment.container:
        return part
    return replace(part, mergeable=False, name="/".join(dict.fromkeys((environment.name, part.name))))


def _in_documents(documents: list[Document]) -> list[Part]:
    entries = entries_of(documents)
    if len(documents) == 1 and (broker := brokers.in_document(documents[0])):
        return [broker]
    exact = [] if documents[0].nested else plain.in_file(documents)
    named = [_in_section(entry, each.section) for each in documents for entry in each.entries]
    loose = plain.under_prefixes(documents[0].source.base, named)
    has_settings = not all(part.connection_only for part in loose)
    if exact and not (has_settings and _is_for_own_code([entry.name for entry in entries])):
        return exact
    client, because = plain.client_of(entries_of(loose))
    if any(entry.name.startswith(("spring.", "quarkus.", "micronaut.")) for entry in entries):
        client, because = plain.ON_THE_JVM
    return [replace(part, client=client, because=because) if client else part for part in loose]


def _is_for_own_code(names: list[str]) -> bool:
    """No client takes `bootstrap_servers`. Nor `producer.acks`, which stands beside bare keys in Kafka Connect."""
    dotted = [name for name in names if "." in name and name in CLIENT_KEYS]
    respelled = any(is_distinctive(".".join(words(name))) for name in names if name not in CLIENT_KEYS)
    prefixed = any(re.match(r"(kafka|producer|consumer)\.", name) for name in names)
    bare = any(name in DECISIVE_KEYS or "serializer" in name for name in names if name in CLIENT_KEYS)
    return (respelled and not dotted) or (prefixed and not bare)


def _in_section(entry: ConfigEntry, section: str | None) -> ConfigEntry:
    if not section:
        return entry
    depth = section.count(".") + 1
    return replace(entry, name=f"{section}.{entry.name}", add=lambda keys, value: entry.add(keys[depth:], value))


def _untaken(parts: list[Part], entries: list[ConfigEntry]) -> list[ConfigEntry]:
    if any(part.role == "broker" for part in parts):
        return []
    taken = {entry.where for part in parts for entry in part.entries}
    return [entry for entry in entries if entry.where not in taken]


def form_of(source: ConfigFile) -> Form:
    """By its name where that shows it, and otherwise by what most of its lines look like."""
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


def _add(contents: Contents, source: ConfigFile, embedded: bool = False) -> None:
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
