"""An exercise that is a whole program: its files, its card, and trials that give no result."""

import time
from pathlib import Path

import nbformat
import pytest
from built_in import material_of, progress
from nbclient import NotebookClient

from kafka_lab.course import Lesson, material
from kafka_lab.errors import BadInput, LabError

NAME, EXERCISE = "21-real-clients", "shutdown"
PROGRAM = material_of(NAME).programs[EXERCISE]
STARTER, SOLUTION = PROGRAM.starter["billing.py"], PROGRAM.solution["billing.py"]
FILE = Path("programs/21-shutdown/billing.py")
SETUP = f"from kafka_lab.course import Lesson\nlesson = Lesson({NAME!r})"


@pytest.fixture(autouse=True)
def anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(text):
    FILE.parent.mkdir(parents=True, exist_ok=True)
    FILE.write_text(text)
    return Lesson(NAME).check(EXERCISE)


def with_trials(monkeypatch, *trials):
    written = {"goal": "", "explain": "", "hints": [""], "service": PROGRAM.service, "trials": ["no-fault", *trials]}
    program = written | {"starter": PROGRAM.starter, "solution": PROGRAM.solution}
    held = material.Material.model_validate({"programs": {EXERCISE: program}})
    monkeypatch.setattr(material, "load", lambda _: held)


def run_cells(*cells, arguments=()):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, extra_arguments=[f"--ipython-dir={Path.cwd()}", *arguments]).execute()
    shown = [[each.get("text") or each.data.get("text/html", "") for each in cell.outputs] for cell in notebook.cells]
    return list(map("".join, shown))


def test_a_missing_file_is_named_and_nothing_runs():
    card = Lesson(NAME).check(EXERCISE)
    assert not card.busy and f"There is no file {FILE}." in repr(card)
    card.act("check", "1")
    assert not card.wait() and f"There is no file {FILE}." in repr(card)


def test_a_starter_with_a_new_comment_waits():
    card = check(f"# I have read it.\n{STARTER}")
    assert 'data-state="waiting"' in card.html() and card.checks == 0


def test_it_takes_no_settings():
    with pytest.raises(BadInput, match="checks a whole program"):
        Lesson(NAME).check(EXERCISE, consumer={"enable.auto.commit": False})


def test_a_syntax_error_is_shown_with_its_line_and_each_check_reads_the_file_again():
    card = check("x = 1\nif x <b>\n")
    assert card.wait() is False
    assert "billing.py&#34;, line 2" in card.html() and "if x &lt;b&gt;" in card.html() and "Not played." in repr(card)
    FILE.write_text("def f(:\n")
    for _ in range(2):
        card.act("check", "2")
        assert card.wait() is False and "def f(:" in repr(card)
    assert progress.entries(NAME)[f"exercise/{EXERCISE}"] == {"tries": 2, "done": False}


def test_the_service_file_is_supplied_and_never_replaced():
    check(STARTER)
    service = FILE.with_name("service.yaml")
    assert service.read_text() == PROGRAM.service
    service.write_text("mine")
    check(STARTER)
    assert service.read_text() == "mine"


@pytest.mark.full
def test_a_cell_keeps_changes_that_no_cell_made_and_only_those():
    FILE.parent.mkdir(parents=True)
    FILE.write_text("from before")
    write, edit = f"%%writefile {FILE}\n", f"import pathlib; pathlib.Path({str(FILE)!r}).write_text('edited');"
    shown = run_cells(SETUP, write + "one", write + "two", SETUP, edit, write + "two")
    kept = {path.name: path.read_text().strip() for path in FILE.parent.glob("billing*")}
    assert kept == {"billing.py": "two", "billing.py.kept-1": "from before", "billing.py.kept-2": "edited"}
    assert ["is saved as" in each for each in shown] == [False, True, False, False, False, True]


@pytest.mark.full
def test_stop_ends_the_trial_and_records_nothing():
    card = check(SOLUTION)
    while card.busy and not (card._run and card._run.ledger and card._run.ledger.processed):
        time.sleep(0.02)
    card.act("stop")
    assert card.wait() is False
    assert (card.marked, card.problem, progress.entries(NAME)) == (False, "", {})


@pytest.mark.full
def test_a_fault_that_missed_is_no_pass(monkeypatch):
    with_trials(monkeypatch, {"name": "outage", "steps": []})
    card = check(SOLUTION)
    assert card.wait() is False and "could not play this trial" in repr(card)
    with_trials(monkeypatch, {"name": "crash", "steps": [{"wait": {"until": "intercepted", "ms": 1, "missed": "No."}}]})
    card = check(SOLUTION)
    with pytest.raises(LabError, match="A trial gave no result"):
        card.wait()
    assert not card.passed and "This trial gave no result. No." in repr(card)
    assert progress.entries(NAME)[f"exercise/{EXERCISE}"] == {"tries": 1, "done": False}


@pytest.mark.slow
def test_a_recording_has_the_solution_and_its_trials():
    cells = SETUP, f"%%writefile {FILE}\n{STARTER}", f"lesson.check({EXERCISE!r})"
    html = run_cells(*cells, arguments=["--ext=kafka_lab.course.recording.kernel"])[-1]
    assert html.count('<b class="kl-good">✓</b>') == len(PROGRAM.trials)
    assert "SIGINT" in html and "data-action" not in html
