"""Worker processes that are started ahead of need, since a JVM takes a second or two to boot."""

from collections import Counter

from kafka_lab.clients.fork_server import ForkServer
from kafka_lab.clients.process import WorkerProcess
from kafka_lab.history.events import role_of
from kafka_lab.runner.plan import Plan, roles
from kafka_lab.scenarios.steps import Start

MOST = 6


class WarmPool:
    def __init__(self, server: ForkServer | None = None) -> None:
        self._server = server
        self._waiting: list[WorkerProcess] = []

    def stock(self, client: str, count: int) -> None:
        have = sum(spare.client == client for spare in self._waiting)
        self._waiting += [WorkerProcess(client, self._server) for _ in range(min(count, MOST) - have)]

    def stock_for(self, plan: Plan) -> None:
        setup = plan.setup
        wanted = Counter({setup.client: len(roles(setup)) - 1 + setup.number("app.consumers")})
        consumers = setup.number("app.consumers")
        for step in plan.steps:
            if isinstance(start := step.action[1], Start):
                started = [role_of(target) for target in start.target if role_of(target) in roles(setup)]
                wanted[start.client or setup.client] += len(started)
                consumers += started.count("consumer")
        wanted[setup.client] += not consumers
        for client, count in wanted.items():
            self.stock(client, count)

    def take(self, client: str) -> WorkerProcess:
        self.stock(client, 1)
        spare = next(spare for spare in self._waiting if spare.client == client)
        self._waiting.remove(spare)
        return spare

    def dismiss(self) -> None:
        while self._waiting:
            self._waiting.pop().kill(quietly=True)
