"""The first service file that a result prints."""

import re

import pytest
from checked import CASES, read_config

from kafka_lab.config_check.result import Check
from kafka_lab.services.files import read_service

WITH_CLIENTS = {
    name: case for name, case in CASES.items() if "client" in case.expected and "error" not in case.expected
}


def loaded(result, folder):
    """With the one line changed that names a program of the team's."""
    (path := folder / "service.yaml").write_text(re.sub(r"^run: \[[^]]*]", "run: [sh]", result.service_file))
    return read_service(path)


@pytest.mark.parametrize("case", WITH_CLIENTS.values(), ids=WITH_CLIENTS)
def test_it_is_a_valid_service_file_that_points_the_service_at_the_lab(case, tmp_path):
    result = Check(read_config(case.files, **case.options))
    assert "${bootstrap_servers}" in loaded(result, tmp_path).env.values()
    assert "kafka-lab try" in repr(result) and "kafka-lab try" in result._repr_html_()


def test_it_has_the_topics_and_overrides_every_address(tmp_path):
    text = """
        spring.kafka.consumer.bootstrap-servers=real:9093
        spring.kafka.security.protocol=SASL_SSL
        spring.cloud.stream.kafka.binder.brokers=real:9093
        spring.cloud.stream.kafka.binder.replication-factor=2
        spring.cloud.stream.bindings.pay-in-0.destination=payments.requested
        spring.cloud.stream.bindings.pay-out-0.destination=payments.charged
    """
    service = loaded(Check(read_config(text, pick=["payments.charged"])), tmp_path)
    assert (service.input.topic, service.effects["sent"].topic) == ("payments.requested", "payments.charged")
    assert service.env == {
        "SPRING_KAFKA_CONSUMER_BOOTSTRAP_SERVERS": "${bootstrap_servers}",
        "SPRING_KAFKA_SECURITY_PROTOCOL": "PLAINTEXT",
        "SPRING_CLOUD_STREAM_KAFKA_BINDER_BROKERS": "${bootstrap_servers}",
    }
    assert list(service.topics) == ["payments.charged"]


def test_an_address_that_it_cannot_override_is_pointed_out():
    result = Check(read_config("mp.messaging.incoming.paid.bootstrap.servers=real:9093"))
    assert "overrides the address at the pasted text, line 1" in result.service_file


def test_a_topic_alone_has_none():
    assert Check(read_config(CASES["strimzi-topic"].files)).service_file is None
