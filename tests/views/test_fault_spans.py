from dataclasses import replace

from timed_history import CONSUMER, configured, failover, opening, read, stored, timed

from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.fault_spans import fault_spans

HOLD = ev.FaultChanged(name="hold-1", active=True, action="hold", link="acks", text="acknowledgements are held")
KILLED, BACK = ev.NodeChanged(node=1, state="down", cause="killed"), ev.NodeChanged(node=1, state="up")
LATER = ev.Caption(text="Later.")


def free_play(*parts):
    """Message 0 has been delivered by 0.5 s, and the parts begin at 1 s."""
    first, *others = opening()
    history = timed([replace(first, free_play=True), *others], stored([0], 0) + read([0], 0), *parts)
    return [span[:3] for span in fault_spans(Ledger.of(history))]


def button(label, *parts):
    return ev.Pressed(label=label, active=True), *parts, ev.Pressed(label=label, active=False)


def test_a_fault_lasts_until_it_is_lifted_or_its_broker_is_back():
    assert fault_spans(Ledger.of(failover())) == [
        (1.5, 3.5, "replication is held", False),
        (2.5, 5.5, "broker 1 killed", False),
        (4.0, 4.0, "acks=all", True),
    ]


def test_brokers_that_fail_together_share_a_label():
    outage = [ev.NodeChanged(node=node, state="down", cause="power-cut") for node in (1, 2, 3)]
    (fault,) = fault_spans(Ledger.of(timed(opening(), outage)))
    assert fault.text == "brokers 1, 2 and 3 lost power"


def test_all_that_a_button_does_is_one_span():
    stopping = ev.WorkerChanged(worker=CONSUMER, state="stopping")
    pressed = button("Break it", HOLD, KILLED, stopping, replace(HOLD, active=False), BACK)
    assert free_play(*pressed, LATER, *button("Again")) == [(1, 4, "Break it"), (5, 5.5, "Again")]


def test_a_span_stays_open_while_what_its_button_broke_is_broken():
    assert free_play(*button("Kill broker 1", KILLED), LATER, BACK, LATER) == [(1, 3, "Kill broker 1")]
    assert free_play(*button("Kill broker 1", KILLED), LATER) == [(1, 2.5, "Kill broker 1")]


def test_a_fault_that_no_button_made_has_a_span_of_its_own():
    assert free_play(*button("Nothing"), KILLED, BACK) == [(1, 1.5, "Nothing"), (2, 2.5, "broker 1 killed")]


def test_harm_just_after_a_button_belongs_to_it_unless_something_else_came_first():
    assert free_play(*button("Repeat"), read([0], 0), LATER) == [(1, 2.1, "Repeat")]
    assert free_play(*button("Repeat"), *[LATER] * 12, read([0], 0), LATER) == [(1, 1.5, "Repeat")]
    flipped = configured({"producer.acks": "all"})
    assert free_play(*button("Repeat"), flipped, read([0], 0)) == [(1, 1.5, "Repeat"), (2, 2, "acks=all")]


def test_harm_that_shows_only_in_the_final_count_is_marked_as_such():
    ending = ev.Settling(), read([0], 0), ev.RunEnded(settled=True)
    assert free_play(*ending) == [(1, 2, "Finish and count")]
    assert free_play(ending[0], ending[2]) == []
