"""How often a run is disturbed beside busy loops, and how much longer it takes than on the idle machine."""

import argparse
import subprocess
import sys
from statistics import median

from results import machine, table

import kafka_lab as kl


def play(runs: int, loops: int) -> list[kl.Report]:
    """Each loop is in a session of its own, as separate programs are."""
    command = [sys.executable, "-c", "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"]
    busy = [subprocess.Popen(command, start_new_session=True) for _ in range(loops)]
    try:
        return [kl.run("leader-dies") for _ in range(runs)]
    finally:
        for loop in busy:
            loop.kill()
            loop.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--loops", type=int, nargs="+", default=[4, 16])
    arguments = parser.parse_args()
    kl.run("no-fault")
    played = {loops: play(arguments.runs, loops) for loops in (0, *arguments.loops)}
    seconds = {loops: median(report.seconds for report in reports) for loops, reports in played.items()}
    rows = []
    for loops, reports in played.items():
        disturbed = f"{sum(bool(report.disturbances) for report in reports)} of {len(reports)}"
        rows.append([str(loops), disturbed, f"{seconds[loops]:.1f} s", f"{seconds[loops] / seconds[0]:.1f}"])
    print(table(["Busy loops", "Disturbed runs", "`leader-dies`", "Ratio"], rows))
    print(f"Median of {arguments.runs}, on {machine()}.")


if __name__ == "__main__":
    main()
