"""One run, from waiting for the cluster to its last event."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from kafka_lab.clients.fork_server import ForkServer
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.clients.registry import PROFILES
from kafka_lab.errors import LabError
from kafka_lab.history.events import Caption, Event, RunEnded, RunStarted
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner import histories, worker_steps
from kafka_lab.runner.context import Interrupted, RunContext
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.recorder import Recorder
from kafka_lab.runner.settle import settle
from kafka_lab.runner.steps import keep_sending, play_step
from kafka_lab.runner.workers import Unsettled, WarmPool, Workers
from kafka_lab.runtime import directories, jars, servers
from kafka_lab.runtime.jars import Progress
from kafka_lab.runtime.waiting import TimedOut
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.steps import Step
from kafka_lab.scenarios.validation import validate_steps
from kafka_lab.scenarios.values import clean_client
from kafka_lab.supervisor import client as supervisor
from kafka_lab.supervisor import protocol

Phase = Literal["starting", "queued", "playing", "settling", "ended"]
STOPPED = "The run was stopped before it had settled."
LEAST_SECONDS = 1.0
"""How long free play's traffic flows, at least, before it gives way."""


class Shared(NamedTuple):
    """What runs have in common that go side by side. They break no broker or link, and keep no history file."""

    key: str
    workers: ForkServer


