"""Commands on the course: the learner's place in it, a clean copy of a lesson, and all of it as static pages."""

from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from kafka_lab.cli.options import PATH, course_option, json_option
from kafka_lab.cli.output import answer, say
from kafka_lab.errors import BadInput
from kafka_lab.text import counted

if TYPE_CHECKING:
    from rich.text import Text

    from kafka_lab.course.progress import ProgressFile

_SIGNS = {"done": ("✓", "green"), "started": ("▸", "yellow"), "new": ("·", "dim")}


@click.command()
@click.option("--export", type=PATH, metavar="FILE", help="Write your results, for `kafka-lab results`.")
@click.option("--name", metavar="NAME", help="Your name in those results.")
@course_option
@json_option
def progress(export: Path | None, name: str | None, as_json: bool) -> None:
    """Show how far you are in the course, with your tries and hints."""
    from rich.text import Text

    from kafka_lab.course import syllabus
    from kafka_lab.course.progress import ProgressFile

    if (export is None) != (name is None):
        raise BadInput("--export and --name go together: kafka-lab progress --export FILE --name NAME")
    stored = ProgressFile(syllabus.current())
    data, lines = _exported(stored, export.expanduser(), name or "") if export else _standing(stored)
    for folder in stored.other_courses():
        lines.append(
            Text(f"You also have progress in another course. For that one, add --course {quote(folder)}", "dim")
        )
    answer(as_json, data, Text("\n").join(lines))


def _exported(stored: "ProgressFile", path: Path, name: str) -> tuple[dict[str, Any], list["Text"]]:
    from rich.text import Text

    from kafka_lab.course.room.exporting import results_of

    (results := results_of(stored, name)).save(path)
    opened = counted(len(results.lessons), "lesson") if results.lessons else "no lesson"
    lines = [f'Saved {path}, with your results in "{results.title}". You have opened {opened} of that course.']
    lines += filter(None, [stored.notice()])
    return {"file": str(path.absolute()), "course": results.title, "lessons": len(results.lessons)}, [*map(Text, lines)]


def _standing(stored: "ProgressFile") -> tuple[dict[str, Any], list["Text"]]:
    from rich.text import Text

    from kafka_lab.course.room.results import Exercise

    seen, lessons = stored.overview(), {}
    lines = [Text(seen.notice, "bold"), Text()] if seen.notice else []
    lines += [] if stored.course.built_in else [Text(stored.course.title, "bold")]
    width = max(len(each.notebook.name) for each in seen.lessons)
    others = [each for each in seen.lessons if each not in seen.on_path]
    for each in (*seen.on_path, *others):
        if others and each is others[0]:
            lines += [Text(), Text(f"Not on this path ({len(others)})", "dim")]
        words = {"done": "done", "started": f"{each.done} of {each.total}", "new": ""}[each.state]
        name, minutes = f" {each.notebook.name:<{width}}", f"  {each.notebook.minutes:>2} min  "
        lines.append(Text.assemble(_SIGNS[each.state], name, (minutes, "dim"), words))
        exercises = [
            Exercise.of(item.removeprefix("exercise/").replace("incident/", "incident "), "", entry)
            for item, entry in each.entries.items()
            if item.startswith(("exercise/", "incident/"))
        ]
        lines += [Text(f"    {one.name:<{width - 2}}  {one.summary}", "dim") for one in exercises if one.begun]
        lessons[each.notebook.name] = (
            {key: getattr(each.notebook, key) for key in ("name", "file", "title", "minutes")}
            | {"state": each.state, "done": each.done, "total": each.total}
            | {"exercises": [one.model_dump(exclude={"goal"}) for one in exercises if one.begun]}
        )
    onward = f"Continue with {seen.next.file}." if seen.next else "You have finished it."
    lines += [Text(), Text(f"{seen.count['done']} of {seen.count['total']} done on the {seen.path} path. {onward}")]
    data = {"course": stored.course.title, "lessons": [lessons[each.notebook.name] for each in seen.lessons]}
    return data | {
        "path": seen.path,
        "count": seen.count,
        "next": seen.next and seen.next.file,
        "notice": seen.notice,
    }, lines


@click.command()
@click.argument("lesson", help="Its number or its name, such as 04 or 04-acks.")
@course_option
def fresh(lesson: str) -> None:
    """Put a clean copy of a lesson beside yours."""
    from kafka_lab.course import syllabus
    from kafka_lab.course.copies import fresh_copy, lessons_folder

    taken = syllabus.current()
    say(str(fresh_copy(taken, taken.find(lesson), lessons_folder(taken))))


@click.command()
@click.argument("folder", type=PATH, help="A new or empty folder, or the folder of an earlier export.")
@click.argument("lessons", nargs=-1, metavar="[LESSON]...", help="The lessons to record, such as 04. By default all.")
@course_option
def export(folder: Path, lessons: Sequence[str]) -> None:
    """Write the course as static HTML, with recordings of real runs, for readers who cannot install the lab."""
    from kafka_lab.course import syllabus
    from kafka_lab.course.recording import site
    from kafka_lab.views.page_file import check_page_path
    from kafka_lab.views.progress import progress_display

    taken = syllabus.current()
    if (folder / site.SCRIPTS).is_dir():  # Since the earlier export, the user may have put pages of their own there.
        wanted = [taken.find(lesson) for lesson in lessons] or taken.in_order
        for name in ("index", *(notebook.name for notebook in wanted)):
            check_page_path(folder / f"{name}.html")
    with progress_display() as shown:
        left_out = site.export(taken, folder, lessons, shown)
    say("\n".join([*left_out, f"Open {folder / 'index.html'}. The folder works with no network and no server."]))
