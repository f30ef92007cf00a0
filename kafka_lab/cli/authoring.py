"""`course new` and `course check`: for the author of a team's own course."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from shlex import quote
from textwrap import indent
from typing import TYPE_CHECKING

import click

from kafka_lab.cli.options import PATH, Commands, json_option
from kafka_lab.cli.output import answer, say
from kafka_lab.errors import BadInput
from kafka_lab.runtime import course_folder
from kafka_lab.text import counted
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from rich.text import Text

    from kafka_lab.course.checking.proofs import Verdict

commands = Commands("course", help="Write and check a course of your own.")
_LABELS = {"ok": ("ok     ", "green"), "failed": ("FAILED ", "bold red"), "unknown": ("UNKNOWN", "bold yellow")}


@commands.command()
@click.argument("name", type=PATH, help="A new or empty folder.")
def new(name: Path) -> None:
    """Write a small course that works, for you to change."""
    from kafka_lab.course import new_course

    new_course.write(name.expanduser())
    folder = quote(str(name))
    say(
        f"The course is in {name}. Start with {course_folder.MANIFEST}, which lists its lessons.\n\n"
        f"  kafka-lab --course {folder}        opens it, as a learner sees it\n"
        f"  kafka-lab course check {folder}    runs it, and checks its exercises"
    )


@commands.command()
@click.argument("folder", type=PATH, help="The course's folder.")
@click.argument("lessons", nargs=-1, metavar="[LESSON]...", help="Run only these lessons, and no scenario.")
@click.option("--dry-run", is_flag=True, help="Only read the files, and run none of their code.")
@json_option
def check(folder: Path, lessons: Sequence[str], dry_run: bool, as_json: bool) -> None:
    """Validate a course, run its notebooks, and prove that each starter fails and each solution passes."""
    from kafka_lab.course import mistakes, syllabus
    from kafka_lab.course.checking.check import verdicts

    course_folder.choose(folder)
    course = syllabus.current()
    only = list(dict.fromkeys(map(course.find, lessons)))
    for notebook in only:
        if notebook not in course.own:
            raise BadInput(f"{notebook.name} is a built-in lesson. The check runs only the course's own.")
    if found := mistakes.in_course(course):
        raise BadInput(found[0] if len(found) == 1 else "\n".join([f"The course has {len(found)} mistakes.", *found]))
    if dry_run:
        answer(as_json, {"course": course.title, "checks": []}, "The files have no mistake. Nothing was run.")
        return
    seen: list[tuple[str, Verdict]] = []
    # Each result is printed as it comes, so each has a progress display of its own.
    with closing(verdicts(course, only, lambda text, fraction: progress(text, fraction))) as every:
        while True:
            with progress_display() as progress:
                if not (one := next(every, None)):
                    break
            seen.append(one)
            if not as_json:
                say(_in_words(*one))
    states = Counter(verdict.state for _, verdict in seen)
    unknown = f", and {states['unknown']} had no result" if states["unknown"] else ""
    data = {"course": course.title, "checks": [{"about": about} | asdict(verdict) for about, verdict in seen]}
    answer(as_json, data, f"\n{states['ok']} of {counted(len(seen), 'check')} passed{unknown}.")
    sys.exit(0 if states["ok"] == len(seen) else 1)


def _in_words(about: str, verdict: "Verdict") -> "Text":
    from rich.text import Text

    text = Text.assemble(_LABELS[verdict.state], (f" {about}: ", "dim"), verdict.what)
    if verdict.state == "ok":
        return text.append(indent(f"\n{verdict.detail}".rstrip(), " " * 8), "dim")
    return text.append(indent(f"\n{verdict.where}: {verdict.detail}", " " * 8))
