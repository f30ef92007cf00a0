"""What holds for every history: for possible ones the fates of docs/counts.md, and for the rest a true count.

A life says what happens to one message, and its fate is read off that alone. Each has workers of its own, and on Kafka
a partition, so that any lives can share a run. test_fates.py has the messages that bear on each other.
"""

from collections import Counter, defaultdict
from functools import partial
from itertools import combinations, product
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from written_history import CONSUMER, PRODUCER, History, miscounts, started

from kafka_lab.explain.story import why
from kafka_lab.history import events as ev
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.ledger.measures import measure

quick = settings(max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck])
on_each_broker = pytest.mark.parametrize("broker", ["kafka", "rabbitmq"])

FATES = ("delivered", "duplicated", "lost", "failed", "discarded", "pending")
ALL = (1, 2, 3)
RESENDS = ("error, then acked", "error, then asked for no ack")
ANSWERS = ("acked", "asked for no ack", "killed", "error ignored", "error seen", *RESENDS)
PROCESSING = ("processes", "commits first", "retries", "filters a repeat", "repeats", "processes each record")
PASSING_OVER = ("commits and dies", "skips a failure", "rolls its row back", "seeks past it", "is sent it and dies")
DISCARDING = ("rejects", "dead-letters")
GONE = ("truncated", "disk-lost", "retention", "forgotten in a restart")


class Life(NamedTuple):
    producer: str
    broker: str
    consumer: str = ""
    records: int = 1

    @property
    def acked(self):
        return self.producer in ("acked", "error, then acked")

    @property
    def fate(self):
        """With its place, once the run has settled."""
        if self.consumer == "repeats":
            return "duplicated", "consumer"
        if self.consumer == "processes each record":
            return "duplicated", "producer"
        if self.consumer in PROCESSING:
            return "delivered", ""
        if self.producer == "error seen":
            return "failed", ""
        if self.consumer in DISCARDING or self.broker in ("aborted", "compaction"):
            return "discarded", ""
        if self.consumer == "holds it":
            return "pending", ""
        if self.consumer in PASSING_OVER:
            return "lost", "consumer"
        return "lost", "broker" if self.broker in GONE else "producer"


def possible(life):
    """It also leaves out the lives to which the docs give two fates: an error, and a discard or an open read."""
    discarded = life.consumer in DISCARDING or life.broker in ("aborted", "compaction")
    return not (
        (life.consumer == "processes each record" and life.records == 1)
        or (life.producer == "error seen" and (discarded or life.consumer == "holds it"))
        or (life.broker in ("aborted", "committed") and life.producer != "acked")
        or (life.broker == "never has it" and life.acked)
    )


def lives(brokers, consumers, records=(1, 2)):
    return [life for parts in product(ANSWERS, brokers, consumers, records) if possible(life := Life(*parts))]


LIVES = {
    "kafka": [
        *lives(["never has it"], [""], [1]),
        *lives(["truncated", "disk-lost", "retention", "compaction"], [""]),
        *lives(["aborted"], ["", "processes"]),
        *lives(["keeps it", "fails over", "committed"], [*PROCESSING, *PASSING_OVER[:4], *DISCARDING, "holds it"]),
    ],
    "rabbitmq": [
        *lives(["never has it", "unroutable", "forgotten in a restart"], [""], [1]),
        *lives(["keeps it"], [*PROCESSING, "commits and dies", "is sent it and dies", "rejects", "holds it"]),
    ],
}


