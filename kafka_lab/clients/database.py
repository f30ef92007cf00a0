"""A run's SQLite database. The run reads effects from it, so that only a committed row counts."""

import sqlite3
from pathlib import Path

from kafka_lab.history.events import Processed


def connect(path: str | Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.execute("pragma synchronous = off")  # The lab kills processes, and never this machine.
    return database


def insert(database: sqlite3.Connection, effect: Processed) -> None:
    row = (effect.t, effect.worker, effect.id, effect.topic, effect.partition, effect.offset)
    database.execute("insert into effects (t, worker, id, topic, part, position) values (?, ?, ?, ?, ?, ?)", row)


class Effects:
    def __init__(self, path: Path) -> None:
        self._database = connect(path)
        self._database.execute("pragma journal_mode = wal")
        self._database.execute(
            "create table effects (number integer primary key autoincrement, t, worker, id, topic, part, position)"
        )
        self._read = 0

    def new(self) -> list[Processed]:
        """The rows that were committed since the last call."""
        rows = self._database.execute("select * from effects where number > ? order by number", (self._read,))
        effects = []
        for self._read, t, worker, id, topic, partition, offset in rows.fetchall():
            effects.append(Processed(t=t, worker=worker, id=id, topic=topic, partition=partition, offset=offset))
        return effects

    def close(self) -> None:
        self._database.close()
