"""Whoever creates a topic decides its replicas: a command, a variable, a chart's job or a binder."""

import pytest
from checked import read_config, refusal, values, warned

from kafka_lab.config_check import fixes
from kafka_lab.config_check.trials import TRIALS

KEYS = ("topic.replication.factor", "topic.min.insync.replicas")
BROKER = """services:
  kafka:
    image: wurstmeister/kafka
    environment:
      KAFKA_BROKER_ID: 1
      KAFKA_DEFAULT_REPLICATION_FACTOR: 3
      KAFKA_MIN_INSYNC_REPLICAS: 2
"""
SERVER = {"server.properties": "node.id=1\ndefault.replication.factor=3\nmin.insync.replicas=2"}
BINDING = "spring.cloud.stream.bindings.pay-out-0.destination=payments\nspring.cloud.stream.kafka."
TOOL = "kafka-topics --bootstrap-server kafka:9092"


def compose(command):
    return {"compose.yml": f"{BROKER}  init:\n    image: tools\n    {command}\n"}


CREATORS = {
    "plain": compose(f"command: {TOOL} --create --topic t --replication-factor 1"),
    "equals": compose(f"command: {TOOL} --topic=t --replication-factor=1 --create"),
    "flow list": compose('command: ["kafka-topics.sh", "--create", "--topic", "t", "--replication-factor", "1"]'),
    "list": compose("command:\n    - --create\n    - --topic\n    - t\n    - --replication-factor\n    - '1'"),
    "folded": compose(f"command: >\n      {TOOL} --create\n      --topic t\n      --replication-factor 1"),
    "script": compose(
        f"entrypoint: |\n      # --replication-factor 3 is for production\n      {TOOL} --list &&\n"
        f"      {TOOL} --create --if-not-exists \\\n        --replication-factor 1 \\\n        --topic t\n      echo ok"
    ),
    "loop": compose(f"command: sh -c 'for t in a b; do {TOOL} --create --topic $$t --replication-factor 1; done'"),
    "default": compose(f"command: {TOOL} --create --topic t --replication-factor ${{COPIES:-1}}"),
    "assignment": compose(f"command: {TOOL} --create --topic t --replica-assignment 1,2,3"),
    "rpk": compose("command: rpk topic create a b -p 3 -r 1 --brokers kafka:9092"),
    "rpk in a list": compose("entrypoint: rpk\n    command:\n    - topic\n    - create\n    - t\n    - -r1"),
    "short flag": compose(f"command: {TOOL} --create --topic t --replication 1"),
    "variable": {"compose.yml": BROKER + '      KAFKA_CREATE_TOPICS: "a:3:1,b:3:1"'},
    "shell": SERVER
    | {"topics.sh": f"#!/bin/sh\nset -e\nCOPIES=1\n{TOOL} --create --topic t --replication-factor $COPIES"},
    "job": SERVER
    | {
        "job.yaml": "apiVersion: batch/v1\nkind: Job\nspec:\n  template:\n    spec:\n      containers:\n"
        f"        - args: ['{TOOL} --create --topic t --replication-factor 1']"
    },
    "binder": SERVER | {"application.properties": BINDING + "binder.replicationFactor=1"},
    "binding": SERVER | {"application.properties": BINDING + "bindings.pay-out-0.producer.topic.replication-factor=1"},
    "chart": {
        "values.yaml": "overrideConfiguration:\n  default.replication.factor: 3\n  min.insync.replicas: 2\n"
        "provisioning:\n  enabled: true\n  topics:\n    - name: t\n      partitions: 3\n"
    },
}


@pytest.mark.parametrize("files", CREATORS.values(), ids=CREATORS)
def test_the_creator_wins_over_the_brokers_default_and_the_fix_changes_the_creator(files):
    config = read_config(files)
    assert values(config, *KEYS) == ["1", "2"] and config.dropped == []
    made = fixes.smallest(config, next(trial for trial in TRIALS if trial.name == "disk-lost"))
    assert values(made.config, *KEYS) == ["3", "2"] and "default." not in repr(made.edits).lower()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (compose(f"command: {TOOL} --create --topic t"), ["3", "2"]),
        (compose(f"command: {TOOL} --create --topic t --config min.insync.replicas=1"), ["3", "1"]),
        (compose(f"command: {TOOL} --create --topic t --replication-factor $$COPIES"), [None, "2"]),
        (
            compose("command: kafka-configs --alter --topic t --add-config retention.ms=9,min.insync.replicas=1"),
            ["3", "1"],
        ),
        (compose(f"command: {TOOL} --create --topic t --replication-factor $$2"), [None, "2"]),
        (compose(f"command: {TOOL} --create --topic t $${{OPTIONS}}"), [None, None]),
        (compose("command: kafka-configs --alter --topic t --delete-config min.insync.replicas"), ["3", None]),
        (compose("command: bash /create-topics.sh"), [None, "2"]),
        (SERVER | {"admin.py": "from kafka.admin import NewTopic\nNewTopic('t', 3, 1)\nC = {'acks': 1}"}, [None, "2"]),
        (compose("command: ./make-topics --replication-factor 1"), [None, "2"]),
        (SERVER | {"application.properties": BINDING + "binder.replication-factor=-1"}, ["3", "2"]),
        (SERVER | {"a.properties": BINDING + "default.producer.topic.properties.min.insync.replicas=1"}, ["3", "1"]),
        (
            SERVER | {"a.properties": f"{BINDING}binder.replication-factor=1\n{BINDING}binder.autoCreateTopics=false"},
            ["3", "2"],
        ),
        (SERVER | {"a.properties": "spring.kafka.producer.acks=all\napp.topic.replication-factor=1"}, [None, "2"]),
    ],
)
def test_what_the_creator_leaves_out_comes_from_the_broker(files, expected):
    assert values(read_config(files, client="java"), *KEYS) == expected


