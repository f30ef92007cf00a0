"""What goes on beside an app's thread. A crash can come before or after that has had its turn, with different harm."""

import time
from collections.abc import Iterable

from kafka_lab.clients.consumer import Consumer
from kafka_lab.clients.context import Context
from kafka_lab.clients.holding import app_threads
from kafka_lab.clients.producer import Producer
from kafka_lab.clients.profiles import PROFILES
from kafka_lab.phrases import listing

_QUIET_SECONDS = 0.3
_MOST_SECONDS = 5


class Background:
    def __init__(self, context: Context, client: str, given: Iterable[object]) -> None:
        given = list(given)
        self._context = context
        self._consumers = [each for each in given if isinstance(each, Consumer)]
        self._producers = [each for each in given if isinstance(each, Producer)]
        automatic = context.job.consumer.get("enable.auto.commit") != "false"
        self._on_a_timer = automatic and PROFILES[client].commits_on_a_timer

    def under_way(self) -> str:
        """See `Visit.in_background`."""
        clauses = {
            "the other threads have gone on": app_threads(),
            "the buffer has been sent": any(map(len, self._producers)),
            "auto-commit has run" if self._on_a_timer else "the commit has arrived": self._commits(),
        }
        return listing(clause for clause, applies in clauses.items() if applies)

    def let_finish(self) -> None:
        if app_threads():
            self._await_other_threads()
        for producer in self._producers:
            producer.send_buffered()
        for consumer in self._consumers if self._commits() else ():
            consumer.finish_commits(auto=self._on_a_timer)

    def _commits(self) -> bool:
        holding = self._context.holding
        return bool(self._consumers and holding.handed) and (self._on_a_timer or holding.commits_asynchronously)

    def _await_other_threads(self) -> None:
        """Nothing tells that a thread has done all that it can, except that nothing has happened for a while."""
        context, deadline = self._context, time.monotonic() + _MOST_SECONDS
        while time.monotonic() < deadline:
            before = context.holding.events
            time.sleep(_QUIET_SECONDS)
            if context.holding.events == before and not context.activity.waiting_for_a_broker:
                return
