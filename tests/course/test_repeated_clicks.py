"""A message that reaches a card twice does its work once."""

import re
from html import unescape

import pytest
from built_in import material_of
from written_history import leader_dies

from kafka_lab.course import Lesson
from kafka_lab.course.cards.card import RunResult


@pytest.fixture
def plays(tmp_path):
    """`plays(card)` gives the card a written history for each run that it asks for, and returns those runs so far."""

    def prepare(card):
        results = []

        def play(plan, judge):
            history = leader_dies()
            results.append(RunResult(history.ledger, history.save(tmp_path / f"{len(results)}.jsonl"), []))
            return results[-1]

        card.play = play
        return results

    return prepare


def button(card, label):
    """The action and the value of the first button that has that text."""
    found = re.findall(r'<button data-action="(\w+)" value="([^"]*)"([^>]*)>(.*?)</button>', card.html(), re.DOTALL)
    return next((action, unescape(value)) for action, value, rest, text in found if label in unescape(rest + text))


def press_twice(card, runs, *labels):
    """The repeat comes once the first message's work has ended. Until then, a card begins no other."""

    def after(message):
        card.act(*message)
        card.wait()
        return card.html(), card.lesson.entries(), len(runs)

    for label in labels:
        before, message = (card.html(), card.lesson.entries(), len(runs)), button(card, label)
        once = after(message)
        assert once != before, label
        assert after(message) == once, label


def test_an_exercise(plays):
    card = Lesson("04").check("keep-every-order", producer={"acks": 1, "retries": 0})
    press_twice(card, plays(card), "Hint 1", "Hint 2", "Show a solution", "Hide the solution", "Try it unchanged")
    assert (card.entry["hints"], card.entry["tries"]) == (2, 1)


def test_an_incident(plays):
    card = Lesson("17").incident(1)
    runs, wrong = plays(card), next(name for name in card.causes if name != card.incident.cause)
    press_twice(card, runs, "Start the incident", "Graphs", "Graphs", "Ask a colleague")
    for name in (wrong, wrong, card.incident.cause, card.incident.cause):
        card.act("cause", name)
    fix = card.incident.fixes[0].text.partition("`")[0]
    press_twice(card, runs, fix, fix)
    assert (card.tool, len(card.named), len(runs)) == ("", 2, 3)


@pytest.mark.parametrize(("design", "last"), [(False, ["Next question", "Stop here"]), (True, ["Finish"])])
def test_a_drill(plays, design, last):
    card = Lesson("19").drill(design=design)
    first = ["Ask me one"] if design else ["Order", "Start a round"]
    answering = ["Show the key points", "point-1", "point-2", "point-1", "Run it", "I knew it", "Show its answer"]
    press_twice(card, plays(card), *first, *answering, *last)
    assert (card.stage, len(card.marks)) == ("between", 1)


def test_a_prediction():
    card = Lesson("04").predict("leader-dies")
    press_twice(card, [], material_of("04-acks").predictions["leader-dies"].choices[0].text[:20])
    card.record(locked=True)
    press_twice(card, [], "Predict again")


def test_claims(plays):
    card = Lesson("04").claims("leader-dies/harm")
    press_twice(card, runs := plays(card), "Run it", "Run it again", "Run it again")
    assert len(runs) == 3


def test_a_myth(plays):
    card = Lesson("16").myth("error-means-not-stored")
    press_twice(card, runs := plays(card), "I believe it", "Ask me again", "I do not")
    card.act("believe", "yes")
    assert (card.entry["believed"], len(runs)) == (False, 2)


def test_the_map_of_the_course():
    press_twice(Lesson("00").paths(), [], "A workshop")
