"""A course: its lessons, and the paths through them. Reading one runs none of its code."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kafka_lab.course.manifest import FORMAT, Manifest
from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.runtime import course_folder
from kafka_lab.runtime.course_folder import MANIFEST
from kafka_lab.scenarios import documents
from kafka_lab.scenarios.documents import Misplaced
from kafka_lab.text import listing

LESSONS = "lessons"
_PACKAGED = Path(__file__).with_name("built-in")
BUILT_IN = (_PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "course").resolve()
"""A wheel carries the built-in course inside the package. In a clone it lies beside it."""


@dataclass(frozen=True)
class Notebook:
    name: str
    title: str
    minutes: int
    covers: str
    server: str
    """The program that it needs beside Kafka."""
    folder: Path
    """That of the course which it was written for."""

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def original(self) -> Path:
        return self.folder / LESSONS / self.file

    @property
    def data_file(self) -> Path:
        """It need not exist."""
        other = self.original.with_suffix(".yml")
        return other if other.exists() else self.original.with_suffix(".yaml")

    @property
    def built_in(self) -> bool:
        return self.folder == BUILT_IN

    @property
    def number(self) -> str:
        """`04`, or for the workshop `workshop`."""
        return self.name.partition("-")[0]

    @property
    def heading(self) -> str:
        return f"{self.number} {self.title}" if self.number.isdigit() else self.title


@dataclass(frozen=True)
class CoursePath:
    """It sets the order. A number only names a lesson."""

    name: str
    title: str
    advice: str
    notebooks: tuple[Notebook, ...]

    @property
    def minutes(self) -> int:
        return sum(notebook.minutes for notebook in self.notebooks)


@dataclass(frozen=True)
class Course:
    folder: Path
    name: str
    id: str
    title: str
    notebooks: tuple[Notebook, ...]
    """Its own, and then the built-in ones that its paths use."""
    paths: tuple[CoursePath, ...]
    others: tuple[Notebook, ...]
    """The remaining built-in lessons, which the ones that it uses link to."""

    @property
    def key(self) -> str:
        """What its progress is stored under. It stays the same if the folder is moved or cloned."""
        return f"{self.name}-{self.id}"

    @property
    def built_in(self) -> bool:
        return self.folder == BUILT_IN

    @property
    def own(self) -> list[Notebook]:
        return [notebook for notebook in self.notebooks if notebook.folder == self.folder]

    @property
    def in_order(self) -> list[Notebook]:
        """As its paths have them, the first path first."""
        return list(dict.fromkeys([*(each for path in self.paths for each in path.notebooks), *self.notebooks]))

    def find(self, name: str | Path) -> Notebook:
        """By its name, its number or its file. A file has to be the course's own, or a learner's copy of it."""
        given = str(name).strip()
        wanted = Path(given).name.lower().removesuffix(".ipynb")
        if "/" in given or (given.lower().endswith(".ipynb") and Path(given).is_file()):
            self._check_holds(given)
        if wanted not in [each.name.lower() for each in self.own] and wanted in map(str.lower, _stems(self.folder)):
            raise BadInput(f"{given} is a draft. To open it, list it under `lessons` in {self.folder / MANIFEST}.")
        for among in (self.notebooks, self.others):
            named = [each for each in among if wanted == each.name.lower()]
            if len(found := named or [each for each in among if wanted.zfill(2) == each.number.lower()]) > 1:
                raise BadInput(f"{given} can be {listing((each.name for each in found), 'or')}. Give the whole name.")
            if found:
                return found[0]
        raise BadInput(f"There is no lesson {given!r}.{self._hint(wanted)}")

    def _check_holds(self, file: str) -> None:
        path = Path(file).expanduser().resolve()
        found = course_folder.enclosing(path.parent)
        owner = found and (course_folder.course_of(found) or BUILT_IN).resolve()
        if owner and owner != self.folder:
            raise BadInput(f"{file} is in another course. Open that course with `kafka-lab --course {owner}`.")
        if not owner or not path.with_suffix(".ipynb").is_file():
            raise BadInput(
                f"{file} is not a lesson of this course. Give a lesson's name, or "
                "make a course for your own lessons with `kafka-lab course new NAME`."
            )

    def _hint(self, wanted: str) -> str:
        hint = did_you_mean(wanted, [each.name for each in self.notebooks]) or " `kafka-lab progress` lists them."
        return hint + (" A team's own lesson needs `kafka-lab --course FOLDER`." if self.built_in else "")


def built_in() -> Course:
    return load(BUILT_IN)


def current(here: Path | None = None) -> Course:
    return load(course_folder.current(here) or BUILT_IN)


def load(folder: Path) -> Course:
    try:
        changed = [each.stat().st_mtime_ns for each in (folder / MANIFEST, folder, *folder.glob(LESSONS))]
    except OSError as error:
        raise BadInput(
            f"Cannot read the course's {folder / MANIFEST}: {error.strerror}. "
            "If the course has moved, open it with `kafka-lab --course FOLDER`."
        ) from None
    return _read(folder.resolve(), tuple(changed))


@lru_cache(16)
def _read(folder: Path, _changed: tuple[int, ...]) -> Course:
    data = documents.read(folder / MANIFEST, "course", typed=())
    if not isinstance(data, dict):
        raise BadInput(
            f"{folder / MANIFEST}, line 1: a course needs name, id and lessons. See docs/your-own-course.md."
        )
    with documents.naming_lines(folder / MANIFEST, data):
        manifest = documents.validate(Manifest, data, FORMAT)
        shared = () if folder == BUILT_IN else built_in().notebooks
        if shared and manifest.id == built_in().id:
            raise Misplaced(["id"], "this is the id of the built-in course. Choose another.")
        own = _own_notebooks(manifest, folder)
        usable = {each.name: each for each in shared} | own
        paths = [
            CoursePath(name, path.title or name, path.advice, _on_path(name, path.lessons, usable, folder))
            for name, path in manifest.paths.items()
        ]
        if not (paths or own):
            raise Misplaced(["lessons"], "the course has no lessons. List some under `lessons`, or in a path.")
    paths = paths or [CoursePath("all", "All lessons", "", tuple(own.values()))]
    notebooks = tuple(dict.fromkeys([*own.values(), *(each for path in paths for each in path.notebooks)]))
    others = tuple(each for each in usable.values() if each not in notebooks)
    return Course(folder, manifest.name, manifest.id, manifest.title or manifest.name, notebooks, tuple(paths), others)


def _own_notebooks(manifest: Manifest, folder: Path) -> dict[str, Notebook]:
    own = {name: Notebook(name, **dict(entry), folder=folder) for name, entry in manifest.lessons.items()}
    for name, notebook in own.items():
        if name.lower() == "index":
            raise Misplaced(["lessons", name], "a lesson cannot be called index, which is an export's first page.")
        if not notebook.original.is_file():
            hint = did_you_mean(name, _stems(folder))
            if folder != BUILT_IN and name in [each.name for each in built_in().notebooks]:
                hint = " To use the built-in lesson of that name, put it only in a path."
            raise Misplaced(["lessons", name], f"there is no {LESSONS}/{notebook.file}.{hint}")
    return own


def _on_path(path: str, names: tuple[str, ...], usable: dict[str, Notebook], folder: Path) -> tuple[Notebook, ...]:
    present = _stems(folder)
    for index, name in enumerate(names):
        place, stem = ["paths", path, "lessons", index], Path(name).stem
        if stem in present and (stem not in usable or usable[stem].folder != folder):
            raise Misplaced(place, f"{LESSONS}/{stem}.ipynb exists, but `lessons` does not list {stem}. Add it there.")
        if name not in usable:
            numbered = [each.name for each in usable.values() if each.number == name.zfill(2)]
            hint = f" Did you mean {listing(numbered, 'or')}?" if numbered else did_you_mean(stem, usable)
            raise Misplaced(place, f"there is no lesson {name[:80]!r}. A path lists whole names, and not files.{hint}")
        if name in names[:index]:
            raise Misplaced(place, f"{name} is in this path twice.")
    return tuple(usable[name] for name in names)


def _stems(folder: Path) -> set[str]:
    return {each.stem for each in folder.glob(f"{LESSONS}/*.ipynb")}
