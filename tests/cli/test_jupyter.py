"""Plain `kafka-lab`, with the real JupyterLab."""

import json
import os
import re
import signal
import subprocess
from http.client import HTTPConnection

import psutil
import pytest
from terminal import COMMAND_TIMEOUT_S, begin

from kafka_lab.runtime.processes import is_alive
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor

NEWS_PLUGIN = "@jupyterlab/apputils-extension:announcements"


@pytest.mark.full
def test_it_serves_the_first_lesson_with_no_news_and_ctrl_c_ends_everything(tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "jupyter"))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    (own := tmp_path / "config/labconfig/page_config.json").parent.mkdir(parents=True)
    own.write_text(settings := json.dumps({"disabledExtensions": {"my-choice": True}}))
    log = tmp_path / "log"
    with log.open("w") as output, begin("--no-browser", cwd=tmp_path, stdout=output, stderr=subprocess.STDOUT) as lab:
        try:
            wait_until(
                "JupyterLab's address",
                lambda: "token=" in log.read_text() or NotYet(log.read_text()),
                COMMAND_TIMEOUT_S,
            )
            server = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())
            assert server["hostname"] == "127.0.0.1"
            connection = HTTPConnection("127.0.0.1", server["port"], timeout=COMMAND_TIMEOUT_S)
            connection.request("GET", f"/api/contents/00-start-here.ipynb?token={server['token']}")
            assert b"playground" in connection.getresponse().read()
            for page in ("lab", "notebooks/00-start-here.ipynb"):
                connection.request("GET", f"/{page}?token={server['token']}")
                config = re.search(rb'id="jupyter-config-data"[^>]*>([^<]+)', connection.getresponse().read())[1]
                assert {"my-choice", NEWS_PLUGIN} <= set(json.loads(config)["disabledExtensions"])
            connection.close()
            assert supervisor.status()["running"]
            started = psutil.Process(lab.pid).children(recursive=True)
        finally:
            os.killpg(lab.pid, signal.SIGINT)
        assert lab.wait(COMMAND_TIMEOUT_S) == 0, log.read_text()
    assert not supervisor.status()["running"]
    assert [file.read_text() for file in (tmp_path / "config").rglob("*.json*")] == [settings]
    wait_until(
        "processes to end", lambda: (not (left := [each for each in started if is_alive(each)])) or NotYet(str(left))
    )
