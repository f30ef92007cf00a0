"""Services in styles that are not the lab's, right and wrong, under the trials."""

import json
import re
import signal
import sys
from collections import Counter

import psutil
import pytest
from terminal import as_json, begin, kafka_lab

import kafka_lab as kl
from kafka_lab.history.events import ProduceRequested
from kafka_lab.history.file import read_history
from kafka_lab.runner import histories
from kafka_lab.runtime.processes import is_alive
from kafka_lab.runtime.waiting import NotYet, wait_until

pytestmark = pytest.mark.full
UUID = r"[0-9a-f-]{36}"
TO_A_TOPIC = {"effects": {"shipped": {"topic": "shipments"}}}


def harms(result):
    assert not result.inconclusive
    return {(finding.trial, finding.harm) for finding in result.findings}


def agrees_with_the_file(result, pattern=UUID):
    for trial in result.trials:
        lines = Counter(Counter(re.findall(pattern, (trial.scratch / "out.txt").read_text())).values())
        counts = trial.effects["shipped"]
        assert (counts.delivered, counts.duplicated) == (lines[1], lines.total() - lines[1])
        assert counts.lost + counts.pending == counts.sent - lines.total()
    return True


def processes_with(word):
    found = psutil.process_iter(["cmdline", "environ"])
    return [each for each in found if word in str(each.info) and is_alive(each)]


def test_each_batch_of_the_input_goes_in_one_request(service):
    """A service that fetched the first message alone could be idle again when SIGTERM follows its effect."""
    (trial,) = kl.try_service(service("auto_commit.py", 0), only="no-fault").trials
    assert sum(isinstance(event, ProduceRequested) for event in read_history(trial.history)) == 3


def test_workers_behind_auto_commit_lose_in_a_crash(service):
    given = {"topic": "orders", "key": "${key}", "value": '{"id": ${number}}'}
    result = kl.try_service(service("pool.py", input=given, topics={"orders": {"partitions": 3}}), only="crash")
    assert ("crash", "lost") in harms(result) and agrees_with_the_file(result, r",(\d{10}),")
    assert (result.observed["commits"], result.observed["group"]) == ("before", "shipping")
    assert "was killed before the effect appeared" in result.findings[0].story.headline


@pytest.mark.slow
@pytest.mark.parametrize("work", [0.005, 0.2])
@pytest.mark.parametrize("interval", [100, 5000])
@pytest.mark.parametrize("stored_early", [True, False])
def test_librdkafkas_auto_commit_loses_unless_offsets_are_stored_after_the_work(service, work, interval, stored_early):
    settings = f"auto.commit.interval.ms={interval}", f"enable.auto.offset.store={str(stored_early).lower()}"
    result = kl.try_service(service("auto_commit.py", work, *settings), only="crash")
    assert (("crash", "lost") in harms(result)) == stored_early and agrees_with_the_file(result)
    assert ("crash", "duplicated") in harms(result)


@pytest.mark.slow
def test_the_consumer_protocol_and_a_poison_record_that_ends_the_process(service):
    file = service("auto_commit.py", 0.001, "group.protocol=consumer", "enable.auto.offset.store=false")
    result = kl.try_service(file, only=["rebalance", "poison"])
    assert {harm for trial, harm in harms(result) if trial != "rebalance"} >= {"stuck"}
    assert result.observed["group_protocol"] == "consumer" and agrees_with_the_file(result)
    assert "kept exiting" in result["poison"].reason and "Error" in result["poison"].output


def test_acks_1_loses_with_its_leader_and_a_retry_repeats(service):
    answer = as_json("try", service("relay.py", "acks=1", **TO_A_TOPIC), "--only", "leader-dies,lost-ack")
    _, dies, lost_ack = answer["trials"]
    assert dies["effects"]["shipped"]["lost"] == len(kl.Report.load(dies["history"]).lost["broker"]) > 0
    assert kl.Report.load(lost_ack["history"]).duplicated["producer"] and not lost_ack["effects"]["shipped"]["lost"]
    assert "without idempotence" in lost_ack["findings"][0]["story"]["headline"]
    assert (answer["observed"]["acks"], answer["observed"]["idempotence"]) == ("1", False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["enable.idempotence=true"], set()),
        (["enable.idempotence=true", "message.timeout.ms=4000"], {("outage", "lost")}),
        (["acks=0"], {("leader-dies", "lost"), ("outage", "lost")}),
    ],
)
def test_the_producers_settings_decide(service, settings, expected):
    result = kl.try_service(service("relay.py", *settings, **TO_A_TOPIC), only=["leader-dies", "lost-ack", "outage"])
    assert harms(result) == expected
    assert [each.name for each in result.not_tried] == ["lost-ack"] * (settings == ["acks=0"])


