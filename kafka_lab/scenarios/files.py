"""Reads a scenario file. An error names the line and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kafka_lab.errors import BadInput
from kafka_lab.scenarios import documents
from kafka_lab.scenarios.documents import Misplaced
from kafka_lab.scenarios.model import FORMAT, Scenario
from kafka_lab.scenarios.setup import resolve
from kafka_lab.scenarios.steps import Set, StartStep, SwitchClient
from kafka_lab.scenarios.validation import BadStep, validate_steps
from kafka_lab.scenarios.values import clean_client

MOST_VALIDATED = 200_000
"""The steps of claims that reading a file goes through. A later claim's are gone through just before its run."""
_STEPS_PER_CHANGE = 50
"""A step that changes settings takes as long to go through as this many others."""


def read_scenario(path: Path) -> Scenario:
    data = documents.read(path, "scenario")
    if not isinstance(data, dict):
        raise BadInput(f"{path}, line 1: a scenario is a mapping with `steps:`. See docs/scenario-files.md.")
    with documents.naming_lines(path, data):
        if "run" in data:
            raise Misplaced(["run"], "a scenario runs no command. If this is a service file, use `kafka-lab try`.")
        scenario = documents.validate(Scenario, {"name": documents.name_of(path, "scenario"), **data}, FORMAT)
        _check(scenario)
        _check_claims(scenario)
    return scenario


def _check(scenario: Scenario) -> None:
    """The scenario has to work on some client."""
    refusals = []
    for client in scenario.clients:
        try:
            with _at(scenario):
                validate_steps(scenario.steps, resolve(scenario.settings, client, to_play=False))
        except Misplaced as refusal:
            refusals.append(refusal)
    if len(refusals) == len(scenario.clients):
        raise refusals[0]


def _check_claims(scenario: Scenario) -> None:
    """Each has to work on all the clients that it names."""
    checked, room = set(), MOST_VALIDATED
    for index, claim in enumerate(scenario.claims):
        own_steps = index if claim.replace or claim.steps is not None else None
        for client in claim.clients:
            chosen = scenario.settings | claim.with_ | claim.on(client).with_
            if (case := (client, own_steps, frozenset(chosen.items()))) in checked:
                continue
            checked.add(case)
            try:
                setup = resolve(chosen, clean_client(client, scenario.clients), to_play=False)
                steps = scenario.steps_of(claim)
                if room > 0:
                    room -= sum(
                        _STEPS_PER_CHANGE if isinstance(step, Set | StartStep | SwitchClient) else 1 for step in steps
                    )
                if room > 0:
                    validate_steps(steps, setup)
            except BadInput as error:
                raise Misplaced(["claims", index], f"on {client}, this claim cannot run. {error}") from None


@contextmanager
def _at(scenario: Scenario) -> Iterator[None]:
    try:
        yield
    except BadStep as error:
        raise Misplaced(["steps", error.index], error) from None
    except BadInput as error:
        named = sorted((str(error).find(key), key) for key in scenario.settings if key in str(error))
        raise Misplaced(named[0][1].split(".", 1) if named else [], error) from None
