"""The producers, consumers, topics and brokers in a set of files, and what is left over.

Files of one application are read together, with its variables.
"""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from kafka_lab.config_check import applications, environments, topics
from kafka_lab.config_check.contents import Contents, contents_of
from kafka_lab.config_check.coverage import Coverage, account
from kafka_lab.config_check.mixtures import Text
from kafka_lab.config_check.parts import (
    ConfigEntry,
    Document,
    Dropped,
    Environment,
    Part,
    entries_of,
    label,
    limit_clients,
    mark_irrelevant,
    mark_used,
)
from kafka_lab.config_check.readers import brokers, plain, python, unsupported
from kafka_lab.config_check.sources import ConfigFile


@dataclass(frozen=True, repr=False)
class Discovery:
    parts: list[Part]
    dropped: list[Dropped]
    coverage: Coverage
    warnings: list[str]
    entries: list[ConfigEntry]
    """All that the files have."""


def discover(sources: list[ConfigFile], profile: str | None) -> Discovery:
    contents, warnings = contents_of(sources), list[str]()
    parts, services = list(contents.parts), list[Environment]()
    for environment in environments.merged(contents.environments, warnings):
        parts += brokers.created_topics(environment, warnings)
        if broker := brokers.in_environment(environment):
            parts.append(broker)
        elif not _is_connect(environment.entries, contents.dropped):
            services.append(environment)
    variables = entries_of(each for each in services if not each.container)
    containers = [each for each in services if each.container]
    limit_clients(containers, "the containers")

    documents, hosts, clients = applications.read(contents.documents, containers, variables, profile)
    if profile and not clients:
        warnings.append("--profile does nothing here: only the files of Spring Boot, Quarkus and .NET have profiles.")
    is_application = bool(clients) or any(unsupported.program_of(entry) for entry in entries_of(documents))
    theirs = entries_of(hosts) + (variables if not hosts else [])
    if is_application:
        clients = _without_streams(clients, applications.active(entries_of(documents) + theirs), contents.dropped)
    read = {id(each.source) for each in documents if is_application}
    for program in contents.programs:
        known = variables + (containers[0].entries if len(containers) == 1 else [])
        if found := python.read(program, known):
            names = set(re.findall(r"[A-Z][A-Z0-9_]+", program.text))
            mark_used(entry for entry in known if entry.name in names)
            read.add(id(program))
            clients += found
    parts += clients

    others = [each for each in contents.documents if not (is_application and each in documents)]
    for _, group in groupby(others, lambda each: id(each.source)):
        parts += _in_documents(list(group), contents.dropped)
    for service in services:
        if not ((clients or is_application) and (not service.container or service in hosts)):
            free = [entry for entry in service.entries if entry.usage.state == "unread"]
            found = _without_streams(plain.under_prefixes(service.name, _not_for_streams(free)), free, contents.dropped)
            parts += [applications.of_container(part, service) for part in found]
    parts = topics.with_commands(parts, contents.commanded, entries_of(contents.environments))
    coverage = account(sources, contents.texts, contents.entries, parts, contents.passed_over | contents.copies)
    taken = entries_of(parts) + [entry for entry in theirs if is_application and "kafka" in entry.name.lower()]
    empty = [text for text in contents.texts if id(text.source) not in read and _gave_nothing(text, contents, taken)]
    return Discovery(parts, contents.dropped + list(map(_dropped_text, empty)), coverage, warnings, contents.entries)


def _in_documents(documents: list[Document], dropped: list[Dropped]) -> list[Part]:
    entries = entries_of(documents)
    if _is_connect(entries, dropped):
        return []
    if len(documents) == 1 and not unsupported.marks_in(entries) and (broker := brokers.in_document(documents[0])):
        return [broker]
    kept = [replace(each, entries=_not_for_streams(each.entries)) for each in documents]
    return _without_streams(plain.in_documents([each for each in kept if each.entries]), entries, dropped)


def _is_connect(entries: list[ConfigEntry], dropped: list[Dropped]) -> bool:
    """All of such a file is Connect's, with its `producer.` and `consumer.` keys."""
    for program, entry in unsupported.marks_in(entries)[:1]:
        if program == unsupported.CONNECT:
            dropped.append(unsupported.dropped(program, entry.where))
            mark_irrelevant(entries)
            return True
    return False


def _not_for_streams(entries: list[ConfigEntry]) -> list[ConfigEntry]:
    return [entry for entry in entries if not unsupported.program_of(entry)]


def _without_streams(parts: list[Part], entries: list[ConfigEntry], dropped: list[Dropped]) -> list[Part]:
    """Beside Kafka Streams, only a client that the files name apart from it is taken for a plain one."""
    marks = unsupported.marks_in(entries)
    dropped += [unsupported.dropped(program, entry.where) for program, entry in marks[:1]]
    mark_irrelevant(entry for _, entry in marks)
    is_its_own_file = any(entry.name.count(".") < 3 and "kafka" not in entry.name.lower() for _, entry in marks)
    gone = [part for part in parts if marks and (part.presumed or is_its_own_file)]
    mark_irrelevant(entries if marks and len(gone) == len(parts) else entries_of(gone))
    return [part for part in parts if part not in gone]


def _gave_nothing(text: Text, contents: Contents, taken: list[ConfigEntry]) -> bool:
    source, lines = text.source, text.source.content_lines

    def inside(entries: list[ConfigEntry]) -> list[ConfigEntry]:
        return [entry for entry in entries if entry.source.name == source.name and entry.line in lines]

    if inside(taken) or any(entry.usage.state != "unread" for entry in inside(contents.entries)):
        return False
    if any(name == source.name and line in lines for name, line in contents.passed_over):
        return False
    if text.form == "log" and any(source.name in each.why for each in contents.dropped):
        return False
    is_whole = text.title == source.name
    if text.form == "command" or not re.search(r"[=:][ \t]*\S", source.text):  # Such as a heading.
        return is_whole
    return is_whole or text.form not in ("env", "properties") or bool(re.search(r"(?i)kafka.*=", source.text))


def _dropped_text(text: Text) -> Dropped:
    source = text.source
    if text.title == source.name:
        name, why = label(source.base, "paste"), f"{text.title} has nothing that the check reads."
    else:
        name, why = source.label(_first_line(source)), f"The check reads nothing in {text.title}."
    return Dropped(name, text.title, why, is_text=True)


def _first_line(source: ConfigFile) -> int:
    return next((number for number, line in enumerate(source.lines, 1) if line.strip()), 1)
