"""Scenario files that are generated, valid in an unusual way, large, or wrong as YAML's library does not expect."""

import json
import re
from math import inf
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import kafka_lab as kl
from kafka_lab.errors import BadInput
from kafka_lab.runner.plan import make_plan
from kafka_lab.scenarios import files, library

STEPS = "steps:\n  - send: 7\n"
TEXTS, MAPPINGS, LISTS = ("maybe", "''"), ("{a: b}",), ("[[a]]", "[{a: 1}, {a: 1}]")


def tagged(tags, values):
    return [f"!!{tag} {value}" for tag in tags.split() for value in values]


UNREADABLE = {
    "is not true or false": tagged("bool", TEXTS),
    "is not a whole number": [*tagged("int", TEXTS), "0x_", "0b_", "-_"],
    "is not a number": [*tagged("float", TEXTS), "._"],
    "is not a date": ["2024-13-45"],
    "failed to construct timestamp": tagged("timestamp", TEXTS + MAPPINGS + LISTS),
    "failed to decode base64": ["!!binary maybe"],
    "expected a scalar node": tagged("bool int float binary", MAPPINGS + LISTS),
    "expected a sequence": [*tagged("pairs seq", TEXTS + MAPPINGS), "!!omap {a: b}"],
    "expected a mapping": [*tagged("set map", LISTS), *tagged("map", TEXTS), *tagged("omap pairs", LISTS[:1])],
    "cannot be read as !!set": tagged("set", TEXTS),
    "cannot be read as !!omap": tagged("omap", TEXTS + LISTS[1:]),
    "cannot be read as !!map": ["{? [[a]]}"],
    "list of mappings for merging": ["{<<: 1}"],
    "can't decode byte 0xff": ["!<%ff> a"],
    "out of range": ['"\\UFFFFFFFF"'],
}
"""By the cause that a refusal has to give."""
READABLE = [
    *tagged("str merge", TEXTS + MAPPINGS + LISTS),
    *tagged("set map", MAPPINGS),
    *tagged("seq", LISTS),
    *("!!pairs [{a: 1}, {a: 1}]", "!!binary ''", ".nan", "=", "<<"),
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


@pytest.mark.parametrize("place", [f"{STEPS}  - kill: @", "theme: a\n\nsteps: @", f"{STEPS}? @\n: 1"])
def test_a_value_that_yaml_cannot_read_is_refused_with_its_line_and_cause(load, place):
    for cause, values in UNREADABLE.items():
        for value in values:
            with pytest.raises(BadInput, match=rf"mine\.yaml, line 3: not valid YAML: .*{cause}"):
                load(place.replace("@", value))


def test_a_file_that_is_one_unreadable_value_is_refused_as_that(load):
    """A collection that cannot be built has no line when it is the whole file."""
    for cause, values in UNREADABLE.items():
        message = "not valid YAML" if cause.startswith("cannot be read as") else f"line 1: not valid YAML: .*{cause}"
        for value in values:
            with pytest.raises(BadInput, match=message):
                load(value)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (f"{STEPS}  - kill: @", ", line 3: (kill cannot be |There is no .* It can be leader)"),
        ("theme: a\n\nsteps: @", ", line (3: (steps needs |a is not a valid key here)|1: A scenario needs steps)"),
        (f"{STEPS}? @\n: 1", "(, line [34])?: (.* is not a valid key here|not valid YAML: .*(key|for merging))"),
        ("@", ", line 1: (a scenario is a mapping|a is not a valid key here)"),
    ],
    ids=["target", "steps", "key", "whole"],
)
def test_a_value_that_means_nothing_in_its_place_is_refused_as_that(load, place, message):
    for value in READABLE:
        with pytest.raises(BadInput, match=rf"mine\.yaml{message}"):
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
    assert [step.key for step in load("steps: [tombstone: 007, tombstone: 1.10]").steps] == ["007", "1.10"]


