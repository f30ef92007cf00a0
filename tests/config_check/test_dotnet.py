"""appsettings.json, as .NET reads it."""

import pytest
from checked import read_config, refusal, values, warned

from kafka_lab.config_check import fixes
from kafka_lab.config_check.trials import TRIALS


def settings(body):
    return f'{{\n  "Kafka": {{\n    "BootstrapServers": "b:9092",\n    {body}\n  }}\n}}\n'


@pytest.mark.parametrize(
    ("body", "key", "value"),
    [
        ('"Acks": "Leader"', "producer.acks", "1"),
        ('"Acks": "none",', "producer.acks", "0"),
        ('"Acks": -1', "producer.acks", "all"),
        ('/* "Acks": "All",\n */ "Acks": "Leader" // it\'s "fast"', "producer.acks", "1"),
        ('"Url": "https://x/*", "Acks": "Leader", "Path": "*/"', "producer.acks", "1"),
        ('"Acks": "All", "MessageSendMaxRetries": 3', "producer.retries", "3"),
        ('"AutoOffsetReset": "Earliest"', "consumer.auto.offset.reset", "earliest"),
        ('"AutoOffsetReset": 0', "consumer.auto.offset.reset", "latest"),
        ('"AutoOffsetReset": 1', "consumer.auto.offset.reset", "earliest"),
        ('"IsolationLevel": "ReadUncommitted"', "consumer.isolation.level", "read_uncommitted"),
        ('"EnableAutoCommit": "False"', "consumer.enable.auto.commit", "false"),
        ('"Producer": {"acks": "1", "linger.ms": 9}', "producer.linger.ms", "9"),
    ],
)
def test_comments_and_enums(body, key, value):
    config = read_config({"appsettings.json": "// Shop\n" + settings(body)})
    assert (config.client, config.value(key)) == ("librdkafka", value)


def test_a_name_that_is_no_member_is_refused_at_its_line():
    assert refusal({"appsettings.json": settings('"Acks": "Most"')}).startswith("appsettings.json, line 4")


def test_an_environments_file_and_variables_go_over_the_main_file():
    files = {
        "appsettings.Production.json": '{"Kafka": {"Acks": "Leader"}}',
        "appsettings.Development.json": '{"Kafka": {"Acks": "None"}}',
        "appsettings.json": settings('"Acks": "All", "LingerMs": 9'),
    }
    config = read_config(files)
    assert values(config, "producer.acks", "producer.linger.ms") == ["1", "9"] and warned(config, "production")
    assert [read_config(files, profile=each).value("producer.acks") for each in ("Development", "default")] == [
        "0",
        "all",
    ]
    compose = "services:\n  shop:\n    environment:\n      - Kafka__Acks=None"
    assert values(read_config(files | {"compose.yml": compose}), "producer.acks", "producer.linger.ms") == ["0", "9"]


def test_a_fix_is_written_as_dotnet_takes_it():
    config = read_config({"appsettings.json": settings('"Acks": "Leader"')})
    made = fixes.smallest(config, next(trial for trial in TRIALS if trial.name == "lost-ack"))
    assert [edit.text.strip() for edit in made.edits] == ['"Acks": "All"', '"EnableIdempotence": "true",']
    assert values(made.config, "producer.acks", "producer.enable.idempotence") == ["all", "true"]
