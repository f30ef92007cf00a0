"""Hands what the files hold to the readers. Files of one application are read together, with its variables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from kafka_lab.config_check import strays
from kafka_lab.config_check.forms import contents_of
from kafka_lab.config_check.found import Adder, Document, Entry, Environment, Part, at_most, label
from kafka_lab.config_check.placeholders import filled, named_in
from kafka_lab.config_check.readers import brokers, plain, python, quarkus, spring, spring_binding
from kafka_lab.config_check.readers.profiles import is_application_file
from kafka_lab.config_check.sources import Source
from kafka_lab.config_check.vocabulary import CLIENT_KEYS, TELLING, is_distinctive, words
from kafka_lab.errors import BadInput

_MOST_DOCUMENTS = 300
_MOST_KEYS = 2000
_TOOLS = re.compile(
    r"kafka-ui|kafdrop|akhq|zookeeper|schema-registry|ksql|control-center|kafka-(exporter|rest)|redpandadata"
)
"""Images that talk to Kafka beside a team's own services."""


def gather(sources: list[Source], profile: str | None, warnings: list[str]) -> list[Part]:
    contents = contents_of(sources)
    if len(contents.documents) > _MOST_DOCUMENTS:
        raise BadInput(f"A check takes at most {_MOST_DOCUMENTS} documents and sections. Give it those of one service.")
    ours, others = _apart(contents.documents)
    parts, environments = contents.parts, []
    for environment in _environments(contents.environments, warnings):
        if broker := brokers.in_environment(environment):
            parts.append(broker)
        else:
            environments.append(environment)
    variables = [entry for each in environments if not each.container for entry in each.entries]
    containers = [each for each in environments if each.container]
    at_most(containers, "the containers")

    entries = [entry for each in ours for entry in each.entries]
    wanted = named_in([entry for entry in entries if _is_a_frameworks(entry) or "kafka" in entry.name.lower()])
    hosts = [each for each in containers if any(_is_a_frameworks(e, False) or e.name in wanted for e in each.entries)]
    applications: list[Part] = []
    for host in hosts or [Environment(ours[0].source.base if ours else "app", variables)]:
        applications += _application(ours, host, profile)
    if profile and not applications:
        warnings.append("--profile does nothing here: only Spring Boot's and Quarkus's files have profiles.")
    heard = {each.source.name for each in ours if applications}
    used = named_in(entries) if applications else set()
    unread = [entry for entry in _left(applications, entries) if applications and not _is_a_frameworks(entry)]
    others += [] if applications else ours
    for program in contents.programs:
        if found := python.read(program, variables + (containers[0].entries if len(containers) == 1 else [])):
            heard.add(program.name)
            used |= set(re.findall(r"[A-Z][A-Z0-9_]+", program.text))
            applications += found
    parts += applications

    for _, group in groupby(others, lambda each: id(each.source)):
        found = _in_documents(documents := list(group))
        parts += found
        unread += _left(found, [entry for each in documents for entry in each.entries])
    # What Compose takes from an env file belongs to its container, and describes no client of its own.
    passed_on = [entry for each in contents.environments if each.container for entry in each.entries]
    taken = named_in(passed_on) | {entry.name for entry in passed_on if entry.value is None}
    for environment in environments:
        free = [each for each in environment.entries if environment.container or each.name not in taken]
        free = [each for each in free if each.name not in used and not _is_a_frameworks(each, False)]
        theirs = applications and (not environment.container or any(environment is each for each in hosts))
        found = [] if theirs else plain.under_prefixes(environment.name, free)
        parts += [_of_container(part, environment) for part in found]
        unread += _left(found + applications, free)
        heard |= {each.source.name for each in environment.entries if len(free) < len(environment.entries)}
    warnings += strays.unread(unread)
    heard |= {entry.source.name for part in parts for entry in part.entries}
    if parts and len(sources) > 1:
        warnings += [f"{each.name} has nothing that the check reads." for each in sources if each.name not in heard]
    return parts


def _is_a_frameworks(entry: Entry, in_a_file: bool = True) -> bool:
    if entry.name in ("SPRING_PROFILES_ACTIVE", "QUARKUS_PROFILE") or spring_binding.is_about_kafka(entry):
        return True
    return quarkus.is_quarkus([entry]) or (
        in_a_file and entry.name.startswith(("%", "mp.")) and quarkus.is_about_kafka(entry)
    )


