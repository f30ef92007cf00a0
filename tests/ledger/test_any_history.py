"""What holds for every history, however unlikely its events and their order."""

import random
from collections import Counter

import pytest
from written_history import CONSUMER, PRODUCER, History

from kafka_lab.explain.story import why
from kafka_lab.history import events as ev
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import measure

SEEDS = range(300)
FATES = ("delivered", "duplicated", "lost", "failed", "discarded", "pending")
CAUSES = ("truncated", "power-cut", "disk-lost", "torn", "retention", "compaction")


def random_history(seed):
    dice = random.Random(seed)
    history = History({"producer.acks": dice.choice(["0", "1", "all"]), "consumer.auto.offset.reset": "latest"})

    def few():
        return dice.randrange(4)

    def brokers():
        return dice.sample([1, 2, 3], dice.randint(1, 3))

    moves = [
        lambda: history.send(few(), dice.choice([None, "a", "b"])),
        lambda: history.write(few(), few()),
        lambda: history.store(few(), few(), brokers(), kind=dice.choice(["plain", "transactional"]), producer_id=7),
        lambda: history.ack(few(), few()),
        lambda: history.report(few(), dice.choice(["", "timed out"])),
        lambda: history.fail(few()),
        lambda: history.receive(few(), few()),
        lambda: history.process(few(), few(), worker=dice.choice([CONSUMER, "consumer-2"])),
        lambda: history.record(ev.HandlerFailed, few(), few()),
        lambda: history.remove(dice.choice(CAUSES), few(), brokers()),
        lambda: history.elect(dice.choice([ev.NO_LEADER, 1, 2, 3])),
        lambda: history.node(dice.randint(1, 3)),
        lambda: history.commit(few()),
        lambda: history.add(ev.Watermark(topic="main", high=4, start=few())),
        lambda: history.end_transaction(dice.random() < 0.5, few() + 1, (few(),)),
        lambda: history.worker(dice.choice([PRODUCER, CONSUMER]), dice.choice(["killed", "frozen", "finished"])),
        lambda: history.intercept(dice.choice(["cut", "drop", "hold"]), dice.choice(["request", "response"])),
        lambda: history.configure({"producer.acks": "1"}),
    ]
    for _ in range(dice.randint(5, 40)):
        dice.choice(moves)()
    return history


def test_the_six_fates_add_up_after_every_event():
    for seed in SEEDS:
        events = random_history(seed).settle().events
        ledger = Ledger(events[0])
        for event in events[1:]:
            ledger.add(event)
            counts = ledger.counts()
            assert sum(getattr(counts, fate) for fate in FATES) == counts.sent == len(ledger.messages), seed
            assert all(getattr(counts, fate) == len(ledger.ids(fate)) for fate in FATES), seed
            assert ledger.timeline[-1][1:] == (counts.lost, counts.duplicated, counts.failed), seed
        commit = next((event.offset for event in reversed(events) if isinstance(event, ev.Committed)), 0)
        for message in (ledger.messages[id] for id in ledger.ids("pending")):
            assert message.received and any(copy.record.offset >= commit for copy in message.copies), seed


def test_delivered_and_duplicated_agree_with_a_plain_count():
    for seed in SEEDS:
        history, sent, processed = random_history(seed).settle(), set(), Counter()
        for event in history.events:
            if isinstance(event, ev.Sent):
                sent.add(event.id)
            elif isinstance(event, ev.Processed):
                processed[event.id] += 1
        assert history.ledger.ids("delivered") == sorted(id for id in sent if processed[id] == 1), seed
        assert history.ledger.ids("duplicated") == sorted(id for id in sent if processed[id] > 1), seed


def test_a_run_that_did_not_settle_calls_no_readable_message_lost():
    for seed in SEEDS:
        ledger = random_history(seed).add(ev.RunEnded(settled=False)).ledger
        for id in ledger.ids("lost"):
            assert all(copy.gone or not copy.counts for copy in ledger.messages[id].copies), seed


def test_every_message_has_a_story_that_names_its_fate():
    seen = set()
    for seed in SEEDS:
        history = random_history(seed)
        for ledger in (history.ledger, history.settle().ledger):
            measure(ledger)
            for id, message in ledger.messages.items():
                story = why(ledger, id)
                assert message.verdict.fate in story.headline and message.verdict.place in story.headline, seed
                assert all(0 <= t <= ledger.t + 0.01 and sentence.endswith(".") for t, sentence in story.lines), seed
                seen.add(message.verdict[:2])
    assert len(seen) == 9, "the histories reach every fate and place"


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_a_history_reads_back_as_it_was_written(seed, tmp_path):
    history = random_history(seed).settle()
    assert read_history(history.save(tmp_path / "run.jsonl")) == history.events
