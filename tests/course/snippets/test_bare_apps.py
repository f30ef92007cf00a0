"""The lab's Kafka apps as the lessons print them, and the exercises' cells, on confluent-kafka's own clients."""

import time
from types import SimpleNamespace

import pytest
from built_in import COURSE, material_of
from confluent_kafka import KafkaException, ShareConsumer
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, ResourceType
from course.snippets.bare_apps import PURCHASES, VALUES, BareApps, purchases

from kafka_lab.course.app_source import source_of
from kafka_lab.scenarios.apps import CONSUMER_APPS, PRODUCER_APPS, SHARE_APPS, STAGE_APPS, TRANSACTIONAL_APPS

pytestmark = pytest.mark.full

AUTOMATIC = {"enable.auto.commit": True, "auto.commit.interval.ms": 20}
CONSUMER_SETTINGS = {
    **dict.fromkeys(("auto_commit", "seek_to_committed", "replay_from_offset", "replay_last_hour"), AUTOMATIC),
    **dict.fromkeys(("close_in_finally", "exit_on_sigterm"), AUTOMATIC),
    "store_after_work": AUTOMATIC | {"enable.auto.offset.store": False},
}
COMMIT_EVERY_100 = ("commit_now_and_then", "commit_on_revoke")
RETRY_APPS = ("retry_later", "retry_later_in_order")
REFUSES_ALL = {"max.message.bytes": 100}
OTHER_EXERCISES = ("15", "21", "22", "23", "24")
"""Those for RabbitMQ, and those that are whole programs."""


@pytest.fixture
def apps(kafka, run_python, leftovers):
    return BareApps(kafka, run_python, leftovers)


def printed(apps, name):
    return apps.load(source_of(name))[name]


def producer_settings(name):
    return {"transactional.id": name} if name in TRANSACTIONAL_APPS else {}


def exercises():
    lessons = [each for each in COURSE.notebooks if each.number not in OTHER_EXERCISES]
    return [
        pytest.param(exercise, id=f"{lesson.number}-{name}")
        for lesson in lessons
        for name, exercise in material_of(lesson.name).exercises.items()
    ]


@pytest.mark.parametrize("name", PRODUCER_APPS)
def test_a_producer_sends_every_purchase(name, apps, kafka):
    kafka.topic("purchases", settings={"retention.ms": -1})  # Retention would delete what send_with_seconds sends.
    if name in TRANSACTIONAL_APPS:
        kafka.topic("output")
    assert apps.send(printed(apps, name), "purchases", producer_settings(name)).failures == []
    assert kafka.values("purchases", "read_uncommitted") == VALUES


@pytest.mark.parametrize("name", [name for name in (*CONSUMER_APPS, *STAGE_APPS) if name not in SHARE_APPS])
def test_a_consumer_processes_every_purchase_and_no_error_event(name, apps, kafka):
    def done():
        if len(apps.processed) < len(sent):
            return False
        return name == "offsets_in_database" or kafka.committed("purchases") == {0: len(sent)}

    sent = purchases(100) if name in COMMIT_EVERY_100 else PURCHASES
    kafka.topic("purchases", sent)
    if name in (*STAGE_APPS, *RETRY_APPS):
        kafka.topic("output")
    app, settings = printed(apps, name), CONSUMER_SETTINGS.get(name)
    apps.consume(app, "purchases", done, settings, producer_settings(name))
    assert sorted(apps.values) == sorted(value for _, value in sent)
    if name in STAGE_APPS:
        assert kafka.values("output", "read_uncommitted") == VALUES
    apps.check_error_events(app, "purchases", settings, producer_settings(name))


@pytest.mark.parametrize("name", sorted(SHARE_APPS))
def test_a_share_consumer_gets_a_failed_purchase_again(name, apps, kafka):
    def process(message):
        apps.processed.append(message)
        if len(apps.processed) == 1:
            raise ConnectionError

    kafka.topic("purchases", PURCHASES)
    admin = AdminClient(kafka.settings)
    earliest = ConfigEntry("share.auto.offset.reset", "earliest", incremental_operation=AlterConfigOpType.SET)
    group = ConfigResource(ResourceType.GROUP, "sharing", incremental_configs=[earliest])
    admin.incremental_alter_configs([group])[group].result()
    with ShareConsumer({**kafka.settings, "group.id": "sharing", "share.acknowledgement.mode": "explicit"}) as consumer:
        consumer.subscribe(["purchases"])
        apps.call(printed(apps, name), consumer, process, "purchases", lambda: len(apps.processed) > len(VALUES))
    assert sorted(apps.values) == sorted([VALUES[0], *VALUES])


@pytest.mark.parametrize("name", [*STAGE_APPS, *RETRY_APPS, "dead_letter"])
def test_nothing_is_committed_past_a_send_that_the_broker_refuses(name, apps, kafka):
    def process(message):
        if name not in STAGE_APPS:
            raise ConnectionError

    kafka.topic("purchases", PURCHASES[:1])
    kafka.topic("output", settings=REFUSES_ALL)
    with pytest.raises((KafkaException, ConnectionError), match="Message size too large"):
        apps.consume(
            printed(apps, name),
            "purchases",
            until=lambda: kafka.committed("purchases") != {0: 0},
            producer=producer_settings(name),
            process=process,
        )
    assert kafka.committed("purchases") == {0: 0}


