"""Several texts in one paste. Each is read, or the paste is refused: none is dropped in silence."""

import pytest
from checked import CASES, JAVA, read_config, refusal, values, warned
from terminal import as_json

from kafka_lab.config_check import fixes
from kafka_lab.config_check.trials import TRIALS

DUMP = CASES["producer-config-dump"].files["app.log"]
CLIENTS = {
    "spring": "spring:\n  kafka:\n    bootstrap-servers: b:9092\n    producer:\n      acks: 1\n",
    "spring properties": "spring.kafka.producer.acks=1\n",
    "spring variables": "SPRING_KAFKA_PRODUCER_ACKS=1\n",
    "properties": f"bootstrap.servers=b:9092\nacks=1\n{JAVA}",
    "properties with colons": f"{JAVA}acks: 1\n",
    "ini": "[producer]\nsasl.username = u\nacks = 1\n",
    "quarkus": "mp.messaging.outgoing.labels.topic=t\n",
    "dotnet": '{\n  "Kafka": {\n    "BootstrapServers": "b",\n    "Acks": "Leader"\n  }\n}\n',
    "compose": "services:\n  shop:\n    environment:\n      SPRING_KAFKA_PRODUCER_ACKS: 1\n",
    "python": "from confluent_kafka import Producer\nproducer = Producer({'acks': 1})\n",
    "log": DUMP.replace("acks = -1", "acks = 1"),
}
TOPICS = {
    "describe": CASES["topics-describe"].files["describe.txt"],
    "describe with no configs": "Topic: t\tPartitionCount: 1\tReplicationFactor: 3\tConfigs: \n",
    "strimzi": CASES["strimzi-topic"].files["topic.yaml"],
    "broker": "node.id=1\nprocess.roles=broker\ndefault.replication.factor=3\nmin.insync.replicas=2\n",
    "command": "kafka-topics.sh --create --topic t \\\n  --replication-factor 3 --config min.insync.replicas=2\n",
}
JOINED = {
    "directly": "{}{}",
    "blank line": "{}\n{}",
    "dashes": "{}---\n{}",
    "chat": "This is ours:\n```\n{}```\nand this too\n\n```text\n{}```\n",
}


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
@pytest.mark.parametrize("topic", TOPICS.values(), ids=TOPICS)
def test_a_client_and_a_topic_are_both_read_in_either_order(client, topic):
    for name, frame in JOINED.items():
        for text in (frame.format(client, topic), frame.format(topic, client)):
            config = read_config(text.encode())
            assert values(config, "producer.acks", "topic.replication.factor") == ["1", "3"], (name, text)
            assert config.dropped == [], (name, text)


@pytest.mark.parametrize("prompt", ["", "$ ", "ops@bastion:~$ ", "[appuser@broker ~]$ ", "sh-5.1$ docker exec kafka "])
def test_the_command_above_a_description_may_have_any_prompt(prompt):
    text = CLIENTS["spring"] + TOPICS["describe"].replace("$ bin/", prompt).replace(
        "$ \n", prompt.partition("$")[0] + "$\n"
    )
    assert values(read_config(text), "producer.acks", "topic.replication.factor") == ["1", "3"]


@pytest.mark.parametrize(
    "files",
    [
        {"a/application.properties": "kafka.acks=all\n" + CLIENTS["quarkus"], "b/application.properties": "a=b"},
        {name: f"spring.application.name={name}\nspring.kafka.bootstrap-servers=b" for name in ("shop", "mail")},
        CLIENTS["spring properties"] + CLIENTS["quarkus"],
        CLIENTS["spring"] + CLIENTS["dotnet"],
    ],
    ids=["one name", "two names", "two frameworks", "dotnet"],
)
def test_two_services_are_not_read_as_one(files):
    assert "two services" in refusal(files)


def test_a_dotnet_consumer_is_not_tried_on_the_client_of_a_java_log():
    files = {"app.log": DUMP, "appsettings.json": '{"Kafka": {"GroupId": "g", "EnableAutoCommit": true}}'}
    assert "different clients" in refusal(files)


