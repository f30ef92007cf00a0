"""The frames that the proxy writes itself, as the clients' own libraries read them."""

import pytest
from kafka.protocol.metadata import ApiVersionsRequest, ApiVersionsResponse
from pika import data, spec
from pika.frame import Method, decode_frame

from kafka_lab.proxy import amqp_access, kafka_access


def amqplain(password):
    data.encode_table(pieces := [], {"LOGIN": "guest", "PASSWORD": password})
    return b"".join(pieces)[4:]


def sign_in(mechanism, response):
    return Method(0, spec.Connection.StartOk({"connection_name": "Zoë"}, mechanism, response)).marshal()


@pytest.mark.parametrize(
    "frame",
    [
        sign_in("PLAIN", "\0guest\0guest"),
        sign_in("PLAIN", "guest\0guest\0guest"),
        sign_in("AMQPLAIN", amqplain("guest")),
        sign_in("ANONYMOUS", ""),
    ],
)
def test_each_way_to_sign_in_as_guest_gets_the_password(frame):
    assert amqp_access.with_password(frame, "secret") == sign_in("PLAIN", "\0guest\0secret")


@pytest.mark.parametrize(
    "frame",
    [
        b"AMQP\0\0\x09\x01",
        sign_in("PLAIN", "\0guest\0wrong"),
        sign_in("PLAIN", "\0admin\0guest"),
        sign_in("AMQPLAIN", amqplain("wrong")),
    ],
)
def test_any_other_frame_stays_as_it_is(frame):
    assert amqp_access.with_password(frame, "secret") == frame


def test_an_amqp_refusal_names_the_cause():
    size, _ = decode_frame(refusal := amqp_access.refusal(b"AMQP\0\0\x09\x01"))
    close = decode_frame(refusal[size:])[1].method
    assert close.reply_code == 403 and "another user" in close.reply_text


@pytest.mark.parametrize("version", range(5))
def test_kafka_python_can_read_a_refusal(version):
    request = ApiVersionsRequest(version=version, client_software_name="kafka-python", client_software_version="1")
    request.with_header(correlation_id=5, client_id="test")
    refusal = kafka_access.refusal(request.encode(header=True, framed=True))
    answer = ApiVersionsResponse.decode(refusal, version=version, header=True, framed=True)
    assert (answer.error_code, answer.api_keys) == (31, [])


@pytest.mark.parametrize("data", [b"\0", b"GET / HTTP/1.1\r\n\r\n"])
def test_what_is_not_kafka_s_protocol_gets_no_answer(data):
    assert kafka_access.refusal(data) == b""
