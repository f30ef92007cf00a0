"""Order, keys_split and stories go by the key that a record has, whatever key the source offered."""

import pytest
from written_history import PRODUCER, History

from kafka_lab.explain.story import why
from kafka_lab.history import events as ev
from kafka_lab.ledger.measures import measure


def two_partitions(offered, stored):
    """Message 1 is processed before message 0, from another partition."""
    history = History()
    for id in (0, 1):
        history.send(id, offered[id]).store(id, partition=id, key=stored[id])
    return history.process(1, partition=1).process().settle()


@pytest.mark.parametrize(
    ("offered", "stored", "harmed"),
    [
        ((None, None), ("k", "k"), 1),
        (("a", "b"), ("k", "k"), 1),
        (("k", "k"), ("a", "b"), 0),
        (("k", "k"), ("", ""), 0),
        pytest.param(("k", "k"), (None, None), 1, id="a history without stored keys"),
    ],
)
def test_the_stored_key_decides(offered, stored, harmed):
    ledger = two_partitions(offered, stored).ledger
    assert ledger.counts().reordered == measure(ledger).keys_split == harmed
    assert ("with the same key" in str(why(ledger, 0))) == bool(harmed)


@pytest.mark.parametrize(("offered", "stored", "reordered"), [(None, "k", 1), ("k", "", 0)])
def test_a_key_that_is_read_after_the_processing_corrects_the_count(offered, stored, reordered):
    history = History().send(0, offered).send(1, offered).process(1, partition=1).process()
    assert history.ledger.counts().reordered == 1 - reordered
    assert history.store(0, key=stored).store(1, partition=1, key=stored).ledger.counts().reordered == reordered


def test_a_story_names_the_key_that_was_sent():
    story = str(why(History().send(key="ben").store(key="eu").ack().remove("compaction").settle().ledger, 0))
    assert "(key eu)" in story and "The source's key was ben" in story and "key eu had a newer message" in story


def test_a_partition_that_the_app_chose_is_not_blamed_on_the_number_of_partitions():
    history = History({"topic.partitions": "2"})
    for id in (0, 1):
        history.add(ev.Sent(worker=PRODUCER, id=id)).add(
            ev.Produced(worker=PRODUCER, id=id, topic="main", partition=id)
        )
        history.store(id, partition=id, key="k").configure({"topic.partitions": "3"})
    story = str(why(history.process(1, partition=1).process().ledger, 0))
    assert "The app chose the partition itself" in story and "grown" not in story
