"""Whatever a file holds, it gives a result or one message, and neither has its secrets."""

import json

import pytest
from checked import CASES, reading, refusal
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from kafka_lab.config_check import fixes, limits, staging
from kafka_lab.config_check.result import Check
from kafka_lab.config_check.trying import plans_for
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


def everything_said(files, **options):
    try:
        found = reading({name: text.encode(errors="replace") for name, text in files}, **options)
        plans = plans_for(found)
    except BadInput as error:
        assert "\n" not in str(error)
        return str(error)
    result = Check(found)
    unsafe = [trial for trial, _ in plans if not trial.is_safe(staging.view_of(found, trial.section))]
    edits = [made.edits for trial in unsafe[:2] if (made := fixes.smallest(found, trial))]
    notes = [*limits.assumptions(found), *limits.not_tried(found), *(plan.setup for _, plan in plans)]
    return f"{result!r} {result._repr_html_()} {json.dumps(result.to_dict())} {edits} {notes}"


@seed(8)
@settings(max_examples=400, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    files=st.lists(damaged() | st.tuples(st.sampled_from(["x", *dict(SAMPLES)]), noise), min_size=1, max_size=2),
    client=st.sampled_from([None, "java", "librdkafka"]),
    profile=st.sampled_from([None, "prod"]),
)
def test_no_traceback_and_no_secret(files, client, profile):
    said = everything_said(files, client=client, profile=profile).lower()
    assert "hunter2" not in said and "fake-secret" not in said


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
