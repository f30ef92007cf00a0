"""A fix is in the file's own syntax, and the file reads as safe once it is made. No cluster is needed to see that."""

import pytest
from checked import CASES, JAVA, read_config

from kafka_lab.config_check import fixes, notes, plans
from kafka_lab.config_check.plans import plans_for
from kafka_lab.config_check.trials import TRIALS

TRIAL = {trial.name: trial for trial in TRIALS}
READABLE = {name: case for name, case in CASES.items() if "error" not in case.expected}
PYTHON = "from confluent_kafka import Producer\n"
STREAM = "spring:\n  cloud:\n    stream:\n      kafka:\n        binder:\n          brokers: b\n"


def fix(files, trial, **options):
    return fixes.smallest(read_config(files, **options), TRIAL[trial])


@pytest.mark.parametrize("case", READABLE.values(), ids=READABLE)
def test_every_unsafe_setting_of_a_case_has_an_edit_that_cures_it(case):
    config = read_config(case.files, **case.options)
    assert plans_for(config) and list(notes.assumptions(config))
    for trial, _ in plans_for(config):
        if not trial.is_safe(plans.run_settings(config, trial.section)):
            made = fixes.smallest(config, trial)
            assert all(edit.splice for edit in made.edits), trial.name
            files = {source.name: source.text.encode() for source in made.config.request.sources}
            assert trial.is_safe(plans.run_settings(read_config(files, **case.options), trial.section))
            assert "fake-secret" not in repr(made.edits)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"acks = 1\n{JAVA}", f"acks = all\n{JAVA}"),
        ("[producer]\nrequest.required.acks = 1\n", "[producer]\nrequest.required.acks = all\n"),
        ("spring.kafka.producer:\n  acks: '1' # fast\n", "spring.kafka.producer:\n  acks: 'all' # fast\n"),
        ("a: &a 1\nspring.kafka.producer:\n  acks: *a\n", "a: &a 1\nspring.kafka.producer:\n  acks: all\n"),
        ("export SPRING_KAFKA_PRODUCER_ACKS=1\n", "export SPRING_KAFKA_PRODUCER_ACKS=all\n"),
        ("- SPRING_KAFKA_PRODUCER_ACKS=1\n", "- SPRING_KAFKA_PRODUCER_ACKS=all\n"),
        (
            "- name: SPRING_KAFKA_PRODUCER_ACKS\n  value: '1'\n",
            "- name: SPRING_KAFKA_PRODUCER_ACKS\n  value: 'all'\n",
        ),
        ("mp.messaging.outgoing.a.topic=t\n", "mp.messaging.outgoing.a.topic=t\nmp.messaging.outgoing.a.acks=all\n"),
        (STREAM, STREAM.replace("brokers", "producer-properties:\n            acks: all\n          brokers")),
        (
            PYTHON + "Producer({'client.id': 'é', 'acks': 1})",
            PYTHON + """Producer({'client.id': 'é', 'acks': "all"})""",
        ),
    ],
)
def test_acks_in_each_syntax(before, after):
    made = fix(before, "leader-dies")
    assert made.settings == {"producer.acks": "all"}
    assert made.config.request.sources[0].text == after


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("[default]\nsasl.username = u\n[producer]\nacks = all\n[consumer]\ngroup.id = g", "enable.idempotence = true"),
        ("KAFKA_PRODUCER_ACKS=all", "KAFKA_PRODUCER_ENABLE_IDEMPOTENCE=true"),
        ("app.kafka.acks=all", "app.kafka.enable.idempotence=true"),
        ("kafka:\n  acks: all", "  enable.idempotence: true"),
        ("services:\n  a:\n    environment:\n      KAFKA_ACKS: all", '      KAFKA_ENABLE_IDEMPOTENCE: "true"'),
        ("services:\n  a:\n    environment:\n    - KAFKA_ACKS=all", "    - KAFKA_ENABLE_IDEMPOTENCE=true"),
        (PYTHON + "Producer({\n    'acks': 'all',\n})", '    "enable.idempotence": True,'),
        (PYTHON + "Producer({'acks': 'all'})", '"enable.idempotence": True,'),
    ],
)
def test_a_missing_key_is_added_in_each_syntax(text, added):
    (edit,) = fix(text, "lost-ack", client="librdkafka").edits
    assert (edit.action, edit.text) == ("add", added)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("spring.kafka:\n  producer:\n    acks: 1", "    acks: all"),
        ("env:\n  - SPRING_KAFKA_PRODUCER_ACKS=1", "  - SPRING_KAFKA_PRODUCER_ACKS=all"),
    ],
)
def test_a_changed_line_is_shown_with_its_indentation(text, shown):
    assert [edit.text for edit in fix(text, "leader-dies").edits] == [shown]


def test_the_fix_is_the_smallest():
    assert fix(f"{JAVA}acks=1\nretries=5", "lost-ack").settings == {"producer.acks": "all"}
    needed = fix("acks=1\nretries=0\nmax.in.flight=9", "lost-ack", client="librdkafka").settings
    assert list(needed.values()) == ["all", "2147483647", "true", "5"]


def test_one_of_two_equal_channels_is_fixed():
    made = fix("mp.messaging.outgoing.a.topic=t\nmp.messaging.outgoing.b.topic=t", "leader-dies")
    assert [edit.text for edit in made.edits] == ["mp.messaging.outgoing.a.acks=all"]


def test_an_empty_mapping_is_filled():
    (edit,) = fix("apiVersion: v1\nkind: KafkaTopic\nspec:\n  replicas: 3\n  config:\n", "lone-replica").edits
    assert (edit.line, edit.text) == (5, "    min.insync.replicas: 2")


def test_a_described_topic_gets_a_command():
    (edit,) = fix("Topic: t PartitionCount: 1 ReplicationFactor: 3 Configs: ", "lone-replica").edits
    assert edit.text.endswith("--alter --topic t --add-config min.insync.replicas=2")


def test_an_unknown_value_is_assumed_aloud():
    config = read_config(f"{JAVA}acks=${{ACKS}}")
    assert plans.plan_for(config, TRIAL["leader-dies"]).setup["producer.acks"] == "1"
    assert "producer.acks is unknown, and was tried as 1" in " ".join(notes.assumptions(config))
    given = read_config(f"{JAVA}acks=${{ACKS}}", given={"producer.acks": "all"})
    assert "unknown" not in " ".join(notes.assumptions(given))


def test_long_waits_are_shortened_aloud():
    config = read_config(f"{JAVA}linger.ms=60000\ngroup.id=g\nsession.timeout.ms=60000")
    told = " ".join(notes.assumptions(config))
    assert "producer.linger.ms from 60000 to 200" in told and "consumer.session.timeout.ms from 60000 to" in told


def test_only_allowed_settings_reach_a_run():
    config = read_config(CASES["librdkafka-code-running-keys"].files)
    passed = {key for _, plan in plans_for(config) for key in plan.setup.given("producer")}
    assert "enable.idempotence" in passed
    assert not passed & {"plugin.library.paths", "sasl.kerberos.kinit.cmd", "bootstrap.servers"}
