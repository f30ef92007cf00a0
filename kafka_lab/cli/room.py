"""`results`: several learners' results, side by side."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kafka_lab.cli.output import AsJson, CourseFolder, answer
from kafka_lab.errors import BadInput
from kafka_lab.runtime import course_folder
from kafka_lab.runtime.output_files import check_output
from kafka_lab.text import counted
from kafka_lab.views.page_file import check_page_path

commands = typer.Typer()


@commands.command()
def results(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files from `progress --export`, or a folder of them.")
    ],
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write one page that opens offline.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a table for a spreadsheet.")] = None,
    no_names: Annotated[bool, typer.Option("--no-names", help="Leave the names out, as for a projector.")] = False,
    course: CourseFolder = None,
    as_json: AsJson = False,
) -> None:
    """Show how a group of learners did. This needs no cluster, and sends nothing."""
    from kafka_lab.course import syllabus
    from kafka_lab.course.room import output
    from kafka_lab.course.room.room import Room, gather
    from kafka_lab.views.rendering import printable

    html, csv = (path and path.expanduser() for path in (html, csv))
    if html:
        check_page_path(html)
    if csv:
        check_output(csv, output.TABLE)
    shown, left_out = gather(files, syllabus.current().key if course_folder.is_chosen() else None)
    reasons = "\n".join(map(printable, left_out))
    if not shown:
        raise BadInput(f"There are no results to show.\n{reasons}")
    room = Room(shown, left_out, names=not no_names)
    data, text = room.to_dict() if as_json else {}, output.in_words(room)
    for key, path, save in (("html", html, output.save_page), ("csv", csv, output.save_table)):
        if path:
            data[key] = str(save(room, path).absolute())
            text.append(f"\n\nSaved {data[key]}" if key == "html" or not html else f"\nSaved {data[key]}")
    answer(as_json, data, text)
    if left_out:
        why = " Without --no-names, the lab says which, and why." if no_names else f"\n{reasons}"
        print(f"\n{counted(len(left_out), 'file')} left out.{why}", file=sys.stderr)
