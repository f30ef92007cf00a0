"""The drill needs no cluster until somebody asks for a proof."""

import pytest
from built_in import material_of, progress

from kafka_lab.course import Lesson
from kafka_lab.errors import BadInput

QUESTIONS = material_of("19-interview-drill").questions


def play_round(card, missing=()):
    """Returns the questions that were asked. `missing` holds places in the round."""
    asked = []
    card.act("start")
    while card.stage != "between":
        asked.append(card.question.ask)
        card.act("reveal")
        card.act("mark", "missed" if len(asked) - 1 in missing else "known")
        card.act("next")
    return asked


def test_there_are_forty_questions_and_five_designs():
    designs = [question for question in QUESTIONS.values() if question.design]
    assert len(designs) >= 5
    assert len(QUESTIONS) - len(designs) >= 40


@pytest.mark.parametrize("design", [False, True])
def test_each_part_of_each_answer_waits_for_its_turn(design):
    card, asked = Lesson("19").drill(design=design), set()

    def shown():
        parts = {"points": 'data-action="tick"', "answer": "A good answer", "wrong": "The usual wrong answer"}
        parts |= {"proof": 'data-action="prove"', "follow-up": "The follow-up.", "timer": "data-seconds"}
        html = card.html()
        return {name for name, mark in parts.items() if mark in html}

    for _ in range(sum(question.design == design for question in QUESTIONS.values())):
        if card.stage == "between":
            card.act("start")
        asked.add(card.question.ask)
        assert shown() == {"timer"}
        card.act("reveal")
        assert shown() == {"points", "answer", "wrong", "proof"}
        card.act("mark", "known")
        assert "follow-up" in shown()
        ending = card.question.follow_up_answer.rpartition("`")[2].strip()
        before = repr(card).count(ending)
        card.act("reveal")
        assert repr(card).count(ending) > before
        card.act("next")
    assert asked == {question.ask for question in QUESTIONS.values() if question.design == design}


def test_missed_questions_come_back_first_in_a_later_kernel():
    first = play_round(Lesson("19").drill(), missing={3, 7})
    second = play_round(Lesson("19").drill())
    assert second[:2] == [first[3], first[7]]
    assert not set(second[2:]) & set(first)
    assert next(each.done for each in progress.overview().lessons if each.notebook.number == "19") == 18


def test_a_round_mixes_the_themes_unless_one_is_picked():
    card, themes = Lesson("19").drill(), {question.ask: question.theme for question in QUESTIONS.values()}
    assert {themes[ask] for ask in play_round(card)} == set(card.themes)
    card.act("theme", "Order")
    assert {themes[ask] for ask in play_round(card)} == {"Order"}


@pytest.mark.parametrize("seconds", [0, -5, "60"])
def test_a_time_that_is_no_time_is_refused(seconds):
    with pytest.raises(BadInput, match="seconds is the time for one answer"):
        Lesson("19").drill(seconds=seconds)


@pytest.mark.full
def test_a_proof_runs_on_the_cluster():
    card = Lesson("19").drill()
    card.act("start")
    card.act("reveal")
    card.act("prove", card.question.claims[0])
    card.wait()
    assert "The run on your cluster confirms this." in repr(card)
