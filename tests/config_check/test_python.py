"""Python source, which is followed and never run."""

from textwrap import dedent

import pytest
from checked import read_config, refusal, values, warned

from kafka_lab.config_check import fixes, plans

IMPORTS = "import os\nimport confluent_kafka as ck\nfrom confluent_kafka import Producer, Consumer\n"


def program(code, **options):
    return read_config({"app.py": IMPORTS + dedent(code)}, **options)


@pytest.mark.parametrize(
    "code",
    [
        "Producer({'acks': 1})",
        "ck.Producer(acks=1)",
        "Producer(**{'request.required.acks': '1'})",
        "Producer({'acks': 0}, acks=1)",
        "ACKS = 1\nProducer(dict(acks=ACKS))",
        "base = {'acks': 0}\nProducer({**base, 'acks': 1})",
        "base = {'acks': 0}\nProducer(base | {'acks': 1})",
        "c = {'acks': 0}\nc['acks'] = 1\nProducer(c)\nc['acks'] = 0",
        "c: dict = {'acks': 0}\nc.update({'acks': 1})\nprint(c)\nProducer(c)",
        "c = {'acks': 1}\nd = c.copy()\nd['acks'] = 0\nProducer(c)",
        "c = {'acks': 0}\nd = c\nd |= {'acks': 1}\nProducer(c)",
        "Producer({'default.topic.config': {'acks': 1}})",
        "K = {'producer': {'acks': 1}}\nProducer(K['producer'])",
        "def conf(acks=0):\n    return {'acks': acks}\ndef main():\n    Producer(conf(acks=1))",
        "def tune(c):\n    c['acks'] = 1\nc = {'acks': 0}\ntune(c)\nif __name__ == '__main__':\n    Producer(c)",
        "class A:\n    def __init__(self):\n        self.c = {'acks': 1}\n    def go(self):\n        Producer(self.c)",
        "class Settings:\n    ACKS = 1\nProducer({'acks': Settings.ACKS})",
        "if os.name:\n    c = {'acks': 1, 'linger.ms': 1}\nelse:\n    c = {'acks': 1}\nProducer(c)",
        "Producer({**load(), 'acks': 1})",
        "c = load()\nc['acks'] = 1\nProducer(c)",
        "PRODUCER_CONFIG = {'bootstrap.servers': 'b', 'acks': 1}\nDB = {'retries': 3}",
        "ck.SerializingProducer({'acks': 1, 'value.serializer': str, 'on_delivery': print})",
        "class Sender(Producer):\n    def __init__(self):\n        super().__init__({'acks': 1})",
    ],
)
def test_a_value_is_followed_to_the_client(code):
    assert program(code).value("producer.acks") == "1"


@pytest.mark.parametrize(
    "code",
    [
        "Producer({'acks': os.getenv('ACKS', 'all')})",
        "Producer({'acks': settings.ACKS})",
        "Producer({'acks': 1 if os.name else 'all'})",
        "Producer({'acks': 'all', **load()})",
        "Producer(load())",
        "c = {'acks': 'all'}\nif os.name:\n    c['acks'] = 1\nProducer(c)",
        "c = {'linger.ms': 1}\nif os.name:\n    c['acks'] = 1\nProducer(c)",
        "c = {'acks': 'all'}\nfor key, value in os.environ.items():\n    c[key] = value\nProducer(c)",
        "c = {'acks': 'all'}\noverride(c)\nProducer(c)",
        "c = {'acks': 'all'}\ndef go():\n    Producer(c)\ndef hurry():\n    c['acks'] = 0",
        "def make(acks='all'):\n    return Producer({'acks': acks})",
        "def make(**more):\n    return Producer({'acks': 'all', **more})",
        "A = 'all'\ndef make(*A):\n    return Producer({'acks': A})",
        "try:\n    A = 'all'\nexcept OSError:\n    A = 1\nProducer({'acks': A})",
        "Producer({'acks': 9 ** 9 ** 9})",
    ],
)
def test_what_cannot_be_resolved_is_unknown(code):
    config = program(code)
    assert config.settings["producer"]["acks"].origin == "unknown" and warned(config, "unknown")


def test_an_env_file_resolves_the_environment():
    files = {"app.py": IMPORTS + "Producer({'retries': int(os.environ['KAFKA_RETRIES'])})", ".env": "KAFKA_RETRIES=3"}
    assert read_config(files).value("producer.retries") == "3"


def test_nothing_is_run(tmp_path):
    program(f"open({str(tmp_path / 'ran')!r}, 'w')\nProducer({{'acks': 1}})")
    assert list(tmp_path.iterdir()) == []


def test_two_producers_need_a_choice():
    code = "def make(acks):\n    return Producer({'acks': acks})\nfast = make(0)\nsafe = make('all')"
    assert "app.py:6 and app.py:7" in refusal({"app.py": IMPORTS + code})
    assert program(code, pick=["app.py:6"]).value("producer.acks") == "0"


def test_a_producer_whose_settings_come_from_elsewhere_is_not_passed_over():
    assert warned(program("Producer({'acks': 'all'})\nProducer(load())"), "app.py:5", "not tried")


def test_kafka_python_is_no_client_of_the_lab():
    files = {"app.py": "from kafka import KafkaProducer\nKafkaProducer(bootstrap_servers='b', acks=0, linger_ms=7)"}
    assert "kafka-python" in refusal(files)
    config = read_config(files, client="java")
    assert values(config, "producer.acks", "producer.linger.ms", "producer.retries") == ["0", "7", None]


AIOKAFKA = "from aiokafka import AIOKafkaConsumer, AIOKafkaProducer\n"


@pytest.mark.parametrize(("client", "loop"), [(None, "auto_commit"), ("java", "commit_before_work")])
def test_aiokafkas_auto_commit_covers_unfinished_work_on_either_client(client, loop):
    config = read_config({"app.py": AIOKAFKA + "AIOKafkaConsumer(*topics, group_id='g')"}, client=client)
    ((trial, plan),) = [each for each in plans.plans_for(config) if each[0].crashes_consumer]
    assert (config.client, plan.setup["app.consumer"]) == (client or "librdkafka", loop)
    assert [edit.text for edit in fixes.smallest(config, trial).edits] == ["enable_auto_commit=False"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("", ["1", "false"]), ("enable_idempotence=True", ["all", "true"]), ("**more", [None, None])],
)
def test_aiokafkas_producer_has_its_own_defaults(arguments, expected):
    config = read_config({"app.py": f"{AIOKAFKA}AIOKafkaProducer(bootstrap_servers='b', {arguments})"})
    assert values(config, "producer.acks", "producer.enable.idempotence") == expected


def test_a_piece_that_was_copied_out_of_a_function():
    assert (
        read_config(b"    conf = {\n        'acks': 1,\n    }\n    p = Producer(conf)\n").value("producer.acks") == "1"
    )


def test_a_syntax_error_names_only_its_line():
    assert refusal({"app.py": "x = 1\npassword = 'hunter2"}).startswith("app.py, line 2: not valid Python")
