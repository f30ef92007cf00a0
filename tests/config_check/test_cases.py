"""Each form's sample, as it is and as people save it."""

import json
import re
import shutil

import pytest
from checked import CASES, read_config, refusal
from terminal import kafka_lab

from kafka_lab.config_check.result import Check

every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
    "tabs turned to spaces": lambda text: text.expandtabs().encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing spaces": lambda text: re.sub(r"(?<=\w)\n", "  \n", text).encode(),
    "a comment in latin-1": lambda text: f"# geändert\n{text}".encode("latin-1"),
}


def assert_as_expected(data, expected):
    assert data["client"] == expected.get("client", data["client"])
    for section in ("producer", "consumer", "topic"):
        wanted = expected.get(section, {})
        assert {key: data[section][key]["value"] for key in wanted} == wanted
        assert all((each["value"] is None) == (each["origin"] == "unknown") for each in data[section].values())
    assert [word for word in expected.get("warns", ()) if word not in " ".join(data["warnings"])] == []


@pytest.mark.full
@every_case
def test_the_command_reads_it(case, tmp_path):
    expected, page = case.expected, tmp_path / "check.html"
    status = 2 if "error" in expected else 0
    done = kafka_lab("check", *expected["args"], "--dry-run", "--json", "--html", page, cwd=case.folder, status=status)
    if status:
        assert expected["error"] in done.stderr and not done.stdout
    else:
        assert_as_expected(json.loads(done.stdout), expected)
    shown = done.stdout + done.stderr + ("" if status else page.read_text())
    assert "fake-secret" not in shown and "example." not in shown


@every_case
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_it_reads_the_same_however_it_was_saved(case, save):
    files = {name: save(text) for name, text in case.files.items()}
    if "error" in case.expected:
        assert case.expected["error"] in refusal(files, **case.options)
    else:
        assert_as_expected(Check(read_config(files, **case.options)).to_dict(), case.expected)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "error" not in case.expected])
@pytest.mark.parametrize("frame", ["{}", "```\n{}```\n"], ids=["bare", "fenced"])
def test_it_reads_the_same_without_its_name(name, frame):
    case = CASES[name]
    files = {f"text {number}": frame.format(text) for number, text in enumerate(case.files.values())}
    assert_as_expected(Check(read_config(files, **case.options)).to_dict(), case.expected)


def test_each_value_has_its_origin():
    producer = Check(read_config(CASES["java-acks1-disables-idempotence"].files)).to_dict()["producer"]
    origins = [producer[key]["origin"] for key in ("acks", "enable.idempotence", "delivery.timeout.ms")]
    assert origins == ["file", "implied", "default"]


@pytest.mark.full
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["application.yml", "--fail-on", "lost"], "--profile"),
        (["application.yml", "--fail-on", "lost", "--dry-run"], "runs no faults"),
        (["application.yml", "--fail-on", "gone"], "lost, duplicated"),
        (["application.yml", "--html", "application.yml"], "one of the files"),
        (["application.yml", "--set", "app.batch=1"], "chooses app.batch itself"),
        (["missing.yml"], "Cannot read missing.yml"),
    ],
)
def test_bad_arguments_are_refused_before_any_run(arguments, cause, tmp_path):
    shutil.copy(CASES["spring-yaml-profiles"].folder / "application.yml", tmp_path)
    assert cause in kafka_lab("check", *arguments, status=2, cwd=tmp_path).stderr
