"""The variables that each container gets, from its own list, from env files and from ConfigMaps."""

import re
from dataclasses import replace

from kafka_lab.config_check.parts import ConfigEntry, Environment, entries_of, mark_irrelevant, mark_used
from kafka_lab.config_check.placeholders import filled, named_in

_TOOLS = re.compile(
    r"kafka-ui|kafdrop|akhq|zookeeper|schema-registry|ksql|control-center|kafka-(exporter|rest|manager)|redpandadata"
    r"|kowl|kouncil|conduktor"
)
"""Images that talk to Kafka beside a team's own services."""


def merged(environments: list[Environment], warnings: list[str]) -> list[Environment]:
    """Env files that no container claims, and the containers with all their variables."""
    files = [each for each in environments if not each.container]
    variables = {entry.name: entry for each in files for entry in each.entries}
    containers: dict[str, Environment] = {}
    for each in (each for each in environments if each.container):
        earlier = containers.get(each.name, Environment(each.name, []))
        entries = entries_of(file for file in files if file.name in each.includes)
        entries = [*earlier.entries, *entries, *(expanded(entry, variables) for entry in each.entries)]
        incomplete = earlier.incomplete or bool(set(each.includes) - {file.name for file in files})
        containers[each.name] = replace(each, entries=entries, image=each.image or earlier.image, incomplete=incomplete)
        if incomplete and any("KAFKA" in entry.name for entry in entries):
            warnings.append(f"{each.name} also takes variables from a file or ConfigMap that the check was not given.")
    passed_on = entries_of(each for each in environments if each.container)
    taken = named_in(passed_on) | {entry.name for entry in passed_on if entry.value is None}
    mark_used(entry for name, entry in variables.items() if name in taken)
    claimed = {name for each in environments for name in each.includes}
    unclaimed = [each for each in files if each.name not in claimed]
    shared = [replace(each, entries=[expanded(entry, variables) for entry in each.entries]) for each in unclaimed]
    mark_irrelevant(entries_of(each for each in containers.values() if _TOOLS.search(each.image)))
    return shared + [each for each in containers.values() if not _TOOLS.search(each.image)]


def expanded(entry: ConfigEntry, variables: dict[str, ConfigEntry]) -> ConfigEntry:
    """`ACKS=${ACKS:-1}` in an env file refers to the shell, and not to itself."""
    if entry.value is None and entry.name in variables:
        return replace(entry, value=variables[entry.name].value, why="from the env file")
    return filled(entry, lambda name: None if variables.get(name) is entry else variables.get(name), shell=True)
