"""The runs behind a crash map: one that finds the lines which an app reaches, and then one for each kill.

Each kill has a run of its own, with its own topic, group and database, so that no kill bears on another.
"""

import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from math import ceil

from kafka_lab.clients.fork_server import ForkServer
from kafka_lab.clients.protocol import KillPoint, Visit
from kafka_lab.errors import AppError, BadInput, LabError
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.base import STOPPED
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run, Shared
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios.conditions import State
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.steps import Send, Start, Step, Wait
from kafka_lab.scenarios.validation import validate_steps
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

NAME = "crash-map"
MOST_KILLS = 1000
LEAST_MESSAGES = 20
"""In one of the three sends, which are whole batches."""
LINGER_MS = 100
"""A producer that is killed at once keeps its buffer at least this long, so that chance does not empty it."""


@dataclass(frozen=True)
class Crash:
    """One kill, and what came of it."""

    role: str
    kill: KillPoint
    position: str
    """`start`, `middle` or `end` of a batch, or in the `first` batch. Empty for a line that runs less often."""
    ledger: Ledger
    error: str = ""
    """The exception that kept the app from going on after its restart."""


@dataclass(frozen=True)
class Crashes:
    unharmed: Ledger
    """The run with no kill."""
    crashes: list[Crash]
    visits: Mapping[str, Sequence[Visit]]
    """By role."""
    sources: Mapping[str, Sequence[str]]
    """The lines of each file or cell."""


def no_scenario(broker: str) -> Scenario:
    """For a map that takes no settings from one."""
    return Scenario.model_validate({"name": NAME, "broker": broker, "steps": [{"send": 1}]})


def crash_plan(plan: Plan, roles: Sequence[str]) -> Plan:
    """The settings and apps of `plan`, with a crash map's steps: two batches wait, and a third comes afterwards."""
    setup = plan.setup
    if setup.number("app.consumers") > 1:
        raise BadInput("A crash map has one consumer, and its replacement. Leave app.consumers out, or set it to 1.")
    # Under `latest`, a consumer that starts after the messages would skip them with no crash at all.
    first = setup["consumer.auto.offset.reset"] == "latest"
    driver: type[BrokerDriver] = setup.broker.load("driver")
    send, stored = Send(count=_send_size(plan)), Wait(conditions=(driver.safely_stored,))
    answered, caught_up = Wait(conditions=(State.ANSWERED,)), Wait(conditions=(State.CAUGHT_UP,))
    start = [] if first else [Start(target=("consumer",))]
    steps: tuple[Step, ...] = (send, answered, send, stored, *start, caught_up, send, stored)
    setup = driver.without_broker_faults(setup.changed({"app.consumers": int(first)}))
    validate_steps(steps, setup)
    scenario = plan.scenario.model_copy(update={"name": NAME, "steps": steps, "buttons": (), "question": ""})
    return replace(plan, scenario=scenario, setup=setup, steps=steps, traced=tuple(roles))


