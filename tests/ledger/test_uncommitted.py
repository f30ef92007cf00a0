"""A message that was read and not processed is lost only if a restart would not read it again."""

from written_history import CONSUMER, History

from kafka_lab.history import events as ev


def held(settings=None):
    """Message 0 is processed, and message 1 is only read."""
    return History(settings).write().write(1, 1).process().receive(1, 1)


def fate(history):
    return history.settle().verdict(1)[:2]


def test_with_no_commit_past_it_a_message_is_pending():
    assert fate(held()) == ("pending", "")
    assert fate(held().commit(1)) == ("pending", "")
    assert fate(held().commit(1).worker(CONSUMER, "finished")) == ("pending", "")
    assert [read.id for read in held().commit(1).ledger.uncommitted()] == [1]


def test_a_commit_past_it_loses_it():
    assert fate(held().commit(2)) == ("lost", "consumer")
    assert not held().commit(2).ledger.uncommitted()


def test_a_group_that_starts_at_the_end_needs_a_commit_to_come_back_to():
    latest = {"consumer.auto.offset.reset": "latest"}
    assert fate(held(latest)) == ("lost", "consumer")
    assert fate(held(latest).commit(1)) == ("pending", "")


def test_it_is_lost_once_a_successor_has_passed_it_over():
    successor = ev.Assigned(worker="consumer-1.2", topic="main", partitions=(0,))
    assert fate(held().replace_consumer().add(successor)) == ("lost", "consumer")
    assert fate(held().replace_consumer().add(successor).receive(1, 1, worker="consumer-1.2")) == ("pending", "")


def test_it_is_lost_once_the_log_no_longer_has_it():
    assert fate(held().remove("retention", 1)) == ("lost", "consumer")