class Script:
    """The events of one life. `sending` comes first, and then `answer` and `reading` go on side by side."""

    def __init__(self, id, life, key):
        self.id, self.life, self.key = id, life, key
        self.producer, self.consumer, self.heir = f"producer-{id}", f"consumer-{id}", f"consumer-{id}.2"

    def events(self, dice):
        return [*self.sending(), *merged([self.answer(), self.reading()], dice)]

    def sending(self):
        mine = {"worker": self.producer, "id": self.id}
        yield ev.WorkerChanged(worker=self.producer, state="started")
        yield ev.WorkerChanged(worker=self.consumer, state="started")
        yield ev.Sent(**mine, key=self.key)
        yield ev.Produced(**mine, topic=self.topic)
        if self.life.producer in RESENDS:
            yield from [self.report(error="timed out"), ev.Failed(**mine), ev.Produced(**mine, topic=self.topic)]
        yield from self.storing()

    def answer(self):
        if self.life.producer == "killed":
            yield ev.WorkerChanged(worker=self.producer, state="killed")
        elif self.life.producer in ("error ignored", "error seen"):
            yield self.report(error="timed out")
        else:
            yield self.report(acked=self.life.acked)
        if self.life.producer == "error seen":
            yield ev.Failed(worker=self.producer, id=self.id, error="timed out")

    def reading(self):
        does, first, read = self.life.consumer, self.offsets[0], self.read
        if does in ("", "seeks past it", "is sent it and dies"):
            yield from self.not_reading()
            return
        yield from read(first)
        if does in ("retries", "skips a failure", *DISCARDING):
            yield self.record(ev.HandlerFailed, first)
        if does == "retries":
            yield from read(first)
        if does == "commits first":
            yield from self.finishing()
        if does in PROCESSING:
            yield self.record(ev.Processed, first)
        if does in ("repeats", "filters a repeat"):
            yield from [*self.crash(), *read(first)]
        if does == "repeats":
            yield self.record(ev.Processed, first)
        for offset in self.offsets[1:]:
            yield from read(offset)
        if does == "processes each record":
            yield self.record(ev.Processed, self.offsets[-1])
        if does == "rolls its row back":
            yield self.record(ev.Inserted, first)
        if does != "commits first":
            yield from self.finishing()
        if does == "commits and dies":
            yield from self.crash()

    def crash(self):
        dead, self.consumer = self.consumer, self.heir
        return [ev.WorkerChanged(worker=dead, state="killed"), ev.WorkerChanged(worker=self.heir, state="started")]

    def report(self, **how):
        return ev.DeliveryReport(worker=self.producer, id=self.id, topic=self.topic, partition=self.partition, **how)

    def record(self, kind, offset, **more):
        return kind(worker=self.consumer, id=self.id, topic="main", partition=self.partition, offset=offset, **more)


class KafkaScript(Script):
    topic = "main"

    def __init__(self, id, life, key):
        super().__init__(id, life, key)
        self.partition, self.offsets = id, tuple(range(id % 3, id % 3 + life.records))
        self.here, self.end = {"topic": "main", "partition": id}, self.offsets[-1] + 1

    def sending(self):
        yield ev.PartitionState(**self.here, leader=1, isr=ALL, replicas=ALL)
        yield from super().sending()

    def storing(self):
        does = self.life.broker
        kind = "transactional" if does in ("committed", "aborted") else "plain"
        records = tuple(ev.Record(offset, self.id, 0, 7, kind=kind, key=self.key or "") for offset in self.offsets)
        for broker in {"never has it": (), "truncated": (1,)}.get(does, ALL):
            yield ev.Appended(**self.here, broker=broker, records=records)
        if does in ("truncated", "fails over"):
            yield ev.PartitionState(**self.here, leader=2, epoch=1, isr=(2, 3), replicas=ALL)

    def answer(self):
        yield from super().answer()
        if self.life.broker in ("committed", "aborted"):
            committed = self.life.broker == "committed"
            marker = ev.Record(self.end, None, 0, 7, kind="commit" if committed else "abort")
            yield from (ev.Appended(**self.here, broker=broker, records=(marker,)) for broker in ALL)
            yield ev.TransactionEnded(worker=self.producer, committed=committed, ids=(self.id,))

    def not_reading(self):
        cause = self.life.broker
        if cause == "retention":
            yield ev.Watermark(**self.here, high=self.end, start=self.end)
        elif cause in ("truncated", "disk-lost", "compaction"):
            for broker in (1,) if cause == "truncated" else ALL:
                yield ev.Removed(**self.here, broker=broker, offsets=self.offsets, cause=cause)
        elif self.life.consumer:
            yield ev.SeekCalled(worker=self.consumer, partition=self.partition, offset=self.end)
            yield ev.Committed(**self.here, offset=self.end)

    def read(self, offset):
        return [self.record(ev.Received, offset)]

    def finishing(self):
        if self.life.consumer == "rejects":
            yield self.record(ev.Acknowledged, self.offsets[-1], answer="reject")
            return
        if self.life.consumer == "dead-letters":
            there = {"topic": "dead-letters", "partition": self.partition}
            yield ev.PartitionState(**there, leader=1, isr=(1,), replicas=(1,))
            yield ev.Produced(worker=self.consumer, id=self.id, topic="dead-letters")
            yield ev.Appended(**there, broker=1, records=(ev.Record(0, self.id),))
        yield ev.Committed(**self.here, offset=self.offsets[-1] if self.life.consumer == "holds it" else self.end)