def test_what_the_cluster_printed_wins_and_two_creators_that_differ_leave_it_unknown():
    files = CREATORS["plain"]
    described = {"describe.txt": "Topic: t PartitionCount: 1 ReplicationFactor: 3 Configs: "}
    assert read_config(files | described).value(KEYS[0]) == "3"
    strimzi = {"t.yaml": "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata: {name: t}\nspec: {replicas: 3}"}
    assert read_config(files | strimzi).value(KEYS[0]) is None


def test_topics_need_a_choice_only_if_their_replication_differs():
    create = f"{TOOL} --create --topic {{}} --replication-factor {{}} --partitions {{}}"
    assert "a and b" in refusal(compose(f"command: {create.format('a', 3, 1)} && {create.format('b', 1, 1)}"))
    assert warned(read_config(compose(f"command: {create.format('a', 3, 1)}; {create.format('b', 3, 9)}")), "a and b")


def test_an_override_goes_over_the_brokers_file_and_is_not_all_of_it():
    start = {"start.sh": "exec kafka-server-start.sh server.properties --override min.insync.replicas=1"}
    assert values(read_config(start | SERVER), *KEYS) == ["3", "1"]
    assert values(read_config(start), *KEYS) == [None, "1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("replicaCount: 3\ndefaultReplicationFactor: 2", ["2", "1"]),
        ("replicaCount: 3\ndefaultReplicationFactor: 2\nconfig: |\n  min.insync.replicas=2", ["1", "2"]),
        ("controller: {replicaCount: 3}\ndefaultReplicationFactor: 3", [None, "1"]),
        ("extraConfig: |\n  default.replication.factor=3\n  min.insync.replicas=2\n", ["3", "2"]),
        ("extraConfigYaml: {min.insync.replicas: 2}\ncontroller:\n  extraConfig: min.insync.replicas=1", ["1", "2"]),
        ("kafka:\n  overrideConfiguration:\n    default.replication.factor: 3", ["3", "1"]),
        ("overrideConfiguration: |\n  min.insync.replicas: 2\n", ["1", "2"]),
        ("controller: {controllerOnly: true}\nbroker:\n  overrideConfiguration: {min.insync.replicas: 2}", ["1", "2"]),
        ("controller: {replicaCount: 3}\nbroker:\n  overrideConfiguration: {min.insync.replicas: 2}", ["1", "1"]),
        (
            "kind: Application\nspec:\n  source:\n    helm:\n      values: |\n"
            "        overrideConfiguration: {min.insync.replicas: 2}\n",
            ["1", "2"],
        ),
        ("existingConfigmap: ours\noverrideConfiguration: {min.insync.replicas: 2}", [None, None]),
        ("provisioning: {enabled: false, topics: [{name: t, replicationFactor: 3}]}", ["1", "1"]),
        (
            "provisioning:\n  enabled: true\n  replicationFactor: 3\n  topics:\n"
            "    - {name: t, config: {min.insync.replicas: 2}}",
            ["3", "2"],
        ),
    ],
)
def test_bitnamis_values_in_each_version_of_the_chart(text, expected):
    assert values(read_config({"values.yaml": text}), *KEYS) == expected


@pytest.mark.parametrize("kind", ["KafkaTopics", "kafkatopic", "KafkaTopc"])
def test_a_mistyped_kind_is_named(kind):
    text = f"apiVersion: kafka.strimzi.io/v1beta2\nkind: {kind}\nspec:\n  replicas: 1\n"
    message = refusal({"topic.yaml": text, "application.properties": "spring.kafka.producer.acks=all"})
    assert message.startswith("topic.yaml, line 2") and kind in message and "Did you mean KafkaTopic?" in message
