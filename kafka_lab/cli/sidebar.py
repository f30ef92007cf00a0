"""In a new clone, `scripts/start` runs a command while the sidebar for JupyterLab is still being built."""

import os
import select
import sys

from kafka_lab.views.progress import progress_display

MOST_SECONDS = 60
"""Behind a firewall, npm can take minutes to give up."""
_pipe = os.environ.pop("KAFKA_LAB_SIDEBAR_BUILD", "")
"""The descriptor from which the build's output can be read. It prints only why it failed."""


def await_build() -> None:
    global _pipe
    descriptor, _pipe = _pipe, ""
    if not descriptor:
        return
    with os.fdopen(int(descriptor), errors="replace") as output, progress_display() as progress:
        if not select.select([output], [], [], 0)[0]:
            progress("Building the sidebar for JupyterLab", None)
        ended = select.select([output], [], [], MOST_SECONDS)[0]
        problem = output.read() if ended else "The sidebar is still being built. The lessons work without it.\n"
    sys.stderr.write(problem)
