"""Spring Boot, Spring Cloud Stream and Quarkus."""

import re

import pytest
from checked import CASES, read_config, refusal, values, warned

from kafka_lab.config_check import plans

PROFILES = CASES["spring-yaml-profiles"].files


def spring(*lines, **options):
    return read_config({"application.properties": "\n".join(lines)}, **options)


@pytest.mark.parametrize(
    "text",
    [
        "spring.kafka.consumer.autoOffsetReset=earliest",
        "spring.kafka.consumer.auto_offset_reset=earliest",
        "spring.kafka.consumer.properties[auto.offset.reset]=earliest",
        "spring.kafka.properties.auto.offset.reset=earliest",
        "SPRING_KAFKA_CONSUMER_AUTO_OFFSET_RESET=earliest",
        "SPRING_KAFKA_CONSUMER_AUTOOFFSETRESET=earliest",
        "SPRING_KAFKA_CONSUMER_PROPERTIES_AUTO_OFFSET_RESET=earliest",
        "spring.kafka:\n  consumer.auto-offset-reset: earliest",
        'spring:\n  kafka:\n    consumer:\n      properties:\n        "[auto.offset.reset]": earliest',
        "spring: {kafka: {consumer: {properties: {auto: {offset: {reset: earliest}}}}}}",
        "x: &x {auto-offset-reset: earliest}\nspring:\n  kafka:\n    consumer:\n      <<: *x",
        "a.b=earliest\nspring.kafka.consumer.auto-offset-reset=${NONE:${a.b}}",
    ],
)
def test_spring_binds_a_key_in_many_ways(text):
    assert read_config(text).value("consumer.auto.offset.reset") == "earliest"


@pytest.mark.parametrize(
    "key",
    [
        "consumer.auto.offset.reset",
        "auto-offset-reset",
        "consumer.properties.auto-offset-reset",
        "listener.auto-offset-reset",
        "consumer.auto-offset-rest",
        "consumers.auto-offset-reset",
    ],
)
def test_a_key_that_binds_to_nothing_is_pointed_out(key):
    config = spring("spring.kafka.consumer.group-id=g", f"spring.kafka.{key}=earliest")
    assert config.value("consumer.auto.offset.reset") == "latest" and warned(config, key, "Did you mean")


def test_properties_that_spring_has_get_no_warning():
    keys = (
        "client-id listener.ack-count listener.ack-time listener.async-acks listener.poll-timeout "
        "template.default-topic template.transaction-id-prefix consumer.fetch-max-wait retry.topic.attempts "
        "consumer.properties.spring.json.trusted.packages properties.schema.registry.url producer.client-id "
        "producer.properties.auto.register.schemas consumer.properties.specific.avro.reader admin.properties.retries"
    )
    lines = [f"spring.kafka.{key}=1" for key in keys.split()]
    assert spring(*lines, "spring.kafka.listener.ack-mode=COUNT_TIME", "spring.kafka.producer.acks=all").warnings == []


def test_springs_precedence():
    lines = [
        "spring.kafka.producer.properties.acks=0",
        "spring.kafka.producer.acks=1",
        "spring.kafka.properties.acks=all",
    ]
    assert [spring(*lines[skip:]).value("producer.acks") for skip in range(3)] == ["0", "1", "all"]
    config = spring("spring.kafka.properties.isolation.level=read_committed")
    assert config.value("consumer.isolation.level") == "read_uncommitted" and warned(config, "isolation-level")


def test_units_count_on_typed_keys_only():
    typed = (
        "auto-commit-interval=PT1.5S",
        "max-poll-interval=10m",
        "isolation-level=READ-COMMITTED",
        "enable-auto-commit=on",
    )
    config = spring(*(f"spring.kafka.consumer.{each}" for each in typed))
    keys = ("auto.commit.interval.ms", "max.poll.interval.ms", "isolation.level", "enable.auto.commit")
    assert values(config, *(f"consumer.{key}" for key in keys)) == ["1500", "600000", "read_committed", "true"]
    assert "no unit" in refusal("spring.kafka.producer.properties.linger.ms=5s")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("spring:\n  kafka:\n    producer: {acks: 1}\nspring:\n  main: {}", "line 4"),
        ("spring:\n\tkafka:\n\t\tproducer: {acks: 1}", "tab"),
        (
            "spring.kafka.consumer.enable-auto-commit: true\nspring.kafka.listener.ack-mode: MANUAL_IMMEDIATE",
            "ack-mode",
        ),
        ("a: ${a}\nspring.kafka.producer.acks: ${a}", "cycle"),
    ],
)
def test_what_spring_refuses_is_refused(text, cause):
    assert cause in refusal({"application.yml": text})


