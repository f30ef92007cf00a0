"""How time and memory grow from 20,000 messages to 200,000, each size in a process of its own. Prints a table."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from results import machine, table

from kafka_lab.supervisor import client as supervisor

SIZES = (1, 20_000, 60_000, 200_000)
"""The first gives the cost of a run as such, which is taken off the others."""
RUN = """
import json, resource, sys, time
import kafka_lab as kl
began = time.monotonic()
report = kl.run(sys.argv[1])
assert report.settled and report.counts.delivered == int(sys.argv[2]), report
print(json.dumps([time.monotonic() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


def play(size: int, folder: str) -> list[float]:
    (file := Path(folder, "scale.yaml")).write_text(
        f"producer: {{acks: all, enable.idempotence: true}}\nsteps: [send: {size}]"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", RUN, file, str(size)]))


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ["KAFKA_LAB_HOME"] = home
        try:
            play(SIZES[1], home)  # Starts the cluster, and warms it.
            (no_time, no_memory), *results = (play(size, home) for size in SIZES)
        finally:
            supervisor.down()
    each = [((s - no_time) / size, (mb - no_memory) / size) for size, (s, mb) in zip(SIZES[1:], results, strict=True)]
    rows = [
        [f"{size:,}", f"{s:.1f} s", f"{time / each[0][0]:.2f}", f"{mb:,.0f} MB", f"{memory / each[0][1]:.2f}"]
        for size, (s, mb), (time, memory) in zip(SIZES[1:], results, each, strict=True)
    ]
    print(table(["Messages", "Time", "A message, as a ratio", "Peak memory", "A message, as a ratio"], rows))
    print(f"On {machine()}. A run of one message takes {no_time:.1f} s and {no_memory:.0f} MB.")


if __name__ == "__main__":
    main()
