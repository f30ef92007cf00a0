"""How a worker tells that its app can still process a message."""

import copy

from confluent_kafka import Message

from kafka_lab.clients.holding import Holding


def polled(holding, *ids):
    messages = [Message("topic", 0, id, None, b'{"id": %d}' % id) for id in ids]
    for id, message in zip(ids, messages, strict=True):
        holding.keep({"id": id, "offset": id}, message)
    return messages


def test_a_message_is_held_until_it_is_processed_or_dropped():
    holding = Holding()
    rows = polled(holding, 1, 2, 3)
    holding.processed({"id": 1, "offset": 1})
    assert holding.ids() == [2, 3]
    rows.pop()
    assert holding.ids() == [2]


def test_a_copy_or_the_value_keeps_it_held():
    holding = Holding()
    kept = [copy.copy(polled(holding, 1)[0]), polled(holding, 2)[0].value(), polled(holding, 3)[0].offset()]
    assert holding.ids() == [1, 2]
    kept.clear()
    assert holding.ids() == []


def test_a_loop_variable_is_told_from_a_list(monkeypatch):
    monkeypatch.setattr("kafka_lab.clients.holding.app_threads", list)  # Those of other tests are no app's.
    holding, rows = Holding(), []
    (message,) = polled(holding, 1)
    assert holding.in_loop_variable()
    rows.append(message)
    assert not holding.in_loop_variable()
