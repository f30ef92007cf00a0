"""The extension as a learner meets it: in JupyterLab under a base URL, on the real cluster.

These tests see the extension as it was last installed. `scripts/test` installs it again after a change.
"""

import json
import os
import re
import signal
from itertools import count
from pathlib import Path

import nbformat
import psutil
import pytest
from built_in import material_of, progress
from jupyter_core.paths import jupyter_path
from playwright.sync_api import expect
from served import own_lab, serving
from written_history import History, leader_dies

from kafka_lab.course.room import results
from kafka_lab.history.events import NodeChanged
from kafka_lab.history.file import read_history
from kafka_lab.runner import histories
from kafka_lab.runtime.processes import is_alive
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol
from kafka_lab.views.page import page as exported

pytestmark = pytest.mark.full

SOME = re.compile(r"^[1-9]")
MARKUP = "<img src=x onerror=alert(1)>"
OPTIONS = ("--expose-app-in-browser", "--LabApp.extension_manager=readonly")
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
_numbers = count(1)


class Lab:
    """A page with the extension, used through its roles and labels."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.sidebar = page.get_by_role("region", name="Kafka Lab", exact=True)
        self.headline = self.sidebar.get_by_role("status")
        self.status_bar = page.locator(".klab-status")
        self.dialog = page.locator(".jp-Dialog")

    def visit(self, path):
        self.page.goto(f"{self.server.address}{path}?token={self.server.token}")
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        return self

    def open(self, path=""):
        self.visit(f"lab/workspaces/test-{next(_numbers)}{path and f'/tree/{path}'}")
        if not path:  # JupyterLab's last act is to open a launcher, which takes the focus and closes the palette.
            expect(self.page.locator(".jp-Launcher")).to_be_focused()
        return self

    def panel(self, name):
        if not self.sidebar.is_visible():
            self.page.get_by_role("tab", name="Kafka Lab").click()
        self.sidebar.get_by_role("tab", name=name).click()
        return self

    def button(self, name):
        return self.sidebar.get_by_role("button", name=name, exact=True)

    def item(self, name):
        return self.sidebar.get_by_role("listitem", name=name, exact=True)

    def answer(self, choice):
        self.dialog.get_by_role("button", name=choice, exact=True).click()
        expect(self.dialog).to_have_count(0)

    def palette(self, command):
        self.page.keyboard.press("ControlOrMeta+Shift+C")
        self.page.locator(".lm-CommandPalette-input").fill(command)
        expect(self.page.locator(".lm-CommandPalette-item.lm-mod-active")).to_contain_text(command)
        self.page.keyboard.press("Enter")

    def execute(self, command, **arguments):
        self.page.evaluate("([id, args]) => void jupyterapp.commands.execute(id, args)", [command, arguments])

    def notebook(self, name):
        """Waits until it is in front, with a kernel that is ready."""
        self.page.wait_for_function(
            """name => {
                const session = jupyterapp.shell.currentWidget?.sessionContext;
                return session?.path.endsWith(name) && session.isReady && session.kernelDisplayStatus === "idle";
            }""",
            arg=name,
        )
        return self.page.locator(f"[id='{self.page.evaluate('jupyterapp.shell.currentWidget.id')}']")

    def run_cell(self, name, source):
        cell = self.notebook(name).locator(".jp-Cell.jp-mod-active")
        self.execute("notebook:insert-cell-below")
        cell.get_by_role("textbox").fill(source)
        self.execute("notebook:run-cell")
        return cell.locator(".jp-OutputArea")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def replay(self, name):
        return self.page.get_by_title(f"Replay of {name}", exact=True).content_frame


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not any(Path(place, "kafka-lab").exists() for place in jupyter_path("labextensions")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The extension is not installed. Use scripts/test.")
    folder = tmp_path_factory.mktemp("extension")
    for name, values in SETTINGS.items():
        file = folder / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    with own_lab(folder / "home"):
        yield folder


@pytest.fixture(scope="module")
def server(folder):
    with serving("jupyterlab", folder, *OPTIONS) as server:
        yield server


@pytest.fixture
def lab(server, tab):
    yield Lab(tab, server)
    for session in server.request("GET", "api/sessions").json:
        server.request("DELETE", f"api/sessions/{session['id']}")
    for path in histories.kept():
        path.unlink()


@pytest.fixture
def running(folder):
    with supervisor.connect() as connection:
        connection.call(protocol.HealAll())
    return supervisor.status()


def test_start_the_cluster_from_the_sidebar_break_it_and_heal_it(lab):
    supervisor.down()
    lab.open().page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.status_bar.get_by_role("button", name="Kafka: not running").click()
    lab.button("Start the cluster").click()
    expect(lab.sidebar.get_by_role("progressbar")).to_be_visible()
    expect(lab.headline).to_have_text("Healthy")
    expect(lab.status_bar).to_contain_text("Kafka: healthy")

    lab.button("Copy the bootstrap address").click()
    wait_until("a copy", lambda: lab.clipboard() or NotYet("the clipboard is empty"))
    assert lab.clipboard() == supervisor.status()["bootstrap_servers"]

    lab.button("Freeze broker 2").click()
    expect(lab.item("Broker 2")).to_contain_text("frozen")
    expect(lab.status_bar).to_contain_text("Kafka: broker 2 frozen")
    with supervisor.connect() as connection:
        connection.call(protocol.FaultOnLink("delay", "replication", ms=10, text=MARKUP))
    expect(lab.sidebar.get_by_role("list", name="Faults on links")).to_have_text(MARKUP)
    lab.button("Heal everything").click()
    expect(lab.headline).to_have_text("Healthy")

    lab.button("Log of broker 2").click()
    lab.page.get_by_role("searchbox", name="Show only lines").fill("kafka server started")
    expect(lab.page.get_by_role("region", name="Log of broker 2")).to_have_text(re.compile(r"^.*Server started.*$"))


@pytest.mark.slow
def test_a_playground_and_the_sidebar_see_each_others_kills(lab, running):
    lab.open().page.locator(".jp-LauncherCard", has_text="Kafka playground").click()
    playground = lab.page.locator(".kl-playground")
    expect(playground.locator("[data-count=delivered]")).to_have_text(SOME)
    lab.panel("Cluster")
    expect(lab.sidebar).to_contain_text("In use by a playground.")
    expect(lab.sidebar.get_by_role("table", name=re.compile("^free-play"))).to_be_visible()
    expect(lab.sidebar.get_by_role("listitem", name=re.compile("^Group free-play"))).to_contain_text("lag")

    lab.button("Kill broker 2").click()
    expect(playground.locator("[data-node='2']")).to_contain_text("killed")
    lab.button("Heal everything").click()
    expect(lab.headline).to_have_text("Healthy")
    playground.get_by_role("button", name="Kill broker 3", exact=True).click()
    expect(lab.headline).to_have_text("Broker 3 down")

    playground.get_by_role("button", name="Finish and count").click()
    expect(playground.locator(".kl-status")).to_contain_text("settled after")
    [history] = histories.kept()
    changes = [event for event in read_history(history) if isinstance(event, NodeChanged)]
    assert [change.node for change in changes if change.cause == "killed"] == [2, 3]
    delivered = playground.locator("[data-count=delivered]").text_content()
    lab.panel("Runs").sidebar.get_by_role("button", name=re.compile("^Replay free-play")).click()
    replay = lab.page.locator(".klab-replay iframe").content_frame
    expect(replay.locator("[data-count=delivered]")).to_have_text(delivered)


def test_the_cluster_outlives_a_restart_of_the_kernel(lab, running):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(metadata=kernel), lab.server.root / "mine.ipynb")
    lab.open("mine.ipynb").panel("Cluster")
    code = "import os, kafka_lab as kl; lab = kl.start(); "
    before = lab.run_cell("mine.ipynb", code + "lab.create_topic('orders'); lab.freeze(3); print('pid', os.getpid())")
    expect(before).to_contain_text(re.compile(r"pid \d+\n"))
    old = psutil.Process(int(re.search(r"pid (\d+)", before.text_content())[1]))
    expect(lab.sidebar.get_by_role("table", name="orders")).to_be_visible()

    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    assert not is_alive(old)
    expect(lab.run_cell("mine.ipynb", code + "lab.bootstrap_servers")).to_contain_text(running["bootstrap_servers"])
    expect(lab.headline).to_have_text("Broker 3 frozen")
    expect(lab.sidebar.get_by_role("table", name="orders")).to_be_visible()
    assert [node["pid"] for node in supervisor.status()["nodes"]] == [node["pid"] for node in running["nodes"]]


def test_start_brings_a_new_cluster_after_the_supervisor_is_killed(lab, running):
    orphans = [psutil.Process(node["pid"]) for node in running["nodes"]]
    expect(lab.open().panel("Cluster").headline).to_have_text("Healthy")
    os.kill(running["supervisor_pid"], signal.SIGKILL)
    expect(lab.headline).to_have_text("Not running")
    expect(lab.sidebar).to_contain_text("The lab's supervisor has died.")
    lab.button("Start the cluster").click()
    expect(lab.headline).to_have_text("Healthy")
    assert not any(map(is_alive, orphans))


def test_open_a_lesson_and_see_progress_move(lab, running):
    lab.open().page.locator(".jp-LauncherCard", has_text="Kafka course").click()
    expect(lab.page.get_by_role("tab", name="00-start-here.ipynb")).to_be_visible()
    lab.sidebar.get_by_role("combobox").select_option("first-week")
    lessons = lab.sidebar.get_by_role("list", name="Lessons on your path")
    expect(lessons).not_to_contain_text("Myths")
    assert progress.overview().path == "first-week"

    lesson = lessons.get_by_role("button", name=re.compile("^10 Groups"))
    lesson.click()
    lab.notebook("10-groups.ipynb").locator(".jp-CodeCell .jp-InputPrompt").first.click()
    lab.page.keyboard.press("Shift+Enter")
    expect(lesson).to_contain_text("0 of 1")
    expect(lab.button("Continue: Groups")).to_be_visible()
    [exercise] = material_of("10-groups").exercises.values()
    lab.run_cell("10-groups.ipynb", exercise.solution)
    expect(lesson).to_contain_text("done")
    expect(lab.sidebar).to_contain_text(re.compile(r"1 of \d+ done"))
    expect(lab.status_bar).to_contain_text("Lessons: 1 of")

    lab.button("Fresh copy of Groups").click()
    expect(lab.page.get_by_role("tab", name="10-groups-fresh.ipynb")).to_be_visible()

    lab.button("Save my results…").click()
    lab.dialog.get_by_role("textbox").fill("Zoë & Ana/B")
    with lab.page.expect_download() as download:
        lab.answer("Save")
    saved = results.read(download.value.path())
    assert (download.value.suggested_filename, saved.name) == ("results-Zoë-Ana-B.json", "Zoë & Ana/B")
    assert saved.lessons[-1].exercises[0].summary == "✓ 1 try"


def test_stop_asks_first_and_a_command_that_fails_says_why(lab, running):
    lab.open().panel("Cluster").button("Stop the cluster").click()
    expect(lab.dialog).to_contain_text("Every topic is deleted")
    lab.answer("Cancel")
    assert supervisor.status()["running"]
    lab.palette("Stop the Kafka Cluster")
    lab.answer("Stop")
    expect(lab.headline).to_have_text("Not running")
    lab.palette("Kill Broker 1")
    expect(lab.dialog).to_contain_text("The cluster is not running. Start it first.")


def test_replay_compare_export_and_delete_past_runs(lab):
    os.utime((harm := leader_dies(scenario=MARKUP)).save(histories.folder() / "harm.jsonl"), (1e9, 1e9))
    History().write().process().settle().save(cure := histories.folder() / "cure.jsonl")
    lab.open().panel("Runs")
    expect(lab.item("harm")).to_contain_text(re.compile(r"acks=1.*2 sent.*1 lost"))
    expect(lab.item("cure")).to_contain_text(re.compile(r"acks=all.*all delivered once"))

    lab.button("Replay harm").click()
    expect(lab.replay("harm").locator("[data-count=lost]")).to_have_text("1")
    lab.replay("harm").get_by_role("button", name="From the start").click()
    expect(lab.replay("harm").locator("[data-count=lost]")).to_have_text("0")

    for name in ("harm", "cure"):
        lab.sidebar.get_by_role("checkbox", name=f"Compare {name}").check()
    lab.button("Compare").click()
    comparison = lab.page.get_by_role("region", name="Two runs compared")
    expect(comparison.get_by_role("row", name="producer.acks").get_by_role("cell")).to_have_text(["1", "all"])
    expect(comparison.get_by_role("heading", name=MARKUP)).to_be_visible()

    with lab.page.expect_download() as download:
        lab.button("Export harm").click()
    assert download.value.suggested_filename == "harm.html"
    assert download.value.path().read_text() == exported(harm.ledger)

    lab.button("Delete cure").click()
    lab.answer("Delete")
    expect(lab.item("cure")).to_have_count(0)
    assert not cure.exists()


def test_the_file_browser_replays_a_history_and_leaves_other_files_to_their_viewer(lab):
    leader_dies().save(lab.server.root / "a & b #1.jsonl")
    (lab.server.root / "orders.jsonl").write_text('{"customer": "Zoë"}\n')
    files = lab.open().page.locator(".jp-DirListing-content")
    lab.execute("apputils:change-theme", theme="JupyterLab Dark")
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    files.get_by_text("a & b #1.jsonl").dblclick()
    expect(lab.replay("a & b #1.jsonl").locator("[data-count=lost]")).to_have_text("1")
    frame, viewer = (lab.page.locator(part).bounding_box() for part in (".klab-replay iframe", ".klab-viewer"))
    assert frame == viewer
    replay = lab.replay("a & b #1.jsonl").get_by_role("main")
    expect(replay).to_have_css("background-color", "rgb(20, 23, 28)")
    lab.execute("apputils:change-theme", theme="JupyterLab Light")
    expect(replay).to_have_css("background-color", "rgb(255, 255, 255)")
    files.get_by_text("orders.jsonl").dblclick()
    expect(lab.page.locator(".jp-RenderedJSON")).to_be_visible()
    expect(lab.page.get_by_role("tab", name="orders.jsonl")).to_have_count(1)


def test_the_palette_has_every_command_and_the_keyboard_reaches_the_panels(lab):
    lab.open().palette("Show the Lessons Panel")
    expect(lab.sidebar.get_by_role("tab", name="Lessons")).to_be_focused()
    lab.page.keyboard.press("ArrowRight")
    expect(lab.sidebar.get_by_role("tabpanel", name="Runs")).to_contain_text("No runs yet")
    lab.page.keyboard.press("Tab")
    expect(lab.button("New playground")).to_be_focused()

    lab.page.keyboard.press("ControlOrMeta+Shift+C")
    entries = lab.page.locator(".lm-CommandPalette-item[data-command^='kafka-lab:']")
    expect(entries.first).to_be_attached()
    commands = {id for id in lab.page.evaluate("jupyterapp.commands.listCommands()") if id.startswith("kafka-lab:")}
    assert set(entries.evaluate_all("items => items.map(item => item.dataset.command)")) == commands


def test_a_hidden_panel_asks_nothing_and_a_silent_server_is_shown_as_such(lab):
    status = re.compile(r"/kafka-lab/cluster(\?|$)")
    expect(lab.open().panel("Runs").sidebar).to_contain_text("No runs yet")
    lab.page.get_by_role("tab", name="Kafka Lab").click()
    expect(lab.sidebar).to_be_hidden()
    lab.page.wait_for_event("request", lambda request: status.search(request.url))
    asked = []
    lab.page.on("request", lambda request: asked.append(request.url))
    for _ in range(2):  # The status bar is still showing, and asks as often as the panel did.
        lab.page.wait_for_event("request", lambda request: status.search(request.url))
    assert asked and not [url for url in asked if "/kafka-lab/runs" in url]

    lab.page.route(status, lambda route: route.abort())
    expect(lab.panel("Cluster").sidebar.get_by_role("alert")).to_contain_text("Jupyter's server does not answer")
    expect(lab.status_bar).to_contain_text("Kafka: unknown")
    lab.page.unroute(status)
    expect(lab.headline).to_be_visible()


def test_jupyter_notebook_has_the_panels_too(folder, chromium):
    """Not in a `tab`, which would take an error in Notebook's own script for one of the lab's."""
    leader_dies().save(history := histories.folder() / "harm.jsonl")
    exposed, errors = "--JupyterNotebookApp.expose_app_in_browser=True", []
    with serving("notebook", folder, exposed) as server, chromium.new_context() as context:
        context.set_default_timeout(120_000)
        (tab := context.new_page()).on("pageerror", lambda error: errors.append(error.stack or ""))
        lab = Lab(tab, server).visit("tree")
        tab.wait_for_function("jupyterapp.commands.hasCommand('kafka-lab:show')")
        lab.execute("kafka-lab:show", panel="Runs")
        lab.button("Replay harm").click()
        expect(lab.replay("harm").locator("[data-count=lost]")).to_have_text("1")
        lab.answer("Close")
        lab.sidebar.get_by_role("tab", name="Lessons").click()
        with tab.expect_popup() as lesson:
            lab.sidebar.get_by_role("button", name=re.compile("^10 Groups")).click()
        expect(lesson.value).to_have_url(re.compile(r"/notebooks/kafka-lessons/10-groups.ipynb"))
    history.unlink()
    assert not [stack for stack in errors if "/extensions/kafka-lab/" in stack]
