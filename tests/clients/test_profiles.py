"""Each of Kafka's profiles against the real client's constructor, and `run` and `check` against the same."""

import json
import re
import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from confluent_kafka import KafkaException, Producer

import kafka_lab as kl
from kafka_lab.clients.profiles.kafka import ASSIGNORS
from kafka_lab.clients.profiles.profile import ClientConfig
from kafka_lab.clients.registry import KAFKA_CLIENTS, PROFILES
from kafka_lab.config_check.vocabulary import ALIASES, READ_KEYS, keys_of
from kafka_lab.scenarios.setup import resolve

every_client = pytest.mark.parametrize("client", KAFKA_CLIENTS)

GRIDS = [
    (
        "producer",
        {
            "acks": ["0", "1", "all"],
            "retries": ["0", "1"],
            "enable.idempotence": ["true", "false"],
            "max.in.flight.requests.per.connection": ["5", "6"],
            "transactional.id": ["t"],
        },
    ),
    (
        "producer",
        {
            "delivery.timeout.ms": ["3", "200", "201", "1199", "1200", "60000", "60001"],
            "linger.ms": ["200", "400000"],
            "request.timeout.ms": ["1000"],
            "transactional.id": ["t"],
            "transaction.timeout.ms": ["1200"],
        },
    ),
    (
        "producer",
        {
            "socket.timeout.ms": ["1300", "1301", "60100", "60101"],
            "transactional.id": ["t"],
            "transaction.timeout.ms": ["1000", "1200"],
        },
    ),
    (
        "consumer",
        {
            "group.protocol": ["classic", "consumer"],
            "session.timeout.ms": ["3000", "6000"],
            "heartbeat.interval.ms": ["5999", "6000"],
            "max.poll.interval.ms": ["5999", "6000"],
            "partition.assignment.strategy": ["range"],
        },
    ),
]
"""Settings that bear on each other, with values on both sides of each limit. Each is also left out."""
POINTS = [
    (role, {name: value for name, value in zip(grid, values, strict=True) if value is not None})
    for role, grid in GRIDS
    for values in product(*([None, *each] for each in grid.values()))
]
NUMERIC = re.compile(r"(\.ms|retries|flight|acks|connection|messages|records|\.size)$")


def defaults_of(client, role):
    profile = PROFILES[client]
    defaults = {**profile.defaults, ASSIGNORS: profile.default_assignors}
    return {key.partition(".")[2]: value for key, value in defaults.items() if key.startswith(role)}


def as_written(client, role, settings):
    written = {"group.id": "g", **settings} if role == "consumer" else dict(settings)
    if client == "java" and "partition.assignment.strategy" in written:
        written["partition.assignment.strategy"] = "org.apache.kafka.clients.consumer.RangeAssignor"
    return {name: value for name, value in written.items() if value}


def in_the_labs_words(name, value):
    if name == "partition.assignment.strategy" and "Assignor" in value:
        return ",".join(re.findall(r"(\w+)Assignor", value)).replace("eS", "e-s").lower()
    synonyms = {
        "acks": {"-1": "all"},
        "auto.offset.reset": {"largest": "latest"},
        "compression.type": {"inherit": "none"},
    }
    return synonyms.get(name, {}).get(value, value.lower())


