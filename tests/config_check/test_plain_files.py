"""Properties, ini and env files, logs, and what Kafka's tools print."""

import json

import pytest
from checked import CASES, JAVA, read_config, refusal, values, warned

DUMP = CASES["producer-config-dump"].files["app.log"]
DESCRIBED = CASES["topics-describe"].files["describe.txt"]


@pytest.mark.parametrize(
    "line",
    ["acks = 1", "acks:1", "acks: 1", "acks 1", "\tacks\t=\t1", "acks=\\\n  1", "acks=\\u0031", "acks=0\nacks=1"],
)
def test_java_takes_a_value_in_many_ways(line):
    assert read_config({"p.properties": f"{JAVA}{line}\n#acks=0\n!acks=0\n"}).value("producer.acks") == "1"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("acks=ALL", "lower case"),
        ('acks="all"', "Quotes"),
        ("acks=all # safe", "comment"),
        ("acks=", "empty"),
        ("linger.ms=5ms", "no unit"),
        ("enable.idempotence=yes", "true or false"),
        ("max.in.flight.requests.per.connection=10", "at most 5"),
        ("transactional.id=a\nacks=1", "acks=all"),
        ("delivery.timeout.ms=1000", "request.timeout.ms"),
        ("group.id=g\nauto.offset.reset=smallest", "earliest"),
        ("ssl.keystore.location=C:\\users\\me", "backslash"),
    ],
)
def test_what_java_refuses_is_refused(lines, cause):
    assert cause in refusal({"p.properties": JAVA + lines})


@pytest.mark.parametrize("key", ["ACKS", "ack", "request.required.acks"])
def test_java_ignores_a_key_that_is_almost_right(key):
    config = read_config({"p.properties": f"{JAVA}{key}=1"})
    assert config.value("producer.acks") == "all" and warned(config, key, "Did you mean acks?")


def test_a_topics_setting_does_nothing_in_a_producer():
    config = read_config({"p.properties": f"{JAVA}acks=all\nmin.insync.replicas=2"})
    assert "topic" not in config.settings and warned(config, "min.insync.replicas", "topic")


def test_a_byte_order_mark_before_a_setting_is_pointed_out():
    assert warned(read_config({"p.properties": f"acks=1\n{JAVA}".encode("utf-8-sig")}), "byte-order mark")


@pytest.mark.parametrize("value", ["${ACKS}", "{{ .Values.acks }}", "@acks@", "<ACKS>", "$ACKS", "${env:ACKS}"])
def test_a_placeholder_is_unknown(value):
    config = read_config({"p.properties": f"{JAVA}acks={value}"})
    assert values(config, "producer.acks", "producer.enable.idempotence") == [None, None]


def test_the_client_is_never_guessed():
    files = {"producer.properties": "bootstrap.servers=b:9092\nacks=all"}
    assert "--client" in refusal(files)
    assert [
        read_config(files, client=each).value("producer.enable.idempotence") for each in ("java", "librdkafka")
    ] == [
        "true",
        "false",
    ]


def test_a_file_of_connection_settings_runs_on_defaults():
    config = read_config({"client.properties": "bootstrap.servers=b:9092\nsasl.username=u\nsession.timeout.ms=45000"})
    assert (config.client, list(config.settings)) == ("librdkafka", ["producer", "consumer"])


def test_a_common_file_shows_the_client_of_another():
    config = read_config({"common.properties": "sasl.jaas.config=x", "producer.properties": "acks=1"})
    assert (config.client, list(config.settings)) == ("java", ["producer"])


def test_a_file_that_adds_nothing_is_named():
    assert read_config({"p.properties": f"{JAVA}acks=all", "topic.yaml": ""}).warnings == [
        "topic.yaml has nothing that the check reads."
    ]


def test_two_producers_that_differ_need_a_choice():
    files = {"a.properties": f"{JAVA}acks=1", "b.properties": f"{JAVA}acks=0"}
    assert "--pick" in refusal(files) and "b.properties" in refusal(files, pick=["c"])
    assert read_config(files, pick=["b.properties"]).value("producer.acks") == "0"


