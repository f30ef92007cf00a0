"""What holds for every notebook of the course."""

import ast
import re

import nbformat
import pytest
from built_in import COURSE, LESSONS_FOLDER, material_of
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient

from kafka_lab.course import program_files
from kafka_lab.course.trials import cite
from kafka_lab.runtime import servers
from kafka_lab.supervisor import client as supervisor
from kafka_lab.views.cell_needs import global_names

FOLDER = LESSONS_FOLDER
LIVE_VIEWS = {"kl.playground", "kl.check"} | {
    f"lesson.{call}" for call in ("button", "check", "claims", "drill", "incident", "myth", "paths", "predict")
}
every_lesson = pytest.mark.parametrize("lesson", [each.name for each in COURSE.notebooks])


def read(lesson):
    return nbformat.read(FOLDER / f"{lesson}.ipynb", 4)


def code(lesson):
    plain = TransformerManager().transform_cell
    return [ast.parse(plain(cell.source)) for cell in read(lesson).cells if cell.cell_type == "code"]


def cited_by(data):
    trials = [trial for exercise in data.exercises.values() for trial in exercise.trials]
    single = [each.claim for each in (*data.predictions.values(), *trials) if each.claim]
    return single + [claim for each in (*data.myths.values(), *data.questions.values()) for claim in each.claims]


def named(lesson, function):
    """The texts that the notebook's calls of a function pass, in order."""
    calls = (node for cell in code(lesson) for node in ast.walk(cell) if isinstance(node, ast.Call))
    arguments = (each for call in calls if ast.unparse(call.func) == function for each in call.args)
    return [each.value for each in arguments if isinstance(each, ast.Constant)]


def shows_a_live_view(cell):
    """`kl.check` is the paste box only if it is given nothing to check."""
    return any(
        ast.unparse(call.func) in LIVE_VIEWS
        and not (ast.unparse(call.func) == "kl.check" and ast.unparse(call) != "kl.check()")
        for call in ast.walk(cell)
        if isinstance(call, ast.Call)
    )


def names(tree):
    """As `global_names`. IPython also provides `display`."""
    defined, needed = global_names(ast.unparse(tree))
    return defined, needed - {"display"}


def test_the_syllabus_lists_every_notebook_and_data_file():
    files = [*FOLDER.glob("*.ipynb"), *LESSONS_FOLDER.glob("*.yaml")]
    assert {file.stem for file in files} == {each.name for each in COURSE.notebooks}


@every_lesson
def test_it_is_committed_without_outputs(lesson):
    notebook = read(lesson)
    nbformat.validate(notebook)
    assert [cell.source for cell in notebook.cells if cell.get("outputs") or cell.get("execution_count")] == []
    assert list(notebook.metadata) == ["kernelspec"]


@every_lesson
def test_it_shows_all_that_its_data_file_holds(lesson):
    held = material_of(lesson)
    assert set(named(lesson, "Lesson")) <= {lesson}
    assert set(named(lesson, "lesson.predict")) == set(named(lesson, "lesson.run")) == set(held.predictions)
    assert set(named(lesson, "lesson.check")) == {*held.exercises, *held.programs}
    assert set(named(lesson, "lesson.myth")) == set(held.myths)
    cells = [ast.dump(cell) for cell in code(lesson)]
    assert [name for name, each in held.exercises.items() if ast.dump(ast.parse(each.starter)) not in cells] == []
    sources = [cell.source for cell in read(lesson).cells]
    for name, program in held.programs.items():
        for file, text in program.starter.items():
            assert program_files.cell(program_files.folder_of(COURSE.find(lesson), name) / file, text) in sources


@every_lesson
def test_a_cell_with_a_live_view_can_run_alone_after_a_restart(lesson):
    """The extension then defines these three names, and no others."""
    setup = {
        "kl": "import kafka_lab as kl",
        "Lesson": "from kafka_lab.course import Lesson",
        "lesson": f"lesson = Lesson({lesson!r})",
    }
    cells = code(lesson)
    live = [cell for cell in cells if shows_a_live_view(cell)]
    assert live
    assert {ast.unparse(cell): needs for cell in live if (needs := names(cell)[1] - setup.keys())} == {}
    statements = [statement for cell in cells for statement in cell.body]
    if not any("kl" in names(statement)[1] for statement in statements):
        del setup["kl"]
    defining = [ast.unparse(each) for each in statements if names(each)[0] & {"kl", "Lesson", "lesson"}]
    assert defining == list(setup.values())


@every_lesson
def test_the_claims_that_it_names_exist(lesson):
    for reference in (*named(lesson, "lesson.claims"), *cited_by(material_of(lesson))):
        cite(reference).plan()


@every_lesson
def test_its_links_to_other_lessons_lead_somewhere(lesson):
    prose = "\n".join(cell.source for cell in read(lesson).cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (FOLDER / link).exists()] == []
    data = "".join(file.read_text() for file in LESSONS_FOLDER.glob(f"{lesson}.yaml"))
    mentions = " ".join(re.findall(r"[Ll]essons?\s(\d\d(?:(?:,| and| to)\s\d\d)*)", prose + data))
    assert set(re.findall(r"\d\d", mentions)) <= {each.number for each in COURSE.notebooks}


@pytest.mark.full
@every_lesson
def test_it_runs_from_top_to_bottom_with_no_answer_filled_in(lesson, tmp_path, monkeypatch, request):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (anywhere := tmp_path / "any where").mkdir()
    notebook = read(lesson)
    if program := COURSE.find(lesson).server:
        servers.find(program)
        request.addfinalizer(supervisor.down)
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute(cwd=str(anywhere))
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    reveals = [html.partition("</style>")[2] for html in shown if 'class="kl-card kl-reveal"' in html]
    assert len(reveals) == len(named(lesson, "lesson.run"))
    for html in reveals:
        assert 'data-matches="1" data-surprises="0"' in html, html
    assert not [html for html in shown if re.search(r'kl-exercise" data-state="(?!waiting)', html)]


def test_no_lesson_leaves_a_topic_that_a_trial_needs():
    """A trial refuses to start if the cluster has a topic of its service, and a learner keeps one cluster."""
    notebooks = ["".join(cell.source for cell in read(each.name).cells) for each in COURSE.notebooks]
    texts = [*notebooks, *(file.read_text() for file in FOLDER.glob("*.yaml"))]
    left = {name for text in texts for name in re.findall(r'create_topic\("([\w.-]+)"', text)}
    needed = {name for text in texts for name in re.findall(r"(?:[{ ]topic|dead_letters): ([\w.-]+)[,}\n]", text)}
    assert "purchases" in needed and "blocked" in left
    assert not left & needed
