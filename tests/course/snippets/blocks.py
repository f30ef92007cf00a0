"""Finds the code blocks in the course's Markdown: the notebooks, their data files and the checklist."""

import json
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml
from built_in import COURSE, LESSONS_FOLDER

CHECKLIST = Path(__file__).parents[3] / "docs" / "checklist.md"
PROGRAMS = ("python", "java")
SETTINGS = ("properties", "yaml")
_OTHER_NAMES = {"py": "python", "python3": "python", "yml": "yaml", "ini": "properties"}
_BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>app|snippet): (?P<name>[\w-]+) -->\n\s*?)?"
    r"^ *(?P<fence>`{3,}) *(?P<language>\w*)[^\n`]*\n(?P<text>.*?)^ *(?P=fence) *$",
    re.DOTALL | re.MULTILINE,
)


class Code(str):
    def replacing(self, old, new):
        """As `replace`, but the old text must be there."""
        assert old in self, f"The snippet has no {old!r}:\n{self}"
        return Code(self.replace(old, new))


@dataclass(frozen=True)
class Block:
    page: str
    """A lesson's number, `workshop` or `checklist`."""
    language: str
    mark: str | None
    """`app` or `snippet`."""
    name: str | None
    text: Code

    def __str__(self):
        return f"{self.page}/{self.name or self.text.splitlines()[:1]}"


def in_markdown(page, markdown):
    blocks = []
    for found in _BLOCK.finditer(markdown):
        language = _OTHER_NAMES.get(found["language"].lower(), found["language"].lower())
        text = Code(textwrap.dedent(found["text"]).rstrip("\n"))
        blocks.append(Block(page, language, found["mark"], found["name"], text))
    return blocks


def pages():
    return [*(notebook.number for notebook in COURSE.notebooks), "checklist"]


def on_page(page):
    return [block for markdown in _markdown_of(page) for block in in_markdown(page, markdown)]


def cells(page, kind):
    notebook = json.loads((LESSONS_FOLDER / COURSE.find(page).file).read_text(encoding="utf-8"))
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == kind]


def snippet(page, name):
    found = {block.name: block.text for block in on_page(page) if block.mark == "snippet"}
    assert name in found, f"{page} has no snippet {name!r}. It has {sorted(found)}."
    return found[name]


def _markdown_of(page):
    if page == "checklist":
        return [CHECKLIST.read_text(encoding="utf-8")]
    files = LESSONS_FOLDER.glob(f"{COURSE.find(page).name}.yaml")
    data = [yaml.load(file.read_text(encoding="utf-8"), yaml.CSafeLoader) for file in files]
    return [*cells(page, "markdown"), *_texts(data)]


def _texts(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts(each)
