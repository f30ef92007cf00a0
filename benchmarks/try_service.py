"""All trials of an example service beside one run of leader-dies. It also shows whether the verdicts repeat."""

import argparse
import os
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from results import machine, table, timed

import kafka_lab as kl
from kafka_lab.supervisor import client as supervisor


def row(service: str, rounds: int, baseline: float) -> list[str]:
    runs = [timed(partial(kl.try_service, service)) for _ in range(rounds)]
    verdicts = {
        (frozenset((each.trial, each.effect, each.harm) for each in result.findings), tuple(result.not_tried))
        for _, result in runs
    }
    seconds, trials = median(seconds for seconds, _ in runs), len(runs[0][1].trials)
    same = "yes" if len(verdicts) == 1 else f"no: {verdicts}"
    return [f"`{service}`", str(trials), f"{seconds:.0f} s", f"{seconds / baseline:.1f}", same]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("services", nargs="*", default=["python-sqlite", "python-http"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ["KAFKA_LAB_HOME"] = home
        try:
            kl.start()
            baseline = median(timed(lambda: kl.run("leader-dies"))[0] for _ in range(3))
            rows = [row(service, options.rounds, baseline) for service in options.services]
        finally:
            supervisor.down()
    print(table(["Service", "Trials", "Time", "Ratio", "Same verdicts"], rows))
    print(f"Median of {options.rounds}. `leader-dies` took {baseline:.1f} s. On {machine()}.")


if __name__ == "__main__":
    main()
