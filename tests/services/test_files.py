"""Service files as users write them, and their mistakes. Nothing here starts a cluster."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML
from terminal import kafka_lab

import kafka_lab as kl
from kafka_lab.scenarios import library
from kafka_lab.services import files, trial
from kafka_lab.services.environment import Environment
from kafka_lab.services.model import schema_text

ROOT = Path(__file__).parents[2]
GOOD = """\
run: [sh, start.sh]
env:
  BROKERS: ${bootstrap_servers}
input:
  topic: orders
  value: '{"id": "${uuid}"}'
effects:
  shipped: {file: "${scratch}/out.txt"}
"""
HTTP = GOOD.replace('  topic: orders\n  value: \'{"id": "${uuid}"}\'', '  http: {url: "URL", body: "${uuid}"}')


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (file := tmp_path / "my service.yaml").write_bytes(text.encode(encoding))
        return files.load(file)

    return read


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("[sh, start.sh]", "sh start.sh", 1, "list of words"),
        ("[sh, start.sh]", "[sh start.sh]", 1, "each word as an item"),
        ("[sh, start.sh]", "[./missing]", 1, "not an executable file"),
        ("[sh, start.sh]", "[sh, ${scratch}]", 1, "put quotes around"),
        ("[sh, start.sh]", '[sh, "${spring}"]', 1, "only be the first item"),
        ("run:", "command:", 1, "command is not a valid key here"),
        ("${bootstrap_servers}", "${bootstrap_server}", 3, "Did you mean bootstrap_servers"),
        ("${bootstrap_servers}", "${BOOTSTRAP_SERVERS}", 3, "Did you mean bootstrap_servers"),
        ("${bootstrap_servers}", "${NOT_SET_ANYWHERE}", 3, "not set"),
        ("${bootstrap_servers}", "${uuid}", 3, "no value here"),
        ("  BROKERS: ${bootstrap_servers}", "  - BROKERS=x", 2, "NAME: value"),
        ("topic: orders", "topic: my orders", 5, "cannot be a topic's name"),
        ("  topic: orders\n", "", 4, "needs a topic and a value"),
        ("${uuid}", "7", 6, "no id in it"),
        ("${uuid}", "${key}", 6, "no id in it"),
        ("effects:", "failing: nonsense\neffects:", 7, "no id in it"),
        ("effects:", "dead_letters: orders\neffects:", 7, "cannot also be the input"),
        ("effects:", "topics: {orders: {partition: 3}}\neffects:", 7, "Did you mean topic.partitions"),
        ("effects:", "topics: {orders: {cleanup.policy: compact}}\neffects:", 7, "only records with a key"),
        ("effects:", "steps: [send: 1]\neffects:", 7, "kafka-lab run"),
        ("effects:", "format: 2\neffects:", 7, "Upgrade"),
        ('{file: "${scratch}/out.txt"}', "{topic: orders}", 8, "is the input"),
        ('{file: "${scratch}/out.txt"}', "{file: a, topic: b}", 8, "one of file, topic"),
        ('{file: "${scratch}/out.txt"}', "{sqlite: {file: a}}", 8, "query is missing"),
        ('{file: "${scratch}/out.txt"}', "out.txt", 8, "key: value"),
    ],
)
def test_a_mistake_names_its_line(read, old, new, line, says):
    with pytest.raises(kl.BadInput, match=rf"my service.yaml, line {line}: .*{re.escape(says)}"):
        read(GOOD.replace(old, new))


@pytest.mark.parametrize(
    "url",
    [
        "http://orders.invalid/",
        "http://127.0.0.1.orders.invalid/",
        "http://127.0.0.1@orders.invalid/",
        "http://127.0.0.1:${port}@orders.invalid/",
        "http://127.0.0.1:${ELSEWHERE}/",
        "https://127.0.0.1:${port}/",
        "http://127.0.0.1:99999/",
    ],
)
def test_a_request_goes_only_to_this_machine(read, monkeypatch, url):
    monkeypatch.setenv("ELSEWHERE", "80@orders.invalid")
    assert read(HTTP.replace("URL", "http://localhost:${port}/orders?id=${number}")).input.http
    with pytest.raises(kl.BadInput, match="line 5: the lab sends only to this machine"):
        read(HTTP.replace("URL", url))


@pytest.mark.parametrize("env", ["A: hunter2\n  A: hunter2", "A: [hunter2]", "A: {b: hunter2}", "- A=hunter2"])
def test_no_error_quotes_a_variable(read, env):
    with pytest.raises(kl.BadInput) as refusal:
        read(GOOD.replace("BROKERS: ${bootstrap_servers}", env))
    assert "hunter2" not in str(refusal.value)


def test_words_stay_as_they_are_written(read, tmp_path):
    env = "A: 1.10\n  B: 007\n  C: true\n  D:\n  E: 2026-01-01\n  F: $${HOME} costs $5"
    service = read(GOOD.replace("BROKERS: ${bootstrap_servers}", env).replace("start.sh", "0x10, no"))
    variables = Environment(service, "", tmp_path).variables()
    assert [variables[name] for name in "ABCDEF"] == ["1.10", "007", "true", "", "2026-01-01", "${HOME} costs $5"]
    assert service.run == ("sh", "0x10", "no")


def test_json_needs_no_quotes_around_it(read):
    service = read(GOOD.replace("""'{"id": "${uuid}"}'""", '{"id": "${uuid}", "cents": 100, "gift": true}'))
    assert json.loads(service.input.value) == {"id": "${uuid}", "cents": 100, "gift": True}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(read, encoding):
    assert read(GOOD.replace("\n", "\r\n"), encoding).model_dump() == read(GOOD).model_dump()


def test_a_service_file_is_no_scenario(read):
    with pytest.raises(kl.BadInput, match=r"line 1: a scenario runs no command.*kafka-lab try"):
        library.load(read(GOOD).path)


def test_values_from_the_environment_are_masked(read, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:s3cr3t@db/app")
    monkeypatch.setenv("KEY", "first-line-of-a-key\nsecond-line-of-a-key")
    environment = Environment(read(GOOD.replace("env:", "env:\n  PIN: 4711\n  TOPIC: orders")), "127.0.0.1:1", tmp_path)
    printed = b"pin 4711, offset 147112, s3cr3t, orders on 127.0.0.1:1\n\tat a.B.c(B.java:1)\nsecond-line-of-a-key\x07"
    assert environment.last_lines(printed) == (
        "pin ${PIN}, offset 147112, ${DATABASE_URL}, orders on 127.0.0.1:1\n${KEY}\\x07"
    )


def test_the_examples_and_the_docs_fit_the_schema():
    docs = re.findall(r"^```yaml\n(run:.*?)^```", (ROOT / "docs/services.md").read_text(), re.DOTALL | re.MULTILINE)
    paths = [*files.examples().values(), *ROOT.glob("examples/*/service*.yaml")]
    assert len(paths) == 12 and docs
    for text in (*docs, *(path.read_text() for path in paths)):
        jsonschema.validate(YAML(typ="safe").load(text), json.loads(schema_text()))
    assert [files.load(name).name for name in files.examples()] == list(files.examples())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"run": "java -jar app.jar"}, json.loads(kafka_lab("schema", "--service").stdout))


def test_each_cure_names_a_lesson():
    lessons = {cure.lesson for each in trial.trials().values() for cure in each.cures.values()}
    assert lessons <= {path.stem for path in ROOT.glob("course/lessons/*.ipynb")}


@pytest.mark.full
@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["sprung"], "Did you mean spring?"),
        (["spring", "--only", "crush"], "Did you mean crash?"),
        (["spring", "--fail-on", "late"], "--fail-on takes"),
    ],
)
def test_bad_arguments_start_nothing(arguments, says, other_home):
    assert says in kafka_lab("try", *arguments, status=2).stderr
    assert not json.loads(kafka_lab("status", "--json").stdout)["running"]