def test_keys_count_towards_the_size_of_a_run(load):
    """Two thirds of the messages get 1,500 bytes of key, in 750 characters."""
    keys = f"[{'é' * 750}, '', {'é' * 750}]"
    assert load(f"steps: [send: {{count: 199999, keys: {keys}}}]").steps[0].count == 199_999
    with pytest.raises(BadInput, match=r"line 1: .*201 MB of keys and values.*at most 200 MB"):
        load(f"steps: [send: {{count: 199999, keys: {keys}}}, send: {{count: 1, keys: {keys}}}]")


def many_claims(each, last):
    claims = "".join(f"  - {{says: c, expect: {{lost: 0}}, with: {{{each.format(n)}}}}}\n" for n in range(999))
    return "steps:\n" + "  - send: 1\n" * 1000 + f"claims:\n{claims}  - {{says: c, expect: {{lost: 0}}, with: {last}}}"


@pytest.mark.full
def test_a_thousand_claims_alike_go_through_their_thousand_steps_once(load, monkeypatch):
    validated, validate = [], files.validate_steps
    monkeypatch.setattr(files, "validate_steps", lambda steps, setup: validated.append(validate(steps, setup)))
    with pytest.raises(BadInput, match=r"line 2002: .*Step 401 .*at most 200 MB"):
        load(many_claims("", "{app.message.bytes: 500000}"))
    assert len(validated) == 4, "once for the scenario and once for the claims, on each client"


@pytest.mark.full
def test_a_thousand_different_claims_load_and_a_mistake_in_the_last_still_starts_no_run(load):
    scenario = load(many_claims("producer.linger.ms: {}", "{app.message.bytes: 500000}"))
    assert len(scenario.claims) == len(scenario.steps) == 1000
    with pytest.raises(BadInput, match="at most 200 MB"):
        make_plan(scenario, claim=scenario.claims[-1])


class Entry(NamedTuple):
    """A setting, a step or a claim: its lines, and what they mean or, for a mistake, the cause to be named."""

    text: str
    meaning: object


HERE = "\0"
"""Marks the line of a mistake."""
SETTINGS = {
    "producer": {
        "acks": {"acks: all": "all", "acks: -1": "all", "ACKS: '1'": "1", "request.required.acks: 0": "0"},
        "linger.ms": {"linger.ms: 5": "5", "linger_ms: 1_000": "1000", "linger.ms: 20.0": "20"},
        "compression.type": {"compression.type: LZ4": "lz4", "compression.type: off": "none"},
    },
    "consumer": {
        "enable.auto.commit": {"enable.auto.commit: no": "false", "enable.auto.commit: True": "true"},
        "auto.offset.reset": {"auto.offset.reset: smallest": "earliest", "auto.offset.reset: latest": "latest"},
    },
    "topic": {
        "partitions": {"partitions: 3": "3", 'num.partitions: "12"': "12"},
        "min.insync.replicas": {"min.insync.replicas: 2": "2", "min.isr: 1": "1"},
    },
}
MISTAKES = {
    "producer": {
        "retries: -1": "producer.retries cannot be '-1'",
        "retires: 3": "Did you mean producer.retries?",
        "batch.size:": "producer.batch.size needs one value",
        "isolation.level: read_committed": "not a producer setting but a consumer setting",
        f"retries: 1\n{HERE}retries: 2": 'duplicate key "retries"',
    },
    "consumer": {"isolation.level: read_comitted": "Did you mean read_committed?"},
    "topic": {"replication.factor: 4": "it takes a whole number from 1 to 3"},
    "steps": {
        "- sned: 5": "Did you mean send?",
        "- send: 0": "cannot be '0': it should be greater than or equal to 1",
        f"- send:\n    count: 5\n{HERE}    rat: 5": "rat is not a valid key here. Did you mean rate?",
        f"- send:\n    count: 5\n{HERE}    rate: fast": "rate cannot be 'fast'",
        "- send:\n    rate: 5": "count is missing",
        "- send:\n    count: 5\n    worker: consumer": "(send): only a producer can be given messages to send",
        "- send: 1\n  kill: leader": "A step has one action, and this has send and kill",
        "- kill:": "A step needs an action",
        f"- kill:\n    - leader\n{HERE}    - 4": "There is no 'broker-4' here",
        "- freeze: stage": "(freeze): there is no stage",
        "- tear: consumer": "There is no 'consumer' here",
        "- hold: replicaton": "Did you mean replication?",
        f"- wait:\n    - stored\n{HERE}    - caught_up": "Did you mean caught-up?",
        "- wait: {processed: -1}": "The condition processed takes a whole number",
        "- wait: {stored: 1}": "The condition stored takes no value",
        "- wait: {event: evict}": "Did you mean evicted?",
        "- wait: pushed": "pushed is for a scenario with `broker: rabbitmq`",
        "- set: {app.order: global}": "app.order cannot change during a run",
        "- heal: everything": "There is no thing to heal 'everything'",
        "- say: !!int many": "'many' is not a whole number",
    },
    "claims": {
        "- says: Nothing.": "This claim expects nothing",
        "- expect: {lost: 0}": "says is missing",
        f"- says: A.\n  expect:\n    lost: 0\n{HERE}    duplicate: 0": "Did you mean duplicated?",
        f"- says: A.\n{HERE}  expect: {{lost: 9..1}}": "lost cannot be '9..1'",
        f"- says: A.\n{HERE}  never: crash": "Did you mean crashed?",
        f"- says: A.\n  never: crashed\n  steps:\n    - send: 1\n{HERE}    - kil: 1": "Did you mean kill?",
        "- says: A.\n  never: crashed\n  replace: {absent: []}": "No step has the label 'absent'",
    },
    "": {"questoin: Why?": "Did you mean question?", "broker: kafak": "Did you mean kafka?", "format: 2": "Upgrade"},
}
TARGETS = {"leader": "leader", "2": "broker-2", "broker-3": "broker-3", "consumer-2": "consumer-2"}
CONDITIONS = {"stored": "stored", "new-leader": "new-leader", "{isr: 2}": "isr: 2", "{event: fenced}": "fenced"}
numbers = st.integers(1, 9999)


