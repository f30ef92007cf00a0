"""Whoever creates a topic decides its replicas, and a broker's defaults fill in only what the creator leaves out."""

from dataclasses import replace

from kafka_lab.config_check.environments import expanded
from kafka_lab.config_check.parts import ConfigEntry, Part, limit_clients, mark_irrelevant
from kafka_lab.config_check.readers import brokers


def with_commands(parts: list[Part], commanded: list[Part], variables: list[ConfigEntry]) -> list[Part]:
    """All parts, with each broker's `--override`, and with one part for a topic that several texts describe."""
    limit_clients(commanded, "the commands")
    known = {entry.name: entry for entry in variables}
    filled = [replace(part, entries=[expanded(entry, known) for entry in part.entries]) for part in commanded]
    if overrides := [part for part in filled if part.role == "broker"]:
        configured: list[Part | None] = [part for part in parts if part.role == "broker"]
        parts = [part for part in parts if part.role != "broker"]
        parts += [brokers.overridden(each, override) for override in overrides for each in configured or [None]]
    parts = parts + [part for part in filled if part.role == "topic"]
    by_name: dict[str, list[Part]] = {}
    for part in parts:
        if part.role == "topic":
            by_name.setdefault(part.name, []).append(part)
    return [part for part in parts if part.role != "topic"] + [each for same in by_name.values() for each in _one(same)]


def _one(same: list[Part]) -> list[Part]:
    """What a cluster printed is the truth. Otherwise the first creator to start decides, and no file shows which."""
    creators = [part for part in same if part.created_by]
    if not creators or len(same) == 1:
        return same
    printed = [part for part in same if part.style == "dump"]
    if any(entry.key == "replication.factor" for part in printed for entry in part.entries):
        mark_irrelevant(entry for part in creators for entry in part.entries)
        return printed
    rivals = [part for part in same if part.created_by or not part.mergeable]
    last = [{entry.key: entry for entry in part.entries} for part in rivals]
    entries = []
    for key in dict.fromkeys(key for each in last for key in each):
        found = [each[key] for each in last if key in each]
        agreed = len(found) == len(last) and len({entry.value for entry in found}) == 1
        entries.append(
            found[-1] if agreed else found[-1].unknown("several things create this topic, in different ways")
        )
    mark_irrelevant(entry for part in rivals for entry in part.entries)
    later = [entry for part in same if part not in rivals for entry in part.entries]
    return [replace(rivals[-1], entries=entries + later)]
