"""Scenario files that are valid in an unusual way, large, or wrong in a way that YAML's library does not expect."""

import json

import pytest

import kafka_lab as kl
from kafka_lab.errors import BadInput
from kafka_lab.runner.plan import make_plan
from kafka_lab.scenarios import files, library

STEPS = "steps:\n  - send: 7\n"
TAGS = ("bool", "int", "float", "str", "binary", "timestamp", "set", "omap", "pairs", "seq", "map", "merge")
ODD_VALUES = [
    *(f"!!{tag} {value}" for tag in TAGS for value in ("maybe", "''", "[[a]]", "{a: b}", "[{a: 1}, {a: 1}]")),
    *("0x_", "0b_", "-_", "._", ".nan", "2024-13-45", "=", "<<", "{? [[a]]}", "{<<: 1}", "!<%ff> a", '"\\UFFFFFFFF"'),
]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "mine.yaml").write_bytes(text.encode())
        return library.load(tmp_path / "mine.yaml")

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"%YAML 1.3\n---\n{STEPS}", "line 1: .*only the versions 1.1 and 1.2"),
        (f"{STEPS}  - say: !!bool maybe", "line 3: .*'maybe' is not true or false"),
        (f"{STEPS}  - send: 0x_", "line 3: .*'0x_' is not a whole number"),
        (f"{STEPS}  - say: 2024-13-45", "line 3: .*'2024-13-45' is not a date"),
        (f"{STEPS}  - send: 0x{'f' * 5000}", "line 3: .*at most 1,000 characters"),
        (f'{STEPS}  - say: "\\UFFFFFFFF"', "line 3: .*out of range"),
        (f"{STEPS}  - say: \x1b[2J", r"line 3: .*the character '\\x1b'"),
        (f'{STEPS}producer: {{"a\\e[2J\\nb": 1}}', r"line 3: producer.a\\x1b\[2J\\nb is not among the settings"),
        (f"{STEPS}  - wait: {'long' * 5000}", "line 3: There is no condition .* It can be answered"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_one_line_names_the_place_and_the_cause(load, text, message):
    with pytest.raises(BadInput, match=rf"mine\.yaml, {message}") as refusal:
        load(text)
    assert str(refusal.value).isprintable() and len(str(refusal.value)) < 1200


@pytest.mark.parametrize("place", ["steps: [kill: @]", "steps: @", "steps: [send: 1]\n? @\n: 1", "@"])
def test_no_odd_value_is_more_than_bad_input(load, place):
    for value in ODD_VALUES:
        with pytest.raises(BadInput, match=r"mine\.yaml"):
            load(place.replace("@", value))


def test_a_check_takes_an_odd_value_as_unknown_or_names_its_line(tmp_path):
    file = tmp_path / "application.yml"
    for value in ("!!bool maybe", "0x_", "!!omap [a]", '"\\UFFFFFFFF"', "\x1b"):
        file.write_text(f"spring.kafka.producer:\n  acks: {value}\n")
        try:
            assert kl.check(file, dry_run=True).settings["producer.acks"] in (None, "all")
        except BadInput as refusal:
            assert "application.yml, line 2" in str(refusal)
    file.write_text("%YAML 1.3\n---\nspring.kafka.producer.acks: 1\n")
    with pytest.raises(BadInput, match=r"line 1: .*only the versions 1\.1 and 1\.2"):
        kl.check(file, dry_run=True)


@pytest.mark.parametrize(
    "text",
    [
        f"#{'x' * 990_000}\n{STEPS}",
        f"{STEPS}theme: | #{'x' * 990_000}\n",
        "#\n" * 490_000 + STEPS,
        "\n" * 990_000 + STEPS,
        f"%YAML 1.1\n---\n{STEPS}",
        f"{STEPS}theme: &a ''\nhappens: &a ''\n",
        "steps:\n\n\t\n\t# Seven\n  - send: 7\n",
    ],
    ids=["long-comment", "long-comment-after-bar", "many-comments", "empty-lines", "1.1", "anchor-twice", "tabs"],
)
def test_what_means_nothing_changes_nothing(load, text):
    assert load(text) == load(STEPS)


def test_json_with_an_emoji_and_whole_numbers_with_a_point(load):
    claim = {"says": "Safe 🙂", "expect": {"lost": 0.0}}
    scenario = load(json.dumps({"steps": [{"send": {"count": 2, "keys": ["🙂"]}}], "claims": [claim]}))
    assert scenario.steps[0].keys == ("🙂",) and scenario.claims[0].says == "Safe 🙂"
    assert str(scenario.claims[0].expect["lost"]) == "0"


def test_a_key_that_looks_like_a_number_stays_as_it_was_written(load):
    send = load("steps: [send: {count: &n 10, keys: [007, 7, 1.10, 1e3, *n]}]").steps[0]
    assert (send.count, send.keys) == (10, ("007", "7", "1.10", "1e3", "10"))


def test_keys_count_towards_the_size_of_a_run(load):
    """Two thirds of the messages get 1,500 bytes of key, in 750 characters."""
    keys = f"[{'é' * 750}, '', {'é' * 750}]"
    assert load(f"steps: [send: {{count: 199999, keys: {keys}}}]").steps[0].count == 199_999
    with pytest.raises(BadInput, match=r"line 1: .*201 MB of keys and values.*at most 200 MB"):
        load(f"steps: [send: {{count: 199999, keys: {keys}}}, send: {{count: 1, keys: {keys}}}]")


def many_claims(each, last):
    claims = "".join(f"  - {{says: c, expect: {{lost: 0}}, with: {{{each.format(n)}}}}}\n" for n in range(999))
    return "steps:\n" + "  - send: 1\n" * 1000 + f"claims:\n{claims}  - {{says: c, expect: {{lost: 0}}, with: {last}}}"


def test_a_thousand_claims_alike_go_through_their_thousand_steps_once(load, monkeypatch):
    validated, validate = [], files.validate_steps
    monkeypatch.setattr(files, "validate_steps", lambda steps, setup: validated.append(validate(steps, setup)))
    with pytest.raises(BadInput, match=r"line 2002: .*Step 401 .*at most 200 MB"):
        load(many_claims("", "{app.message.bytes: 500000}"))
    assert len(validated) == 4, "once for the scenario and once for the claims, on each client"


def test_a_thousand_different_claims_load_and_a_mistake_in_the_last_still_starts_no_run(load):
    scenario = load(many_claims("producer.linger.ms: {}", "{app.message.bytes: 500000}"))
    assert len(scenario.claims) == len(scenario.steps) == 1000
    with pytest.raises(BadInput, match="at most 200 MB"):
        make_plan(scenario, claim=scenario.claims[-1])
