"""Worker processes that are started ahead of need, since a JVM takes a second or two to boot."""

from collections import Counter

from kafka_lab.clients.fork_server import ForkServer
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.runner.plan import Plan
from kafka_lab.scenarios.steps import StartStep

MOST = 6


class WarmPool:
    def __init__(self, server: ForkServer | None = None) -> None:
        self._server = server
        self._waiting: list[WorkerProcess] = []

    def fill(self, client: str, count: int) -> None:
        have = sum(worker.client == client for worker in self._waiting)
        self._waiting += [WorkerProcess(client, self._server) for _ in range(min(count, MOST) - have)]

    def fill_for(self, plan: Plan) -> None:
        setup = plan.setup
        wanted = Counter({setup.client: len(setup.roles) - 1 + setup.number("app.consumers")})
        consumers = setup.number("app.consumers")
        for step in plan.steps:
            if isinstance(step, StartStep):
                started = [worker.role for worker in step.workers if worker.role in setup.roles]
                wanted[step.client or setup.client] += len(started)
                consumers += started.count("consumer")
        wanted[setup.client] += not consumers
        for client, count in wanted.items():
            self.fill(client, count)

    def take(self, client: str) -> WorkerProcess:
        self.fill(client, 1)
        worker = next(worker for worker in self._waiting if worker.client == client)
        self._waiting.remove(worker)
        return worker

    def kill_all(self) -> None:
        while self._waiting:
            self._waiting.pop().kill(quietly=True)
