"""The box that lesson 20 has for a team's own files."""

import re

import pytest
from checked import CASES
from playwright.sync_api import expect


@pytest.mark.full
def test_pasted_and_uploaded_files_are_checked_and_only_the_result_is_saved(notebook, jupyter):
    page = notebook("import kafka_lab as kl\nkl.check()", "import ipywidgets\nipywidgets.Widget.get_manager_state()")
    box = page.locator(".kl-paste")
    box.get_by_role("textbox").first.fill(CASES["env-file"].files["app.env"])
    box.get_by_role("button", name="Only read it").click()
    expect(box.get_by_role("alert")).to_contain_text("--client")
    box.get_by_label("--client").select_option("librdkafka")
    box.get_by_label("Or choose files").set_input_files(CASES["compose-broker-map"].folder / "docker-compose.yml")
    box.get_by_role("button", name="Only read it").click()
    expect(box.get_by_role("row", name="acks 1 the pasted text, line 14")).to_be_visible()
    expect(box.get_by_role("row", name="replication.factor 2 docker-compose.yml")).to_be_visible()

    box.get_by_role("button", name="Add another text").click()
    page.keyboard.insert_text(CASES["topics-describe"].files["describe.txt"])
    box.get_by_role("button", name="Only read it").click()
    expect(box.get_by_role("row", name="acks 1 text 1, line 14")).to_be_visible()
    expect(box.get_by_role("row", name="replication.factor 3 text 2, line 2")).to_be_visible()

    box.get_by_role("button", name="Clear").click()
    expect(box.locator("textarea")).to_have_count(1)
    expect(box.get_by_role("row")).to_have_count(0)
    box.get_by_role("textbox").first.fill("group.id=g\nenable.auto.commit=false\nsasl.password=fake-secret")
    expect(box.locator(".kl-numbers")).to_have_text("1 2 3")
    expect(box.get_by_role("textbox").first).to_have_css("font-family", re.compile("monospace"))
    with page.expect_request(lambda request: request.method == "PUT" and "/api/contents/" in request.url):
        page.keyboard.press("ControlOrMeta+s")
    box.get_by_role("button", name="Try it on the cluster").click()
    expect(box.locator(".kl-finding")).to_contain_text("auto.offset.reset=earliest")
    expect(box.locator(".kl-finding")).to_contain_text("Proved")

    # The second cell shows all that Jupyter would save of the widgets, if it were set to.
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
    expect(page.locator(".jp-OutputArea-output").last).to_contain_text("Proved")
    path = page.evaluate(
        "async () => { const c = jupyterapp.shell.currentWidget.context; await c.save(); return c.path }"
    )
    saved = (jupyter.root / path).read_text()
    assert "Proved" in saved and "fake-secret" not in saved