def test_with_no_profile_the_others_are_named():
    config = read_config(PROFILES)
    assert config.value("producer.acks") == "all" and warned(config, "prod and loadtest", "--profile")
    assert read_config(PROFILES, profile="default").warnings == []
    assert read_config(PROFILES, profile="prod,loadtest").value("producer.acks") == "0"
    assert "prod and loadtest" in refusal(PROFILES, profile="production")


@pytest.mark.parametrize(
    ("condition", "acks"),
    [
        ("prod", "1"),
        ("dev", "all"),
        ("!dev", "1"),
        ("dev | prod", "1"),
        ("prod & !eu", "all"),
        ("dev,eu", "1"),
        ("!(dev | us) & eu", "1"),
    ],
)
def test_profile_expressions_and_groups(condition, acks):
    config = spring(
        "spring.profiles.active=${PROFILE:prod}\nspring.profiles.group.prod[0]=eu\nspring.kafka.producer.acks=all",
        f"#---\nspring.config.activate.on-profile={condition}\nspring.kafka.producer.acks=1",
    )
    assert config.value("producer.acks") == acks


def test_files_and_variables_override_each_other_as_in_spring():
    files = {
        "prod.env": "SPRING_KAFKA_PRODUCER_RETRIES=4",
        "application-prod.yml": "spring.kafka.producer.retries: 3",
        "application.properties": "spring.kafka.producer.retries=2",
        "application.yml": "spring.kafka.producer.retries: 1",
    }
    assert [read_config(dict(list(files.items())[skip:])).value("producer.retries") for skip in range(4)] == list(
        "4321"
    )


def test_an_env_file_fills_placeholders_and_picks_the_profile():
    config = read_config(
        PROFILES | {".env": "SPRING_PROFILES_ACTIVE=prod\nKAFKA_ACKS=0\nKAFKA_DELIVERY_TIMEOUT_MS=50000"}
    )
    assert values(config, "producer.acks", "producer.delivery.timeout.ms") == ["0", "50000"]


def test_a_teams_own_key_beside_springs_is_pointed_out():
    assert warned(spring("spring.kafka.bootstrap-servers=b", "app.kafka.acks=1"), "app.kafka.acks is not read")
    assert warned(spring("spring.kafka.bootstrap-servers=b", "spring.config.import=configserver:"), "has not seen")


def test_a_teams_own_keys_follow_profiles_and_placeholders():
    files = {
        "application.yml": "spring.application.name: x\napp.kafka.acks: all",
        "application-prod.yml": "app.kafka.acks: ${ACKS:1}",
    }
    assert [read_config(files, profile=each).value("producer.acks") for each in ("default", "prod")] == ["all", "1"]
    assert read_config(files | {".env": "APP_KAFKA_ACKS=0"}).value("producer.acks") == "0"


STREAM = """
    spring.cloud.stream:
      bindings:
        pay-in-0: {destination: orders, group: pay}
        pay-out-0: {destination: payments}
      kafka:
        binder:
          brokers: b
"""


def test_cloud_stream_has_defaults_of_its_own():
    keys = ("producer.acks", "producer.enable.idempotence", "consumer.auto.offset.reset", "consumer.enable.auto.commit")
    assert values(read_config(STREAM), *keys) == [None, None, "earliest", "false"]
    assert plans.run_settings(read_config(STREAM), "producer")["acks"] == "1"
    assert read_config(STREAM.replace(", group: pay", "")).value("consumer.auto.offset.reset") == "latest"
    assert "no Kafka settings" in refusal(STREAM.replace("kafka:", "rabbit:"))


@pytest.mark.parametrize(
    "more",
    [
        "          requiredAcks: -1",
        "          producer-properties: {acks: all}",
        "          configuration: {acks: all}",
        "        bindings.pay-out-0.producer.configuration.acks: all",
        "    spring.kafka.producer.acks: all",
        "      binders.main: {type: kafka, environment: {spring.cloud.stream.kafka.binder.required-acks: all}}",
    ],
)
def test_cloud_stream_takes_acks_in_many_places(more):
    config = read_config(STREAM + more)
    assert (config.value("producer.acks"), config.warnings) == ("all", [])


def test_cloud_stream_ignores_acks_in_others():
    config = read_config(STREAM + "        bindings.pay-out-0.producer.acks: all")
    assert config.value("producer.acks") is None and warned(config, "acks does nothing")


def stream(*lines, **options):
    """In these lines, `.` at the start stands for `spring.cloud.stream.`."""
    return spring(
        *(re.sub(r"^\.", "spring.cloud.stream.", each) for each in (".kafka.binder.brokers=b", *lines)), **options
    )


