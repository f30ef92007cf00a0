"""Every line is accounted for, and what the check did not see is never called safe."""

import pytest
from checked import CASES, JAVA, read_config, refusal, values, warned

from kafka_lab.config_check import plans
from kafka_lab.config_check.result import Check

READABLE = {name: case for name, case in CASES.items() if "error" not in case.expected}
SAFE = "spring.kafka.producer.acks=all\nspring.kafka.consumer.auto-offset-reset=earliest\n"
STREAMS_DUMP = "ConsumerConfig values:\n\tclient.id = totals-1f-StreamThread-1-consumer\n\tenable.auto.commit = false\n"


def container(body):
    return {"application.properties": SAFE, "compose.yml": f"services:\n  shop:\n    image: shop\n    {body}\n"}


@pytest.mark.parametrize("case", READABLE.values(), ids=READABLE)
def test_each_line_of_a_sample_is_used_or_irrelevant(case):
    config = read_config(case.files, **case.options)
    for name, lines in config.found.coverage.files.items():
        text = enumerate(case.files[name].split("\n"), 1)
        filled = {number for number, line in text if line.strip() and not line.lstrip().startswith(tuple("#;/-"))}
        assert filled <= lines.used | lines.irrelevant and not lines.used & lines.irrelevant
    cited = [each.entry for section in config.settings.values() for each in section.values() if each.entry]
    assert all(entry.line in config.found.coverage.files[entry.source.name].used for entry in cited)
    assert config.dropped == []


def test_a_line_about_kafka_that_no_reader_knows_is_named():
    config = read_config(f"{SAFE}server.port=1\napp.kafka.topic=t\napp.kafka.delivery-semantics=x\n# acks=0\n")
    data = Check(config).to_dict()
    assert data["lines"] == {"the pasted text": {"used": 2, "irrelevant": 2, "not_understood": [5]}}
    assert warned(config, "Not understood", "line 5 (app.kafka.delivery-semantics)")
    assert "1 line that the check does not understand" in data["verdict"]


@pytest.mark.parametrize(
    "files",
    [
        SAFE + "app.kafka.acks=1",
        SAFE + "app.kafka.producer-overrides=linger.ms=5,acks=1",
        SAFE + "acks=1",
        {"application.properties": SAFE, ".env": "KAFKA_REQUIRED_ACKS=1"},
        {"application.properties": SAFE, ".env": 'JAVA_OPTS="-Xmx1g -Dspring.kafka.producer.acks=1"'},
        {"application.properties": SAFE, ".env": """SPRING_APPLICATION_JSON='{"spring.kafka.producer.acks":"1"}'"""},
        container("environment:\n      JAVA_TOOL_OPTIONS: -Dspring.kafka.producer.acks=1"),
        container("command: [java, -jar, shop.jar, --spring.kafka.producer.acks=1]"),
        container("command: >\n      java -jar shop.jar\n      --spring.kafka.producer.acks=1"),
    ],
    ids=["own key", "in a value", "bare", "own variable", "java options", "json", "first option", "argument", "folded"],
)
def test_a_setting_that_may_reach_the_client_another_way_is_unknown_and_tried_at_its_risky_value(files):
    config = read_config(files)
    assert config.value("producer.acks") is None and plans.run_settings(config, "producer")["acks"] == "1"
    assert warned(config, "--set producer.acks")
    assert read_config(files, given={"producer.acks": "all"}).value("producer.acks") == "all"


@pytest.mark.parametrize(
    "line",
    [
        "app.kafka.acks=all",
        "spring.datasource.hikari.auto-commit=true",
        "spring.jpa.properties.isolation.level=2",
        "spring.kafka.listener.async-acks=false",
        "spring.rabbitmq.listener.acks=none",
        "cassandra.replication-factor=1",
        "rocketmq.producer.acks=0",
        "app.solr.enable-auto-commit=true",
        "spring.data.redis.key-serde=string",
        "#---\nspring.config.activate.on-profile=dev\nspring.kafka.producer.acks=0",
    ],
)
def test_what_cannot_change_a_setting_leaves_it_known(line):
    config = read_config({"application.properties": SAFE + line}, profile="default")
    assert values(config, "producer.acks", "consumer.enable.auto.commit") == ["all", "false"] and not config.dropped


@pytest.mark.parametrize("other", [{".env": "SPRING_KAFKA_BOOTSTRAP_SERVERS=b"}, {".env": "KAFKA_URL=b"}])
def test_variables_that_only_give_the_address_are_not_dropped(other):
    assert (
        read_config({"application.properties": SAFE + "spring.kafka.bootstrap-servers=${KAFKA_URL}"} | other).dropped
        == []
    )


def test_a_fallback_in_code_is_not_taken_for_the_value():
    config = read_config("import os\nfrom confluent_kafka import Producer\nProducer({'acks': os.getenv('A', 'all')})")
    assert plans.run_settings(config, "producer")["acks"] == "1"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("appsettings.json", '{"Kafka": {"BootstrapServers": "b", "GroupId": "g", "SessionTimeoutMs": 9000}}'),
        (".env", "KAFKA_BOOTSTRAP_SERVERS=b\nKAFKA_GROUP_ID=g"),
        (".env", "KAFKA_ACKS=all\nKAFKA_GROUP_ID=g"),
        ("config.yml", "kafka:\n  bootstrap-servers: b\n  consumer: {group-id: g}"),
        ("client.properties", "bootstrap.servers=b\ngroup.id=g"),
    ],
)
def test_an_address_and_a_group_leave_the_commits_to_the_code(name, text):
    config = read_config({name: text}, client="librdkafka")
    assert values(config, "consumer.enable.auto.commit", "consumer.auto.offset.reset") == [None, None]
    assert warned(config, "only say how to connect", "code")


