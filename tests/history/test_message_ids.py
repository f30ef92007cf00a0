"""Finding a message's id in a value that an app has wrapped."""

import base64
import json

import pytest

from kafka_lab.history.message_ids import END_MARKER, ID_HEADER, id_of, key_text, value_of

ROW = {"id": 17}
TEXT = json.dumps(ROW)
ENCODED = base64.b64encode(TEXT.encode()).decode()


@pytest.mark.parametrize(
    "value",
    [
        value_of(17),
        value_of(17, 500),
        json.dumps({"amount": 3, "id": 17}, indent=2),
        json.dumps({"op": "insert", "row": ROW}),
        json.dumps({"payload": {"before": None, "after": ROW}}),
        json.dumps({"payload": {"before": ROW, "after": ROW}}),
        json.dumps({"body": TEXT}),
        json.dumps({"body": json.dumps({"inner": TEXT})}),
        json.dumps(TEXT),
        json.dumps([ROW]),
        json.dumps({"id": "5f0c", "data": ROW}),
        json.dumps({"specversion": "1.0", "id": 4, "data": ROW}),
        json.dumps({"specversion": "1.0", "id": "4", "data_base64": ENCODED}),
        ENCODED,
        b"\x00\x00\x00\x00\x07" + TEXT.encode(),
        f"order {TEXT} of {{today}}",
        str(TEXT.encode()),
    ],
)
def test_an_id_is_found_inside_an_envelope(value):
    assert id_of(value) == 17


@pytest.mark.parametrize(
    "value",
    [None, b"", b"17", b"\xff\xfe", END_MARKER, '{"id": "17"}', '{"id": true}', '{"id": 1.5}', '{"order": 17}'],
)
def test_a_value_without_an_id(value):
    assert id_of(value) is None


def test_json_that_is_nested_too_deeply_has_no_id():
    assert id_of('{"a":' * 100_000 + TEXT + "}" * 100_000) is None


@pytest.mark.parametrize(
    "value", [json.dumps([ROW, {"id": 4}]), f'{TEXT}\n{{"id": 4}}', json.dumps({"id": 4, "data": ROW})]
)
def test_among_several_ids_only_the_header_chooses(value):
    assert id_of(value) is None
    assert id_of(value, [(ID_HEADER, b"17")]) == id_of(value, {ID_HEADER: "17"}) == 17
    assert id_of(value, [(ID_HEADER, b"5")]) is None


def test_a_header_that_was_copied_from_another_record_does_not_override_the_value():
    assert id_of(TEXT, [(ID_HEADER, b"4")]) == 17


def test_keys_stay_distinct_and_short():
    keys = [None, "ben", b"\xff", b"\xfe", "x" * 5000 + "a", "x" * 5000 + "b"]
    assert len(set(map(key_text, keys))) == len(keys) and max(len(key_text(key)) for key in keys) < 100
    assert key_text("ben") == key_text(b"ben") == "ben"
