"""Hands a cell to an exercise's card, as a notebook does."""

import time

from built_in import material_of

from kafka_lab.course import Lesson, answers


def check(lesson, exercise, cell):
    """The card is marking when this returns, even for an unchanged starter."""
    answer = answers.of_cell(material_of(lesson).exercises[exercise], cell)
    given = dict(answer.apps)
    for key, value in answer.settings.items():
        section, _, name = key.partition(".")
        given.setdefault(section, {})[name] = value
    card = Lesson(lesson).check(exercise, **given)
    if card.untouched:
        card.act("check")
    return card


def problems(card, trial=None):
    """What the card says of a trial, by its number from 1 or as `crash map`, or else of the first that fails.

    The later trials are not played.
    """

    def found():
        if trial is None:
            return [outcome for outcome in card.outcomes if outcome.problems]
        return card.outcomes[len(card.exercise.trials) if trial == "crash map" else trial - 1 :]

    while card.busy and not found():
        time.sleep(0.05)
    card.act("stop")
    assert card.wait() is False and found(), describe(card)
    return " ".join(found()[0].problems)


def describe(card):
    lines = [f"{result.problems} {result.history}" for result in card.results]
    if card.crash_map:
        lines += [str(card.crash_map.problems), repr(card.crash_map.map)]
    return "\n".join([*lines, card.problem])