def test_librdkafka_has_rules_of_its_own():
    config = read_config(
        {"kcat.conf": "transactional.id=t\ngroup.id=g\nauto.commit.enable=false\nlinger.ms=30s\n; acks=0"},
        client="librdkafka",
    )
    keys = ("enable.idempotence", "delivery.timeout.ms", "linger.ms", "acks")
    assert values(config, *(f"producer.{key}" for key in keys)) == ["true", "60000", "30", "all"]
    assert config.value("consumer.enable.auto.commit") == "true"
    assert warned(config, "auto.commit.enable does nothing") and warned(config, "linger.ms as 30")
    assert "Did you mean acks?" in refusal({"k.conf": "sasl.username=u\nack=1"})


def test_an_ini_file_may_hold_much_else():
    text = """
        [database]
        retries = 9
        [DEFAULT]
        bootstrap.servers: b:9092
        [Kafka Producer]
          ACKS_NOTE = x
          acks: 1
        [audit-producer]
        acks = 0
    """
    assert "Kafka-Producer and audit-producer" in refusal({"app.ini": text}, client="librdkafka")
    config = read_config({"app.ini": text}, client="librdkafka", pick=["kafka-producer"])
    assert values(config, "producer.acks", "producer.retries") == ["1", "2147483647"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "KAFKA_PRODUCER_ACKS=1 # fast\nKAFKA_CONSUMER_GROUP_ID=g\nDB_RETRIES=9\nDB_ISOLATION_LEVEL=x"),
        (".env.prod", "LEVEL=1\nKAFKA_ACKS=${LEVEL}\nKAFKA_ADMIN_RETRIES=9\nKAFKA_SCHEMA_REGISTRY_RETRIES=9"),
        ("run.sh", "#!/bin/sh\nexport ORDERS_KAFKA_ACKS='1'\nexport HTTP_RETRIES=9\nexec ./service --port 80"),
        ("app.properties", "app.kafka.producer.acks=1\nhttp.retries=9"),
        ("worker.properties", "bootstrap.servers=b\ngroup.id=connect\nproducer.acks=1"),
        ("config.yml", "http: {retries: 9}\nkafka:\n  producer:\n    acks: 1"),
        ("appsettings.json", '{\n\t"Kafka": {"BootstrapServers": "b", "Acks": 1},\n\t"Retries": 9\n}'),
        ("settings.ini", "[kafka]\nbootstrap_servers = b\nacks = 1\n[http]\nretries = 9"),
    ],
)
def test_keys_are_found_under_a_teams_own_prefix(name, text):
    config = read_config({name: text}, client="librdkafka")
    assert values(config, "producer.acks", "producer.retries") == ["1", "2147483647"]


def test_an_ini_file_that_code_translates_is_read_as_it_is_meant():
    text = "[kafka]\nbootstrap_servers = b\nacks = all\nenable_idempotence = true"
    assert read_config({"settings.ini": text}, client="librdkafka").value("producer.enable.idempotence") == "true"


def test_a_longer_prefix_with_a_name_is_another_producer():
    files = {".env": "KAFKA_ACKS=1\nKAFKA_AUDIT_ACKS=all"}
    assert "audit and .env" in refusal(files, client="java")
    assert read_config({".env": "KAFKA_ACKS=1\nKAFKA_PRODUCER_ACKS=0"}, client="java").value("producer.acks") == "0"


def test_a_variable_that_spells_no_key_is_pointed_out():
    config = read_config({".env": "KAFKA_ACKS=all\nKAFKA_IDEMPOTENT=true"}, client="librdkafka")
    assert config.value("producer.enable.idempotence") is None and warned(config, "KAFKA_IDEMPOTENT", "--set")


def test_the_labs_own_environment_fills_nothing_in(monkeypatch):
    monkeypatch.setenv("LEVEL", "0")
    assert read_config({".env": "KAFKA_ACKS=${LEVEL}"}, client="java").value("producer.acks") is None


def prefixed(prefix):
    return "".join(prefix.format(number) + line for number, line in enumerate(DUMP.splitlines(keepends=True)))


