"""Whatever a file holds, it gives a result or one true message, and neither has its secrets."""

import ast
import json
import re

import pytest
from checked import CASES, read_config, refusal
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML, YAMLError

from kafka_lab.config_check import fixes, notes, plans
from kafka_lab.config_check.result import Check
from kafka_lab.errors import BadInput

SECRET = "Zq7-hunter2/x+Y=="
SAMPLES = [(name, text) for case in CASES.values() for name, text in case.files.items()]
LINES = sorted({line for _, text in SAMPLES for line in text.split("\n")})
PIECES = [*"=:#[]{}()'\"\\,-*&!|>%$\n\t ", "${", "---\n", ": ", "acks", "kafka.", "0", "-1", "null", SECRET]
PLANTED = [SECRET, f"# {SECRET}", f"password={SECRET}", f"PWD: {SECRET}", f"acks={SECRET}", f"  retries: {SECRET}"]
scraps = st.one_of(st.sampled_from(PIECES), st.text(max_size=5))
noise = st.lists(st.one_of(scraps, st.sampled_from(LINES + PLANTED).map("{}\n".format)), max_size=12).map("".join)


@st.composite
def damaged(draw):
    name, text = draw(st.sampled_from(SAMPLES))
    lines = text.split("\n")
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(lines) - 1))
        line, cut = lines[at], draw(st.integers(0, len(lines[at])))
        key = line.partition("=" if "=" in line else ": ")
        lines[at] = draw(
            st.sampled_from(["", line[:cut], f"{key[0]}{key[1]}{SECRET}", f"{line} {SECRET}", f"{key[0]}{key[1]}"])
            | st.sampled_from(PLANTED + LINES).map(lambda more, line=line: f"{line}\n{more}")
            | scraps.map(lambda more, line=line, cut=cut: line[:cut] + more + line[cut:])
        )
    return name, "\n".join(lines)


def account_for(message, files, options):
    """A refusal either points at a line that is at fault, or gives a cause that holds for these files."""
    assert "\n" not in message
    texts = {name: re.sub(r"\r+\n?", "\n", text) for name, text in files.items()}
    everything = "\n".join(texts.values())
    cited = re.findall(rf"({'|'.join(map(re.escape, files))}), line (\d+)", message)
    assert all(1 <= int(number) <= texts[name].count("\n") + 1 for name, number in cited)
    if "would not start" in message:
        assert cited
    elif "look like two services" in message:
        assert len(cited) == 2 and cited[0] != cited[1]
    elif cited and not message.startswith("There are no Kafka settings"):
        name, number = cited[0]
        assert message.startswith(f"{name}, line {number}: ")
        account_for_line(message.partition(": ")[2], texts[name], texts[name].split("\n")[int(number) - 1])
    else:
        causes = {
            "There are no Kafka settings in": all(name in message for name in files),
            "is not a text file": "\0" in texts.get(message.partition(" ")[0], ""),
            "is in a form that the check does not read": message.partition(" ")[0] in files,
            "an on-profile expression is malformed": "profile" in texts.get(message.partition(":")[0], ""),
            "do not show which client": options["client"] is None,
            "Leave --client out": options["client"] is not None,
            "use different clients": len(files) > 1,
            "No file has the profile prod": options["profile"] == "prod",
            "Say which one production uses": options["profile"] is None and "profile" in everything,
            "with different settings": bool(re.match(r"There are [2-9] \w+ with different settings: \S", message)),
        }
        assert [holds for cause, holds in causes.items() if cause in message] == [True]


def account_for_line(cause, text, line):
    if cause.startswith("not valid Python"):
        with pytest.raises((SyntaxError, ValueError)):
            compile(text, "text", "exec", ast.PyCF_ONLY_AST)
    elif cause.startswith("a key is already in"):
        assert ":" in line
    elif cause.startswith("not valid YAML") and "ConfigMap" in text:  # It may be the file inside.
        with pytest.raises(YAMLError):
            list(YAML(pure=True).compose_all(text.replace(": |", ":")))
    elif cause.startswith("not valid YAML"):
        with pytest.raises(YAMLError):
            list(YAML(pure=True).compose_all(text))
    elif key := re.search(r"(?:refuses to start with |refuses (?!to |the )|^(?=\S+ is already in))([^\s=:]+)", cause):
        # A file may spell a key in its own way, and the message masks words that are not Kafka's.
        stems = [word[:4] for word in re.findall(r"[a-z]+", key[1].lower())]
        assert any(stem in line.lower() for stem in stems) or (key[1] == "a" and line.strip()), line
    else:
        signs = {"an env file has": r"\S", "an ini file needs =": r"^[^=]+$", "no settings follow": "Config values:"}
        signs |= {"refer to each other in a cycle": r"\$", "four hex digits": r"\\", "manual ack-mode": "(?i)manual"}
        signs |= {"does not know th": "kind", "another operator's": "kind", "a file in a ConfigMap": r"\.\w+:"}
        signs |= {"this is for Kafka Connect": r"(?i)connect|converter|storage", "this is for Kafka Streams": r"\S"}
        assert [bool(re.search(sign, line)) for words, sign in signs.items() if words in cause] == [True], line


def everything_shown(files, **options):
    try:
        config = read_config({name: text.encode(errors="replace") for name, text in files.items()}, **options)
        planned = plans.plans_for(config)
    except BadInput as error:
        account_for(str(error), files, options)
        return str(error)
    result = Check(config)
    unsafe = [trial for trial, _ in planned if not trial.is_safe(plans.run_settings(config, trial.section))]
    edits = [made.edits for trial in unsafe[:2] if (made := fixes.smallest(config, trial))]
    remarks = [*notes.assumptions(config), *notes.not_tried(config), *(plan.setup for _, plan in planned)]
    return f"{result!r} {result._repr_html_()} {json.dumps(result.to_dict())} {edits} {remarks}"