class Run:
    """One thread calls `play`. Any other may read the ledger under `lock`, act, and end the run."""

    def __init__(self, plan: Plan, progress: Progress | None = None, shared: Shared | None = None) -> None:
        self.plan, self._shared = plan, shared
        self.lock = threading.RLock()
        self.ledger: Ledger | None = None
        """None until the run has its turn on the cluster."""
        self.history = Path()
        self.phase: Phase = "starting"
        self.status = ""
        self.paused = False
        self._progress, self._fraction = progress, 0.0
        self._context: RunContext | None = None
        self._supervisor: supervisor.SupervisorClient | None = None
        self._acting = threading.Lock()
        self._opened, self._opened_at = threading.Event(), 0.0
        self._finishing = threading.Event()
        self._cancelled = False

    @property
    def setup(self) -> Setup:
        return self._context.workers.setup if self._context else self.plan.setup

    @property
    def busy(self) -> bool:
        return self._acting.locked()

    @property
    def printed(self) -> str:
        """The start of what the apps printed."""
        return "".join(worker.printed for worker in self.workers)

    @property
    def workers(self) -> list[WorkerProcess]:
        """All that it has had."""
        return self._context.workers.every() if self._context else []

    def play(self) -> Ledger:
        """Returns when the run has ended. One that could not settle is no error: its ledger has the reason."""
        ending = RunEnded(settled=False, reason=STOPPED)
        try:
            with ExitStack() as cleanup:
                context = self._open(cleanup)
                cleanup.callback(lambda: context.recorder.close(ending))
                try:
                    with _reporting_a_full_disk():
                        self._play(context)
                    ending = RunEnded(settled=True)
                except (Unsettled, TimedOut) as why:
                    ending = RunEnded(settled=False, reason=str(why))
                except LabError as error:
                    if not self._cancelled:
                        ending = RunEnded(settled=False, reason=str(error))
                        raise
                return context.recorder.ledger
        finally:
            self._finishing.set()
            self._opened.set()
            self.phase, self.status = "ended", ""

    def act(self, steps: Iterable[Step]) -> None:
        """Plays steps while the traffic goes on, and returns when they are done or the run is ending."""
        steps = tuple(steps)
        with self._turn() as context:
            validate_steps(steps, context.workers.setup)
            for step in steps:
                self._step(step, context)

    def change(self, settings: Mapping[str, object], client: str | None = None) -> None:
        with self._turn() as context:
            client = client if client is None else clean_client(client)
            if client and (needed := PROFILES[client].jars):
                jars.fetch(needed, self._show)
            worker_steps.change(context, settings, client)

    def pause(self, paused: bool) -> None:
        """In free play. Traffic still flows while a button's steps need it."""
        self.paused = paused

    def finish(self) -> None:
        """Skips what is left, and settles."""
        self._finishing.set()
        if self.ledger is None:
            self.cancel()

    def cancel(self) -> None:
        """Ends at once, unsettled."""
        self._cancelled = True
        self._finishing.set()
        if self._supervisor:
            self._supervisor.close()

    def _open(self, cleanup: ExitStack) -> RunContext:
        plan, setup, scenario, shared = self.plan, self.plan.setup, self.plan.scenario, self._shared
        for needed in {each.profile.jars for each in plan.setups if each.profile.jars}:
            jars.fetch(needed, self._show)
        if setup.broker.program:
            servers.find(setup.broker.program)  # Before Kafka is started for nothing.
        connection = self._supervisor = cleanup.enter_context(supervisor.connect(self._show))
        if self._cancelled:
            raise supervisor.ConnectionLost(STOPPED)
        inbox: deque[Event] = deque()
        connection.on_notice, connection.on_event = self._on_notice, inbox.append
        pool = WarmPool(shared.workers if shared else None)
        cleanup.callback(pool.kill_all)
        pool.fill_for(plan)
        self._show("Getting the cluster ready", None)
        connection.call(protocol.HoldCluster(scenario.name, scenario.free_play, shared.key if shared else ""))
        self.phase = "starting"
        driver: BrokerDriver = setup.broker.load("driver")(connection)
        resources = driver.begin(plan, self._show)
        now = datetime.now().astimezone()
        started = RunStarted(
            scenario=scenario.name,
            question=scenario.question,
            broker=setup.broker.name,
            cluster=resources.cluster,
            client=setup.client,
            started=now.isoformat(timespec="milliseconds"),
            topics=resources.topics,
            order="global" if setup["app.order"] == "global" else "key",
            free_play=scenario.free_play,
        )
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="run-", dir=directories.cluster())))
        database = folder / "service.db"
        self.history = folder / "history" if shared else histories.new_path(resources.topics["main"], now)
        recorder = Recorder(started, inbox, self.lock, self.history, database)
        workers = Workers(plan, resources, database, pool, recorder.record)
        cleanup.callback(workers.kill_all)
        self._context = RunContext(connection, driver, recorder, workers, self._finishing, self._announce, bool(shared))
        self.ledger = recorder.ledger
        return self._context

    def _play(self, context: RunContext) -> None:
        with suppress(Interrupted):
            self._announce("Starting the clients")
            worker_steps.start_workers(context)
            self.phase, self.status, self._opened_at = "playing", "", time.monotonic()
            self._opened.set()
            for number, step in enumerate(self.plan.steps):
                self._fraction = (number + 1) / (len(self.plan.steps) + 2)
                self._step(step, context)
            if self.plan.scenario.free_play:
                keep_sending(context, lambda: self.paused and not self.busy)
        self._finishing.set()
        self.phase = "settling"
        with self._acting:
            settle(context)

    def _step(self, step: Step, context: RunContext) -> None:
        if self._finishing.is_set():
            raise Interrupted
        self._announce(step.describe())
        play_step(step, context)

    @contextmanager
    def _turn(self) -> Iterator[RunContext]:
        with self._acting:
            if self.phase != "playing" or not self._context:
                raise LabError("The run is not playing. Start it first.")
            with suppress(Interrupted, Unsettled):  # The playing thread meets the same, and ends the run.
                try:
                    yield self._context
                finally:
                    self.status = ""

    def _on_notice(self, notice: protocol.Notice, text: str) -> None:
        if notice == "queued":
            self.phase = "queued"
            self._show(text, None)
        elif notice == "give-way":
            threading.Thread(target=self._give_way, args=[text], name="kafka-lab-give-way", daemon=True).start()

    def _give_way(self, why: str) -> None:
        """Under Run All the next run is there at once, and free play would end with nothing to show."""
        self._opened.wait()
        if self._context and not self._finishing.wait(self._opened_at + LEAST_SECONDS - time.monotonic()):
            self._context.recorder.record(Caption(text=why))
            self._finishing.set()

    def _announce(self, text: str) -> None:
        self._show(text, self._fraction)

    def _show(self, text: str, fraction: float | None) -> None:
        self.status = text
        if self._progress:
            self._progress(text, fraction)


@contextmanager
def _reporting_a_full_disk() -> Iterator[None]:
    try:
        yield
    except (LabError, Unsettled):
        directories.check_room()
        raise