@st.composite
def step_with_options(draw, action, short, values, **options):
    """In the short form, on one line, or with a line for each option."""
    chosen = {short: draw(values)} | draw(st.fixed_dictionaries({}, optional=options))
    pairs = draw(st.permutations([f"{name}: {value}" for name, value in chosen.items()]))
    forms = [f" {{{', '.join(pairs)}}}", "".join(f"\n    {pair}" for pair in pairs)]
    if len(pairs) == 1:
        forms.append(f" {chosen[short]}")
    return Entry(f"- {action}:{draw(st.sampled_from(forms))}", {"action": action, **chosen})


@st.composite
def step_with_a_list(draw, action, field, spellings):
    items = draw(st.lists(st.sampled_from(list(spellings)), min_size=1, max_size=3))
    forms = [f" [{', '.join(items)}]", "".join(f"\n    - {item}" for item in items)]
    if len(items) == 1:
        forms.append(f" {items[0]}")
    meaning = {"action": action, field: [spellings[item] for item in items]}
    return Entry(f"- {action}:{draw(st.sampled_from(forms))}", meaning)


@st.composite
def claim(draw):
    figure, low, more = draw(st.sampled_from(["lost", "lost.broker", "peak_lag"])), draw(numbers), draw(numbers)
    spans = {low: (low, low), f"{low}..{low + more}": (low, low + more), f"..{low}": (0, low), f"{low}..": (low, inf)}
    span = draw(st.sampled_from(list(spans)))
    says = f"Number {more}."
    return Entry(f"- says: {says}\n  expect:\n    {figure}: {span}", (says, {figure: spans[span]}))


