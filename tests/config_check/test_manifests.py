"""Compose, Kubernetes and Strimzi."""

import pytest
from checked import CASES, read_config, refusal, values, warned

TOPIC = CASES["strimzi-topic"].files["topic.yaml"]
COMPOSE = """
    x-kafka: &kafka
      KAFKA_PROCESS_ROLES: broker
      KAFKA_DEFAULT_REPLICATION_FACTOR: ${COPIES:-3}
    services:
      kafka-1: {image: apache/kafka, environment: {<<: *kafka, KAFKA_NODE_ID: 1}}
      kafka-2: {image: apache/kafka, environment: {<<: *kafka, KAFKA_NODE_ID: 2}}
      ui:
        image: provectuslabs/kafka-ui
        environment: [KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS=kafka-1:9092]
      shop:
        build: .
        environment:
          - SPRING_KAFKA_PRODUCER_ACKS=1
          - "DB_PASSWORD=x"
"""


def test_compose_has_brokers_and_a_service():
    keys = ("topic.replication.factor", "topic.min.insync.replicas", "producer.acks")
    assert values(read_config(COMPOSE), *keys) == ["3", "1", "1"]
    assert read_config({"compose.yml": COMPOSE, ".env": "COPIES=2"}).value("topic.replication.factor") == "2"
    assert read_config(COMPOSE.replace(":-3", "")).value("topic.replication.factor") is None


def test_a_second_compose_file_goes_over_the_first():
    override = "services:\n  shop:\n    environment:\n      SPRING_KAFKA_PRODUCER_ACKS: 0"
    assert read_config({"compose.yml": COMPOSE, "compose.prod.yml": override}).value("producer.acks") == "0"


@pytest.mark.parametrize("variable", ["KAFKA_ACKS=${KAFKA_ACKS}", "KAFKA_ACKS"])
def test_a_variable_that_is_passed_through(variable):
    files = {"compose.yml": f"services:\n  a:\n    environment:\n      - KAFKA_RETRIES=3\n      - {variable}"}
    assert read_config(files, client="java").value("producer.acks") is None
    assert read_config(files | {".env": "KAFKA_ACKS=0"}, client="java").value("producer.acks") == "0"


def test_services_that_differ_need_a_choice():
    text = COMPOSE + "      mail:\n        environment: {SPRING_KAFKA_PRODUCER_ACKS: all}"
    assert "shop and mail" in refusal(text)
    assert read_config(text, pick=["mail"]).value("producer.acks") == "all"


@pytest.mark.parametrize(("image", "least"), [("bitnami/kafka", "2"), ("confluentinc/cp-kafka", "3")])
def test_each_image_takes_its_own_prefix(image, least):
    variables = "[KAFKA_CFG_MIN_INSYNC_REPLICAS=2, KAFKA_MIN_INSYNC_REPLICAS=3]"
    config = read_config(f"services:\n  k:\n    image: {image}\n    environment: {variables}")
    assert config.value("topic.min.insync.replicas") == least and warned(config, "this image")


def test_an_env_file_that_was_not_given_leaves_values_unknown():
    text = "services:\n  k:\n    env_file: kafka.env\n    environment: {KAFKA_NODE_ID: 1}"
    assert read_config(text).value("topic.min.insync.replicas") is None
    config = read_config({"compose.yml": text, "kafka.env": "KAFKA_MIN_INSYNC_REPLICAS=2"})
    assert config.value("topic.min.insync.replicas") == "2"


DEPLOYMENT = """
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  application.yml: |
    spring.kafka.producer:
      acks: all
    ---
    spring.config.activate.on-profile: prod
    spring.kafka.producer.acks: 1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  template:
    spec:
      containers:
        - name: shop
          env:
            - name: SPRING_PROFILES_ACTIVE
              value: prod
            - name: SPRING_KAFKA_PRODUCER_RETRIES
              valueFrom: {secretKeyRef: {name: s, key: k}}
"""


def test_a_deployment_with_its_config_map():
    config = read_config(DEPLOYMENT)
    assert values(config, "producer.acks", "producer.retries") == ["1", None]
    assert config.settings["producer"]["acks"].source.endswith("line 11")


def test_a_topic_inherits_from_strimzis_cluster():
    cluster = "apiVersion: kafka.strimzi.io/v1\nkind: Kafka\nspec: {kafka: {config: {min.insync.replicas: 2}}}"
    assert read_config(f"{TOPIC}---\n{cluster}").value("topic.min.insync.replicas") == "2"


def test_a_topics_misplaced_keys_are_pointed_out():
    config = read_config(TOPIC + "    min.insync.replica: 2\n  replicationFactor: 1\n")
    assert values(config, "topic.min.insync.replicas", "topic.replication.factor") == [None, "3"]
    assert warned(config, "Did you mean min.insync.replicas?") and warned(config, "spec.replicationFactor")


def test_kubectls_copy_of_an_object_changes_nothing():
    copy = 'annotations:\n    last-applied: |\n      {"spec":{"config":{"min.insync.replicas":3}}}\n  labels:'
    assert (
        read_config(TOPIC.replace("labels:", copy) + "    min.insync.replicas: 2").value("topic.min.insync.replicas")
        == "2"
    )


def test_a_helm_value_is_unknown():
    assert (
        read_config(TOPIC.replace("replicas: 3", "replicas: {{ .Values.n }}")).value("topic.replication.factor") is None
    )
    assert "helm template" in refusal({"t.yaml": "{{- if .Values.on }}\n" + TOPIC + "{{- end }}"})