@pytest.mark.parametrize(
    ("lines", "roles"),
    [
        ([".bindings.pay-out-0.group=g"], ["producer"]),
        ([".bindings.pay-in-0.destination=t"], ["consumer"]),
        ([".function.bindings.pay-in-0=output", ".bindings.output.destination=t"], ["consumer"]),
        ([".function.bindings.pay-out-0=sink", ".bindings.sink.group=g"], ["producer"]),
        ([".function.bindings.pay-in-0=refunds"], ["consumer"]),
        ([".function.bindings.a-in-0=t", ".function.bindings.b-out-0=t"], ["producer", "consumer"]),
        ([".input-bindings=refunds", ".bindings.refunds.destination=t"], ["consumer"]),
        ([".bindings.refundsInput.destination=t"], ["consumer"]),
        ([".bindings.refunds.consumer.concurrency=2"], ["consumer"]),
        ([".bindings.refunds.group=g"], ["producer", "consumer"]),
        (["spring.cloud.function.definition=pay", ".bindings.check-in.destination=t"], ["producer", "consumer"]),
        (["spring.cloud.function.definition=pay", ".bindings.refunds.group=g"], ["producer"]),
        ([".bindings.pay-in-0.group=g", ".kafka.binder.required-acks=0"], ["producer", "consumer"]),
        ([".bindings.pay-in-0.group=g", ".kafka.binder.configuration.acks=0"], ["producer", "consumer"]),
        ([".bindings.pay-in-0.group=g", "spring.kafka.producer.retries=9"], ["producer", "consumer"]),
        ([".bindings.pay-out-0.destination=t", "spring.kafka.consumer.group-id=g"], ["producer", "consumer"]),
        ([".bindings.pay-in-0.binder=rabbit", ".bindings.pay-out-0.binder=kafka"], ["producer"]),
    ],
)
def test_which_way_a_binding_goes(lines, roles):
    assert list(stream(*lines).settings) == roles


def test_a_file_that_names_no_binder_is_read_as_kafkas_and_an_empty_group_is_none():
    config = spring("spring.cloud.stream.bindings.pay-in-0.group=${GROUP:}")
    assert config.value("consumer.auto.offset.reset") == "latest" and warned(config, "no binder")


def test_a_kafka_template_does_not_get_the_binders_settings():
    lines = (".kafka.bindings.pay-out-0.producer.configuration.acks=all", "spring.kafka.producer.acks=0")
    assert [stream(*lines, pick=[each]).value("producer.acks") for each in ("pay-out-0", "KafkaTemplate")] == [
        "all",
        "0",
    ]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("spring.kafka.consumer.enable-auto-commit=true", "false"),
        ("spring.kafka.consumer.properties.enable.auto.commit=true", "false"),
        (".kafka.binder.configuration.enable.auto.commit=true", "false"),
        (".kafka.default.consumer.configuration.enable.auto.commit=true", "true"),
        (".kafka.bindings.pay-in-0.consumer.configuration.enable.auto.commit=true", "true"),
    ],
)
def test_only_a_binding_can_turn_auto_commit_on(line, value):
    assert stream(".bindings.pay-in-0.group=g", line, pick=["pay-in-0"]).value("consumer.enable.auto.commit") == value


@pytest.mark.parametrize(
    ("line", "batch"),
    [("consumer.group-id=g", "500"), ("consumer.max-poll-records=7", "7"), ("listener.ack-mode=RECORD", "1")],
)
def test_a_listeners_batch_is_max_poll_records(line, batch):
    planned = plans.plans_for(spring(f"spring.kafka.{line}"))
    assert [plan.setup["app.batch"] for trial, plan in planned if trial.crashes_consumer] == [batch]


def test_micronauts_annotations_decide_what_its_file_leaves_out():
    text = "micronaut.application.name=a\nkafka.producers.default.acks=all\nkafka.producers.audit.retries=9"
    assert [read_config(text, pick=[each]).value("producer.acks") for each in ("producer", "producer-audit")] == [
        "all",
        None,
    ]


CHANNEL = "mp.messaging.outgoing.my-labels.connector=smallrye-kafka\n"