@pytest.mark.full
@seed(8)
@settings(max_examples=400, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    files=st.lists(damaged() | st.tuples(st.sampled_from(["x", *dict(SAMPLES)]), noise), min_size=1, max_size=2),
    client=st.sampled_from([None, "java", "librdkafka"]),
    profile=st.sampled_from([None, "prod"]),
)
def test_no_traceback_no_secret_and_no_refusal_without_a_cause(files, client, profile):
    shown = everything_shown(dict(files), client=client, profile=profile).lower()
    assert "hunter2" not in shown and "fake-secret" not in shown


def numbers(low, high):
    return st.integers(low, high).map(str)


VALID = {
    "producer": {
        "acks": st.sampled_from(["0", "1", "all"]),
        "retries": numbers(0, 2**31 - 1),
        "linger.ms": numbers(0, 1000),
        "batch.size": numbers(1, 10**6),
        "compression.type": st.sampled_from(["gzip", "lz4", "zstd"]),
    },
    "consumer": {
        "auto.offset.reset": st.sampled_from(["earliest", "latest"]),
        "enable.auto.commit": st.sampled_from(["true", "false"]),
        "isolation.level": st.sampled_from(["read_committed", "read_uncommitted"]),
        "session.timeout.ms": numbers(6000, 60_000),
    },
}
"""Values that go together on both clients. A file always has its role's first key."""
BOTH = ["java", "librdkafka"]
FORMS = [
    ("client.properties", BOTH, "", "{key}={value}", ""),
    ("client.properties", BOTH, "", "  {key} : {value}", ""),
    ("kafka.ini", BOTH, "[{role}]", "{key} = {value}", ""),
    ("app.env", BOTH, "", 'export KAFKA_{ROLE}_{KEY}="{value}"', ""),
    ("app.yml", BOTH, "kafka:\n  {role}:", "    {key}: {value}", ""),
    ("compose.yml", BOTH, "services:\n  a:\n    environment:", "      - KAFKA_{ROLE}_{KEY}={value}", ""),
    ("application.yml", ["java"], "spring.kafka:\n  {role}:\n    properties:", "      {key}: '{value}'", ""),
    ("application.properties", ["java"], "", "mp.messaging.{way}.a.{key}={value}", ""),
    ("service.log", ["java"], "INFO {Role}Config values:", "\t{key} = {value}", ""),
    ("app.py", ["librdkafka"], "import confluent_kafka as k\nk.{Role}({{", "    '{key}': '{value}',", "})"),
]
"""A file's name, the clients that it can be for, its head, the line of each setting, and its tail."""


@st.composite
def valid_files(draw):
    """The file's name and lines, its client, and for each `role.key` the value and the number of its line."""
    name, clients, head, row, tail = draw(st.sampled_from(FORMS))
    role = draw(st.sampled_from(list(VALID)))
    first, *rest = VALID[role]
    words = {"role": role, "Role": role.title(), "ROLE": role.upper()}
    words["way"] = "outgoing" if role == "producer" else "incoming"
    lines, written = head.format(**words).split("\n"), {}
    for key in draw(st.permutations([first, *draw(st.lists(st.sampled_from(rest), unique=True))])):
        lines += draw(st.lists(st.sampled_from(["", "# a comment", f"# password={SECRET}"]), max_size=2))
        value = draw(VALID[role][key])
        lines.append(row.format(key=key, KEY=key.upper().replace(".", "_"), value=value, **words))
        written[f"{role}.{key}"] = value, len(lines)
    return name, [*lines, tail], draw(st.sampled_from(clients)), written


@seed(8)
@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(file=valid_files(), line_end=st.sampled_from(["\n", "\r\n"]), data=st.data())
def test_a_valid_file_is_read_and_one_bad_value_is_refused_at_its_line(file, line_end, data):
    name, lines, client, written = file
    config = read_config({name: line_end.join(lines).encode()}, client=client)
    from_file = {
        f"{role}.{key}": (each.value, each.source)
        for role, values in config.settings.items()
        for key, each in values.items()
        if each.origin == "file"
    }
    assert from_file == {key: (value, f"{name}, line {line}") for key, (value, line) in written.items()}

    key, (value, line) = data.draw(st.sampled_from(list(written.items())))
    before, _, after = lines[line - 1].rpartition(value)
    damaged = [*lines[: line - 1], f"{before}hunter2{after}", *lines[line:]]
    message = refusal({name: line_end.join(damaged).encode()}, client=client)
    assert message.startswith(f"{name}, line {line}: ")
    assert f"refuses {key.partition('.')[2]} with this value: it takes " in message and "hunter2" not in message


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.properties", "acks=1\n" + "#" * 2**20, "1 MB"),
        ("a.properties", "acks=" + "1" * 500_000, "a line may have"),
        ("a.yml", BOMB, "at most"),
        ("a.yml", "a: &a {b: *a}", "its own anchor"),
        ("a.yml", "[" * 5000, "at most"),
        ("a.py", "x = " + "(" * 5000, "not valid Python"),
        ("a.py", "x = 1" + " + 1" * 1500, "a.py"),
        ("a.jar", b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "not a text file"),
        ("a.properties", "", "no Kafka settings"),
    ],
    ids=lambda each: repr(each)[:20],
)
def test_what_is_past_the_limits_is_refused(name, content, cause):
    assert cause in refusal({name: content})