def _apart(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Those of a Spring Boot or Quarkus application, and the rest."""
    marked = {
        id(each.source)
        for each in documents
        if each.section is None and (spring_binding.is_spring(each.entries) or quarkus.is_quarkus(each.entries))
    }
    ours = [each for each in documents if id(each.source) in marked or is_application_file(each.source)]
    return ours, [each for each in documents if id(each.source) not in marked and not is_application_file(each.source)]


def _environments(found: list[Environment], warnings: list[str]) -> list[Environment]:
    """Env files that no container claims, and the containers with all their variables."""
    files = [each for each in found if not each.container]
    variables = {entry.name: entry for each in files for entry in each.entries}
    containers: dict[str, Environment] = {}
    for each in (each for each in found if each.container):
        earlier = containers.get(each.name, Environment(each.name, []))
        entries = [entry for file in files if file.name in each.includes for entry in file.entries]
        entries = [*earlier.entries, *entries, *(_expanded(entry, variables) for entry in each.entries)]
        incomplete = earlier.incomplete or bool(set(each.includes) - {file.name for file in files})
        containers[each.name] = replace(each, entries=entries, image=each.image or earlier.image, incomplete=incomplete)
        if incomplete and any("KAFKA" in entry.name for entry in entries):
            warnings.append(f"{each.name} also takes variables from a file or ConfigMap that the check was not given.")
    claimed = {name for each in found for name in each.includes}
    shared = [
        replace(each, entries=[_expanded(entry, variables) for entry in each.entries])
        for each in files
        if each.name not in claimed
    ]
    return shared + [each for each in containers.values() if not _TOOLS.search(each.image)]


def _expanded(entry: Entry, variables: dict[str, Entry]) -> Entry:
    """`ACKS=${ACKS:-1}` in an env file refers to the shell, and not to itself."""
    if entry.value is None and entry.name in variables:
        return replace(entry, value=variables[entry.name].value, why="from the env file")
    return filled(entry, lambda name: None if variables.get(name) is entry else variables.get(name), shell=True)


def _application(documents: list[Document], host: Environment, profile: str | None) -> Iterator[Part]:
    entries = [entry for each in documents for entry in each.entries] + host.entries
    name = label(host.name, "app")
    if sum(map(_is_a_frameworks, entries)) > _MOST_KEYS:
        raise BadInput(f"An application may have at most {_MOST_KEYS:,} settings for Kafka. Give the check a part.")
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
    return replace(part, layer=False, name="/".join(dict.fromkeys((environment.name, part.name))))


def _in_documents(documents: list[Document]) -> list[Part]:
    entries = [entry for each in documents for entry in each.entries]
    if len(documents) == 1 and (broker := brokers.in_document(documents[0])):
        return [broker]
    exact = [] if documents[0].nested else plain.in_file(documents)
    named = [
        replace(entry, name=f"{each.section}.{entry.name}", add=_in_section(entry, each.section))
        if each.section
        else entry
        for each in documents
        for entry in each.entries
    ]
    loose = plain.under_prefixes(documents[0].source.base, named)
    if exact and not (_is_for_own_code([entry.name for entry in entries]) and not all(part.faint for part in loose)):
        return exact
    jvm = any(entry.name.startswith(("spring.", "quarkus.", "micronaut.")) for entry in entries)
    client, because = (
        ("java", "the application runs on the JVM") if jvm else plain.client_of([e for p in loose for e in p.entries])
    )
    return [replace(part, client=client, because=because) if client else part for part in loose]


def _is_for_own_code(names: list[str]) -> bool:
    """No client takes `bootstrap_servers`. Nor `producer.acks`, which stands beside bare keys in Kafka Connect."""
    dotted = [name for name in names if "." in name and name in CLIENT_KEYS]
    respelled = any(is_distinctive(".".join(words(name))) for name in names if name not in CLIENT_KEYS)
    prefixed = any(re.match(r"(kafka|producer|consumer)\.", name) for name in names)
    bare = any(name in TELLING or "serializer" in name for name in names if name in CLIENT_KEYS)
    return (respelled and not dotted) or (prefixed and not bare)


def _in_section(entry: Entry, section: str) -> Adder:
    return lambda keys, value: entry.add(keys[section.count(".") + 1 :], value)


def _left(parts: list[Part], entries: list[Entry]) -> list[Entry]:
    taken = {(entry.source.name, entry.line) for part in parts for entry in part.entries}
    return (
        []
        if any(part.role == "broker" for part in parts)
        else [e for e in entries if (e.source.name, e.line) not in taken]
    )
