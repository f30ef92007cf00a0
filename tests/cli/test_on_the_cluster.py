import json

import pytest
from terminal import as_json, kafka_lab


def states(status):
    return {node["id"]: node["state"] for node in status["nodes"]}


@pytest.mark.full
def test_a_run_agrees_with_its_saved_history_and_with_kafkas_own_tools():
    run = as_json("run", "leader-dies")
    assert run["settled"] and run["lost"] == {"producer": [], "broker": list(range(100, 200)), "consumer": []}
    assert as_json("report", run["history"]) == run

    survivors = [*range(100), *range(200, 300)]
    read = kafka_lab("tool", "console-consumer", "--topic", run["topic"], "--from-beginning", "--max-messages", 200)
    assert [json.loads(line)["id"] for line in read.stdout.splitlines() if line.startswith("{")] == survivors
    dump = kafka_lab("tool", "dump-log", "--topic", run["topic"], "--broker", 2, "--print-data-log").stdout
    assert [
        json.loads(line.partition("payload: ")[2])["id"] for line in dump.splitlines() if "payload" in line
    ] == survivors


@pytest.mark.full
def test_faults_by_hand():
    assert states(as_json("up")).keys() == {1, 2, 3, 100}
    assert states(as_json("kill", 1, 2)) == {1: "down", 2: "down", 3: "up", 100: "up"}
    assert states(as_json("restart", 1)) == {1: "up", 2: "down", 3: "up", 100: "up"}
    assert states(as_json("freeze", 3))[3] == "frozen" and states(as_json("isolate", 100))[100] == "isolated"
    assert states(as_json("stop", 1))[1] == "down"
    assert set(states(as_json("heal")).values()) == {"up"}


@pytest.mark.full
def test_verify_exits_1_when_a_claim_does_not_hold(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "steps: [send: 5]\nclaims:\n"
        "  - {says: All arrive., expect: {delivered: 5}}\n"
        "  - {says: One is lost., expect: {lost: 1}}\n"
        "  - {says: On Java too., expect: {delivered: 5}, clients: java}\n"
    )
    claims = as_json("verify", file, "--client", "librdkafka", "--repeat", 2, status=1)["claims"]
    assert [(claim["says"], claim["runs"], claim["held"]) for claim in claims] == [
        ("All arrive.", 2, 2),
        ("One is lost.", 2, 0),
    ]
    assert "lost" in claims[1]["failures"][0]["problems"][0]
