"""When a run has to give its consumer time to find out that the log was cut under it."""

import pytest
from written_history import History

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.conditions.partitions import may_have_read_what_is_gone


def stored_again(history):
    return may_have_read_what_is_gone(Ledger.of(history.store(on=[2, 3]).process().events))


def test_not_for_a_record_that_a_clean_election_took_from_above_the_high_watermark():
    assert not stored_again(History().send().store(on=[1]).elect(2, (2, 3)).remove("truncated", on=[1]))


def test_after_an_unclean_election():
    history = History().elect(1, (1,)).send().store(on=[1]).receive()
    assert stored_again(history.elect(2, (2,)))


@pytest.mark.parametrize("damage", ["power-cut", "disk-lost", "torn"])
def test_after_damage(damage):
    assert stored_again(History().send().store().receive().remove(damage).elect(2, (2, 3)))
