"""The start and `leader-dies` in this checkout, beside another checkout of the lab. Shows what a change costs."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from results import machine, table

MEASURES = ("Cluster ready", "`leader-dies`, until back in sync", "From the kill to a new leader")
ROUND = """
import json, time
import kafka_lab as kl
from kafka_lab.brokers.kafka import class_cache
from kafka_lab.history.events import NodeChanged, PartitionState
from kafka_lab.history.file import read_history

class_cache.build()
kl.run
began = time.monotonic()
cluster = kl.start()
try:
    ready = time.monotonic()
    report = kl.run("leader-dies")
    done = time.monotonic()
finally:
    cluster.down()
assert report.settled and report.lost["broker"] == list(range(100, 200)), report
events = list(read_history(report.history))
killed = next(each.t for each in events if isinstance(each, NodeChanged) and each.state == "down")
elected = next(each.t for each in events if isinstance(each, PartitionState) and each.leader in (2, 3))
print(json.dumps([ready - began, done - ready, elected - killed]))
"""


def play(checkout: Path) -> list[float]:
    with TemporaryDirectory() as home:
        environment = os.environ | {"KAFKA_LAB_HOME": home, "PYTHONPATH": str(checkout)}
        output = subprocess.check_output([sys.executable, "-c", ROUND], cwd=checkout, env=environment)
    print(checkout, seconds := json.loads(output.splitlines()[-1]), file=sys.stderr)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder of the other checkout")
    parser.add_argument("--rounds", type=int, default=5, help="of each, in turn")
    options = parser.parse_args()
    checkouts = options.other.resolve(), Path(__file__).resolve().parents[1]
    rounds = [[play(checkout) for checkout in checkouts] for _ in range(options.rounds)]
    other, this = ([*map(median, zip(*side, strict=True))] for side in zip(*rounds, strict=True))
    rows = [
        [name, f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.2f}"]
        for name, theirs, ours in zip(MEASURES, other, this, strict=True)
    ]
    print(table(["", "Other", "This", "Ratio"], rows))
    print(f"Median of {options.rounds}, on {machine()}.")


if __name__ == "__main__":
    main()
