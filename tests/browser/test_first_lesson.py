"""Lesson 00 on a laptop's screen, as `kafka-lab` shows it."""

import re
import shutil

import pytest
from built_in import COURSE, LESSONS_FOLDER
from playground_view import View
from playwright.sync_api import expect

pytestmark = pytest.mark.full

BUTTONS = ["Kill the leader", "Lose an ack", "Drop requests", "Crash the consumer", "Strand the leader"]
ESSENTIALS = (".kl-switches", ".kl-actions", ".kl-diagram", ".kl-tiles", ".kl-timeline", ".kl-configs")
NOTE_TEXTS = """line => {
    window.texts = [];
    new MutationObserver(() => texts.push(line.textContent)).observe(line, {childList: true});
}"""


@pytest.fixture
def page(jupyter, tab):
    """The first cell has just been run with Shift+Enter. The sidebar is open, and so is a browser's own toolbar."""
    file = COURSE.find("00").file
    shutil.copy(LESSONS_FOLDER / file, jupyter.root)
    tab.set_viewport_size({"width": 1366, "height": 660})
    tab.goto(jupyter.url(file))
    tab.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    expect(tab.locator("#jp-left-stack")).to_be_visible()
    tab.locator(".jp-CodeCell .cm-content").first.click()
    tab.keyboard.press("Shift+Enter")
    yield tab
    tab.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_it_fits_one_screen_and_plays_by_keyboard_alone(page):
    view = View(page).flowing()
    for part in ESSENTIALS:
        expect(view.root.locator(part)).to_be_in_viewport(ratio=1)
    assert view.switch("client").bounding_box()["y"] == view.switch("producer.acks").bounding_box()["y"]

    press(page, "ArrowUp")
    expect(page.locator(".jp-CodeCell").first).to_be_focused()
    for _ in range(6):
        if not view.button("Kill the leader").evaluate("button => button === document.activeElement"):
            press(page, "Tab")
    expect(view.button("Kill the leader")).to_be_focused()
    view.root.locator(".kl-waiting").evaluate(NOTE_TEXTS)
    press(page, "Enter")
    view.acted()
    assert any(text.startswith("Kill the leader: waiting for ") for text in page.evaluate("texts"))
    press(page, "Shift+Tab", "ArrowRight", "Enter")
    view.acted()
    expect(view.stands("producer.acks")).to_be_focused()
    expect(view.config("acks=1")).to_contain_text(re.compile(r"[1-9]\d* lost"))
    expect(view.config("acks=all")).to_contain_text("0 lost")

    press(page, "Tab", "Tab", "ArrowRight", "ArrowDown", "ArrowDown")
    expect(view.root.get_by_role("menuitem", name="Stop gracefully")).to_be_focused()
    press(page, "Escape")
    expect(view.button("Other faults for broker 1")).to_be_focused()
    press(page, *["Shift+Tab"] * 3, "Enter", "Enter")
    view.settled()
    expect(view.spans).to_have_text(["Kill the leader"])


def test_six_buttons_in_a_tab_of_its_own_make_six_spans_and_a_double_click_finishes(page):
    View(page).flowing().button("Open in a tab").click()
    view = View(page.locator(".kl-own-tab"))
    expect(page.locator(".jp-Notebook")).to_contain_text("The playground is in a tab of its own.")
    for name in (*BUTTONS, "Lose an ack"):
        view.press(name)
    view.button("Finish and count").dblclick(delay=100)
    view.settled()

    expect(view.spans).to_have_text([*BUTTONS, "Lose an ack"])
    told = " ".join(span.get_attribute("data-tip") for span in view.spans.all()).replace("\N{MINUS SIGN}", "-")
    for fate in ("lost", "duplicated"):
        in_spans = sum(map(int, re.findall(rf"([+-]\d+) {fate}", told.replace(",", ""))))
        assert f"{in_spans:,}" == view.count(fate).text_content() != "0"

    page.get_by_role("tab", name="Playground").locator(".lm-TabBar-tabCloseIcon").click()
    expect(View(page.locator(".jp-Notebook")).spans).to_have_count(6)
