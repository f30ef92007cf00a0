"""Finding ids in what services really write."""

import random
import sqlite3
import uuid
from collections import Counter
from contextlib import closing

import pytest

from kafka_lab.history.service_ids import ServiceIds
from kafka_lab.services import files
from kafka_lab.services.effects import reader_of
from kafka_lab.services.environment import Environment

IDS = ServiceIds("0123456789abcdef", 12345)


@pytest.fixture
def reader(service, tmp_path):
    def make(**effect):
        loaded = files.load(service("relay.py", effects={"it": effect}))
        return reader_of("it", IDS, Environment(loaded, "", tmp_path), None)

    return make


def test_an_id_is_found_in_any_spelling():
    for id in random.Random(1).sample(range(100_000), 200):
        parsed, number = uuid.UUID(IDS.uuid(id)), IDS.number(id)
        assert parsed.version == 4 and number < 2**31
        for text in (parsed, parsed.hex, str(parsed).upper(), f"H{parsed}0", f"order-{number}", f"{number}.0,5"):
            assert IDS.find(str(text).encode()) == {id}


@pytest.mark.parametrize("text", ["1234500007123", "91234500007", "0.1234500007", "123450000", "1234600007"])
def test_another_number_is_no_id(text):
    assert IDS.find(text.encode()) == set()


def test_the_ids_of_another_trial_are_not_found():
    assert IDS.find(ServiceIds.new(uuids=True, numbers=False).uuid(7).encode()) == set()


def test_a_line_counts_once_for_each_id_in_it(reader, tmp_path):
    (tmp_path / "out[1].log").write_text(f"{IDS.uuid(1)} {IDS.number(1)} {IDS.uuid(2)}\r\n{IDS.uuid(2)}")
    (tmp_path / "out[1].log.1").write_bytes(b"\xff\xfe" + IDS.uuid(3).encode())
    assert reader(file="${scratch}/out[1].log").read(now=True) == {1: 1, 2: 2}
    assert reader(file="out*").read(now=True) == {1: 1, 2: 2, 3: 1}
    assert reader(file="missing").read(now=True) == Counter()


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_only_committed_rows_count_and_a_lock_is_no_obstacle(reader, tmp_path, journal):
    rows = reader(sqlite={"file": "${scratch}/app.db", "query": "SELECT * FROM t"})
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=None)) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        assert rows.read(now=True) is None and "no such table" in rows.problem
        database.execute("CREATE TABLE t (id, padding)")
        database.executemany("INSERT INTO t VALUES (?, '')", [[IDS.number(1)], [uuid.UUID(IDS.uuid(2)).bytes]])
        database.executescript("PRAGMA cache_size = 1; BEGIN EXCLUSIVE")
        database.executemany("INSERT INTO t VALUES (?, ?)", [[IDS.uuid(3), "x" * 5000]] * 100)
        assert rows.read(now=True) == {1: 1, 2: 1} and not rows.problem


def test_a_command_that_fails_gives_no_count(reader):
    assert reader(command=["echo", IDS.uuid(4)]).read(now=True) == {4: 1}
    failing = reader(command=["sh", "-c", f"echo {IDS.uuid(4)}; echo refused >&2; exit 2"])
    assert failing.read(now=True) is None
    assert failing.problem.endswith("exited with status 2.\nThe end of its output:\n    refused")