def test_spring_with_an_address_and_a_group_has_its_defaults_and_the_warning():
    config = read_config("spring.kafka.bootstrap-servers=b\nspring.kafka.consumer.group-id=g")
    assert config.value("consumer.auto.offset.reset") == "latest" and warned(config, "only say how to connect", "code")


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"p.properties": f"{JAVA}acks=all", "topic.txt": "error: the server has no such resource"}, "topic.txt"),
        (SAFE + "spring.kafka.streams.application-id=totals", "streams"),
        (SAFE + "    partition 0, leader 1, replicas: 1, isrs: 1", "topic"),
        (SAFE + "app.topics.payments.replicas=1", "topic"),
        ("spring.kafka.consumer.auto-offset-reset=earliest\napp.kafka.acks=0", "producer"),
        (container("command: x\n  worker:\n    environment: {CONNECT_CONFIG_STORAGE_TOPIC: c}"), "connect"),
        (container("command: x\n  mail:\n    environment: {KAFKA_BOOTSTRAP_SERVERS: b}"), "mail"),
        ({"a.py": "from confluent_kafka import Producer\nProducer({'acks': -1})\nProducer(load())"}, "a.py:3"),
        ({"a.py": "import confluent_kafka as k\nk.Producer({})\nk.admin.NewTopic('t', replication_factor=1)"}, "topic"),
        ({"a.log": CASES["producer-config-dump"].files["app.log"] + STREAMS_DUMP}, "streams"),
        (SAFE + "apiVersion: platform.confluent.io/v1beta1\nkind: KafkaTopic\nspec:\n  replicas: 1\n", "line-4"),
    ],
)
def test_what_is_not_tried_is_dropped_by_name_and_opens_the_verdict(files, name):
    config = read_config(files)
    assert [each.name for each in config.dropped] == [name]
    assert config.dropped[0].title in Check(config).verdict.partition("Not read: ")[2]
    assert config.dropped[0].why in config.warnings


def test_the_verdict_opens_with_what_was_read_and_what_was_not():
    text = "mp.messaging.outgoing.labels.acks=all\nmp.messaging.outgoing.audit.acks=0"
    result = Check(read_config(text, pick=["labels"]))
    opening = "Read: the producer. Not read: your code, a consumer, a topic and the producer audit."
    assert result.verdict.startswith(opening) and repr(result).startswith(opening)
    assert "Spring imports" in Check(read_config(SAFE + "spring.config.import=configserver:")).verdict


@pytest.mark.parametrize(
    ("files", "program"),
    [
        ("bootstrap.servers=b\ngroup.id=g\nkey.converter=a.B\nproducer.acks=1", "Connect"),
        ("bootstrap.servers=b\noffset.storage.file.filename=/tmp/o", "Connect"),
        ('{"name": "sink", "config": {"connector.class": "a.B", "consumer.override.acks": "1"}}', "Connect"),
        ("CONNECT_BOOTSTRAP_SERVERS=b\nCONNECT_GROUP_ID=g\nCONNECT_KEY_CONVERTER=a.B", "Connect"),
        ("apiVersion: kafka.strimzi.io/v1\nkind: KafkaConnect\nspec:\n  config: {group.id: g}", "Connect"),
        ("clusters=a,b\na.bootstrap.servers=x\na->b.enabled=true", "Connect"),
        ("ConsumerConfig values:\n\tclient.id = connector-consumer-sink-0\n\tgroup.id = connect-sink", "Connect"),
        ("application.id=totals\nbootstrap.servers=b\nauto.offset.reset=latest", "Streams"),
        ("application.id=totals\ngroup.id=g\nstate.dir=/tmp\nauto.offset.reset=earliest", "Streams"),
        ("num.stream.threads=2\nconsumer.auto.offset.reset=latest\nproducer.acks=1", "Streams"),
        ("spring.kafka.bootstrap-servers=b\nspring.kafka.streams.application-id=totals", "Streams"),
        ("spring.cloud.stream.kafka.streams.binder.brokers=b\nspring.cloud.stream.bindings.a-in-0.group=g", "Streams"),
        ("quarkus.kafka-streams.topics=t\nkafka.bootstrap.servers=b\nkafka.auto.offset.reset=earliest", "Streams"),
        ("KAFKA_BOOTSTRAP_SERVERS=b\nKAFKA_STREAMS_APPLICATION_ID=totals", "Streams"),
        (STREAMS_DUMP, "Streams"),
    ],
)
def test_connect_and_streams_are_refused_by_name(files, program):
    message = refusal(files, client="java")
    assert f"Kafka {program}" in message and "kafka-lab try" in message


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": 'resource "kafka_topic" "t" {\n  replication_factor = 1\n}'},
        'resource "kafka_topic" "t" {\n  replication_factor = 1\n}',
        {"application.conf": "akka.kafka.producer {\n  kafka-clients.acks = 1\n}"},
        "const kafka = new Kafka({ brokers })\nawait producer.send({ acks: 1 })",
        "var config = new ProducerConfig { Acks = Acks.Leader };",
        {"Sender.kt": 'val settings = mapOf("acks" to "1")'},
        {"notes.txt": "nothing here"},
    ],
)
def test_what_stays_unread_points_to_the_command_that_runs_the_service(files):
    assert "kafka-lab try" in refusal(files)
