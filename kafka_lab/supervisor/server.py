"""The one process of a lab home that owns the nodes and the proxy. `protocol` has what it can be asked."""

import asyncio
import itertools
import json
import logging
import operator
import os
import re
import secrets
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, assert_never

import psutil

from kafka_lab.brokers.kafka import inventory, nodes
from kafka_lab.brokers.kafka.server import KafkaServer
from kafka_lab.brokers.server import BrokerServer, RunResources
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.brokers import BROKERS, KAFKA
from kafka_lab.history.events import Event, WorkerEvent
from kafka_lab.history.participants import parse_id
from kafka_lab.proxy import links
from kafka_lab.runtime import directories, jars, java, owners, processes
from kafka_lab.supervisor import launcher, protocol
from kafka_lab.supervisor.sessions import RunQueue, Session
from kafka_lab.supervisor.status import ClusterStatus, NodeStatus, Phase
from kafka_lab.supervisor.survey import survey
from kafka_lab.supervisor.training import Training

NEEDED_MEMORY = 600 << 20
_FIRST_CALL_S = 10
"""How long a temporary cluster waits for whoever started it, who may have been killed since."""
_TESTS_ENDED = "The cluster stopped because the tests that started it have ended. Run this again to start it."

T = TypeVar("T")
_log = logging.getLogger("supervisor")


def check_memory(available: int) -> None:
    if available < NEEDED_MEMORY:
        raise LabError(
            f"The cluster needs {NEEDED_MEMORY >> 20} MB of memory, and only {available >> 20} MB is free. "
            "Close other programs and try again."
        )


