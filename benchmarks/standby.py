"""What the standby JVM saves in each feature that kills a broker. Prints a table."""

import argparse
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from results import machine, table, timed

import kafka_lab as kl
from kafka_lab.brokers.kafka import class_cache
from kafka_lab.course import Lesson
from kafka_lab.history.events import NodeChanged
from kafka_lab.history.file import read_history
from kafka_lab.runner import histories
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios import library

WITHOUT = {"PYTHONPATH": str(Path(__file__).resolve().with_name("no_standby"))}


class Timing(NamedTuple):
    whole: float
    starts: float
    """The part of it that killed brokers needed to serve again."""


def with_starts(work: Callable[[], float]) -> Timing:
    earlier = set(histories.kept())
    whole, starts = work(), 0.0
    for history in set(histories.kept()) - earlier:
        began = {}
        for event in read_history(history):
            if isinstance(event, NodeChanged) and event.state == "starting":
                began[event.node] = event.t
            elif isinstance(event, NodeChanged) and event.node in began:
                starts += event.t - began.pop(event.node)
    assert starts, "No broker started."
    return Timing(whole, starts)


def seconds_for(work: Callable[[], object]) -> float:
    seconds, result = timed(work)
    assert result, work
    return seconds


def kill_the_leader() -> float:
    free_play = library.free_play()
    run, button = Run(make_plan(free_play)), free_play.buttons[0]
    playing = threading.Thread(target=run.play)
    playing.start()
    wait_until("free play", lambda: run.phase == "playing" or NotYet(run.status))
    seconds, _ = timed(partial(run.act, button.steps, button.label))
    run.finish()
    playing.join()
    return seconds


def play(standby: bool) -> dict[str, Timing]:
    with TemporaryDirectory() as home, patch.dict(os.environ, {} if standby else WITHOUT, KAFKA_LAB_HOME=home):
        (file := Path(home, "producer.properties")).write_text("acks=1\n")
        safe = {"acks": "all", "retries": 2147483647}
        features = {
            "`compare`, with three values of `acks`": lambda: kl.compare(
                "leader-dies", {"producer.acks": [0, 1, "all"]}
            ),
            "`check` of a producer with `acks=1`": lambda: kl.check(file, client="librdkafka"),
            "`try python-http --only leader-dies`": lambda: kl.try_service("python-http", only="leader-dies"),
            "The exercise `keep-every-order`": lambda: (
                Lesson("04-acks").check("keep-every-order", producer=safe).wait()
            ),
        }
        try:
            kl.run("no-fault")
            timings = {"**Kill the leader**, until back in sync": with_starts(kill_the_leader)}
            timings |= {name: with_starts(partial(seconds_for, work)) for name, work in features.items()}
        finally:
            kl.Cluster().down()
    print("with" if standby else "without", *(f"{a:.1f} ({b:.1f})" for a, b in timings.values()), file=sys.stderr)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="of each, in turn")
    options = parser.parse_args()
    class_cache.build()
    rounds = [[play(False), play(True)] for _ in range(options.rounds)]
    rows = []
    for name in rounds[0][0]:
        row = [name]
        for part in Timing._fields:
            slow, fast = (median(getattr(each[name], part) for each in side) for side in zip(*rounds, strict=True))
            row += [f"{slow:.1f} s", f"{fast:.1f} s", f"{fast / slow:.2f}"]
        rows.append(row)
    print(table(["", "Without", "With", "Ratio", "Brokers' starts, without", "With", "Ratio"], rows))
    print(f"Median of {options.rounds}, on {machine()}.")


if __name__ == "__main__":
    main()
