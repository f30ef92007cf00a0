"""A notebook through a reload, a restart of its kernel and a reopening, in JupyterLab and in Jupyter Notebook."""

import re

import nbformat
import pytest
from playground_view import View
from playwright.sync_api import expect
from served import serving

pytestmark = pytest.mark.full

CELLS = (
    'import kafka_lab as kl\nfrom kafka_lab.course import Lesson\n\nlesson = Lesson("04-acks")',
    'lesson.predict("leader-dies")',
    "kl.check()",
    "kl.playground()",
)
GUESS = "The producer sends them again"
PROGRAMS = {
    "jupyterlab": ("--LabApp.expose_app_in_browser=True", "lab/tree"),
    "notebook": ("--JupyterNotebookApp.expose_app_in_browser=True", "notebooks"),
}


class Notebook:
    def __init__(self, page, server, route):
        self.page, self.server, self.route = page, server, route
        self.card, self.box, self.playground = (page.locator(".jp-CodeCell").nth(n) for n in (1, 2, 3))

    def open(self):
        self.page.goto(f"{self.server.address}{self.route}/mine.ipynb?token={self.server.token}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )

    def call(self, expression):
        self.page.evaluate(f"async () => void await jupyterapp.shell.currentWidget.{expression}")

    def shows(self, cell, text):
        expect(cell.get_by_text(text).filter(visible=True).first).to_be_visible()

    def has_no_live_view(self):
        for cell in (self.card, self.box, self.playground):
            expect(cell.get_by_role("button", name="Run this cell again")).to_be_visible()
        expect(self.card.get_by_role("button", name=GUESS)).to_be_disabled()
        broken = re.compile(r"model not found|Error displaying|Loading widget|running \d+ s")
        expect(self.page.get_by_text(broken).filter(visible=True)).to_have_count(0)


@pytest.fixture(params=PROGRAMS)
def notebook(request, chromium, lab_home, tmp_path):
    """Not in a `tab`, which would take an error in Notebook's own script for one of the lab's."""
    option, route = PROGRAMS[request.param]
    kernel, errors = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}, []
    size = {"width": 1366, "height": 2400}
    with serving(request.param, tmp_path, option) as server, chromium.new_context(viewport=size) as context:
        content = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)), metadata=kernel)
        nbformat.write(content, server.root / "mine.ipynb")
        context.set_default_timeout(120_000)
        (page := context.new_page()).on("pageerror", lambda error: errors.append(error.stack or ""))
        page.on("dialog", lambda dialog: dialog.accept())
        yield Notebook(page, server, route)
    (lab_home / "progress.json").unlink(missing_ok=True)
    assert not [stack for stack in errors if "/extensions/kafka-lab/" in stack or "blob:" in stack]


def test_every_view_keeps_its_last_result_and_one_button_brings_it_back(notebook):
    page, card, box = notebook.page, notebook.card, notebook.box
    notebook.open()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    View(page).flowing()
    notebook.call("context.save()")

    # After a reload the views are live again, and what they show from now on is saved too.
    notebook.open()
    view = View(page).flowing()
    expect(page.get_by_text("no longer live").filter(visible=True)).to_have_count(0)
    card.get_by_role("button", name=GUESS, disabled=False).click()
    box.locator("textarea").fill("acks=1\nkey.serializer=mine")
    box.get_by_role("button", name="Only read it").click()
    view.press("Lose an ack")
    expect(page.locator(".kl-static")).to_contain_text(re.compile(r"[1-9]\d* duplicated"))

    notebook.call("sessionContext.restartKernel()")
    notebook.has_no_live_view()
    expect(view.root.locator(".kl-waiting")).to_contain_text("run the playground's cell again")
    expect(view.button("Kill the leader")).to_be_disabled()
    expect(box.get_by_role("button", name="Only read it")).to_be_disabled()
    expect(box.get_by_role("alert")).to_be_empty()
    icons = "views => views.map(view => getComputedStyle(view, '::before').display)"
    assert set(page.locator(".jupyter-widgets-disconnected").evaluate_all(icons)) <= {"none"}
    notebook.wait_for_kernel()
    box.get_by_role("button", name="Run this cell again").click()
    box.get_by_role("button", name="Only read it", disabled=False).click()
    notebook.shows(box, "the pasted text, line 1")
    expect(box.locator(".kl-last")).to_contain_text("the pasted text, line 1")

    notebook.call("context.save()")
    page.goto("about:blank")
    for session in notebook.server.request("GET", "api/sessions").json:
        notebook.server.request("DELETE", f"api/sessions/{session['id']}")
    notebook.open()
    notebook.has_no_live_view()
    notebook.shows(card, "Recorded.")
    notebook.shows(box, "the pasted text, line 1")
    notebook.shows(notebook.playground, re.compile(r"[1-9]\d* duplicated.*they were not final"))
    card.get_by_role("button", name="Run this cell again").click()
    expect(card.locator(".kl-live")).to_contain_text("Recorded.")
    expect(card.get_by_text("no longer live")).to_be_hidden()
