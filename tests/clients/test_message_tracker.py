"""How a worker tells that its app can still process a message."""

import copy

from confluent_kafka import Message

from kafka_lab.clients.message_tracker import MessageTracker


def polled(tracker, *ids):
    messages = [Message("topic", 0, id, None, b'{"id": %d}' % id) for id in ids]
    for id, message in zip(ids, messages, strict=True):
        tracker.keep({"id": id, "offset": id}, message)
    return messages


def test_a_message_is_held_until_it_is_processed_or_dropped():
    tracker = MessageTracker()
    rows = polled(tracker, 1, 2, 3)
    tracker.processed({"id": 1, "offset": 1})
    assert tracker.held_ids() == [2, 3]
    rows.pop()
    assert tracker.held_ids() == [2]


def test_a_copy_or_the_value_keeps_it_held():
    tracker = MessageTracker()
    kept = [copy.copy(polled(tracker, 1)[0]), polled(tracker, 2)[0].value(), polled(tracker, 3)[0].offset()]
    assert tracker.held_ids() == [1, 2]
    kept.clear()
    assert tracker.held_ids() == []


def test_a_loop_variable_is_told_from_a_list(monkeypatch):
    monkeypatch.setattr("kafka_lab.clients.message_tracker.app_threads", list)  # Those of other tests are no app's.
    tracker, rows = MessageTracker(), []
    (message,) = polled(tracker, 1)
    assert tracker.in_loop_variable()
    rows.append(message)
    assert not tracker.in_loop_variable()
