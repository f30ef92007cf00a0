"""One trial of a user's service, or free play with it, from waiting for the cluster to its last event."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from kafka_lab.brokers.server import RunResources
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.brokers import KAFKA
from kafka_lab.history.events import Caption, RunEnded, RunStarted, ServiceFacts
from kafka_lab.history.service_ids import ServiceIds
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner import histories
from kafka_lab.runner.base import BaseRun
from kafka_lab.runner.context import Interrupted
from kafka_lab.runner.recorder import Recorder
from kafka_lab.runtime import directories
from kafka_lab.runtime.progress import Progress
from kafka_lab.services import conditions, java, placeholders, steps, trial
from kafka_lab.services.context import MissedMoment, TrialContext
from kafka_lab.services.effects import reader_of
from kafka_lab.services.environment import Environment
from kafka_lab.services.feeders import Feeder, HttpFeeder, TopicFeeder
from kafka_lab.services.fetches import Fetches
from kafka_lab.services.instances import Instances
from kafka_lab.services.model import Service
from kafka_lab.services.play import play_step
from kafka_lab.services.process import run_command
from kafka_lab.services.settle import settle
from kafka_lab.services.traits import Traits
from kafka_lab.services.trial import Trial
from kafka_lab.supervisor import protocol

SCRATCH_FOLDERS_KEPT = 30
_BEFORE_TIMEOUT_S = 600
_FREE_PLAY_RATE = 20


def launcher_of(service: Service, progress: Progress | None) -> list[str]:
    """For a `run` that begins with a framework, the Java command line. It fetches and compiles what that needs."""
    if not service.framework:
        return []
    return java.command(service.framework, service.sources, service.folder, progress)


class ServiceRun(BaseRun):
    def __init__(self, service: Service, chosen: Trial | None, traits: Traits, progress: Progress | None) -> None:
        """With no trial it is free play, which begins as the first trial does."""
        super().__init__(progress)
        self.service, self.trial, self.traits = service, chosen or trial.first(), traits
        self.free_play = chosen is None
        self.ledgers: dict[str, Ledger] = {}
        self.scratch = Path()
        self.missed = ""
        """Why the fault missed its moment, if it did."""
        self._context: TrialContext | None = None

    @property
    def printed(self) -> str:
        """The end of what the newest instance printed."""
        instances = self._context.instances.all if self._context else []
        return next((output for each in reversed(instances) if (output := each.process.output)), "")

    def act(self, actions: Iterable[steps.Step], button: str = "") -> None:
        """In free play. Returns when the steps are done or the run is ending."""
        with self._acting:
            if self.phase != "playing" or not (context := self._context):
                raise LabError("The run is not playing. Start it first.")
            context.flow = 0
            try:
                with suppress(Interrupted), context.recorder.pressed(button):
                    for step in actions:
                        play_step(step, context)
            except MissedMoment as why:
                play_step(steps.Heal(what="links"), context)
                raise LabError(str(why)) from None
            finally:
                self.status = ""

    def _open(self, cleanup: ExitStack) -> Recorder:
        service, name = self.service, f"{self.service.name}-{'free-play' if self.free_play else self.trial.name}"
        launcher = launcher_of(service, self._show)
        connection = self._connect(cleanup)
        self._hold(connection, protocol.HoldCluster(name, self.free_play))
        ids, topics = self._new_ids(), self._topics()
        written = [topic for topic in topics if topic != service.input.topic]
        groups = self.traits.groups if service.input.topic and not self.trial.new_group else []
        resources = connection.call(
            protocol.BeginTrial(name, topics, written, service.input.topic or "", groups, ids.tag, ids.prefix)
        )
        now, run = datetime.now().astimezone(), resources.topics["main"]
        self.scratch = _new_scratch(f"{run}_{now:%Y%m%d-%H%M%S}")
        environment = Environment(service, resources.address, self.scratch)
        if service.before:
            self._announce("Running the command `before`")
            run_command("The command `before`", service.before, environment, _BEFORE_TIMEOUT_S)
        self.history = histories.new_path(run, now)
        recorder = Recorder(self._started(name, resources, now), self._inbox, self.lock, self.history)
        feeder: Feeder
        if service.input.topic:
            feeder = TopicFeeder(environment, ids, recorder.record, int(topics[service.input.topic]["partitions"]))
        else:
            feeder = HttpFeeder(environment, ids, recorder.record)
        cleanup.callback(feeder.close)
        instances = Instances(environment, launcher, connection, recorder.record)
        cleanup.callback(instances.kill_all)
        readers = {effect: reader_of(effect, ids, environment, recorder.ledger) for effect in service.effects}
        self._context = TrialContext(
            service,
            connection,
            recorder,
            instances,
            feeder,
            Fetches(recorder.ledger, service.input.topic or ""),
            readers,
            self.traits,
            self._finishing,
            self._announce,
            must_run=self.trial is trial.first(),
        )
        self.ledger, self.ledgers = recorder.ledger, recorder.ledgers
        return recorder

    def _play(self) -> RunEnded:
        context, planned = self._context, (steps.Signal(action="start"), *self.trial.steps_for(self.service))
        assert context
        if isinstance(context.feeder, HttpFeeder) and context.feeder.listens():
            raise BadInput(f"Another program listens on port {context.feeder.port}. Stop it, or use ${{port}}.")
        try:
            for number, step in enumerate(planned):
                self._fraction = (number + 1) / (len(planned) + 2)
                play_step(step, context)
                if context.must_run and isinstance(step, steps.Wait) and not self._is_caught_up(context):
                    break  # It has been waited for once, and more messages would show no more.
            if self.free_play and self._has_every_effect():
                self._play_freely(context)
        except MissedMoment as why:
            self.missed = str(why)
            if not context.feeder.sent and not any(each.ready for each in context.instances.all):
                return RunEnded(settled=False, reason=self.missed)
            context.recorder.record(Caption(text=f"The lab could not cause the fault as planned. {why}"))
        except Interrupted:
            context.must_run = False
        self._finishing.set()
        self.phase = "settling"
        with self._acting:
            ending = settle(context)
        with self.lock:
            self.traits.learn(context.ledger)
        return ending

    def _is_caught_up(self, context: TrialContext) -> bool:
        with context.synced():
            return conditions.holds("caught-up", context)

    def _has_every_effect(self) -> bool:
        return all(ledger.processed for ledger in self.ledgers.values())

    def _play_freely(self, context: TrialContext) -> None:
        with context.synced():
            self.traits.learn(context.ledger)
        context.must_run = False
        self._begin_playing()
        for _ in context.polls():
            if not self.busy:
                context.flow = 0 if self.paused else min(context.usual_flow, _FREE_PLAY_RATE)

    def _new_ids(self) -> ServiceIds:
        texts = (self.service.input.payload, *self.service.input.envelope, self.service.failing or "")
        used = {name for text in texts for name in placeholders.names_in(text)}
        return ServiceIds.new(uuids="uuid" in used, numbers="number" in used)

    def _topics(self) -> dict[str, dict[str, str]]:
        """The dead-letter topic has the input's partitions, since Spring sends a record to its own partition there."""
        service, given = self.service, self.service.input.topic
        topics = {topic: service.settings_of(topic) for topic in (*service.topics, *service.outputs)}
        if given:
            topics[given] = service.settings_of(given, 2 if self.free_play else self.trial.partitions)
        if service.dead_letters:
            partitions = int(topics[given]["partitions"]) if given else 1
            topics[service.dead_letters] = service.settings_of(service.dead_letters, partitions)
        return {topic: settings | self.trial.topics.get(topic, {}) for topic, settings in topics.items()}

    def _started(self, name: str, resources: RunResources, now: datetime) -> RunStarted:
        service = self.service
        main, *outputs = [topic for topic in (service.input.topic, *service.outputs) if topic] or [""]
        topics = {"main": main} | {f"effect {topic}": topic for topic in outputs}
        effects = {name: effect.topic or "" for name, effect in service.effects.items()}
        return RunStarted(
            scenario=name,
            question=f"Free play with {service.name}" if self.free_play else self.trial.happens,
            broker=KAFKA.name,
            cluster=resources.cluster,
            client=service.name,
            started=now.isoformat(timespec="milliseconds"),
            topics=topics | ({"dead-letters": service.dead_letters} if service.dead_letters else {}),
            order="none",
            free_play=self.free_play,
            service=ServiceFacts(service.name, effects, http=service.input.http is not None),
        )


def _new_scratch(name: str) -> Path:
    """The latest stay, so that a user can count the effects again."""
    folder = directories.home() / "scratch"
    folder.mkdir(mode=0o700, exist_ok=True)
    for old in sorted(folder.iterdir(), key=lambda path: path.name.rpartition("_")[2])[: 1 - SCRATCH_FOLDERS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    (folder / name).mkdir()
    return folder / name