class CrashRuns:
    """One thread calls `play`, and any other may cancel. It holds the cluster from the first run to the last."""

    def __init__(self, plan: Plan, progress: Progress) -> None:
        """`plan` comes from `crash_plan`."""
        self.void: list[str] = []
        self._plan, self._progress = plan, progress
        self._shared: Shared | None = None
        self._cancelled = False
        self._open: set[Run | supervisor.SupervisorClient] = set()
        self._lock = threading.Lock()

    def play(self) -> Crashes:
        with ForkServer() as server, supervisor.connect(self._progress) as connection:
            self._shared = Shared(secrets.token_hex(8), server)
            self._register(connection)
            connection.on_notice = lambda _, text: self._progress(text, None)
            connection.call(protocol.HoldCluster(NAME, shared=self._shared.key))
            self._progress("Finding the lines that the app reaches", 0)
            unharmed, error = self._run(self._plan)
            if error:
                raise error
            assert unharmed.ledger
            traced = [worker for worker in unharmed.workers if worker.visits]
            visits: dict[str, list[Visit]] = {worker.id.role: worker.visits for worker in traced}
            sources = {file: lines for worker in traced for file, lines in worker.sources.items()}
            kills = [(role, *each) for role, seen in visits.items() for each in choose_kills(seen, self._plan)]
            if len(kills) > MOST_KILLS:
                raise BadInput(
                    f"This code would take {len(kills):,} kills, and a crash map makes at most {MOST_KILLS:,}. "
                    "Map a smaller part of it."
                )
            return Crashes(unharmed.ledger, self._kill_all(kills), visits, sources)

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            opened = list(self._open)
        for each in opened:
            each.cancel() if isinstance(each, Run) else each.close()

    def _kill_all(self, kills: list[tuple[str, KillPoint, str]]) -> list[Crash]:
        with ThreadPoolExecutor(self._plan.setup.profile.parallel_runs, thread_name_prefix="kafka-lab-kill") as pool:
            futures = [pool.submit(self._kill, *each) for each in kills]
            try:
                for done, future in enumerate(as_completed(futures), 1):
                    future.result()
                    self._progress(f"Killing the app before each line: {done} of {len(kills)}", done / len(kills))
            except BaseException:
                self.cancel()
                raise
        return [crash for future in futures if (crash := future.result())]

    def _kill(self, role: str, kill: KillPoint, position: str) -> Crash | None:
        """None if the app took another way this time, and did not come to that line."""
        plan = replace(self._plan, traced=(role,), kill=kill)
        if role == "producer" and not kill.late and "producer.linger.ms" in plan.setup.effective:
            linger = max(plan.setup.number("producer.linger.ms"), LINGER_MS)
            with suppress(BadInput):  # The chosen timeouts leave no room for it.
                plan = replace(plan, setup=plan.setup.changed({"producer.linger.ms": linger}))
        run, error = self._run(plan)
        if not any(worker.killed_at for worker in run.workers):
            if error:
                raise error
            return None
        assert run.ledger
        return Crash(role, kill, position, run.ledger, str(error or ""))

    def _run(self, plan: Plan) -> tuple[Run, AppError | None]:
        runs: list[Run] = []

        def new_run() -> Run:
            runs.append(Run(plan, shared=self._shared))
            self._register(runs[-1])
            return runs[-1]

        error = None
        try:
            play_undisturbed(new_run, self.void.append)
        except AppError as raised:
            error = raised
        finally:
            with self._lock:
                self._open.difference_update(runs)
        if self._cancelled:
            raise LabError(STOPPED)
        return runs[-1], error

    def _register(self, opened: Run | supervisor.SupervisorClient) -> None:
        with self._lock:
            if self._cancelled:
                raise LabError(STOPPED)
            self._open.add(opened)


def choose_kills(visits: Sequence[Visit], plan: Plan) -> Iterator[tuple[KillPoint, str]]:
    """For each line its first, middle and last visit in the second send, which finds the app in its steady state."""
    size, by_line = _send_size(plan), defaultdict(list)
    for visit in visits:
        by_line[visit.file, visit.line].append(visit)
    for seen in by_line.values():
        at_work = [visit for visit in seen if visit.handed] or seen
        steady = [each for each in at_work if each.handed > size and (each.handed <= 2 * size or each.done < 2 * size)]
        among = _largest_batch(steady or at_work)
        chosen = {among[0]: "", among[-1]: ""}
        if len({visit.done for visit in among}) > 2 or len(among) > 4:
            chosen = {among[0]: "start", among[len(among) // 2]: "middle", among[-1]: "end"}
        # An app may commit in a rhythm of its own, such as after every fifteenth message.
        chosen.setdefault(max([*chosen, *steady], key=lambda visit: visit.uncommitted), "")
        if plan.setup["consumer.auto.offset.reset"] == "latest" and at_work[0].handed:
            # Before its first commit, a group has more to lose. The size of its first batch differs from run to run.
            chosen[replace(at_work[0], handed=1, done=0, number=1)] = "first"
        for visit, position in chosen.items():
            yield KillPoint(visit), position
            if visit.in_background and position != "middle":  # The extremes of that harm are at the ends.
                yield KillPoint(visit, late=True), position


def _largest_batch(visits: list[Visit]) -> list[Visit]:
    """Those that come between two polls. For an app that takes one message at a time, all."""
    largest = max((list(group) for _, group in groupby(visits, lambda visit: visit.handed)), key=len)
    return largest if len({visit.done for visit in largest}) > 2 else visits


def _send_size(plan: Plan) -> int:
    batch = plan.setup.number("app.batch")
    return batch * ceil(LEAST_MESSAGES / batch)