class RabbitMQScript(Script):
    partition = 0

    def __init__(self, id, life, key):
        super().__init__(id, life, key=None)
        self.topic, self.offsets = "nowhere" if life.broker == "unroutable" else "main", range(life.records)

    def storing(self):
        for _ in () if self.life.broker == "never has it" else self.offsets:
            yield ev.Published(worker=self.producer, id=self.id, routing_key=self.topic)

    def not_reading(self):
        if self.life.consumer:
            yield from [ev.Dispatched(worker=self.consumer, id=self.id, auto_ack=True), *self.crash()]

    def read(self, offset):
        yield ev.Dispatched(worker=self.consumer, id=self.id, auto_ack=self.life.consumer == "commits first")
        yield self.record(ev.Received, offset)

    def finishing(self):
        if self.life.consumer not in ("holds it", "commits first"):
            answer = "reject" if self.life.consumer == "rejects" else "accept"
            yield self.record(ev.Acknowledged, self.offsets[-1], answer=answer)


def merged(sequences, dice):
    """In any order that keeps the order within each."""
    queues = [list(each)[::-1] for each in sequences]
    turns = [queue for queue in queues for _ in queue]
    dice.shuffle(turns)
    return [queue.pop() for queue in turns]


def empty_history(broker):
    history = History(extras=["dead-letters"])
    if broker == "rabbitmq":
        history.events = [started(broker, scenario="written", client="pika", topics={"main": "main"})]
        chosen = {"producer.confirm": "confirms", "producer.persistent": "false", "producer.mandatory": "false"}
        history.configure(chosen | {"queue.type": "classic", "queue.durable": "true"})
        history.worker(PRODUCER, "started").worker(CONSUMER, "started")
    return history


def history_of(broker, chosen, dice, keys=(None, "a", "a", "b")):
    """A restart empties RabbitMQ's one queue, so each life comes wholly before it or wholly after it."""
    before, after = [], []
    for id, life in enumerate(chosen, 2):
        script = (KafkaScript if broker == "kafka" else RabbitMQScript)(id, life, dice.choice(keys))
        is_early = life.broker == "forgotten in a restart" or (life.consumer != "holds it" and dice.random() < 0.7)
        (before if is_early or broker == "kafka" else after).append(script.events(dice))
    history = empty_history(broker)
    for event in merged(before, dice):
        history.add(event)
    if forgotten := sum(life.broker == "forgotten in a restart" for life in chosen):
        history.add(ev.QueueDepth(ready=forgotten)).node(1).add(ev.QueueDepth(ready=0)).node(1, "up", "started")
    for event in merged(after, dice):
        history.add(event)
    return history


def overtaken(events):
    """Messages with no key are in order here, since no two have the same producer."""
    keys = {event.id: event.key for event in events if isinstance(event, ev.Sent)}
    order = dict.fromkeys(event.id for event in events if isinstance(event, ev.Processed) and keys[event.id])
    return {second for first, second in combinations(order, 2) if first > second and keys[first] == keys[second]}


