"""The smallest change that makes a trial's settings safe. It is made to a copy of the files, and read again."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from kafka_lab.config_check.configuration import Configuration, read
from kafka_lab.config_check.sources import Edit, edited, setting_elsewhere
from kafka_lab.config_check.staging import view_of
from kafka_lab.config_check.trials import Trial
from kafka_lab.errors import BadInput


@dataclass(frozen=True, repr=False)
class Fix:
    settings: dict[str, str]
    """Under `section.key`."""
    edits: list[Edit]
    reading: Configuration
    """Of the files as they are after the edits."""


def smallest(reading: Configuration, trial: Trial) -> Fix | None:
    values = reading.settings[trial.section]
    cures = [(key, value) for key, value in trial.cures.items() if key in values and values[key].value != value]
    for count in range(1, len(cures) + 1):
        for chosen in combinations(cures, count):
            settings = {f"{trial.section}.{key}": value for key, value in chosen}
            # Where a file takes no edit that has the effect, the setting is named and its place is left to the user.
            for edits in (
                [_edit(reading, *each) for each in settings.items()],
                [_loose(*each) for each in settings.items()],
            ):
                with suppress(BadInput):
                    after = _applied(reading, settings, edits)
                    took = all(after.value(key) == value for key, value in settings.items())
                    if took and trial.is_safe(view_of(after, trial.section)):
                        return Fix(settings, edits, after)
                    if took:
                        break
    return None


def _edit(reading: Configuration, key: str, value: str) -> Edit:
    section, _, name = key.partition(".")
    part = next(
        part for role, part in reading.parts.items() if role == section or (section, role) == ("topic", "broker")
    )
    entry = reading.settings[section][name].entry
    if key in reading.request.given:
        return _loose(key, value)
    own = entry and any((each.source.name, each.line) == (entry.source.name, entry.line) for each in part.entries)
    return entry.change(value) if entry and own else part.add(name, value)


def _loose(key: str, value: str) -> Edit:
    section, _, name = key.partition(".")
    return setting_elsewhere(f"the {section}'s configuration", name, value)


def _applied(reading: Configuration, settings: dict[str, str], edits: list[Edit]) -> Configuration:
    request = reading.request
    outside = {key: value for (key, value), edit in zip(settings.items(), edits, strict=True) if not edit.splice}
    sources = tuple(edited(source, edits) for source in request.sources)
    # The edit may set one of several equal clients apart, and an added line moves those that are named by theirs.
    for picks in (tuple(part.name for part in reading.parts.values() if part.entries or part.presets), request.picks):
        with suppress(BadInput):
            return read(replace(request, sources=sources, given={**request.given, **outside}, picks=picks))
    raise BadInput("The edited files do not read.")
