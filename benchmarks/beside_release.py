"""The waits around a run, in a fresh clone of the last commit and in one of an earlier release. Prints tables."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from results import machine, table, timed

ROOT = Path(__file__).resolve().parents[1]
ASKING = ("status", "list", "--help", "--version", "progress")


class Clone:
    """It has a home of its own, and empty caches for the lab, pip, uv and npm."""

    def __init__(self, commit: str, cleanup: ExitStack) -> None:
        self.commit, self.folder = commit, Path(cleanup.enter_context(TemporaryDirectory()))
        names = {"KAFKA_LAB_HOME": "home", "KAFKA_LAB_CACHE": "cache", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv"}
        fresh = {name: str(self.folder / place) for name, place in (names | {"npm_config_cache": "npm"}).items()}
        self.environment = os.environ | fresh | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
        self.environment["PATH"] = os.environ["PATH"].replace(f"{sys.prefix}/bin{os.pathsep}", "")
        cleanup.callback(self.call, "scripts/start", "down")

    def call(self, program: str, *arguments: str) -> bytes:
        clone = self.folder / "clone"
        return subprocess.check_output([clone / program, *arguments], cwd=clone, env=self.environment)

    def seconds(self, program: str, *arguments: str) -> float:
        return timed(lambda: self.call(program, *arguments))[0]

    def run(self) -> None:
        report = json.loads(self.call("scripts/start", "run", "leader-dies", "--json"))
        assert report["counts"]["lost"] == 100, report

    def first_loss(self) -> float:
        def work() -> None:
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, self.folder / "clone"], check=True)
            subprocess.run(["git", "checkout", "--quiet", self.commit], cwd=self.folder / "clone", check=True)
            self.run()

        seconds = timed(work)[0]
        self.call("scripts/start", "down")
        return seconds

    def first_runs(self) -> list[float]:
        """Three on a cluster with no class cache, and then the median of three with it."""
        shutil.rmtree(self.folder / "cache/classes", ignore_errors=True)
        first = self._three_runs()
        self.call(".venv/bin/python", "-c", "from kafka_lab.brokers.kafka import class_cache; class_cache.build()")
        return [*first, median(self._three_runs())]

    def tests(self) -> float:
        """With the usual cache, and with everything installed beforehand."""
        del self.environment["KAFKA_LAB_CACHE"]
        self.call("scripts/test", "--collect-only")
        self.call("scripts/start", "fetch")
        seconds, output = timed(lambda: self.call("scripts/test"))
        print(self.commit, output.decode().splitlines()[-1], file=sys.stderr)
        return seconds

    def _three_runs(self) -> list[float]:
        self.call("scripts/start", "up")
        seconds = [timed(self.run)[0] for _ in range(3)]
        self.call("scripts/start", "down")
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="its commit")
    parser.add_argument("--rounds", type=int, default=3, help="of the first loss, in turn")
    parser.add_argument("--tests", action="store_true", help="also time scripts/test, once in each")
    options = parser.parse_args()
    figures = {}
    with ExitStack() as cleanup:
        clones, losses = [], []
        for _ in range(options.rounds):
            clones = [Clone(commit, cleanup) for commit in (options.release, "HEAD")]
            losses.append([clone.first_loss() for clone in clones])
            print("first loss", losses[-1], file=sys.stderr)
        figures["From a fresh clone to the first loss"] = [*map(median, zip(*losses, strict=True))]
        for command in ASKING:
            rounds = [[clone.seconds(".venv/bin/kafka-lab", command) for clone in clones] for _ in range(15)]
            figures[f"`kafka-lab {command}`"] = [*map(median, zip(*rounds, strict=True))]
        runs = clones[1].first_runs()
        rows = [["Time", *(f"{s:.1f} s" for s in runs)], ["Ratio", *(f"{s / runs[-1]:.2f}" for s in runs)]]
        print(table(["", "First", "Second", "Third", "Warm"], rows), flush=True)
        try:
            if options.tests:
                figures["`scripts/test`"] = [clone.tests() for clone in clones]
        finally:
            rows = [[name, f"{old:.3g} s", f"{new:.3g} s", f"{new / old:.2f}"] for name, (old, new) in figures.items()]
            print(table(["", options.release, "Now", "Ratio"], rows))
    print(f"On {machine()}.")


if __name__ == "__main__":
    main()
