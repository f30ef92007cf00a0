"""A run's SQLite database. The run reads effects from it, so that only a committed row counts."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from kafka_lab.history.events import Processed
from kafka_lab.history.message_ids import id_of
from kafka_lab.history.participants import parse_id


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
        for self._read, t, by, id, topic, partition, offset in rows.fetchall():
            effects.append(Processed(t=t, worker=parse_id(by), id=id, topic=topic, partition=partition, offset=offset))
        return effects

    def close(self) -> None:
        self._database.close()


def saved_ids(path: str) -> set[int]:
    """The messages in the committed rows of a producer app, whatever tables it made.

    A column holds ids if it has message 0, which a counter that starts at 1 has not.
    """
    found: set[int] = set()
    with closing(connect(path)) as connection:
        listed = "select name from sqlite_schema where type = 'table' and name not in ('effects', 'sqlite_sequence')"
        for (table,) in connection.execute(listed).fetchall():
            quoted = table.replace('"', '""')
            for column in zip(*connection.execute(f'select * from "{quoted}"').fetchall(), strict=True):
                found |= {id for cell in column if isinstance(cell, str | bytes) and (id := id_of(cell)) is not None}
                numbers = {int(match[1]) for cell in column if (match := re.fullmatch(r"\D*(\d{1,9})\D*", str(cell)))}
                found |= numbers if 0 in numbers else set()
    return found
