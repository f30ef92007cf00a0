"""A lab of its own, in which a course's notebooks run without touching the user's progress, histories or cluster."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbclient import NotebookClient

from kafka_lab.course import copies, notebook_file
from kafka_lab.course.syllabus import Course, Notebook
from kafka_lab.runtime.course_folder import VARIABLE
from kafka_lab.supervisor import client as supervisor


@contextmanager
def started(course: Course) -> Iterator[Path]:
    """Gives a new learner's folder of lessons. Meanwhile this process, and those that it starts, use that lab."""
    with TemporaryDirectory(prefix="kafka-lab-") as temporary:
        folder, before = Path(temporary).resolve(), dict(os.environ)
        # Cells call `kafka-lab`, and must find this Python's.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
        os.environ.update({"KAFKA_LAB_HOME": str(folder / "home"), "IPYTHONDIR": str(folder / "ipython")})
        os.environ[VARIABLE] = str(course.folder)
        try:
            copies.copy_lessons(course, folder / "lessons")
            yield folder / "lessons"
        finally:
            supervisor.down()
            os.environ.clear()
            os.environ.update(before)


def read(notebook: Notebook) -> Any:
    return nbformat.reader.reads(notebook_file.text(notebook.original))  # type: ignore[no-untyped-call]


def client_for(notebook: Notebook, *arguments: str) -> NotebookClient:
    extra = [*arguments, "--IPKernelApp.log_level=ERROR"]
    client = NotebookClient(read(notebook), extra_arguments=extra, store_widget_state=False, coalesce_streams=True)
    client.km = client.create_kernel_manager()
    client.km.kernel_spec.argv[0] = sys.executable  # type: ignore[union-attr]
    return client
