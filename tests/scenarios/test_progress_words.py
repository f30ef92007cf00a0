from kafka_lab.scenarios import library
from kafka_lab.scenarios.conditions import EVENTS, Count, State
from kafka_lab.scenarios.progress_words import EVENT_WORDS, WAITS_FOR


def test_every_condition_has_words():
    assert WAITS_FOR.keys() == {*State, *Count}
    assert EVENT_WORDS.keys() == set(EVENTS)


def test_a_button_says_what_it_does_and_what_it_waits_for():
    assert [step.describe() for step in library.free_play().buttons[0].steps[:5]] == [
        "Waiting for the followers to be in sync",
        "Holding replication",
        "Waiting for 25 more messages to be sent",
        "Waiting for the producer to get its delivery reports, or be blocked",
        "Killing the leader",
    ]
