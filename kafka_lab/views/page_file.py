"""Saves a page under a name that the user gave. It replaces only a page of the lab, and only with a whole one."""

import re
from pathlib import Path

from kafka_lab.runtime.output_files import FileKind, check_output, open_output

_DOCTYPE = "<!doctype html>"
_MARK = "<!-- A page of kafka-lab, which may write it again. -->"
_HEAD = re.compile(
    rf"""\s*{re.escape(_DOCTYPE)}\s*(?:
        {re.escape(_MARK)}
        # With no mark: a run, a recorded lesson, a mentor's page and a check, each by the head of its template.
        | <html\ lang="en">\s*(?:<head>\s*)?(?:<meta\ [^>]*>\s*)+<title>(?:
            [^<]*\ ·\ kafka-lab(?:,\ recorded)?</title>\s*<link\ rel="icon"\ href="data:,">\s*<style>
            | kafka-lab,\ [^<]*\ faults\ survived</title>\s*<style>
            | [^<]*</title>\s*</head>\s*<body\ style="max-width:880px;margin:24px\ auto;padding:0\ 16px;font-family:
        )
    )""".encode(),
    re.VERBOSE,
)
_PAGE = FileKind("page", _HEAD)


def write_page(path: Path, html: str) -> Path:
    """Returns `path`. Raises BadInput if that is another kind of file or the write fails, and leaves it as it was."""
    with open_output(path, _PAGE) as file:
        file.write(f"{_DOCTYPE}\n{_MARK}{html.lstrip().removeprefix(_DOCTYPE)}".encode(errors="replace"))
    return path


def check_page_path(path: Path) -> None:
    """Raises what `write_page` would, so that a command can refuse before its work begins."""
    check_output(path, _PAGE)