@pytest.mark.parametrize(("name", "in_order"), [("retry_later", False), ("retry_later_in_order", True)])
def test_a_retry_topic_keeps_a_key_s_order_only_if_the_key_is_blocked(name, in_order, apps, kafka):
    def process(message):
        if not failed:
            failed.append(message)
            raise ConnectionError
        apps.processed.append(message)

    failed = []
    kafka.topic("purchases", [("mia", value) for value in VALUES])
    kafka.topic("output")
    apps.consume(printed(apps, name), "purchases", lambda: len(apps.processed) == len(VALUES), process=process)
    assert (sorted(apps.values), apps.values == VALUES) == (sorted(VALUES), in_order)


def test_an_undecodable_record_and_a_tombstone_go_to_the_dead_letter_topic(apps, kafka):
    kafka.topic("purchases", [("mia", b"\xff{"), ("mia", None), PURCHASES[0]])
    kafka.topic("output")
    apps.consume(printed(apps, "decode_or_dead_letter"), "purchases", lambda: kafka.committed("purchases") == {0: 3})
    assert (apps.values, kafka.values("output")) == (VALUES[:1], [b"\xff{", None])


def test_a_transaction_with_a_refused_send_is_not_committed(apps, kafka):
    kafka.topic("purchases")
    kafka.topic("output", settings=REFUSES_ALL)
    with pytest.raises(KafkaException, match="Message size too large"):
        apps.send(printed(apps, "send_in_transactions"), "purchases", {"transactional.id": "checkout"})
    assert kafka.values("purchases") == []


@pytest.mark.parametrize("name", ["send_and_check", "send_and_wait", "send_again_on_error"])
def test_a_producer_that_checks_reports_each_refused_purchase(name, apps, kafka):
    failures = apps.send(printed(apps, name), kafka.topic("purchases", settings=REFUSES_ALL)).failures
    assert sorted(message.value() for message in failures) == sorted(VALUES)


def test_the_outbox_keeps_what_the_broker_refuses(apps, kafka):
    apps.send(printed(apps, "outbox"), kafka.topic("purchases", settings=REFUSES_ALL))
    assert [value for (value,) in apps.database.execute("select value from outbox order by id")] == VALUES


def test_commit_and_carry_on_joins_again_after_a_batch_that_took_too_long(apps, kafka):
    def process(message):
        apps.processed.append(message)
        if len(apps.processed) == 1:
            time.sleep(2.2)  # Longer than max.poll.interval.ms, with time for the client to notice.

    kafka.topic("purchases", PURCHASES[:1])
    settings = {"max.poll.interval.ms": 1000, "session.timeout.ms": 1000, "heartbeat.interval.ms": 100}
    app = printed(apps, "commit_and_carry_on")
    apps.consume(app, "purchases", lambda: kafka.committed("purchases") == {0: 1}, settings, process=process)
    assert apps.values == [VALUES[0]] * 2


def test_a_loop_that_does_not_look_for_errors_is_found(apps, kafka):
    careless = source_of("auto_commit").replace("if message.error():", "if False:")
    with pytest.raises(AssertionError, match="was given an error event"):
        apps.check_error_events(apps.load(careless)["auto_commit"], kafka.topic("purchases"))


@pytest.mark.parametrize("exercise", exercises())
def test_an_exercise_s_starter_and_solution_work(exercise, apps, kafka):
    for topic, cell in {"starter": exercise.starter, "solution": exercise.solution}.items():
        given = {}
        apps.load(cell, lesson=SimpleNamespace(check=lambda _, given=given, **arguments: given.update(arguments)))
        check_topic_settings(kafka, given.get("topic", {}))
        sending = given.get("producer", {})
        if "producer_app" in given or sending:
            usual = "send_in_transactions" if "transactional.id" in sending else "send_and_check"
            if "transactional.id" in sending:
                kafka.topic("output")
            apps.send(given.get("producer_app") or printed(apps, usual), kafka.topic(topic), sending)
        elif "consumer_app" in given or "consumer" in given:
            kafka.topic(topic, PURCHASES)
        else:
            continue
        app = given.get("consumer_app") or printed(apps, "commit_after_work")
        apps.consume(app, topic, lambda: len(apps.processed) >= len(VALUES), given.get("consumer"))
        assert sorted(apps.values) == sorted(VALUES), topic
        if "consumer_app" in given:
            apps.check_error_events(app, topic, given.get("consumer"))
        apps.forget()


def check_topic_settings(kafka, settings):
    if settings := {key: str(value).lower() for key, value in settings.items()}:
        shape = int(settings.pop("partitions", 1)), int(settings.pop("replication.factor", 3))
        admin = AdminClient(kafka.settings)
        admin.create_topics([NewTopic("tried", *shape, config=settings)], validate_only=True)["tried"].result()
