"""`results`: several learners' results, side by side."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from kafka_lab.cli.options import PATH, course_option, json_option
from kafka_lab.cli.output import answer
from kafka_lab.errors import BadInput
from kafka_lab.runtime import course_folder
from kafka_lab.runtime.output_files import check_output
from kafka_lab.text import counted, printable
from kafka_lab.views.page_file import check_page_path


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=PATH,
    metavar="FILE...",
    help="Files from `progress --export`, or a folder of them.",
)
@click.option("--html", type=PATH, metavar="FILE", help="Also write one page that opens offline.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write a table for a spreadsheet.")
@click.option("--no-names", is_flag=True, help="Leave the names out, as for a projector.")
@course_option
@json_option
def results(files: Sequence[Path], html: Path | None, csv: Path | None, no_names: bool, as_json: bool) -> None:
    """Show how a group of learners did. This needs no cluster, and sends nothing."""
    from kafka_lab.course import syllabus
    from kafka_lab.course.room import output
    from kafka_lab.course.room.room import Room, gather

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
