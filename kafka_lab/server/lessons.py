"""The lessons panel's routes. The learner's copies lie in Jupyter's own folder, or in a folder inside it."""

from kafka_lab.course import copies, syllabus
from kafka_lab.course.progress import ProgressFile
from kafka_lab.course.syllabus import Course, Notebook
from kafka_lab.server.handler import Handler, NotFound, Routes


class CourseHandler(Handler):
    def read(self) -> dict[str, object]:
        course = syllabus.current(self.root)
        overview = ProgressFile(course).overview()
        return {
            "title": "" if course.built_in else course.title,
            "lessons": [
                {key: getattr(each.notebook, key) for key in ("name", "title", "heading", "minutes", "covers")}
                | {"state": each.state, "done": each.done, "total": each.total}
                for each in overview.lessons
            ],
            "paths": [
                {"name": path.name, "title": path.title, "advice": path.advice}
                | {"lessons": [notebook.name for notebook in path.notebooks]}
                for path in course.paths
            ],
            "path": overview.path,
            "count": overview.count,
            "next": overview.next and overview.next.name,
            "notice": overview.notice,
            "here": copies.lessons_folder(course, self.root) == self.root,
        }


class ChooseHandler(Handler):
    def act(self, path: str) -> None:
        ProgressFile(syllabus.current(self.root)).choose_path(path)


class OpenHandler(Handler):
    def act(self, name: str) -> dict[str, str]:
        """Says where the learner's copy is. On a shared server, this is when their copies are made and updated."""
        course = syllabus.current(self.root)
        notebook, folder = _notebook(course, name), copies.lessons_folder(course, self.root)
        copies.copy_lessons(course, folder)
        return {"path": (folder / notebook.file).relative_to(self.root).as_posix()}


class FreshHandler(Handler):
    def act(self, name: str) -> dict[str, str]:
        course = syllabus.current(self.root)
        copy = copies.fresh_copy(course, _notebook(course, name), copies.lessons_folder(course, self.root))
        return {"path": copy.relative_to(self.root).as_posix()}


class ResultsHandler(Handler):
    def act(self) -> dict[str, str]:
        """The text of the learner's results file, for the browser to save."""
        from kafka_lab.course.room.exporting import results_of  # It loads the runner, which Jupyter need not wait for.

        return {"text": results_of(ProgressFile(syllabus.current(self.root)), self.get_argument("name", "")).text}


ROUTES: Routes = [
    ("course", CourseHandler),
    ("course/paths/([^/]+)", ChooseHandler),
    ("course/lessons/([^/]+)/open", OpenHandler),
    ("course/lessons/([^/]+)/fresh", FreshHandler),
    ("course/results", ResultsHandler),
]


def _notebook(course: Course, name: str) -> Notebook:
    for notebook in course.notebooks:
        if notebook.name == name:
            return notebook
    raise NotFound(f"There is no lesson {name!r}. `kafka-lab progress` lists them.")