@pytest.mark.parametrize(
    "line",
    [
        "sent topic=payments ack=true",
        "Creating topic (name=payments, replicationFactor=3)",
        "Sending FetchRequestData(topic=payments, isolationLevel=0)",
    ],
)
def test_what_a_service_logs_later_changes_nothing(line):
    config = read_config(f"{DUMP}2026-11-03 09:14:08 DEBUG shop : {line}\n")
    assert (config.value("producer.acks"), config.dropped) == ("all", [])


def test_a_brokers_dump_gives_the_defaults_of_its_topics():
    keys = "default.replication.factor = 2\n\tlog.retention.ms = null\n\tunclean.leader.election.enable = true"
    config = read_config(f"{DUMP}INFO KafkaConfig values: \n\t{keys}\n")
    assert values(config, "topic.replication.factor", "topic.unclean.leader.election.enable") == ["2", "true"]


def test_lines_keep_the_numbers_of_the_whole_paste_and_so_does_the_fix():
    text = TOPICS["describe"] + CLIENTS["spring"].join("\n\n")
    config, line = read_config(text.encode()), text.split("\n").index("      acks: 1") + 1
    assert config.settings["producer"]["acks"].source == f"the pasted text, line {line}"
    made = fixes.smallest(config, next(trial for trial in TRIALS if trial.name == "leader-dies"))
    assert made.config.request.sources[0].text == text.replace("acks: 1", "acks: all")


@pytest.mark.full
def test_a_mixture_on_standard_input():
    data = as_json("check", "-", "--dry-run", input=CLIENTS["spring"] + TOPICS["describe"])
    assert (data["producer"]["acks"]["value"], data["topic"]["min.insync.replicas"]["value"]) == ("1", "2")


@pytest.mark.parametrize("heading", ["# {}", "==> {} <==", "$ cat src/{}", "**{}**"])
def test_a_heading_gives_a_text_its_name_and_with_it_its_profile(heading):
    production = f"{heading.format('application-prod.yml')}\n{CLIENTS['spring']}"
    text = f"{production}\n{heading.format('application.yml')}\n{CLIENTS['spring'].replace('acks: 1', 'acks: all')}"
    assert [read_config(text, profile=each).value("producer.acks") for each in ("prod", "default")] == ["1", "all"]


@pytest.mark.parametrize(
    "files",
    [
        f"{JAVA}acks=1\n{JAVA}acks=all",
        "spring.kafka.producer.acks=1\nspring.kafka.producer.acks=all",
        {"text 1": CLIENTS["spring"], "text 2": "spring.kafka.producer.acks=all"},
        {"application.yml": CLIENTS["spring"], "config/application.yml": "spring.kafka.producer.acks: all"},
    ],
    ids=["properties", "spring", "two texts", "one name"],
)
def test_two_values_that_nothing_orders_are_unknown(files):
    config = read_config(files)
    assert config.value("producer.acks") is None and warned(config, "another value")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLIENTS["spring"] * 2, "give each by itself"),
        (CLIENTS["python"] + "and here is more\n", "give each by itself"),
        ('props.put("acks", "1");\n' + TOPICS["describe"], "kafka-lab try"),
        ("```\nacks=1\n```\n" * 50, "more than 40 texts"),
    ],
    ids=["two files", "prose", "java", "too many"],
)
def test_a_mixture_that_cannot_be_split_is_refused(text, cause):
    assert cause in refusal(text, client="java")


def test_a_text_with_nothing_to_read_is_named_by_its_line():
    config = read_config(f"{CLIENTS['properties']}broker:\n  copies: 1\n")
    assert [each.why for each in config.dropped] == [
        "The check reads nothing in the part of the pasted text that begins on line 4."
    ]


@pytest.mark.full
def test_a_log_of_several_megabytes():
    noise = "2026-11-03T09:14:07.001Z  INFO 1 --- [main] shop.Basket : added one item to a basket\n" * 30_000
    config = read_config({"service.log": noise + CLIENTS["log"] + noise + TOPICS["describe"]})
    assert values(config, "producer.acks", "topic.replication.factor") == ["1", "3"]
    assert config.settings["producer"]["acks"].source == "service.log, line 30003"
    assert "20 MB" in refusal({"service.log": noise * 9 + DUMP})
