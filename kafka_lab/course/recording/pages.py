"""A notebook's cells, and what they showed, as one HTML page."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from rich.text import Text

from kafka_lab.course.cards import markup
from kafka_lab.course.notebook_file import LESSON_LINK
from kafka_lab.course.syllabus import Course, Notebook

REPLAYS = "replays"
_MARKDOWN = MarkdownIt("commonmark").enable("table")


def index(course: Course) -> str:
    return markup.render("recorded/index.html", course=course, style=markup.STYLE)


def lesson(course: Course, notebook: Notebook, cells: Sequence[Any], recorded: bool) -> str:
    order = course.in_order
    return markup.render(
        "recorded/lesson.html",
        notebook=notebook,
        cells=cells,
        recorded=recorded and date.today(),
        following=order[order.index(notebook) + 1 :][:1] if notebook in order else [],
        markdown=_markdown,
        output=_output,
        style=markup.STYLE,
    )


def _markdown(text: str, attachments: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """A picture that was pasted into a cell is one of its attachments."""
    html = _MARKDOWN.render(LESSON_LINK.sub(r"\1\2.html", text))
    for name, data in (attachments or {}).items():
        html = html.replace(f'"attachment:{_MARKDOWN.normalizeLink(name)}"', f'"{escape(_picture(data))}"')
    return Markup(html)


def _picture(data: Mapping[str, str]) -> str:
    """Its address, if an output or an attachment has one."""
    if svg := data.get("image/svg+xml"):
        return f"data:image/svg+xml,{quote(svg)}"
    return next((f"data:{kind};base64,{data[kind].strip()}" for kind in data if kind.startswith("image/")), "")


def _output(output: Any) -> Markup:
    data = output.get("data", {})
    if "text/html" in data:
        return Markup(data["text/html"])
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    if picture := _picture(data):
        return Markup('<img alt="" src="{}">').format(picture)
    text = Text.from_ansi((output.get("text") or data.get("text/plain", "")).replace("\r\n", "\n")).plain.rstrip()
    return Markup('<pre class="printed">{}</pre>').format(text) if text else Markup()
