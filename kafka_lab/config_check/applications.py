"""The clients of an application whose framework puts several files and variables together."""

from dataclasses import replace
from pathlib import PurePath

from kafka_lab.config_check.contents import settle_conflicts
from kafka_lab.config_check.parts import ConfigEntry, Document, Environment, Part, entries_of, label
from kafka_lab.config_check.placeholders import named_in
from kafka_lab.config_check.readers import dotnet, quarkus, spring, spring_binding, spring_stream
from kafka_lab.config_check.readers.profiles import files_profile, is_application_file
from kafka_lab.config_check.vocabulary import is_distinctive
from kafka_lab.errors import BadInput

_MAX_KEYS = 2000
_NAMES = ("spring.application.name", "quarkus.application.name", "micronaut.application.name")
_PROFILE_VARIABLES = ("SPRING_PROFILES_ACTIVE", "QUARKUS_PROFILE")


def read(
    documents: list[Document], containers: list[Environment], variables: list[ConfigEntry], profile: str | None
) -> tuple[list[Document], list[Environment], list[Part]]:
    """The application's documents, the containers that run it, and its clients."""
    whole = [each for each in documents if each.section is None]
    marked = {id(d.source) for d in whole if spring_binding.is_spring(d.entries) or quarkus.is_quarkus(d.entries)}
    ours = [each for each in documents if id(each.source) in marked or is_application_file(each.source)]
    ours += [each for each in whole if each not in ours and dotnet.is_settings_file(each)]
    _refuse_several(ours)
    _settle_conflicts(ours)
    entries = entries_of(ours)
    wanted = named_in([entry for entry in entries if _is_framework_key(entry) or "kafka" in entry.name.lower()])
    hosts = [each for each in containers if any(_is_framework_key(e, False) or e.name in wanted for e in each.entries)]
    alone = [Environment(ours[0].source.base if ours else "app", variables)]
    return ours, hosts, [of_container(part, host) for host in hosts or alone for part in _clients(ours, host, profile)]


def active(entries: list[ConfigEntry]) -> list[ConfigEntry]:
    """Without those of a profile that was not chosen."""
    return [entry for entry in entries if entry.usage.state != "irrelevant"]


def of_container(part: Part, environment: Environment) -> Part:
    if not environment.container or part.role == "topic":
        return part
    name = "/".join(dict.fromkeys((environment.name, part.name)))
    unseen = part.unseen + ([f"the other variables of {environment.name}"] if environment.incomplete else [])
    return replace(part, mergeable=False, name=name, container=environment.name, unseen=unseen)


def _is_framework_key(entry: ConfigEntry, in_a_file: bool = True) -> bool:
    if entry.name in _PROFILE_VARIABLES or spring_binding.is_about_kafka(entry) or dotnet.is_variable(entry):
        return True
    prefixed = in_a_file and entry.name.startswith(("%", "mp."))
    return quarkus.is_quarkus([entry]) or (prefixed and quarkus.is_about_kafka(entry))


def _refuse_several(documents: list[Document]) -> None:
    """Read as one application, the safe value of one service would hide the risky default of another."""
    signs: dict[str, dict[str, str]] = {"framework": {}, "name": {}}
    for each in documents:
        for entry in each.entries:
            if spring_binding.is_about_kafka(entry):
                signs["framework"].setdefault("Spring Boot", entry.where)
            elif entry.name.startswith("mp.messaging."):
                signs["framework"].setdefault("Quarkus", entry.where)
            elif entry.name in _NAMES and not files_profile(each.source) and not spring_binding.condition(each):
                signs["name"].setdefault(entry.value or "", entry.where)
        if each.entries and dotnet.is_settings_file(each):
            signs["framework"].setdefault(".NET", each.entries[0].where)
    by_name: dict[str, dict[str, str]] = {}
    for source in (each.source for each in documents if each.source.is_named and not each.source.inner):
        if PurePath(source.name).parent.name != "config":  # The frameworks read that folder over the packaged file.
            by_name.setdefault(source.base, {})[source.name] = source.name
    for places in (*signs.values(), *by_name.values()):
        if len(places) > 1:
            first, second, *_ = places.values()
            raise BadInput(f"These look like two services: {first}, and {second}. Check one service at a time.")


def _settle_conflicts(documents: list[Document]) -> None:
    """The frameworks order files by their names. So nothing orders pastes, or two files of one name."""
    groups: dict[str, list[Document]] = {}
    for each in documents:
        if not spring_binding.condition(each):
            groups.setdefault(each.source.base if each.source.is_named else "", []).append(each)
    pasted = groups.pop("", [])
    for name, group in groups.items():
        if len({id(each.source) for each in group}) > 1:
            settle_conflicts(group)
        for each in pasted if name.startswith("application.") else ():
            settle_conflicts([group[-1], each])
    settle_conflicts(pasted)


def _clients(documents: list[Document], host: Environment, profile: str | None) -> list[Part]:
    entries = entries_of(documents) + host.entries
    name = label(host.name, "app")
    if sum(map(_is_framework_key, entries)) > _MAX_KEYS:
        raise BadInput(f"An application may have at most {_MAX_KEYS:,} settings for Kafka. Give the check a part.")
    if spring_binding.is_spring(entries):
        properties = spring_binding.load(documents, host.entries, profile)
        read_spring = spring_stream.read if properties.under(spring_binding.STREAM) else spring.read
        return read_spring(properties, name)
    if quarkus.is_quarkus(entries):
        return quarkus.read(documents, host.entries, profile, name)
    if any(map(dotnet.is_settings_file, documents)) or any(map(dotnet.is_variable, host.entries)):
        return dotnet.read(documents, host.entries, profile, name)
    if documents and not any(is_distinctive(each.name) or each.name.startswith("%") for each in entries):
        return spring.read_own_keys(spring_binding.load(documents, host.entries, profile), name)
    return []
