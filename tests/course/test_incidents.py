"""Each incident happens as its page says, gives nothing away, and is cured by the fixes that say so."""

import re

import pytest
from built_in import material_of, progress

from kafka_lab.course import Lesson
from kafka_lab.course.trials import Answer
from kafka_lab.errors import BadInput
from kafka_lab.scenarios import library

ON_CALL = material_of("17-on-call")
every_incident = pytest.mark.parametrize("number", ON_CALL.incidents)


def test_there_are_at_least_eight_each_with_a_cause_of_its_own():
    causes = [incident.cause for incident in ON_CALL.incidents.values()]
    assert list(ON_CALL.incidents) == list(range(1, len(causes) + 1))
    assert 8 <= len(set(causes)) == len(causes)
    assert set(causes) < set(ON_CALL.causes), "The last one must not be left over by elimination."


@every_incident
def test_it_has_good_and_bad_fixes_that_the_lab_can_play(number):
    incident = ON_CALL.incidents[number]
    assert {fix.cures for fix in incident.fixes} == {True, False}
    for fix in incident.fixes:
        incident.fixed(fix).plan(Answer())


def test_an_unknown_number_is_refused():
    with pytest.raises(BadInput, match=r"no incident 99\. The incidents are 1, 2, "):
        Lesson("17").incident(99)


def act(card, action, value=""):
    card.act(action, str(value))
    card.wait()
    assert card.problem == ""
    card.act(action, str(value))
    assert not card.busy, "A repeated message plays nothing again."


def play_fix(card, index):
    act(card, "fix", index)
    fix, result = card.incident.fixes[index], card.tried[index]
    assert fix.cures == (not result.problems), (fix.text, result.problems, result.history)


@pytest.mark.full
@pytest.mark.parametrize(
    "number", [pytest.param(n, marks=pytest.mark.slow if n > 3 else ()) for n in ON_CALL.incidents]
)
def test_a_learner_can_work_through_it(number):
    """With its first cure."""
    incident, card = ON_CALL.incidents[number], Lesson("17").incident(number)
    act(card, "start")
    for tool in card.tools:
        act(card, "tool", tool)
        page = repr(card)
        assert not re.search(r"lost in|duplicated", page), page
        assert not [name for name in (*library.names(), incident.cause) if "-" in name and name in page]
        assert incident.explain[:40] not in page
    act(card, "cause", incident.cause)
    play_fix(card, next(index for index, fix in enumerate(incident.fixes) if fix.cures))
    assert progress.entries("17-on-call")[f"incident/{number}"]["done"]
    assert "The post-mortem" in repr(card)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "index"), [(n, index) for n, each in ON_CALL.incidents.items() for index in range(len(each.fixes))]
)
def test_a_fix_has_the_result_that_its_reply_was_written_for(number, index):
    play_fix(Lesson("17").incident(number), index)
