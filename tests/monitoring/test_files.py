"""The files that a team takes to production."""

import json
import re
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from kafka_lab.brokers.kafka.monitoring.prometheus import FILES, on_lab_clock
from kafka_lab.runtime import servers


@pytest.mark.parametrize("clock", [str, on_lab_clock])
def test_promtool_accepts_the_rules(clock, tmp_path):
    (file := tmp_path / "alerts.yml").write_text(clock((FILES / "alerts.yml").read_text()))
    if not (promtool := shutil.which("promtool")):
        raise servers.Missing("This test needs promtool on PATH.")
    assert "9 rules found" in subprocess.check_output([promtool, "check", "rules", file], text=True)


def test_the_lab_s_clock_leaves_no_long_time_in_the_rules():
    assert not re.findall(r"\b\d+[mhd]\b", on_lab_clock((FILES / "alerts.yml").read_text()))


def test_the_panels_use_the_data_source_that_is_provisioned():
    (source,) = YAML(typ="safe").load(FILES / "grafana/provisioning/datasources/prometheus.yml")["datasources"]
    panels = json.loads((FILES / "grafana/dashboards/kafka.json").read_text())["panels"]
    assert {panel["datasource"]["uid"] for panel in panels if panel["type"] != "row"} == {source["uid"]}
