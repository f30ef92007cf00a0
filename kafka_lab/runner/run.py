"""One run of a scenario, from waiting for the cluster to its last event."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kafka_lab.clients.fork_server import ForkServer
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.clients.registry import PROFILES
from kafka_lab.errors import LabError
from kafka_lab.history.events import RunEnded, RunStarted, StepBegan
from kafka_lab.runner import histories, worker_steps
from kafka_lab.runner.base import BaseRun
from kafka_lab.runner.context import Interrupted, RunContext
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.recorder import Recorder
from kafka_lab.runner.settle import settle
from kafka_lab.runner.steps import await_traffic, keep_sending, play_step
from kafka_lab.runner.workers import Unsettled, WarmPool, Workers
from kafka_lab.runtime import directories, jars, servers
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.steps import Step
from kafka_lab.scenarios.validation import validate_steps
from kafka_lab.scenarios.values import clean_client
from kafka_lab.scenarios.writing import written
from kafka_lab.supervisor import protocol


class Shared(NamedTuple):
    """What runs have in common that go side by side. They break no broker or link, and keep no history file."""

    key: str
    workers: ForkServer


class Run(BaseRun):
    def __init__(self, plan: Plan, progress: Progress | None = None, shared: Shared | None = None) -> None:
        super().__init__(progress)
        self.plan, self._shared = plan, shared
        self._context: RunContext | None = None

    @property
    def setup(self) -> Setup:
        return self._context.workers.setup if self._context else self.plan.setup

    @property
    def printed(self) -> str:
        """The start of what the apps printed."""
        return "".join(worker.printed for worker in self.workers)

    @property
    def workers(self) -> list[WorkerProcess]:
        """All that it has had."""
        return self._context.workers.every() if self._context else []

    def act(self, steps: Iterable[Step], button: str = "") -> None:
        """Plays steps while the traffic goes on, and returns when they are done or the run is ending."""
        steps = tuple(steps)
        with self._turn() as context:
            validate_steps(steps, context.workers.setup)
            with context.recorder.pressed(button):
                for number, step in enumerate(steps):
                    if not self.finishing:
                        context.recorder.record(StepBegan(step=written(step), number=number, button=button))
                    self._step(step, context)
                if button:
                    await_traffic(context)

    def change(self, settings: Mapping[str, object], client: str | None = None) -> None:
        with self._turn() as context:
            client = client if client is None else clean_client(client)
            if client and (needed := PROFILES[client].jars):
                jars.fetch(needed, self._show)
            worker_steps.change(context, settings, client)

    def _open(self, cleanup: ExitStack) -> Recorder:
        plan, setup, scenario, shared = self.plan, self.plan.setup, self.plan.scenario, self._shared
        for needed in {each.profile.jars for each in plan.setups if each.profile.jars}:
            jars.fetch(needed, self._show)
        if setup.broker.program:
            servers.find(setup.broker.program)  # Before Kafka is started for nothing.
        connection = self._connect(cleanup)
        pool = WarmPool(shared.workers if shared else None)
        cleanup.callback(pool.kill_all)
        pool.fill_for(plan)
        self._hold(connection, protocol.HoldCluster(scenario.name, scenario.free_play, shared.key if shared else ""))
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
        recorder = Recorder(started, self._inbox, self.lock, self.history, database)
        workers = Workers(plan, resources, database, pool, recorder.record)
        cleanup.callback(workers.kill_all)
        self._context = RunContext(connection, driver, recorder, workers, self._finishing, self._announce, bool(shared))
        self.ledger = recorder.ledger
        return recorder

    def _play(self) -> RunEnded:
        context = self._context
        assert context
        with suppress(Interrupted):
            self._announce("Starting the clients")
            worker_steps.start_workers(context)
            self._begin_playing()
            for number, step in enumerate(self.plan.steps):
                self._fraction = (number + 1) / (len(self.plan.steps) + 2)
                self._step(step, context)
            if self.plan.scenario.free_play:
                keep_sending(context, lambda: self.paused and not self.busy)
        self._finishing.set()
        self.phase = "settling"
        with self._acting:
            settle(context)
        return RunEnded(settled=True)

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
