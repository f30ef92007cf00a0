"""A notebook's cells, and what they showed, as one HTML page."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from rich.text import Text

from kafka_lab.course import syllabus
from kafka_lab.course.cards import markup
from kafka_lab.course.syllabus import Notebook

REPLAYS = "replays"
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_LINK = re.compile(r"(\]\([\w-]+)\.ipynb")


def index() -> str:
    return markup.render("recorded/index.html", paths=syllabus.paths(), style=markup.STYLE)


def lesson(notebook: Notebook, cells: Sequence[Any], recorded: bool) -> str:
    order = syllabus.notebooks()
    return markup.render(
        "recorded/lesson.html",
        notebook=notebook,
        cells=cells,
        recorded=recorded and date.today(),
        following=order[order.index(notebook) + 1 :][:1],
        markdown=_markdown,
        output=_output,
        style=markup.STYLE,
    )


def _markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(_LINK.sub(r"\1.html", text)))


def _output(output: Any) -> Markup:
    data = output.get("data", {})
    if "text/html" in data:
        return Markup(data["text/html"])
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    text = Text.from_ansi((output.get("text") or data.get("text/plain", "")).replace("\r\n", "\n")).plain.rstrip()
    return Markup('<pre class="printed">{}</pre>').format(text) if text else Markup()