class Supervisor:
    def __init__(self, folder: Path, token: str, idle_seconds: float, temporary: bool = False) -> None:
        self._folder = folder
        self._lock_file = (folder / "alive").stat()
        self._token = token.encode() + b"\n"
        self._idle_seconds = idle_seconds
        self._temporary = temporary
        self._test: tuple[Session, inventory.Inventory] | None = None
        """The last test, with what the cluster had before it, until all else has been deleted."""
        self._servers: dict[str, BrokerServer] = {}
        self._kafka: KafkaServer = self._server(KAFKA.name)
        self._cluster = self._kafka.cluster
        self._queue = RunQueue()
        self._training = Training(folder)
        self._sessions: set[Session] = set()
        self._phase: Phase = "fetching"
        self._phase_changed = asyncio.Condition()
        self._fault_numbers = itertools.count(1)
        self._unfinished: set[asyncio.Task[Any]] = set()
        """What earlier holders set going. The next waits for it, so that it cannot strike in a new run."""
        self._stop_reason: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def serve(self, listener: socket.socket) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stop, launcher.STOPPED)
        self._cluster.listen()
        await asyncio.start_server(self._handle_connection, sock=listener)
        self._cluster.in_background(self._boot())
        self._cluster.in_background(self._stop_when_idle())
        asyncio.get_running_loop().call_later(_FIRST_CALL_S, self._stop_if_left)
        stop_reason = await self._stop_reason
        self._cluster.kill_all()
        processes.kill(psutil.Process().children(recursive=True))
        if self._has_home():
            nodes.remove_containers(self._folder)
            for data in (*self._cluster.data.values(), *self._folder.glob("*/data")):
                shutil.rmtree(data, ignore_errors=True)
            processes.end_all(self._folder)
            (self._folder / "stop-reason").write_text(stop_reason, encoding="utf-8")

    def _has_home(self) -> bool:
        """False once the home has been deleted, even if a new one stands in its place."""
        try:
            return os.path.samestat(self._lock_file, (self._folder / "alive").stat())
        except OSError:
            return False

    def _stop(self, stop_reason: str) -> None:
        if not self._stop_reason.done():
            self._stop_reason.set_result(stop_reason)

    async def _boot(self) -> None:
        try:
            check_memory(psutil.virtual_memory().available)
            class_path = await asyncio.to_thread(jars.fetch, self._kafka.release.node_jars)
            await self._enter("starting")
            await self._kafka.boot(class_path)
        except Exception as error:
            _log.exception("The cluster did not start")
            self._stop(str(error) if isinstance(error, LabError) else f"The cluster did not start: {error}")
            return
        await self._enter("up")
        if not all(cache.exists() for cache in java.class_caches(class_path).values()):
            await self._training.run()

    async def _enter(self, phase: Phase) -> None:
        async with self._phase_changed:
            self._phase = phase
            self._phase_changed.notify_all()

    async def _await_phase(self, wanted: Callable[[str], bool]) -> None:
        async with self._phase_changed:
            await self._phase_changed.wait_for(lambda: wanted(self._phase))

    async def _stop_when_idle(self) -> None:
        """Somebody's own Kafka client counts as use for as long as it is connected, however quiet it is.

        A home that was deleted leaves nobody able to stop the lab.
        """
        proxy = self._cluster.proxy
        while time.monotonic() - proxy.last_used < self._idle_seconds and self._has_home():
            await asyncio.sleep(1)
            self._cluster.metadata.read()
            if proxy.has_clients() or any(session.attached for session in self._sessions):
                proxy.last_used = time.monotonic()
        self._stop("The cluster stopped because nobody was using it. Run this again to start it.")

    def _stop_if_left(self) -> None:
        if self._temporary and not any(session.attached for session in self._sessions):
            self._stop(_TESTS_ENDED)

    def _emit(self, broker: str, event: Event) -> None:
        """Runs that share the cluster are not told what the proxy saw of a worker, which could be any run's."""
        for holder in self._queue.holders:
            if holder.broker == broker and not (holder.shared and isinstance(event, WorkerEvent)):
                holder.emit(event)

    async def _handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = Session(writer)
        accepted = writer.get_extra_info("socket")
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            if owners.admits(accepted) and secrets.compare_digest(await reader.readline(), self._token):
                self._sessions.add(session)
                async for line in reader:
                    call = asyncio.create_task(self._answer(session, **json.loads(line)))
                    session.calls.add(call)
                    call.add_done_callback(session.calls.discard)
        except (OSError, ValueError):
            pass  # The caller died, perhaps in the middle of a line.
        finally:
            self._disconnect(session)
            writer.close()

    def _disconnect(self, session: Session) -> None:
        self._sessions.discard(session)
        self._tell_training()
        if session.attached:
            self._cluster.proxy.last_used = time.monotonic()
            self._stop_if_left()
        for call in session.calls:
            call.cancel()
        self._end_run(session)
        if self._queue.holders == [session] and self._phase == "up":
            self._finish_alone(self._clean_up())
        self._queue.leave(session)

    def _tell_training(self) -> None:
        """A temporary cluster is in use for all its life, so it trains beside its tests, or it never would."""
        self._training.set_in_use(not self._temporary and any(session.attached for session in self._sessions))

    def _finish_alone(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """The work goes on if its caller goes away: half of a fault or a start would leave a node in no known state."""
        task = asyncio.create_task(work)
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    async def _clean_up(self) -> None:
        with suppress(LabError):
            for server in reversed(list(self._servers.values())):
                await server.clean_up()
            if self._test and self._test[0] not in self._sessions:
                await self._undo_test()

    async def _undo_test(self) -> None:
        if test := self._test:
            await self._kafka.restore()
            await inventory.delete_since(self._cluster, test[1])
            self._test = None

    def _server(self, broker: str) -> Any:
        """Each is loaded for its first run, since most labs need only Kafka."""
        if broker not in self._servers:
            self._servers[broker] = BROKERS[broker].load("server")(self._folder, partial(self._emit, broker))
        return self._servers[broker]

    async def _answer(self, session: Session, id: int, request: str, fields: dict[str, Any]) -> None:
        try:
            session.send({"id": id, "result": await self._handle(session, protocol.REQUESTS[request](**fields))})
        except LabError as error:
            session.send({"id": id, "error": str(error), "bad_input": isinstance(error, BadInput)})
        except Exception as error:
            _log.exception("%s failed", request)
            text = f"The supervisor failed at `{request}` ({error!r}). Its log is {self._folder / 'supervisor.log'}."
            session.send({"id": id, "error": text, "bad_input": False})

    async def _handle(self, session: Session, request: protocol.AnyRequest) -> object:
        if isinstance(request, protocol.GetStatus):
            return self._status()
        if isinstance(request, protocol.GetSurvey):
            runs = [self._kafka.temporary, *self._kafka.kept]
            return await survey(self._cluster, runs) if self._phase == "up" else None
        if not session.attached:
            session.attached = True
            self._tell_training()
        if isinstance(request, protocol.NextPhase):
            await self._await_phase(partial(operator.ne, request.after))
            return self._status()
        await self._await_phase(lambda phase: phase == "up")
        if request.for_holder and session not in self._queue.holders:
            raise LabError(f"Only the run that holds the cluster can call `{type(request).__name__}`.")
        if isinstance(request, protocol.HoldCluster):
            await self._hold(session, request)
            return None
        if isinstance(request, protocol.EndTest):
            # If a run of the test's is still playing, the clean-up after that run does this.
            if self._test and self._test[0] is session and session is self._queue.holder:
                await asyncio.shield(self._finish_alone(self._undo_test()))
            return None
        if isinstance(request, protocol.Begin):
            return await self._begin(session, request)
        if isinstance(request, protocol.BeginTrial):
            return await self._begin_trial(session, request)
        if isinstance(request, protocol.TrialRequest):
            return await self._in_trial(request)
        if isinstance(request, protocol.KafkaRequest):
            return await self._on_kafka(session, request)
        return await self._on_broker(session, self._servers[session.broker or KAFKA.name], request)

    async def _on_broker(self, session: Session, server: BrokerServer, request: protocol.AnyBrokerRequest) -> object:
        match request:
            case protocol.Observe():
                # The count comes first, so that a request that it calls answered has its records in the events. Runs
                # that share Kafka get none, since their workers have the same names.
                unanswered = {} if session.shared and server is self._kafka else server.proxy.unanswered()
                await server.observe(session.run)
                return unanswered
            case protocol.InSync():
                return await server.in_sync(session.run)
            case protocol.FaultOnLink():
                rule = links.make_rule(next(self._fault_numbers), request, server.links, server.spec)
                server.proxy.add(rule)
                return rule.name
            case protocol.HealLinks():
                await server.heal_links(request.names)
            case protocol.Fault():
                await asyncio.shield(self._finish_alone(server.fault(request.action, request.nodes, request.wait)))
            case protocol.HealAll():
                await asyncio.shield(self._finish_alone(server.heal(request.wait)))
            case protocol.MarkEnd():
                await server.mark_end()
            case _:
                assert_never(request)
        return None

    async def _on_kafka(self, session: Session, request: protocol.KafkaRequest) -> object:
        kafka = self._kafka
        match request:
            case protocol.Flushed():
                return await kafka.flushed(session.run)
            case protocol.CreateTopic():
                return await asyncio.shield(kafka.create_users_topic(request.name, request.settings, request.replace))
            case protocol.ChangeTopic():
                await kafka.change_topic(session.run, request.settings)
            case protocol.ChangeCluster():
                await kafka.change_cluster(request.settings)
            case protocol.Applied():
                await kafka.applied()
            case protocol.RemoveMember():
                kafka.remove_member(request.group, request.worker)
            case protocol.DeleteGroup():
                await kafka.delete_group(request.group)
            case protocol.StartMetrics():
                await asyncio.shield(self._finish_alone(kafka.start_metrics(Path(request.program))))
            case protocol.CountErrors():
                if kafka.monitoring:
                    kafka.monitoring.exporter.count(request.client, request.errors, request.retries)
            case _:
                assert_never(request)
        return None

    async def _in_trial(self, request: protocol.TrialRequest) -> object:
        if not (trial := self._kafka.trial):
            raise LabError("No trial of a service has begun on this cluster.")
        match request:
            case protocol.AddInstance():
                trial.add_instance(parse_id(request.worker), request.pid)
            case protocol.EndInstance():
                await trial.end_instance(parse_id(request.worker))
            case protocol.CatchCommit():
                return await trial.catch_commit(parse_id(request.worker), request.pause, request.seconds)
            case protocol.ReleaseCommit():
                trial.release_commit()
            case _:
                assert_never(request)
        return None

    def _status(self) -> ClusterStatus:
        kafka, holder, rabbitmq = self._kafka, self._queue.holder, self._servers.get("rabbitmq")
        return {
            "running": True,
            "phase": self._phase,
            "ended": None,
            "bootstrap_servers": self._cluster.bootstrap_servers,
            "supervisor_pid": os.getpid(),
            "kafka": kafka.spec.release or None,
            "node_kind": kafka.kind,
            "nodes": [self._node_status(id) for id in kafka.spec.nodes],
            "rabbitmq": rabbitmq.status() if rabbitmq else None,
            "prometheus_url": kafka.monitoring.url if kafka.monitoring else None,
            "faults": [{"name": rule.name, "text": rule.text} for rule in kafka.proxy.faults()],
            "holder": holder.name if holder else None,
            "waiting": [session.name for session in self._queue.waiting],
        }

    def _node_status(self, id: int) -> NodeStatus:
        node, is_controller = self._cluster.handles[id].node, id == self._cluster.controller
        status = NodeStatus(
            id=id, role="controller" if is_controller else "broker", state=self._cluster.state(id), pid=node.pid
        )
        if self._kafka.kind == "container":
            status["container"] = node.container
        return status

    async def _hold(self, session: Session, hold: protocol.HoldCluster) -> None:
        session.name, session.free_play, session.shared = hold.name, hold.free_play, hold.shared
        session.test, session.pid = hold.test, hold.pid
        await self._queue.take_turn(session)
        if self._unfinished:
            await asyncio.wait(self._unfinished)
        self._cluster.metadata.read()
        joins = len(self._queue.holders) > 1 and self._cluster.metadata.unfenced >= set(self._kafka.spec.brokers)
        if not joins:  # Otherwise the first of those that share the cluster has done it.
            await self._kafka.restore()
        if hold.test and not self._test:  # A test that another one starts is undone with that one.
            self._test = session, await inventory.take(self._cluster)

    async def _begin(self, session: Session, run: protocol.Begin) -> RunResources:
        server: BrokerServer = self._server(run.broker)
        beginning = server.begin(run, partial(self._fresh_name, run.name), session.emit, bool(session.shared))
        self._end_run(session)
        if server is self._kafka:  # It is up already, so all that it tells from now on is about this run.
            session.broker = run.broker
            resources = await beginning
        else:
            resources = await asyncio.shield(self._finish_alone(beginning))
        session.broker, session.run = run.broker, resources.topics["main"]
        return resources

    async def _begin_trial(self, session: Session, trial: protocol.BeginTrial) -> RunResources:
        self._end_run(session)
        session.broker = KAFKA.name
        resources = await self._kafka.begin_trial(trial, self._fresh_name(trial.name), session.emit)
        session.run = resources.topics["main"]
        return resources

    def _end_run(self, session: Session) -> None:
        if session.run:
            self._servers[session.broker].end(session.run)
            session.run = ""

    def _fresh_name(self, scenario: str) -> str:
        """For a topic or a queue. Numbers go on across restarts, so that no two runs of one lab share a name."""
        counter = self._folder / "runs"
        last = counter.read_text() if counter.exists() else ""
        number = int(last) + 1 if last.isdecimal() else 1
        counter.write_text(str(number))
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', scenario)[:100].strip('-') or 'run'}-{number}"


async def _serve(listener: socket.socket, idle_seconds: float) -> None:
    folder = directories.cluster()
    try:
        temporary = bool(os.environ.pop("KAFKA_LAB_TEMPORARY", ""))
        await Supervisor(folder, os.environ.pop("KAFKA_LAB_TOKEN"), idle_seconds, temporary).serve(listener)
    except LabError as error:
        (folder / "stop-reason").write_text(str(error), encoding="utf-8")
    os._exit(0)  # At once, though a download may be under way. Callers learn of the end as their sockets close.


def main() -> None:
    sys.setswitchinterval(0.001)  # The thread that reads logs must not slow the proxy.
    logging.basicConfig(format="%(asctime)s %(message)s")
    idle = float(os.environ["KAFKA_LAB_IDLE_SECONDS"])
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1])), idle))
