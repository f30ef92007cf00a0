"""Saves a page under a name that the user gave. It replaces only a page of the lab, and only with a whole one."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from kafka_lab.errors import BadInput

_DOCTYPE = "<!doctype html>"
_MARK = "<!-- A page of kafka-lab, which may write it again. -->"
_HEAD_BYTES = 16_384
_LAB_PAGE = re.compile(
    rf"""\s*{re.escape(_DOCTYPE)}\s*(?:
        {re.escape(_MARK)}
        # With no mark: a run, a recorded lesson, a mentor's page and a check, each by the head of its template.
        | <html\ lang="en">\s*(?:<head>\s*)?(?:<meta\ [^>]*>\s*)+<title>(?:
            [^<]*\ ·\ kafka-lab(?:,\ recorded)?</title>\s*<link\ rel="icon"\ href="data:,">\s*<style>
            | kafka-lab,\ [^<]*\ faults\ survived</title>\s*<style>
            | [^<]*</title>\s*</head>\s*<body\ style="max-width:880px;margin:24px\ auto;padding:0\ 16px;font-family:
        )
    )""",
    re.VERBOSE,
)


def write_page(path: Path, html: str) -> Path:
    """Returns `path`. Raises BadInput if that is another kind of file or the write fails, and leaves it as it was."""
    check_page_path(path)
    content = f"{_DOCTYPE}\n{_MARK}{html.lstrip().removeprefix(_DOCTYPE)}".encode(errors="replace")
    with _writing(path):
        if _is_stream(path):
            path.write_bytes(content)
            return path
        target = path.resolve()
        with TemporaryDirectory(prefix=".kafka-lab-", dir=target.parent) as folder:
            draft = Path(folder, "page")
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    return path


def check_page_path(path: Path) -> None:
    """Raises what `write_page` would, so that a command can refuse before its work begins."""
    with _writing(path):
        if _is_stream(path):
            return
        target = path.resolve()
        if target.is_dir() or not target.parent.is_dir():
            raise BadInput(f"Cannot write {path}: a page is a file in a directory that exists.")
        if target.exists():
            if not (target.is_file() and _is_page_or_empty(target)):
                raise BadInput(
                    f"{path} exists and is not a page that kafka-lab wrote, so it stays as it is. "
                    "Give the page another name, or delete that file first."
                )
            target.open("r+b").close()  # A rename would replace even a page that its owner made read-only.
        TemporaryFile(dir=target.parent).close()


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which holds nothing that could be lost."""
    return path.is_char_device() or path.is_fifo()


def _is_page_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or bool(_LAB_PAGE.match(head.decode(errors="replace")))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    except RuntimeError:  # Before Python 3.13, this is what `resolve` raises.
        raise BadInput(f"Cannot write {path}: its symbolic links form a loop.") from None
