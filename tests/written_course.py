"""Writes small courses, and changes their files."""

import json
from textwrap import dedent

from kafka_lab.course import syllabus

MANIFEST = "kafka-course.yaml"


def notebook(*cells, **more):
    """A cell that begins with `# ` is text."""
    written = [
        {"cell_type": "markdown", "metadata": {}, "source": cell}
        if cell.startswith("# ")
        else {
            "cell_type": "code",
            "metadata": {},
            "source": dedent(cell).strip(),
            "outputs": [],
            "execution_count": None,
        }
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": written} | more, indent=1)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def course(folder, files=(), lessons=("intro",), name="team", id="a1", paths=""):
    entries = "".join(f"  {each}: About {each}\n" for each in lessons)
    manifest = f"name: {name}\nid: {id}\nlessons:\n{entries}{paths}"
    notebooks = {f"lessons/{each}.ipynb": notebook(f"# {each}") for each in lessons}
    return syllabus.load(write(folder, {MANIFEST: manifest} | notebooks | dict(files)))


def change(file, old, new):
    """Returns the number of the line at which the change begins."""
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")
    return text[: text.index(old)].count("\n") + 1
