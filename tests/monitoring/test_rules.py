"""The rules and the panels on series as kafka_exporter gives them, with -1 where a group has no commit."""

import json
import subprocess

import needs
import pytest
from ruamel.yaml import YAML

from kafka_lab.brokers.kafka.monitoring.prometheus import FILES

GROWING, OVERTAKEN = "KafkaConsumerLagGrowing", "KafkaConsumerBehindLogStart"
MINUTES = 8


def partition(number, start, end, commit):
    """Each of the three is a number, or a function of the minute. There are four scrapes a minute."""
    minutes = [scrape / 4 for scrape in range(4 * MINUTES + 1)]
    starts, ends, commits = ([int(f(t)) if callable(f) else f for t in minutes] for f in (start, end, commit))
    lags = [-1 if commit == -1 else end - commit for end, commit in zip(ends, commits, strict=True)]
    where = f'topic="orders", partition="{number}"'
    series = {
        f"kafka_topic_partition_oldest_offset{{{where}}}": starts,
        f"kafka_topic_partition_current_offset{{{where}}}": ends,
        f'kafka_consumergroup_current_offset{{consumergroup="billing", {where}}}': commits,
        f'kafka_consumergroup_lag{{consumergroup="billing", {where}}}': lags,
    }
    return [{"series": name, "values": " ".join(map(str, values))} for name, values in series.items()]


@pytest.fixture
def expect(tmp_path):
    needs.programs("promtool")

    def expect(series, query, value):
        """The query's one value at the end."""
        check = {"expr": query, "eval_time": f"{MINUTES}m", "exp_samples": [{"labels": "{}", "value": value}]}
        test = {"interval": "15s", "input_series": series, "promql_expr_test": [check]}
        suite = {"rule_files": [str(FILES / "alerts.yml")], "evaluation_interval": "15s", "tests": [test]}
        YAML().dump(suite, file := tmp_path / "test.yml")
        done = subprocess.run(["promtool", "test", "rules", file], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return expect


CASES = {
    "no commit in an empty partition": (0, 0, -1, []),
    "no commit, and a few messages": (0, 20, -1, []),
    "no commit in a partition that was emptied long ago": (500, 500, -1, []),
    "no commit, and no new messages": (0, 900, -1, []),
    "a first commit, and then the lag drains": (0, 9000, lambda t: -1 if t < 3 else 100 * t, []),
    "no commit while messages pile up": (0, lambda t: 100 * t, -1, [GROWING]),
    "a first commit, and then no other": (0, lambda t: 100 * t, lambda t: -1 if t < 0.5 else 5, [GROWING]),
    "commits keep up": (0, lambda t: 100 * t + 5, lambda t: 100 * t, []),
    "commits have stopped": (0, lambda t: 100 * t + 5, 5, [GROWING]),
    "the commit is at the log's start": (40, 60, 40, []),
    "retention has passed the commit": (40, 60, 20, [OVERTAKEN]),
    "retention has passed a commit of 0": (40, 45, 0, [OVERTAKEN]),
}


@pytest.mark.parametrize("alert", [GROWING, OVERTAKEN])
@pytest.mark.parametrize("case", CASES)
def test_an_alert_fires_only_for_its_cause(expect, case, alert):
    *offsets, alerts = CASES[case]
    ever = f'count(max_over_time(ALERTS{{alertname="{alert}", alertstate="firing"}}[{MINUTES}m])) or vector(0)'
    expect(partition(0, 0, 10, 10) + partition(1, *offsets), ever, int(alert in alerts))


@pytest.mark.parametrize(("panel", "value"), [(2, 6 + 20), (3, 4), (4, 0)], ids=["lag", "room", "commits a second"])
def test_a_panel_does_not_take_minus_one_for_an_offset(expect, panel, value):
    panels = json.loads((FILES / "grafana/dashboards/kafka.json").read_text())["panels"]
    (target,) = next(each["targets"] for each in panels if each["id"] == panel)
    first_commit = partition(2, 0, 5000, lambda t: -1 if t < MINUTES - 0.5 else 5000)
    series = partition(0, 0, 10, 4) + partition(1, 30, 50, -1) + first_commit
    expect(series, f"sum({target['expr'].replace('$__rate_interval', '1m')})", value)
