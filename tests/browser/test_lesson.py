"""Lessons as they ship, in JupyterLab, on the real cluster."""

import shutil

import pytest
from built_in import COURSE, LESSONS_FOLDER, material_of, progress
from playwright.sync_api import expect

from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.full


class Page:
    def __init__(self, tab):
        self.tab = tab

    def run(self, text, typing=None):
        """Returns the cell, which has ended by then."""
        number = self.tab.evaluate(
            """text => jupyterapp.shell.currentWidget.content.widgets.findIndex(
                cell => cell.model.type === "code" && cell.model.sharedModel.source.includes(text))""",
            text,
        )
        assert number >= 0, text
        cell = self.tab.locator(".jp-Notebook .jp-Cell").nth(number)
        cell.locator(".cm-content").click()
        if typing:
            self.tab.keyboard.press("ControlOrMeta+a")
            self.tab.keyboard.insert_text(typing)
        self.tab.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => {})")
        return cell


@pytest.fixture
def lesson(jupyter, tab, lab_home):
    def open(number):
        file = COURSE.find(number).file
        shutil.copy(LESSONS_FOLDER / file, jupyter.root)
        tab.goto(jupyter.url(file))
        tab.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page = Page(tab)
        page.run("Lesson(")
        return page

    yield open
    tab.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    (lab_home / "progress.json").unlink(missing_ok=True)


def press(card, name):
    card.get_by_role("button", name=name, disabled=False).click()


def test_prediction_run_a_wrong_answer_and_a_right_one(lesson):
    supervisor.launch()
    page, held = lesson("10"), material_of("10-groups")
    guess = held.predictions["slow"].choices[0].text

    asking = page.run('lesson.predict("slow")').locator(".kl-live")
    press(asking, guess)
    expect(asking).to_contain_text("Recorded.")
    sides = page.run('lesson.run("slow")').locator(".kl-reveal .kl-pair > div")
    predicted, happened = sides.first, sides.last
    expect(predicted).to_contain_text(f"✗ {guess}")
    expect(happened).to_contain_text("20 duplicated")
    expect(asking.get_by_role("button", name=guess)).to_be_disabled()

    card = page.run("lesson.check(").locator(".kl-live .kl-exercise")
    expect(card).to_have_attribute("data-state", "waiting")
    expect(card.locator(".kl-hint, .kl-solution")).to_have_count(0)
    page.run("lesson.check(", typing='lesson.check("slower-still", app={"batch": 8})')
    expect(card).to_contain_text("Not yet.")
    expect(card).to_contain_text("duplicated")
    card.get_by_role("button", name="Hint 1").dblclick(delay=100)
    expect(card.locator(".kl-hint")).to_have_count(1)
    assert not progress.entries("10-groups")["exercise/slower-still"]["done"]

    page.run("lesson.check(", typing='lesson.check("slower-still", app={"batch": 1})')
    expect(card).to_contain_text("Passed.")
    press(card, "Show a solution")
    expect(card.locator(".kl-solution")).to_contain_text('"batch": 2')
    assert progress.entries("10-groups")["exercise/slower-still"] == {"tries": 2, "hints": 1, "done": True}


def test_the_drill_s_timer_runs_out_and_a_missed_question_comes_back(lesson):
    card = lesson("19").run("lesson.drill(", typing="lesson.drill(seconds=3)").locator(".kl-live .kl-drill")
    press(card, "Start a round")
    expect(card.get_by_role("timer")).to_have_text("Time is up")
    question = card.locator(".kl-question").inner_text()
    for name in ("Show the key points", "I missed it", "Next question"):
        press(card, name)
    expect(card).to_contain_text("2 of 10")
    press(card, "Stop here")
    press(card, "Start a round")
    expect(card.locator(".kl-question")).to_have_text(question)


def test_a_card_whose_script_was_slow_to_load_still_hears_the_kernel(notebook, lab_home):
    page = notebook('from kafka_lab.course import Lesson\nLesson("04").predict("leader-dies")', run=False)
    # anywidget gives a script two seconds by this clock. Here they are over at once.
    page.evaluate("{ const real = AbortSignal.timeout; AbortSignal.timeout = (ms) => real.call(AbortSignal, 0); }")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    press(page, "The producer sends them again")
    expect(page.locator(".kl-live .kl-card")).to_contain_text("Recorded.")
    (lab_home / "progress.json").unlink()
