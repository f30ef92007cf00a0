"""The instances of a service in one trial. One that ends by itself is started again, as an orchestrator would."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kafka_lab.history.events import Event, ServiceOutput, WorkerChanged, WorkerState
from kafka_lab.history.participants import ParticipantId
from kafka_lab.services.environment import Environment
from kafka_lab.services.process import ServiceProcess
from kafka_lab.supervisor import protocol
from kafka_lab.supervisor.client import SupervisorClient

MOST_RESTARTS = 3
"""In a row, with no message done for the first time between them."""


@dataclass(eq=False)
class ServiceInstance:
    worker: ParticipantId
    slot: int
    process: ServiceProcess
    started: float = field(default_factory=time.monotonic)
    ready: bool = False
    """It has begun to read its input, or to listen for it."""
    stopping: bool = False
    """The lab is ending it."""


class Instances:
    def __init__(
        self,
        environment: Environment,
        launcher: Sequence[str],
        supervisor: SupervisorClient,
        record: Callable[[Event], None],
    ) -> None:
        """`launcher` is the command line for a `run` that begins with a framework, without the program's arguments."""
        self._environment, self._launcher = environment, launcher
        self._supervisor, self._record = supervisor, record
        self.all: list[ServiceInstance] = []
        self.running: dict[int, ServiceInstance] = {}
        """By slot."""
        self.restarts = 0

    def start(self, slot: int) -> ServiceInstance:
        generation = 1 + sum(each.slot == slot for each in self.all)
        worker, process = ParticipantId.of("service", slot, generation), ServiceProcess(self._environment, slot)
        instance = self.running[slot] = ServiceInstance(worker, slot, process)
        self.all.append(instance)
        self._supervisor.call(protocol.AddInstance(worker, process.pid))
        self.note(instance, "started")
        process.start(self._command(slot))
        return instance

    def ended_by_themselves(self) -> list[ServiceInstance]:
        return [each for each in self.running.values() if each.process.ended.is_set() and not each.stopping]

    def note(self, instance: ServiceInstance, state: WorkerState, detail: str = "") -> None:
        name = self._environment.service.name
        self._record(WorkerChanged(worker=instance.worker, state=state, client=name, detail=detail))

    def remove(self, instance: ServiceInstance, state: WorkerState, detail: str = "") -> None:
        """For one whose processes have ended."""
        del self.running[instance.slot]
        self.note(instance, state, detail)
        if output := instance.process.output:
            self._record(ServiceOutput(worker=instance.worker, text=output))
        self._supervisor.call(protocol.EndInstance(instance.worker))

    def kill_all(self) -> None:
        for instance in self.all:
            instance.process.kill()

    def _command(self, slot: int) -> list[str]:
        service = self._environment.service
        words = service.run[1 + len(service.sources) :] if service.framework else service.run
        return [*self._launcher, *self._environment.expand(words, slot)]