def ids_of(ledger, count):
    verdicts = {id: message.verdict for id, message in ledger.messages.items()}
    return [id for id, verdict in verdicts.items() if count in ("sent", verdict.fate) or getattr(verdict, count, False)]


def assert_the_fates_of(chosen, events):
    ledger, reordered = Ledger.of(events), overtaken(events)
    expected = Counter(sent=len(chosen))
    for id, life in enumerate(chosen, 2):
        processed = life.consumer in PROCESSING
        marks = {
            "acked": life.acked,
            "reordered": id in reordered,
            "failed_but_delivered": processed and life.producer == "error seen",
            "aborted_but_processed": processed and life.broker == "aborted",
            "effects_repeated": False,
        }
        fate, place = life.fate
        assert ledger.messages[id].verdict._asdict() == {"fate": fate, "place": place, **marks}, life
        expected.update([fate, *filter(marks.get, marks)])
    assert Counter(vars(ledger.counts())) == expected
    return ledger


def assert_each_story_names_its_fate(ledger):
    measure(ledger)
    for id, message in ledger.messages.items():
        story = why(ledger, id)
        assert message.verdict.fate in story.headline and message.verdict.place in story.headline
        assert all(0 <= t <= ledger.t + 0.01 and sentence.endswith(".") for t, sentence in story.lines)


def draw_lives(data, broker):
    chosen = data.draw(st.lists(st.sampled_from(LIVES[broker]), min_size=1, max_size=6), label="lives")
    return chosen, data.draw(st.randoms(use_true_random=True), label="order")


@on_each_broker
def test_each_life_alone_has_its_fate_and_a_story_that_names_it(broker):
    assert len({life.fate for life in LIVES[broker]}) == 9, "the lives reach every fate and place"
    for seed, life in enumerate(LIVES[broker]):
        events = history_of(broker, [life], Random(seed)).settle().events
        assert_each_story_names_its_fate(assert_the_fates_of([life], events))


@on_each_broker
@quick
@given(data=st.data())
def test_lives_keep_their_fates_however_they_interleave(broker, data):
    chosen, dice = draw_lives(data, broker)
    assert_the_fates_of(chosen, history_of(broker, chosen, dice).settle().events)


@on_each_broker
@quick
@given(data=st.data())
def test_lives_keep_their_fates_whichever_process_is_heard_first(broker, data):
    """Each worker has a pipe of its own, and the supervisor has one, so an effect can come before its cause.

    It leaves out keys and a queue's restart, since the ledger takes a message's events only once it has its send.
    """
    chosen, dice = draw_lives(data, broker)
    chosen = [life for life in chosen if life.broker != "forgotten in a restart"]
    first, *rest, settling, ended = history_of(broker, chosen, dice, keys=[None]).settle().events
    pipes = defaultdict(list)
    for event in rest:
        from_supervisor = isinstance(event, ev.Published | ev.Dispatched) or not hasattr(event, "worker")
        pipes["supervisor" if from_supervisor else event.worker].append(event)
    assert_the_fates_of(chosen, [first, *merged(pipes.values(), dice), settling, ended])


@on_each_broker
@quick
@given(data=st.data())
def test_no_message_is_called_lost_while_it_can_arrive(broker, data):
    chosen, dice = draw_lives(data, broker)
    first, *rest = history_of(broker, chosen, dice).events
    ledger = Ledger(first)
    for event in rest:
        ledger.add(event)
        for id in ledger.ids("lost"):
            life = chosen[id - 2]
            assert life.consumer not in (*PROCESSING, "holds it"), (life, event)


