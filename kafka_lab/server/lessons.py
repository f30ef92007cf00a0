"""The lessons panel's routes. The learner's copies lie in Jupyter's own folder, or in `kafka-lessons` inside it."""

from dataclasses import asdict

from kafka_lab.course import copies, progress, syllabus
from kafka_lab.server.handler import Handler, NotFound, Routes


class CourseHandler(Handler):
    def read(self) -> dict[str, object]:
        overview = progress.overview()
        return {
            "lessons": [
                asdict(each.notebook) | {"state": each.state, "done": each.done, "total": each.total}
                for each in overview.lessons
            ],
            "paths": [
                {"name": path.name, "title": path.title, "advice": path.advice}
                | {"lessons": [notebook.name for notebook in path.notebooks]}
                for path in syllabus.paths()
            ],
            "path": overview.path,
            "count": overview.count,
            "next": overview.next and overview.next.name,
            "notice": overview.notice,
            "here": copies.lessons_folder(self.root) == self.root,
        }


class ChooseHandler(Handler):
    def act(self, path: str) -> None:
        progress.choose_path(path)


class OpenHandler(Handler):
    def act(self, name: str) -> dict[str, str]:
        """Says where the learner's copy is, and makes the copies first if it is missing."""
        folder = copies.lessons_folder(self.root)
        copy = folder / _notebook(name).file
        if not copy.exists():
            copies.copy_lessons(folder)
        return {"path": copy.relative_to(self.root).as_posix()}


class FreshHandler(Handler):
    def act(self, name: str) -> dict[str, str]:
        notebook, folder = _notebook(name), copies.lessons_folder(self.root)
        if not folder.exists():
            copies.copy_lessons(folder)  # A lesson needs the pictures and files that come with it.
        return {"path": copies.fresh_copy(notebook.name, folder).relative_to(self.root).as_posix()}


ROUTES: Routes = [
    ("course", CourseHandler),
    ("course/paths/([^/]+)", ChooseHandler),
    ("course/lessons/([^/]+)/open", OpenHandler),
    ("course/lessons/([^/]+)/fresh", FreshHandler),
]


def _notebook(name: str) -> syllabus.Notebook:
    for notebook in syllabus.notebooks():
        if notebook.name == name:
            return notebook
    raise NotFound(f"There is no lesson {name!r}. `kafka-lab progress` lists them.")
