"""Each example's flaw is found by the right trial, and its repair clears it."""

import re
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import needs
import pytest

import kafka_lab as kl

IN_THE_REPOSITORY = Path(__file__).parents[2] / "examples"
BUILDS = {"kafkajs": ["npm", "ci", "--ignore-scripts"], "go": ["go", "build", "-o", "bin/", "./..."]}
REPEATS = {"redelivery duplicated"}
HARMS = {
    "python-sqlite": {"crash lost", "handler-fails lost", *REPEATS},
    "python-sqlite-repaired": set(),
    "python-http": {"crash lost", "shutdown lost", "lost-ack duplicated"},
    "python-http-outbox": {"crash duplicated"},
    "spring": {"crash duplicated", "poison stuck", "handler-fails lost", *REPEATS},
    "spring-repaired": set(),
    "streams": {
        *("crash duplicated", "poison duplicated", "poison stuck", "handler-fails duplicated", "handler-fails stuck"),
        *REPEATS,
    },
    "streams-exactly-once": set(),
    "kafkajs/service.yaml": {
        *("crash duplicated", "shutdown duplicated", "rebalance duplicated", "poison stuck", "handler-fails stuck"),
        *REPEATS,
    },
    "kafkajs/service-repaired.yaml": set(),
    "go/service.yaml": {
        *("crash lost", "crash duplicated", "shutdown lost", "rebalance lost", "handler-fails lost"),
        *REPEATS,
    },
    "go/service-repaired.yaml": set(),
}


def harms(result):
    assert not result.inconclusive
    for trial in result.trials:
        check_the_counts(trial)
    return {f"{finding.trial} {finding.harm}" for finding in result.findings}


def check_the_counts(trial):
    """Against what the service left in its folder, read here in another way."""
    if (ledger := trial.scratch / "charged.txt").exists():
        ids = re.findall(r"[0-9a-f-]{36}", ledger.read_text())
    elif (file := trial.scratch / "billing.db").exists():
        with closing(sqlite3.connect(file)) as database:
            ids = [id for (id,) in database.execute("SELECT payment_id FROM charges")]
    else:
        return
    times, counts = Counter(Counter(ids).values()), trial.effects["charged"]
    assert (counts.delivered, counts.duplicated) == (times[1], times.total() - times[1])


@pytest.mark.full
@pytest.mark.parametrize(
    ("example", "only"),
    [
        ("python-sqlite", "crash"),
        ("python-sqlite-repaired", "crash,rebalance,redelivery,poison,handler-fails"),
        ("python-http", "crash"),
        ("spring", "handler-fails"),
    ],
)
def test_the_telling_trials(example, only):
    expected = {harm for harm in HARMS[example] if harm.split()[0] in only}
    assert harms(kl.try_service(example, only=only)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("example", HARMS)
def test_all_trials(example, tmp_path):
    folder, _, file = example.partition("/")
    if file:
        needs.programs(BUILDS[folder][0])
        shutil.copytree(IN_THE_REPOSITORY / folder, tmp_path / folder)
        subprocess.run(BUILDS[folder], cwd=tmp_path / folder, check=True)
    assert harms(kl.try_service(tmp_path / example if file else example)) == HARMS[example]


@pytest.mark.slow
def test_on_the_earlier_release(other_home):
    result = kl.try_service("streams-exactly-once", only="crash,leader-dies", kafka="3.9")
    assert result.kafka.startswith("3.9.") and harms(result) == set()
