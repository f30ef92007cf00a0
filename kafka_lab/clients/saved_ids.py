"""Finds the messages that a producer app has saved in its database, whatever tables it made."""

import re
from contextlib import closing

from kafka_lab.clients import database
from kafka_lab.history.message_ids import id_of


def saved_ids(path: str) -> set[int]:
    """Of committed rows. A column holds ids if it has message 0, which a counter that starts at 1 has not."""
    found: set[int] = set()
    with closing(database.connect(path)) as connection:
        listed = "select name from sqlite_schema where type = 'table' and name not in ('effects', 'sqlite_sequence')"
        for (table,) in connection.execute(listed).fetchall():
            quoted = table.replace('"', '""')
            for column in zip(*connection.execute(f'select * from "{quoted}"').fetchall(), strict=True):
                found |= {id for cell in column if isinstance(cell, str | bytes) and (id := id_of(cell)) is not None}
                numbers = {int(match[1]) for cell in column if (match := re.fullmatch(r"\D*(\d{1,9})\D*", str(cell)))}
                found |= numbers if 0 in numbers else set()
    return found
