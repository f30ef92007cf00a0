"""The smallest change that makes a trial's settings safe. It is made to a copy of the files, and read again."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from kafka_lab.config_check.configuration import Configuration, read_request
from kafka_lab.config_check.plans import run_settings
from kafka_lab.config_check.sources import Edit, edited, setting_in_code
from kafka_lab.config_check.trials import FaultTrial
from kafka_lab.errors import BadInput


@dataclass(frozen=True, repr=False)
class ConfigFix:
    settings: dict[str, str]
    """Under `section.key`."""
    edits: list[Edit]
    config: Configuration
    """Of the files as they are after the edits."""


def smallest(config: Configuration, trial: FaultTrial) -> ConfigFix | None:
    section, values = trial.section, config.settings[trial.section]
    cures = [(key, value) for key, value in trial.cures.items() if key in values and values[key].value != value]
    for chosen in (each for count in range(len(cures)) for each in combinations(cures, count + 1)):
        settings = {f"{section}.{key}": value for key, value in chosen}
        # Where a file takes no edit that has the effect, the setting is named and its place is left to the user.
        for make_edit in (partial(_edit, config), setting_in_code):
            edits = [make_edit(section, *each) for each in chosen]
            with suppress(BadInput):
                after = _applied(config, settings, edits)
                if all(after.value(key) == value for key, value in settings.items()):
                    if trial.is_safe(run_settings(after, section)):
                        return ConfigFix(settings, edits, after)
                    break
    return None


def _edit(config: Configuration, section: str, key: str, value: str) -> Edit:
    if f"{section}.{key}" in config.request.given:
        return setting_in_code(section, key, value)
    part, entry = config.part_of(section), config.settings[section][key].entry
    inherited = config.parts["broker"].entries if part.role == "topic" and "broker" in config.parts else []
    own = entry and not any(each.usage is entry.usage for each in inherited)
    return entry.change(value) if entry and own else part.add(key, value)


def _applied(config: Configuration, settings: dict[str, str], edits: list[Edit]) -> Configuration:
    request = config.request
    outside = {key: value for (key, value), edit in zip(settings.items(), edits, strict=True) if not edit.splice}
    sources = tuple(edited(source, edits) for source in request.sources)
    # The edit may set one of several equal clients apart, and an added line moves those that are named by theirs.
    for picks in (tuple(part.name for part in config.parts.values() if part.entries or part.presets), request.picks):
        with suppress(BadInput):
            return read_request(replace(request, sources=sources, given={**request.given, **outside}, picks=picks))
    raise BadInput("The edited files cannot be read.")
