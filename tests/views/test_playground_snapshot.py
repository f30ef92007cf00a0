import json
from dataclasses import replace

from timed_history import CONSUMER, PRODUCER, TOPIC, configured, failover, opening, read, stored, timed

from kafka_lab.history import events as ev
from kafka_lab.history.participants import ParticipantId
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.labels import differences
from kafka_lab.views.playground import replay
from kafka_lab.views.playground.snapshot import snapshot


def picture_at(text):
    return next(step["picture"] for step in replay.steps(Ledger.of(failover())) if step["text"].startswith(text))


def test_the_grid_holds_stretches_of_alike_messages():
    grid = snapshot(Ledger.of(failover()))["grid"]
    assert grid == [(0, 10, "delivered", "", 1), (10, 10, "lost", "", 0), (20, 10, "delivered", "", 1)]


def test_a_duplicate_says_how_often_and_missing_ids_leave_a_gap():
    history = timed(opening(), stored([0, 1, 5, 7], 0), read([0, 1, 5, 7], 0), read([0, 1], 0), read([1], 1))
    assert [(first, count, times) for first, count, _, _, times in snapshot(Ledger.of(history))["grid"]] == [
        (0, 1, 2),
        (1, 1, 3),
        (5, 1, 1),
        (7, 1, 1),
    ]


def test_a_dead_leader_shows_what_only_it_has():
    picture = picture_at("Broker 2 becomes leader")
    old, new = (picture["lanes"][0]["replicas"][broker] for broker in "12")
    assert (old["alone"], old["marks"], old["gone"]) == (10, [(10, 20, "lost")], [])
    assert (new["alone"], new["marks"], new["stored"]) == (0, [], [(0, 10, "stored")])
    assert [fault["text"] for fault in picture["faults"]] == ["replication is held"]


def test_what_was_truncated_stays_in_the_picture():
    old = picture_at("The run has settled")["lanes"][0]["replicas"]["1"]
    assert (old["gone"], old["why_gone"], old["epochs"], old["marks"]) == ([(10, 20, "lost")], "10 truncated", [10], [])


def test_counts_are_split_by_the_settings_in_force():
    history = failover()
    history.insert(5, ev.Pressed(label="Kill the leader", active=True, t=history[4].t))
    assert snapshot(Ledger.of(history))["configs"] == [
        {"label": "acks=1", "sent": 20, "lost": 10, "duplicated": 0, "other": "", "pressed": "Kill the leader"},
        {"label": "acks=all", "sent": 10, "lost": 0, "duplicated": 0, "other": "", "pressed": ""},
    ]


def test_free_play_has_no_row_for_settings_that_were_only_passed_through():
    first, *others = opening()
    history = timed(
        [replace(first, free_play=True), *others],
        [ev.Pressed(label="Lose an ack", active=True), *stored([0], 0)],
        [configured({"producer.acks": 1, "producer.retries": 3}), *stored([1], 1)],
        [configured({"producer.acks": "all"}), *stored([2], 2)],
    )
    rows = snapshot(Ledger.of(history))["configs"]
    assert [(row["label"], row["pressed"]) for row in rows] == [("acks=1", "Lose an ack"), ("acks=all", "")]


def test_a_label_names_what_was_chosen_and_not_what_follows_from_it():
    def labels(*setups):
        return differences([configured(*setup).effective for setup in setups])

    assert labels([{}], [{"consumer.enable.auto.commit": False}]) == ["auto-commit=on", "auto-commit=off"]
    assert labels([{}], [{"producer.enable.idempotence": True}]) == ["idempotence=off", "idempotence=on"]
    assert labels([{}], [{}, "java"]) == ["librdkafka", "java"]


def test_transaction_markers_and_aborted_records_show_in_the_log():
    records = (ev.Record(0, 0, 0, 7, 0, "transactional"), ev.Record(1, None, 0, 7, kind="abort"))
    history = timed(
        opening(),
        ev.Sent(worker=PRODUCER, id=0),
        ev.Appended(topic=TOPIC, broker=1, records=records),
        ev.TransactionEnded(worker=PRODUCER, committed=False, ids=(0,)),
    )
    log = snapshot(Ledger.of(history))["lanes"][0]["replicas"]["1"]
    assert (log["marks"], log["markers"]) == ([(0, 1, "aborted")], [(1, 2, "abort")])


def test_each_lane_has_its_reader():
    history = timed(
        opening(partitions=2),
        ev.Assigned(worker=CONSUMER, topic=TOPIC, partitions=(0,)),
        ev.Assigned(worker=ParticipantId("consumer-2.3"), topic=TOPIC, partitions=(1,)),
    )
    assert [lane["readers"] for lane in snapshot(Ledger.of(history))["lanes"]] == [["consumer 1"], ["consumer 2"]]


def test_a_snapshot_does_not_grow_with_the_number_of_messages():
    assert len(json.dumps(snapshot(Ledger.of(failover(2000))))) < 3000


def test_too_many_steps_are_thinned_and_keep_both_ends():
    history = timed(opening(), *(ev.Caption(text=f"Step {n}.") for n in range(1000)))
    steps = replay.steps(Ledger.of(history))
    assert len(steps) == replay.MAX_STEPS
    assert (steps[0]["t"], steps[-1]["text"]) == (0, "Step 999.")


def test_lag_is_what_the_consumer_has_yet_to_read_and_leaves_out_markers():
    marker = ev.Appended(topic=TOPIC, broker=1, records=(ev.Record(5, None, 0, 7, kind="commit"),))
    history = timed(opening(), stored(range(5), 0), read(range(3), 0)[:-1], marker, ev.Watermark(topic=TOPIC, high=6))
    (lane,) = snapshot(Ledger.of(history))["lanes"]
    assert (lane["committed"], lane["lag"]) == (None, 2)


def test_a_fault_shows_on_its_own_worker_and_not_on_one_with_a_longer_number():
    history = timed(
        opening(),
        ev.WorkerChanged(worker="consumer-10", state="started", client="java"),
        ev.FaultChanged(name="slow-1", active=True, action="slow", worker=CONSUMER),
    )
    assert [(each["name"], each["client"], each["fault"]) for each in snapshot(Ledger.of(history))["workers"]] == [
        ("Producer 1", "librdkafka", None),
        ("Consumer 1", "librdkafka", "slow"),
        ("Consumer 10", "Java client", None),
    ]
