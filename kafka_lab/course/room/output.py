"""The room in a terminal, on a page and in a spreadsheet. All of its text came from other people's files."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from kafka_lab.course.room.room import LessonColumns, Room, VoteColumn
from kafka_lab.runtime.output_files import FileKind, open_output
from kafka_lab.text import counted, escape_controls, printable
from kafka_lab.views.page_file import write_page
from kafka_lab.views.rendering import templates_of

MOST_MISSED = 10
TABLE = FileKind("table", re.compile(rb'(\xef\xbb\xbf)?"name","lessons done","exercises passed"'))
_COLUMNS_AT_ONCE = 3
_MARKDOWN = MarkdownIt("zero").enable(["backticks", "emphasis"])
"""With no links and no pictures, so that the page loads nothing."""
_NOT_PLAIN_TEXT = re.compile(r"[^\w`]|\d")
"""How a cell begins that a spreadsheet may take for a formula, a number or a date."""


def save_page(room: Room, path: Path) -> Path:
    page = templates_of("kafka_lab.course.room").get_template("room.html")
    phrase = lambda text: Markup(_MARKDOWN.renderInline(" ".join(text.split())))  # noqa: E731
    return write_page(path, page.render(room=room, most=MOST_MISSED, phrase=phrase, counted=counted, plain=printable))


def save_table(room: Room, path: Path) -> Path:
    """One row for each person."""
    exercises = [(lesson, each) for lesson in room.lessons for each in lesson.exercises.values()]
    votes = [(lesson, each) for lesson in room.lessons for each in lesson.voted]
    head = ["name", "lessons done", "exercises passed"]
    for lesson, each in exercises:
        head += [f"{what}: {lesson.name} {each.name}" for what in ("result", "tries", "hints", "saw solution")]
    rows: list[list[str | int]] = [[*head, *(f"vote: {lesson.name} {each.name}" for lesson, each in votes)]]
    for row, person in enumerate(room.people):
        cells: list[str | int] = [_as_text(person.name), person.lessons_done, person.passed]
        for _, column in exercises:
            done = column.by_person.get(row)
            cells += (
                [
                    "passed" if done.passed else "not passed",
                    done.tries,
                    done.hints,
                    "yes" if done.saw_solution else "no",
                ]
                if done
                else ["not begun", "", "", ""]
            )
        rows.append(cells + [_as_text(each.by_person[row].chose) if row in each.by_person else "" for _, each in votes])
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    with open_output(path, TABLE) as file:
        file.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read UTF-8.
    return path


def in_words(room: Room) -> Text:
    text = Text.assemble((printable(room.title), "bold"), f": the results of {counted(len(room.people), 'learner')}")
    text.append("".join(f"\n{printable(note)}" for note in room.notes), "dim")
    for lesson in room.lessons:
        if lines := [*_exercises(room, lesson), *(line for each in lesson.voted for line in _votes(each))]:
            text.append(f"\n\n{printable(lesson.title)}", "bold").append(
                "".join(f"\n{line}".rstrip(" ") for line in lines)
            )
    text.append("\n\nMost missed" if room.missed else "\n\nNobody has missed anything so far.", "bold")
    for lesson, each in room.missed[:MOST_MISSED]:
        text.append(f"\n  {each.missed} of {len(each.by_person)}  {_one_line(each.text)}")
        text.append(f"\n          {each.kind} {printable(each.name)}, in lesson {printable(lesson.name)}", "dim")
    return text


def _exercises(room: Room, lesson: LessonColumns) -> Iterator[str]:
    columns, names = list(lesson.exercises.values()), [printable(each.name) for each in room.people]
    for at in range(0, len(columns), _COLUMNS_AT_ONCE):
        some = columns[at : at + _COLUMNS_AT_ONCE]
        rows = [["", *(printable(each.name) for each in some)]]
        for row, name in enumerate(names):
            rows.append([name, *(each.by_person[row].summary if row in each.by_person else "·" for each in some)])
        widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
        for cells in rows:
            yield "".join(f"  {set_cell_size(cell, width)}" for cell, width in zip(cells, widths, strict=True))


def _votes(column: VoteColumn) -> Iterator[str]:
    yield f"  {_one_line(column.text)}"
    for choice, count in column.counts.items():
        yield f"  {count:>4} {'✓' if choice == column.answer else ' '} {_one_line(choice)}"


def _one_line(text: str) -> str:
    return escape_controls(" ".join(text.split()).replace("**", ""))


def _as_text(cell: str) -> str:
    cell = printable(cell)
    return f"'{cell}" if _NOT_PLAIN_TEXT.match(cell) else cell
