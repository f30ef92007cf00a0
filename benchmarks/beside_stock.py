"""The lab beside the same jars with Kafka's stock flags and timeouts. Prints a table for docs/speed.md."""

import argparse
import os
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import psutil
from results import machine, table

import kafka_lab as kl
from kafka_lab.brokers.kafka import class_cache
from kafka_lab.history.events import PartitionState
from kafka_lab.history.file import read_history

STOCK = {"PYTHONPATH": f"{Path(__file__).resolve().with_name('stock')}:{Path(kl.__file__).parents[1]}"}


class Round(NamedTuple):
    ready: float
    leader_dies: float
    nodes_mb: float
    supervisor_mb: float


def play(stock: bool) -> Round:
    with TemporaryDirectory() as home, patch.dict(os.environ, STOCK if stock else {}, KAFKA_LAB_HOME=home):
        try:
            began = time.monotonic()
            cluster = kl.start()
            ready = time.monotonic()
            report = kl.run("leader-dies")
            done = time.monotonic()
            status = cluster.status()
            nodes = [psutil.Process(node["pid"]) for node in status["nodes"]]
            check(report, nodes, stock)
            supervisor = psutil.Process(status["supervisor_pid"])
            return Round(ready - began, done - ready, sum(map(megabytes, nodes)), megabytes(supervisor))
        finally:
            kl.Cluster().down()


def check(report: kl.Report, nodes: list[psutil.Process], stock: bool) -> None:
    """A figure counts only if the run did the whole job, on the cluster that it is filed under."""
    assert report.settled and report.lost["broker"] == list(range(100, 200)), report
    last = [event for event in read_history(report.history) if isinstance(event, PartitionState)][-1]
    assert len(last.isr) == 3, last
    for node in nodes:
        command, settings = " ".join(node.cmdline()), Path(node.cwd(), "server.properties").read_text()
        assert ("-Xms1G" in command) == ("AOTCache" not in command) == ("broker.session" not in settings) == stock


def megabytes(process: psutil.Process) -> float:
    """Proportional set size, in which a page that processes share counts once."""
    return process.memory_full_info().pss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="of each, in turn")
    rounds = parser.parse_args().rounds
    class_cache.build()
    kl.run  # noqa: B018 (so that no round pays for the import)
    played: dict[bool, list[Round]] = {False: [], True: []}
    for is_stock in [False, True] * rounds:
        played[is_stock].append(play(is_stock))
        print("stock" if is_stock else "lab", played[is_stock][-1], file=sys.stderr)
    lab, stock = (Round(*map(median, zip(*results, strict=True))) for results in played.values())

    def times(name: str, theirs: float, ours: float) -> list[str]:
        return [name, f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f} times as fast"]

    def memory(name: str, ours: float) -> list[str]:
        return [name, f"{stock.nodes_mb:,.0f} MB", f"{ours:,.0f} MB", f"{ours / stock.nodes_mb:.2f} of it"]

    rows = [
        times("Cluster ready", stock.ready, lab.ready),
        times("`leader-dies`, until back in sync", stock.leader_dies, lab.leader_dies),
        memory("Memory of the four nodes", lab.nodes_mb),
        memory("The same, with the lab's supervisor", lab.nodes_mb + lab.supervisor_mb),
    ]
    print(table(["", "Stock", "Lab", "Ratio"], rows))
    print(f"Median of {rounds}, on {machine()}.")


if __name__ == "__main__":
    main()