@quick
@given(data=st.data())
def test_a_run_that_did_not_settle_calls_no_message_lost_that_is_in_the_log(data):
    chosen, dice = draw_lives(data, "kafka")
    events = history_of("kafka", chosen, dice).events
    ledger = Ledger.of([*events[: dice.randint(len(events) // 2, len(events))], ev.RunEnded(settled=False)])
    for id in ledger.ids("lost"):
        assert chosen[id - 2].broker in GONE


def move(method, *arguments, **options):
    return st.tuples(st.just(method), st.tuples(*arguments), st.fixed_dictionaries(options))


def event(kind, **fields):
    return move("add", st.builds(kind, **fields))


def any_of(*values):
    return st.sampled_from(values)


few, flag = st.integers(0, 3), st.booleans()
brokers = st.lists(any_of(*ALL), min_size=1, unique=True)
MOVES = [
    move("send", few, any_of(None, "a", "b")),
    move("ack", few, few),
    move("report", few, any_of("", "timed out")),
    move("fail", few),
    move("receive", few, few),
    move("process", few, few, worker=any_of(CONSUMER, "consumer-2")),
    move("record", st.just(ev.HandlerFailed), few, few),
    move("record", st.just(ev.Acknowledged), few, few, answer=any_of("accept", "release", "reject")),
    move("worker", any_of(PRODUCER, CONSUMER), any_of("killed", "frozen", "finished")),
    move("intercept", any_of("cut", "drop", "hold"), any_of("request", "response")),
]
MOVES_ON = {
    "kafka": [
        move("write", few, few),
        move("store", few, few, brokers, kind=any_of("plain", "transactional"), producer_id=st.just(7)),
        move("remove", any_of("truncated", "power-cut", "disk-lost", "torn", "retention", "compaction"), few, brokers),
        move("elect", any_of(ev.NO_LEADER, *ALL)),
        move("node", any_of(*ALL)),
        move("commit", few),
        move("end_transaction", flag, st.integers(1, 4), st.tuples(few)),
        move("configure", st.fixed_dictionaries({"producer.acks": any_of("0", "1", "all")})),
        move("configure", st.just({"producer.acks": "all", "consumer.auto.offset.reset": "latest"})),
        event(ev.Watermark, topic=st.just("main"), high=st.just(4), start=few),
    ],
    "rabbitmq": [
        move("node", st.just(1), any_of("down", "up")),
        event(ev.Published, worker=st.just(PRODUCER), id=few, routing_key=any_of("main", "nowhere")),
        event(ev.Dispatched, worker=st.just(CONSUMER), id=few, auto_ack=flag, redelivered=flag),
        event(ev.Disconnected, worker=any_of(PRODUCER, CONSUMER)),
        event(ev.QueueDepth, ready=few),
    ],
}
ANY_MOVES = {broker: st.lists(st.one_of(MOVES + own), min_size=8, max_size=30) for broker, own in MOVES_ON.items()}


@on_each_broker
@quick
@given(data=st.data())
def test_any_events_in_any_order_are_counted_told_and_saved_truly(broker, tmp_path_factory, data):
    history = empty_history(broker)
    for method, arguments, options in data.draw(ANY_MOVES[broker], label="moves"):
        getattr(history, method)(*arguments, **options)
    assert_each_story_names_its_fate(history.ledger)
    events = history.settle().events
    ledger = Ledger(events[0])
    for length, event in enumerate(events[1:], 2):
        ledger.add(event)
        counts = ledger.counts()
        assert miscounts(events[:length], counts, partial(ids_of, ledger)) == []
        assert all(getattr(counts, fate) == len(ledger.ids(fate)) for fate in FATES)
        assert ledger.timeline[-1][1:] == (counts.lost, counts.duplicated, counts.failed)
    assert_each_story_names_its_fate(ledger)
    reads = {each.id for each in events if isinstance(each, ev.Received | ev.Dispatched)}
    commit = next((each.offset for each in reversed(events) if isinstance(each, ev.Committed)), 0)
    stored = [record for each in events if isinstance(each, ev.Appended) for record in each.records]
    uncommitted = {record.id for record in stored if record.offset >= commit}
    assert set(ledger.ids("pending")) <= (reads & uncommitted if broker == "kafka" else reads)
    assert read_history(history.save(tmp_path_factory.mktemp("history") / "run.jsonl")) == events
