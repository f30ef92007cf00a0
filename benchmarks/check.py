"""A typical `kl.check` beside one run of leader-dies on the same client."""

import argparse
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from results import machine, table, timed

import kafka_lab as kl
from kafka_lab.supervisor import client as supervisor

CASES = Path(__file__).parents[1] / "tests/config_check/cases"
CHECKS = [
    ("java", ["spring-yaml-profiles/application.yml", "several-files/topic.yaml"], "prod"),
    ("librdkafka", ["librdkafka-ini-sections-aliases/kafka.ini", "topics-describe/describe.txt"], None),
]


def row(client: str, files: list[str], profile: str | None) -> list[str]:
    baseline = median(timed(lambda: kl.run("leader-dies", client=client))[0] for _ in range(3))
    seconds, result = timed(lambda: kl.check(*(CASES / file for file in files), profile=profile))
    assert isinstance(result, kl.Check) and result.client == client and not result.unsettled
    harmed = result.findings + result.cautions
    assert harmed and all(each.proved for each in harmed)
    runs = len(result.passed) + 2 * len(harmed)
    return [client, str(runs), f"{baseline:.1f} s", f"{seconds:.1f} s", f"{seconds / baseline:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", choices=[client for client, *_ in CHECKS], help="only this one")
    only = parser.parse_args().client
    with TemporaryDirectory() as home:
        os.environ["KAFKA_LAB_HOME"] = home
        try:
            kl.start()
            rows = [row(*check) for check in CHECKS if only in (None, check[0])]
        finally:
            supervisor.down()
    print(table(["Client", "Runs in the check", "`leader-dies`", "Check", "Ratio"], rows))
    print(f"On {machine()}.")


if __name__ == "__main__":
    main()