links, handlers = st.sampled_from(["produce", "acks", "fetch"]), st.sampled_from(["consumer", "consumer-3"])
any_step = st.one_of(
    step_with_options("send", "count", numbers, rate=numbers, worker=st.just("producer-2"), cancelled=st.booleans()),
    st.sampled_from(["hold", "delay", "drop", "cut"]).flatmap(
        lambda action: step_with_options(action, "link", links, times=numbers, ms=numbers)
    ),
    step_with_options("stall", "at", numbers, worker=handlers, point=st.just("after-effect")),
    step_with_options("slow", "ms", numbers, worker=handlers),
    st.sampled_from(["kill", "stop", "freeze", "isolate", "start", "restart"]).flatmap(
        lambda action: step_with_a_list(action, "target", TARGETS)
    ),
    step_with_a_list("wait", "conditions", CONDITIONS),
    st.sampled_from(
        [
            Entry("- heal: links", {"action": "heal", "what": "links"}),
            Entry("- label: crash\n  lose-disk: 1", {"action": "lose-disk", "label": "crash", "target": ["broker-1"]}),
            Entry("- set: {producer.retries: 3}", {"action": "set", "settings": {"producer.retries": "3"}}),
            Entry("- say: 'Café: #1'", {"action": "say", "text": "Café: #1"}),
        ]
    ),
)


@st.composite
def valid_sections(draw):
    sections = {
        "steps": draw(st.lists(any_step, min_size=1, max_size=5)),
        "claims": draw(st.lists(claim(), max_size=2)),
    }
    for section, known in SETTINGS.items():
        sections[section] = []
        for name in draw(st.lists(st.sampled_from(list(known)), unique=True)):
            text, value = draw(st.sampled_from(list(known[name].items())))
            sections[section].append(Entry(text, (f"{section}.{name}", value)))
    return sections | {"": [Entry("question: Why not?", None)]}


def as_file(sections, dice):
    """With the sections in any order, and any indentation, line ending, empty lines and comments."""
    lines = []
    for name in filter(sections.get, dice.sample(list(sections), len(sections))):
        indent = " " * dice.choice([1, 2, 4]) if name else ""
        lines += [f"{name}:"] if name else []
        for line in "\n".join(entry.text for entry in sections[name]).split("\n"):
            lines += dice.choice([[], [], [""], ["# send: 1", ""]])
            lines.append(indent + line + dice.choice(["", "", "  ", " # kill: 1"]))
    return dice.choice(["\n", "\r\n"]).join(lines)


def as_written(value):
    return [str(each) for each in value] if isinstance(value, tuple) else value


generated = settings(derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck])


@settings(generated, max_examples=60)
@given(sections=valid_sections(), dice=st.randoms(use_true_random=True))
def test_a_generated_file_loads_with_the_meaning_that_it_was_given(load, sections, dice):
    scenario = load(as_file(sections, dice))
    assert scenario.question == "Why not?"
    assert scenario.settings == dict(entry.meaning for name in SETTINGS for entry in sections[name])
    for step, entry in zip(scenario.steps, sections["steps"], strict=True):
        fields = {"action", *step.model_fields_set, *(["label"] if step.label else [])}
        assert {name: as_written(getattr(step, name)) for name in fields} == entry.meaning
    expected = [{name: (span.low, span.high) for name, span in each.expect.items()} for each in scenario.claims]
    says = [each.says for each in scenario.claims]
    assert list(zip(says, expected, strict=True)) == [entry.meaning for entry in sections["claims"]]


@pytest.mark.parametrize(
    ("section", "mistake", "cause"),
    [(section, *each) for section, mistakes in MISTAKES.items() for each in mistakes.items()],
    ids=lambda text: ascii(text[-24:]),
)
@settings(generated, max_examples=4)
@given(sections=valid_sections(), dice=st.randoms(use_true_random=True))
def test_one_mistake_in_a_generated_file_is_refused_with_its_line_and_cause(
    load, section, mistake, cause, sections, dice
):
    entries = list(sections[section])
    entries.insert(dice.randint(0, len(entries)), Entry(mistake if HERE in mistake else HERE + mistake, cause))
    text = as_file(sections | {section: entries}, dice)
    line = text.count("\n", 0, text.index(HERE)) + 1
    with pytest.raises(BadInput, match=rf"mine\.yaml, line {line}: .*{re.escape(cause)}"):
        load(text.replace(HERE, ""))