@pytest.mark.parametrize(
    "log",
    [
        prefixed("stock-1  | "),
        prefixed("2026-11-03T09:14:07.{}Z stdout F "),
        prefixed("\x1b[36mstock |\x1b[0m ").replace("acks = -1\n", "acks = -1\ndb | retries = 7\n"),
        "".join(f'{number},"{line}"\n' for number, line in enumerate(DUMP.splitlines())),
        json.dumps({"level": "INFO", "message": DUMP}),
        json.dumps({"log": json.dumps({"message": DUMP})}),
        DUMP.replace("\n\t", "#012#011"),
        DUMP.replace("\n\t", " "),
        DUMP + DUMP.replace("stock-service", "producer-2"),
        "AdminClientConfig values: \n\tretries = 5\n\n" + DUMP,
        DUMP[DUMP.index("\tacks") :],
    ],
    ids=[
        "compose",
        "kubectl",
        "interleaved",
        "csv",
        "json",
        "json in json",
        "syslog",
        "one line",
        "restarted",
        "admin",
        "no heading",
    ],
)
def test_a_dump_is_found_in_any_log(log):
    keys = ("acks", "retries", "linger.ms", "transactional.id")
    assert values(read_config({"app.log": log}), *(f"producer.{key}" for key in keys)) == ["all", "0", "40", ""]


def test_what_a_cut_dump_lacks_is_unknown():
    cut = DUMP[: DUMP.index("\tmax.block.ms")] + DUMP.splitlines()[-1]
    assert values(read_config(cut), "producer.linger.ms", "producer.retries") == ["40", None]


def test_dumps_that_differ_need_a_choice():
    files = {"app.log": DUMP + DUMP.replace("acks = -1", "acks = 1")}
    assert "app.log:2 and app.log:126" in refusal(files)
    assert read_config(files, pick=["app.log:126"]).value("producer.acks") == "1"


def test_a_consumers_dump():
    log = """ConsumerConfig values:
        auto.offset.reset = none
        enable.auto.commit = true
        group.id = g
        isolation.level = read_committed
        partition.assignment.strategy = [class org.apache.kafka.clients.consumer.CooperativeStickyAssignor]
        value.deserializer = class a.B
    """
    config = read_config(log)
    assert values(config, "consumer.auto.offset.reset", "consumer.partition.assignment.strategy") == [
        "none",
        "cooperative-sticky",
    ]
    assert "--client" in refusal(log, client="librdkafka")


@pytest.mark.parametrize(
    "text",
    [
        "Topic:t\tPartitionCount:8\tReplicationFactor:3\tConfigs:cleanup.policy=compact,delete,min.insync.replicas=2",
        DESCRIBED.replace("min.insync.rep", "min.insync.rep\n"),
        DESCRIBED + "Topic: __consumer_offsets PartitionCount: 50 ReplicationFactor: 1 Configs: \n",
        "Topic: t PartitionCount: 8 ReplicationFactor: 3 Configs: \n\tTopic: t Partition: 0\n"
        "All configs for topic t are:\n  min.insync.replicas=2 sensitive=false"
        " synonyms={DEFAULT_CONFIG:min.insync.replicas=1}",
    ],
    ids=["old", "wrapped", "internal", "kafka-configs"],
)
def test_a_topics_description(text):
    assert values(read_config(text), "topic.replication.factor", "topic.min.insync.replicas") == ["3", "2"]


def test_several_topics_need_a_choice():
    text = DESCRIBED + "\nTopic: audit\tPartitionCount: 1\tReplicationFactor: 1\tConfigs: \n"
    assert "payments and audit" in refusal(text)
    assert values(read_config(text, pick=["audit"]), "topic.replication.factor", "topic.min.insync.replicas") == [
        "1",
        None,
    ]


def test_a_topic_inherits_from_a_brokers_file():
    server = "node.id=1\nmin.insync.replicas=2\nlog.retention.ms=5000\nlog.retention.hours=1"
    config = read_config({"server.properties": server, **CASES["strimzi-topic"].files})
    assert values(config, "topic.min.insync.replicas", "topic.retention.ms") == ["2", "-1"]
    assert values(read_config(server), "topic.retention.ms", "topic.replication.factor") == ["5000", "1"]


@pytest.mark.parametrize(
    "files",
    [{"Main.java": "class Main {}"}, 'props.put("acks", "1");', "kafka {\n  acks = 1\n}", {"a.toml": "acks = 1"}],
)
def test_a_form_that_is_not_read_says_what_to_give_instead(files):
    assert "ProducerConfig values:" in refusal(files, client="java")
