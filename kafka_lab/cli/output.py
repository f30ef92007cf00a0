"""What every command shares: with `--json`, standard output is one JSON object and nothing else."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kafka_lab.errors import BadInput, LabError
from kafka_lab.text import escape_controls

if TYPE_CHECKING:
    from rich.text import Text


def answer(as_json: bool, data: Mapping[str, object], text: "str | Text") -> None:
    if as_json:
        write(json.dumps(data) + "\n")
    else:
        say(text)


def answer_with_page(
    as_json: bool, data: Mapping[str, object], text: "Text", save: Callable[[Path], Path], html: Path | None
) -> None:
    """If the page cannot be written, the result is still printed, since it may have taken minutes."""
    from rich.text import Text

    if html:
        try:
            page = str(save(html).absolute())
        except BadInput as error:
            answer(as_json, data, text)
            raise LabError(str(error)) from None
        data, text = {**data, "html": page}, Text.assemble(text, ("\nPage      ", "dim"), page)
    answer(as_json, data, text)


def say(text: "str | Text") -> None:
    """Only the lab's own styles reach the terminal as escape codes."""
    if isinstance(text, str) or not text:
        write(escape_controls(f"{text}\n"))
        return
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console()
    pieces = [Segment(escape_controls(piece.text), piece.style) for piece in text.render(console, end="\n")]
    with _printing():
        console.print(Segments(pieces), crop=False)


def write(text: str) -> None:
    """As it is, such as JSON for a program to read."""
    with _printing():
        sys.stdout.write(text)
        sys.stdout.flush()


@contextmanager
def _printing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        sys.exit(1)
    except OSError as error:
        raise LabError(f"Cannot write to standard output: {error.strerror}.") from None
