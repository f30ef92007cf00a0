"""`@lesson.button`, in a real kernel for what it displays."""

import sys
import threading
from contextlib import suppress

import nbformat
import pytest
from built_in import record_of
from nbclient import NotebookClient

import kafka_lab as kl
from kafka_lab.course import Lesson
from kafka_lab.course.cards.button import ButtonCard
from kafka_lab.runner.base import STOPPED
from kafka_lab.runtime.waiting import NotYet, wait_until

CELL = """
from IPython.display import HTML, clear_output
from kafka_lab.course import Lesson, lesson as module

counts = iter([5, 0])

class Two:
    def _ipython_display_(self):
        display(HTML("chart"), HTML("table"))

@Lesson("04").button("Run it")
def price():
    display(HTML("cleared"))
    clear_output()
    display(HTML("old"), display_id=True).update(HTML("updated"))
    for number in range(next(counts)):
        display(HTML(str(number)))
    return Two()
"""
PRESS = "card = module.newest['04-acks', 'button/price']; card.act('press', '{}'); card.wait(); print(card.note)"


def pressed(function, wait=True):
    card = ButtonCard(record_of("04-acks"), "Run it", function)
    card.act("press", "1")
    if wait:
        card.wait()
    return card


def executed(tmp_path, *cells, arguments=()):
    """Yields the HTML that the first cell shows outside its card, and the last output, after each cell."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    client = NotebookClient(notebook, extra_arguments=[f"--ipython-dir={tmp_path}", *arguments])
    with client.setup_kernel():
        for number, cell in enumerate(notebook.cells):
            client.execute_cell(cell, number)
            shown = [each.get("data", {}).get("text/html", "") for each in notebook.cells[0].outputs]
            yield [html.strip() for html in shown if html and "kl-card" not in html], cell.outputs[-1]


@pytest.mark.full
def test_the_results_of_the_last_press_are_outputs_of_the_cell(tmp_path):
    (before, _), (many, note), (few, _) = executed(tmp_path, CELL, PRESS.format(1), PRESS.format(2))
    assert (before, many, few) == ([], ["3", "4", "chart", "table"], ["updated", "chart", "table"])
    assert "It displayed 8 results, and these are the last 4." in note.text


@pytest.mark.full
def test_a_recording_has_the_results_and_no_button(tmp_path):
    cell = "from IPython.display import HTML\nfrom kafka_lab.course import Lesson\n"
    cell += "@Lesson('04').button('<Go>')\ndef price(): return HTML('chart')"
    (((note, result), _),) = executed(tmp_path, cell, arguments=["--ext=kafka_lab.course.recording.kernel"])
    assert ("“&lt;Go&gt;”" in note, "<button" in note, result) == (True, False, "chart")


def test_a_repeated_message_calls_the_function_once():
    calls = []
    card = pressed(lambda: calls.append(1))
    card.act("press", "1")
    card.wait()
    assert len(calls) == 1
    assert 'data-action="press" value="2"' in card.html()


def test_only_its_own_thread_prints_into_the_card(capsys):
    inside, printed, stdout = threading.Event(), threading.Event(), sys.stdout

    def slow():
        print("<mine>")
        inside.set()
        printed.wait()

    card = pressed(slow, wait=False)
    inside.wait()
    print("another cell's")
    printed.set()
    card.wait()
    assert "<pre>&lt;mine&gt;</pre>" in card.html()
    assert (capsys.readouterr().out, sys.stdout) == ("another cell's\n", stdout)


def test_an_error_is_one_message():
    def mistaken():
        return {}["<key>"]

    card = pressed(mistaken)
    line = mistaken.__code__.co_firstlineno + 1
    assert card.error.startswith(f"KeyError: '<key>'\nIt came from line {line}: return {{}}[\"<key>\"]\n")
    assert "&lt;key&gt;" in card.html()
    with pytest.raises(kl.BadInput) as raised:
        kl.run("leader-dyes")
    assert pressed(lambda: kl.run("leader-dyes")).error == str(raised.value)


def test_bad_uses_say_what_to_do():
    with pytest.raises(kl.BadInput, match=r'as in @lesson\.button\("Run it"\)'):
        Lesson("04").button(lambda: None)
    with pytest.raises(kl.BadInput, match="needs no arguments"):
        Lesson("04").button("Run it")(lambda acks: None)


@pytest.mark.full
def test_stop_cancels_the_run_and_ends_the_function(tmp_path):
    (file := tmp_path / "endless.yaml").write_text("steps: [send: 5, wait: caught-up]")
    went_on, statuses = [], []

    def stuck(consumer, process):
        while not consumer.consume(1, timeout=0.1):
            pass
        threading.Event().wait()

    def endless():
        with suppress(Exception):
            kl.compare(file, {"producer.acks": [0, 1]}, consumer_app=stuck)
        went_on.append(True)

    card = ButtonCard(record_of("04-acks"), "Run it", endless)
    card.show_status = statuses.append
    card.act("press", "1")
    wait_until("a run", lambda: bool(card._playing) or NotYet(repr(card)))
    run = card._playing
    wait_until("its steps", lambda: run.phase in ("playing", "ended") or NotYet(run.status), 300)
    assert statuses[-1].startswith("1 of 2, endless with acks=0: ")
    card.act("stop")
    card.wait()
    assert (run.ledger.ended.reason, card.note, card.error, went_on) == (STOPPED, "Stopped.", "", [])
