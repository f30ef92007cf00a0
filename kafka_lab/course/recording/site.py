"""Runs the notebooks in a lab of their own, which spares the user's progress and histories, and fills a folder."""

import shutil
import zipfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from nbclient.exceptions import CellExecutionError
from plotly.offline import get_plotlyjs

from kafka_lab.course import notebook_file, private_lab
from kafka_lab.course.recording import pages
from kafka_lab.course.recording.pages import REPLAYS
from kafka_lab.course.syllabus import Course, Notebook
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import jars, servers
from kafka_lab.runtime.progress import Progress
from kafka_lab.views.page_file import write_page

SCRIPTS = "kafka-lab-scripts"
"""A folder that has this one is an export, and may be written again."""


def export(course: Course, folder: Path, lessons: Sequence[str], progress: Progress) -> list[str]:
    """Every lesson gets a page, with or without recordings. Returns why some that were wanted have none."""
    wanted = list(dict.fromkeys(map(course.find, lessons))) or course.in_order
    unable = [notebook for notebook in wanted if notebook.server in servers.missing()]
    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / SCRIPTS).is_dir():
            raise BadInput(f"{folder} contains files that are not from an export. Name a new or empty folder.")
        _write_scripts(folder / SCRIPTS, progress)
        write_page(folder / "index.html", pages.index(course))
        with private_lab.started(course) as workdir:
            (workdir / REPLAYS).mkdir(exist_ok=True)
            for notebook in (*course.notebooks, *course.others):
                if not (page := folder / f"{notebook.name}.html").exists():
                    write_page(page, pages.lesson(course, notebook, private_lab.read(notebook).cells, recorded=False))
                    _copy_linked_files(notebook, workdir, folder)
            for done, notebook in enumerate(able := [each for each in wanted if each not in unable]):
                progress(f"Recording {notebook.name}", done / len(able))
                html = pages.lesson(course, notebook, _executed(notebook, workdir), recorded=True)
                shutil.copytree(workdir / REPLAYS, folder / REPLAYS, dirs_exist_ok=True)
                _copy_linked_files(notebook, workdir, folder)
                write_page(folder / f"{notebook.name}.html", _without_paths(html, workdir, course))
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None
    return [f"{notebook.name} has no recordings. {servers.advice(notebook.server)}" for notebook in unable]


def _write_scripts(folder: Path, progress: Progress) -> None:
    (jar,) = jars.fetch("diagrams", progress)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plotly.js").write_text(get_plotlyjs(), encoding="utf-8")
    with zipfile.ZipFile(jar) as mermaid:
        (root,) = zipfile.Path(mermaid, "META-INF/resources/webjars/mermaid/").iterdir()
        (folder / "mermaid.js").write_bytes((root / "dist/mermaid.min.js").read_bytes())
        (folder / "mermaid-licence.txt").write_bytes((root / "LICENSE").read_bytes())


def _copy_linked_files(notebook: Notebook, workdir: Path, folder: Path) -> None:
    for _, _, link in notebook_file.links(notebook.original):
        file = (workdir / link).resolve()
        if file.is_relative_to(workdir) and file.is_file() and file.suffix != ".ipynb":
            (copy := folder / file.relative_to(workdir)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _executed(notebook: Notebook, workdir: Path) -> list[Any]:
    client = private_lab.client_for(notebook, "--ext=kafka_lab.course.recording.kernel")
    try:
        cells = list(client.execute(cwd=str(workdir)).cells)
    except CellExecutionError as error:
        raise LabError(f"{notebook.name} could not be recorded. {error.ename}: {error.evalue}") from None
    for cell in cells:  # IPython only shows an error that happens while it displays something, such as a button.
        for each in cell.get("outputs", []):
            if each.output_type == "error" and "raises-exception" not in cell.metadata.get("tags", []):
                raise LabError(f"{notebook.name} could not be recorded. {each.ename}: {each.evalue}")
    return cells


def _without_paths(html: str, workdir: Path, course: Course) -> str:
    """Some cells print a path, which means nothing on a reader's machine."""
    html = html.replace(str(workdir), "…").replace(str(workdir.parent), "…").replace(str(course.folder), "…")
    return html.replace(str(files("kafka_lab")), "…/kafka_lab")