@pytest.mark.parametrize(
    ("files", "acks"),
    [
        ({"application.properties": CHANNEL + "kafka.acks=all"}, "all"),
        ({"application.properties": CHANNEL + "kafka.acks=all\nmp.messaging.connector.smallrye-kafka.acks=0"}, "0"),
        ({"application.properties": CHANNEL + "%prod.kafka.acks=0\nkafka.acks=all\n%dev,test.kafka.acks=1"}, "0"),
        ({"application.properties": CHANNEL + "%dev.mp.messaging.outgoing.my-labels.acks=all"}, "1"),
        ({"application.properties": CHANNEL + "mp.messaging.outgoing.my-labels.acks=${ACKS:all}"}, "all"),
        ({"application.properties": CHANNEL, ".env": "MP_MESSAGING_OUTGOING_MY_LABELS_ACKS=0"}, "0"),
        ({"application.properties": CHANNEL, ".env": "KAFKA_ACKS=0"}, "0"),
        ({"application.properties": CHANNEL, "application-prod.properties": "kafka.acks=0"}, "0"),
        ({"application.properties": CHANNEL, "application-dev.properties": "kafka.acks=0"}, "1"),
        ({"application.properties": 'mp.messaging.outgoing."a.b".acks=0'}, "0"),
        ({"application.yaml": '"%prod":\n  kafka: {acks: 0}\nmp.messaging.outgoing:\n  a: {topic: t}'}, "0"),
    ],
)
def test_where_a_quarkus_channel_gets_its_acks(files, acks):
    assert read_config(files).value("producer.acks") == acks


def test_quarkus_channels_that_differ_need_a_choice():
    others = "mp.messaging.outgoing.audit.acks=all\nmp.messaging.outgoing.jobs.connector=smallrye-amqp"
    assert "2 producers with different settings: my-labels and audit" in refusal(CHANNEL + others)
    assert read_config(CHANNEL + others, pick=["audit"]).value("producer.acks") == "all"
    assert warned(read_config(CHANNEL + "mp.messaging.outgoing.audit.topic=t"), "my-labels and audit have the same")


def test_quarkus_names_a_profile_that_production_may_use():
    text = CHANNEL + "kafka.acks=all\n%production.kafka.acks=0\n%dev.kafka.acks=1"
    assert warned(read_config(text), "differ under production.")
    assert read_config(text, profile="production").value("producer.acks") == "0"


@pytest.mark.parametrize("line", ["enabled=${PUBLISH:false}", "connector=liberty-kafka"])
def test_a_channel_that_may_run_is_not_passed_over(line):
    text = f"mp.messaging.incoming.a.topic=t\nmp.messaging.outgoing.b.acks=0\nmp.messaging.outgoing.b.{line}"
    assert read_config(text).value("producer.acks") == "0"


def test_a_quarkus_key_with_dashes_does_nothing():
    config = read_config(CHANNEL + "mp.messaging.outgoing.my-labels.enable-idempotence=true")
    assert warned(config, "enable-idempotence does nothing") and config.value("producer.enable.idempotence") == "false"


@pytest.mark.parametrize(
    ("text", "acks"),
    [
        ("quarkus.http.port=1\nkafka.bootstrap.servers=b", "1"),
        ("%prod.kafka.bootstrap.servers=b", "1"),
        ("mp.messaging.connector.smallrye-kafka.bootstrap.servers=b", "1"),
        ("mp.messaging.connector.smallrye-kafka.acks=all", "all"),
        ("mp.messaging.incoming.paid.topic=t\nkafka.compression.type=lz4\nkafka.linger.ms=9", "1"),
        ("mp.messaging.incoming.paid.topic=t\nmp.messaging.connector.smallrye-kafka.acks=0", "0"),
        ("quarkus.a=1\nmp.openapi.b=1\nkafka.bootstrap.servers=b\nkafka.producer.acks=${ACKS:all}", "all"),
    ],
)
def test_a_quarkus_channel_that_only_the_code_names(text, acks):
    assert read_config({"application.properties": text}).value("producer.acks") == acks


@pytest.mark.parametrize(
    ("lines", "loops"),
    [
        ("mp.messaging.incoming.a.failure-strategy=ignore", ["skip_failures"]),
        ("mp.messaging.connector.smallrye-kafka.failure-strategy=ignore", ["skip_failures"]),
        ("mp.messaging.incoming.a.failure-strategy=${STRATEGY}", ["skip_failures"]),
        ("mp.messaging.incoming.a.failure-strategy=our-own-bean", ["skip_failures"]),
        ("mp.messaging.incoming.a.failure-strategy=delayed-retry-topic", ["skip_failures"]),
        ("mp.messaging.incoming.a.failure-strategy=dead-letter-queue", ["dead_letter"]),
        ("mp.messaging.incoming.a.failure-strategy=fail", []),
    ],
)
def test_a_failure_strategy_is_tried(lines, loops):
    planned = plans.plans_for(read_config(lines))
    assert [plan.setup["app.consumer"] for trial, plan in planned if trial.name == "handler-fails"] == loops
