"""Two learners at once on a real JupyterHub, in a real browser."""

import json
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import nbformat
import needs
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from kafka_lab.runtime.waiting import NotYet, wait_until

pytestmark = pytest.mark.slow
PASSWORD = secrets.token_hex(16)
PATIENCE_MS = 300_000
CELL = """
import kafka_lab as kl
print("lost:", kl.run("leader-dies", producer={"acks": %r}).counts.lost)
"""
ASK_A_SUPERVISOR = """
import contextlib, socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as line, contextlib.suppress(ConnectionError):
    line.sendall(sys.argv[2].encode() + b'\\n{"id": 1, "request": "GetStatus", "fields": {}}\\n')
    print(line.recv(10).decode(), end="")
"""


@pytest.fixture
def learners(machine, conda_environment):
    users = {"ana": machine.user(61003, "ana"), "ben": machine.user(61004, "ben")}
    yield users
    for user in users.values():
        user.run(conda_environment / "bin/kafka-lab", "down")


@pytest.fixture
def hub(machine, conda_environment, learners, tmp_path):
    packages = ("jupyterhub-base", "configurable-http-proxy")
    machine.conda("create", "--prefix", prefix := machine.admin.home / "hub", "-c", "conda-forge", *packages)
    version = machine.admin.run(prefix / "bin/jupyterhub", "--version").strip()
    machine.admin.run(conda_environment / "bin/pip", "install", f"jupyterhub=={version}")
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)]
    addresses = [f"http://127.0.0.1:{port}" for port in ports]
    users = {name: {"id": user.id, "environment": user.environment} for name, user in learners.items()}
    environment = {
        "PATH": os.pathsep.join([f"{conda_environment}/bin", f"{prefix}/bin", os.defpath]),
        "HUB": json.dumps({"users": users, "password": PASSWORD, "addresses": addresses}),
    }
    command = [prefix / "bin/jupyterhub", "--config", Path(__file__).with_name("jupyterhub_config.py")]
    log = tmp_path / "hub.log"
    with log.open("w") as out, subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=out) as process:
        try:
            wait_until("the hub", lambda: "is now running" in (said := log.read_text()) or NotYet(f"{said}."), 120)
            yield addresses[0]
        finally:
            process.terminate()


@pytest.fixture
def browser():
    needs.programs("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


def sign_in(browser, hub, name, user, acks):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL % acks)], metadata=kernel)
    nbformat.write(notebook, user.home / "mine.ipynb")
    os.chown(user.home / "mine.ipynb", user.id, user.id)
    tab = browser.new_page(viewport={"width": 1440, "height": 900})
    tab.set_default_timeout(PATIENCE_MS)
    tab.goto(f"{hub}/hub/spawn?next=/user/{name}/lab/tree/mine.ipynb")
    tab.get_by_label("Username").fill(name)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    tab.get_by_text("| Idle").wait_for()
    return tab


def megabytes(user):
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss if process.uids().real == user.id else 0
    return total >> 20


def test_each_has_a_lab_that_the_other_cannot_use(learners, hub, browser, conda_environment):
    ana, ben = learners.values()
    tabs = [sign_in(browser, hub, "ana", ana, 1), sign_in(browser, hub, "ben", ben, "all")]
    for tab in tabs:
        tab.locator(".jp-Cell .cm-content").click()
        tab.keyboard.press("Shift+Enter")
    for tab, lost in zip(tabs, (100, 0), strict=True):
        expect(tab.locator(".jp-OutputArea").first).to_contain_text(f"lost: {lost}", timeout=PATIENCE_MS)
    print("MB for each learner:", megabytes(ana), megabytes(ben))

    def route(tab, name, path):
        return tab.evaluate(
            """async (address) => {
                const { token } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
                const reply = await fetch(address, { headers: { Authorization: `token ${token}` } });
                return [reply.status, await reply.text()];
            }""",
            f"{hub}/user/{name}/kafka-lab/{path}",
        )

    statuses = [json.loads(user.run(conda_environment / "bin/kafka-lab", "status", "--json")) for user in (ana, ben)]
    assert [psutil.Process(each["supervisor_pid"]).uids().real for each in statuses] == [ana.id, ben.id]
    assert statuses[0]["bootstrap_servers"] in route(tabs[0], "ana", "cluster")[1]
    assert statuses[1]["bootstrap_servers"] in route(tabs[1], "ben", "cluster")[1]
    assert route(tabs[1], "ana", "cluster")[0] == route(tabs[1], "ana", "runs")[0] == 403

    labs = [user.home / ".local/state/kafka-lab" for user in (ana, ben)]
    assert [len(list(lab.glob("histories/*.jsonl"))) for lab in labs] == [1, 1]
    assert "Permission denied" in ben.run("sh", "-c", 'ls "$1" 2>&1 || true', "sh", labs[0])
    hers, his = (json.loads(next(lab.glob("*/address")).read_text()) for lab in labs)
    python = conda_environment / "bin/python"
    assert ben.run(python, "-c", ASK_A_SUPERVISOR, his["port"], his["token"]).startswith("{")
    assert ben.run(python, "-c", ASK_A_SUPERVISOR, hers["port"], his["token"]) == ""
    assert hers["token"] not in ben.run("ps", "axeww")