def test_an_unruly_service_does_no_harm_and_shows_no_secret(service, tmp_path, monkeypatch, lab_home):
    monkeypatch.setenv("INHERITED", "from-the-shell-7")
    file, page = service("unruly.py", env={"PASSWORD": "from-the-file-7"}), tmp_path / "result.html"
    done = kafka_lab("try", file, "--only", "poison", "--fail-on", "lost,stuck", "--html", page, status=3)
    history = next(path for path in histories.kept() if path.name.startswith("shipping-poison-"))
    for text in (done.stdout, page.read_text(), history.read_text()):
        assert "${PASSWORD} ${INHERITED}" in text and "from-the" not in text and len(text) < 1_000_000
    assert "\x1b" not in done.stdout and "\x07" not in done.stdout and "<script>\\x1b" not in page.read_text()
    assert not processes_with(str(lab_home / "scratch"))


@pytest.mark.parametrize("ending", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_no_process_of_the_service_outlives_the_lab(service, tmp_path, ending):
    secrets = {"PASSWORD": "x", "INHERITED": "y", "OUT": str(out := tmp_path / "out.txt")}
    file = service("unruly.py", env=secrets, effects={"shipped": {"file": str(out)}})
    with begin("try", file) as lab:
        wait_until("an effect", lambda: (out.exists() and bool(out.read_text())) or NotYet("there is none"), 200)
        assert len(processes_with(str(out))) >= 2
        lab.send_signal(ending)
        assert "Traceback" not in lab.communicate()[1]
    wait_until("the service to end", lambda: not processes_with(str(out)) or NotYet("a process is left"))


def test_a_service_that_exits_is_stopped_before_any_fault(service):
    done = kafka_lab("try", service("", run=["sh", "-c", "echo no database >&2; exit 7"]), status=2)
    assert "exited with status 7 before it read any input.\nThe end of its output:\n    no database" in done.stderr
    assert "crash" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "says"),
    [
        (
            {"run": [sys.executable, "-uc", "import time; print('hello'); time.sleep(600)"]},
            "never connected.*\n.*\n +hello",
        ),
        ({"input": {"topic": "order", "value": "${uuid}"}}, "did not read order .* It asked for orders"),
        ({"effects": {"shipped": {"file": "elsewhere.txt"}}}, "produced no effect shipped"),
        ({"effects": {"shipped": {"command": ["false"]}}}, "command of the effect shipped exited with status 1"),
        ({"before": ["false"]}, "`before` exited with status 1"),
    ],
)
def test_a_service_that_cannot_be_tried_says_why(service, changes, says):
    with pytest.raises(kl.BadInput, match=says):
        kl.try_service(service("auto_commit.py", 0, **changes))


def test_a_topic_of_the_users_is_never_deleted(service, other_home):
    kl.start().create_topic("orders")
    with pytest.raises(kl.BadInput, match="has a topic orders already"):
        kl.try_service(service("relay.py"))
    assert json.loads(kafka_lab("status", "--json").stdout)["holder"] is None
    assert kl.start().leader("orders") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "changes", "harm"),
    [
        ("own-offsets", {}, ("crash", "lost")),
        ("marks-it-first", TO_A_TOPIC, ("crash", "lost")),
        ("outside-the-transaction", TO_A_TOPIC, ("crash", "duplicated")),
        ("weak-middle", {"topics": {"middle": {}}}, ("leader-dies", "lost")),
    ],
)
def test_a_flaw_that_no_commit_gives_away(service, flaw, changes, harm):
    assert harms(kl.try_service(service("gaps.py", flaw, **changes), only=harm[0])) == {harm}