def construct(client, points):
    """For each point the client's values, or the text of its refusal."""
    requests = [(role, as_written(client, role, each), list(defaults_of(client, role))) for role, each in points]
    command = [sys.executable, Path(__file__).with_name("constructors.py"), client]
    done = subprocess.run(command, input=json.dumps(requests), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return [
        each if isinstance(each, str) else {name: in_the_labs_words(name, value) for name, value in each.items()}
        for each in json.loads(done.stdout)
    ]


@cache
def real(client):
    """Each point with the client's answer, all from one process."""
    groups = {"grid": [each for each in POINTS if each[1].keys() <= defaults_of(client, each[0]).keys()]}
    names = [(role, name) for role in ("producer", "consumer") for name in keys_of(client, role)]
    names += [("producer", name) for name in (*ALIASES, "topic.acks", "topic.message.timeout.ms", "topic.linger.ms")]
    groups["names"] = [(role, {name: value}) for role, name in names if NUMERIC.search(name) for value in ("1", "7000")]
    groups["names"].append(("producer", {"compression.codec": "gzip"}))
    if client == "java":
        commits = ({}, {"enable.auto.commit": "true"}, {"enable.auto.commit": "false"})
        groups["no group"] = [("consumer", {"group.id": "", **each}) for each in commits]
    answers = iter(construct(client, [point for points in groups.values() for point in points]))
    return {name: [(*point, next(answers)) for point in points] for name, points in groups.items()}


def by_profile(client, role, settings):
    given = {f"{role}.{name}": value for name, value in settings.items()}
    config = ClientConfig({f"{role}.{name}": value for name, value in defaults_of(client, role).items()} | given, given)
    PROFILES[client].add_implications(config)
    for conflict in PROFILES[client].conflicts(config):
        return conflict.why
    return {name: config[f"{role}.{name}"] for name in defaults_of(client, role)}


def by_check(client, role, settings):
    text = "".join(f"{name}={value}\n" for name, value in as_written(client, role, settings).items())
    # With only an address and a group, the check leaves the rest to the code. So one key has its default written out.
    text = f"{'retry.backoff.ms=100' if role == 'producer' else 'auto.commit.interval.ms=5000'}\n{text}"
    try:
        result = kl.check(text=f"[{role}]\nbootstrap.servers=b\n{text}", client=client, dry_run=True)
    except kl.BadInput as error:
        assert "would not start" in str(error)
        return str(error)
    not_read = {name: value for name, value in defaults_of(client, role).items() if name not in READ_KEYS}
    assert not not_read.keys() & settings.keys()
    return not_read | {name: each["value"] for name, each in result.to_dict()[role].items()}


def differences(ours, theirs):
    """Each is the values, or the text of a refusal."""
    if isinstance(ours, str) or isinstance(theirs, str):
        return [] if type(ours) is type(theirs) else [each for each in (ours, theirs) if isinstance(each, str)]
    return [(name, ours.get(name), value) for name, value in theirs.items() if ours.get(name) != value]


@pytest.mark.full
@every_client
@pytest.mark.parametrize("predict", [by_profile, by_check])
def test_refusals_defaults_and_implied_values_are_the_real_ones(client, predict):
    assert {type(answer) for *_, answer in real(client)["grid"]} == {str, dict}
    wrong = [(each, differences(predict(client, role, each), answer)) for role, each, answer in real(client)["grid"]]
    assert [each for each in wrong if each[1]] == []


@pytest.mark.full
@every_client
def test_a_run_is_refused_and_set_up_as_the_real_client_has_it(client):
    wrong = []
    for role, settings, answer in real(client)["grid"]:
        timed = {"session.timeout.ms", "heartbeat.interval.ms"} <= settings.keys()
        if role == "consumer" and not timed and settings.get("group.protocol") != "consumer":
            continue  # The lab fills those two in, so the client would be handed another point.
        try:
            setup = resolve({f"{role}.{name}": value for name, value in settings.items()}, client)
        except kl.BadInput as error:
            if "would not start" in str(error):
                wrong += [(settings, each) for each in differences(str(error), answer)]
            else:  # The lab's own rule, for a pair that librdkafka takes.
                assert int(settings["heartbeat.interval.ms"]) >= int(settings["session.timeout.ms"]), error
                assert isinstance(answer, dict), settings
            continue
        ours = {name: setup[f"{role}.{name}"] for name in defaults_of(client, role)}
        if isinstance(answer, dict):
            answer = {name: value.split(",")[0] for name, value in answer.items() if f"{role}.{name}" not in setup.lab}
        wrong += [(settings, each) for each in differences(ours, answer)]
    assert wrong == []


@every_client
def test_aliases_are_the_real_ones_and_none_is_missing(client):
    """A name is an alias if its value turns up under another one."""
    found = {
        (name, other)
        for role, settings, answer in real(client)["names"]
        for name, value in settings.items()
        for other, default in defaults_of(client, role).items()
        if isinstance(answer, dict) and other != name and answer[other] == value != default
    }
    profile = PROFILES[client]
    names = {name for _, settings, _ in real(client)["names"] for name in settings}
    assert found == {(name, profile.canonical_name(name)) for name in names if profile.canonical_name(name) != name}


def test_a_java_consumer_without_a_group():
    answers = real("java")["no group"]
    assert [type(answer) for *_, answer in answers] == [dict, str, dict]
    assert [differences(by_profile("java", role, each), answer) for role, each, answer in answers] == [[], [], []]


def test_librdkafka_may_leave_a_refusal_to_the_first_message():
    settings = {"linger.ms": "400000"}
    assert by_profile("librdkafka", "producer", settings) == "It must be greater than linger.ms."
    producer = Producer({"log_level": 0, **settings})
    with pytest.raises(KafkaException, match="INVALID_ARG"):
        producer.produce("t", b"")
