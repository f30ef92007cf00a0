import pytest

from kafka_lab.course import copies, new_course, syllabus


@pytest.fixture(autouse=True)
def new_learner(lab_home):
    """The lab's home lasts for the whole session, because its cluster does."""
    yield
    for file in lab_home.glob("progress*.json"):
        file.unlink()


@pytest.fixture
def team(tmp_path, monkeypatch):
    """The folder of a new course, with a learner at work in their copies of it."""
    new_course.write(folder := tmp_path / "payments")
    copies.copy_lessons(syllabus.load(folder), tmp_path / "payments-lessons")
    monkeypatch.chdir(tmp_path / "payments-lessons")
    return folder
