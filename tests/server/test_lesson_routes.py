import pytest
import written_course
from built_in import COURSE, LESSONS_FOLDER, progress, record_of
from click.testing import CliRunner

from kafka_lab.cli import app
from kafka_lab.course.cards.card import PathsCard
from kafka_lab.course.copies import copy_lessons
from kafka_lab.course.room import results
from kafka_lab.runtime import directories

pytestmark = pytest.mark.full

FIRST = "00-start-here"
ORIGINAL = (LESSONS_FOLDER / f"{FIRST}.ipynb").read_bytes()


def test_the_course_shows_the_progress_that_notebooks_record(server):
    def standing():
        first = server.ask("GET", "course")["lessons"][0]
        return first["name"], first["state"], first["done"], first["total"]

    assert standing() == (FIRST, "new", 0, 0)
    progress.open_lesson(FIRST, ["exercise/a", "exercise/b"])
    progress.record(FIRST, "exercise/a", done=True)
    assert standing() == (FIRST, "started", 1, 2)
    assert server.ask("GET", "course")["next"] == FIRST
    progress.record(FIRST, "exercise/b", done=True)
    assert standing() == (FIRST, "done", 2, 2)
    assert server.ask("GET", "course")["next"] != FIRST


def test_a_path_chosen_here_is_the_path_everywhere(server):
    server.ask("POST", "course/paths/interview")
    course = server.ask("GET", "course")
    assert course["path"] == progress.overview().path == "interview"
    assert [path["name"] for path in course["paths"]] == [path.name for path in COURSE.paths]


@pytest.mark.parametrize(("path", "done", "total"), [("self-study", 1, 25), ("workshop", 2, 2), ("interview", 0, 7)])
def test_the_sidebar_the_terminal_and_the_map_count_the_same_lessons(server, path, done, total):
    for lesson in (FIRST, "workshop-90"):
        progress.open_lesson(lesson, [])
    progress.choose_path(path)
    assert server.ask("GET", "course")["count"] == {"done": done, "total": total}
    assert f"{done} of {total} done." in repr(PathsCard(record_of("00")))
    printed = CliRunner().invoke(app, ["progress"]).stdout
    assert f"{done} of {total} done on the {path} path." in printed
    assert len(printed.partition("\n\nNot on this path")[0].splitlines()) == total


def test_an_unknown_path_is_refused_by_name(server):
    assert "There is no path 'intervew'" in server.refusal("POST", "course/paths/intervew", 400)


def test_opening_a_lesson_copies_it_once_and_keeps_the_learners_changes(server):
    path = server.ask("POST", f"course/lessons/{FIRST}/open")["path"]
    assert path == f"kafka-lessons/{FIRST}.ipynb" and (server.root / path).read_bytes() == ORIGINAL
    (server.root / path).write_text("mine")
    assert server.ask("POST", f"course/lessons/{FIRST}/open")["path"] == path
    fresh = server.ask("POST", f"course/lessons/{FIRST}/fresh")["path"]
    assert fresh == f"kafka-lessons/{FIRST}-fresh.ipynb" and (server.root / fresh).read_bytes() == ORIGINAL
    assert (server.root / path).read_text() == "mine"


def test_a_server_on_the_lessons_own_folder_makes_no_second_one(server):
    assert not server.ask("GET", "course")["here"]
    copy_lessons(COURSE, server.root)
    assert server.ask("GET", "course")["here"]
    assert server.ask("POST", f"course/lessons/{FIRST}/open")["path"] == f"{FIRST}.ipynb"
    assert not (server.root / "kafka-lessons").exists()


@pytest.mark.parametrize("how", ["open", "fresh"])
@pytest.mark.parametrize("name", ["99-nothing", "..%2FREADME", f"..%2Fnotebooks%2F{FIRST}", "%00"])
def test_only_a_lesson_can_be_opened(server, name, how):
    assert "There is no lesson" in server.refusal("POST", f"course/lessons/{name}/{how}", 404)
    assert not any(server.root.iterdir())


@pytest.mark.parametrize("how", ["open", "fresh"])
def test_a_file_in_the_way_of_the_lessons_is_named_and_kept(server, how):
    (file := server.root / "kafka-lessons").write_text("mine")
    assert str(file) in server.refusal("POST", f"course/lessons/{FIRST}/{how}", 409)
    assert file.read_text() == "mine"


def test_damaged_progress_leaves_the_course_with_a_notice(server):
    (directories.home() / "progress.json").write_text("{")
    course = server.ask("GET", "course")
    assert "was damaged" in course["notice"] and course["next"] == FIRST


def test_the_results_are_those_of_the_command(server, tmp_path):
    progress.record("04-acks", "exercise/keep-every-order", tries=2)
    (file := tmp_path / "mine.json").write_text(server.ask("POST", "course/results?name=Zo%C3%AB%20a%2Fb")["text"])
    saved = results.read(file)
    assert (saved.name, saved.lessons[0].exercises[0].summary) == ("Zoë a/b", "✗ 2 tries")
    assert "A name is" in server.refusal("POST", "course/results?name=%20", 400)


def test_a_server_on_the_copies_of_a_team_s_course_shows_it_and_keeps_them_up_to_date(server, tmp_path):
    copy_lessons(written_course.course(tmp_path, paths="paths: {week: [04-acks, intro]}"), server.root)
    course = server.ask("GET", "course")
    assert (course["title"], course["here"], course["paths"][0]["lessons"]) == ("team", True, ["04-acks", "intro"])
    written_course.change(tmp_path / "lessons/intro.ipynb", "# intro", "# A newer text")
    assert "A newer text" in (server.root / server.ask("POST", "course/lessons/intro/open")["path"]).read_text()
    line = written_course.change(tmp_path / written_course.MANIFEST, "04-acks", "04-aks")
    assert f"kafka-course.yaml, line {line}" in server.refusal("GET", "course", 400)
