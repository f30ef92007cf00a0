"""The one process of a lab home that owns the nodes and the proxy. `remote.py` is how others talk to it."""

import asyncio
import itertools
import json
import logging
import os
import secrets
import shutil
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from kafka_lab.brokers.kafka import nodes
from kafka_lab.brokers.kafka.cluster import KafkaCluster
from kafka_lab.brokers.kafka.server import KafkaServer
from kafka_lab.brokers.kafka.survey import survey
from kafka_lab.errors import BadInput, LabError
from kafka_lab.history.events import Event, WorkerEvent
from kafka_lab.proxy import links
from kafka_lab.runtime import jars, java, layout, processes
from kafka_lab.supervisor import launcher
from kafka_lab.supervisor.sessions import RunQueue, Session

if TYPE_CHECKING:
    from kafka_lab.brokers.kafka.monitoring.stack import Monitoring
    from kafka_lab.brokers.rabbitmq.server import RabbitMQServer

NEEDED_MEMORY = 600 << 20

Calls = dict[str, Callable[..., Awaitable[object]]]
_HOLDERS_CALLS = {"begin", "begin_queue", "observe", "out_of_sync", "flushed", "change_topic", "remove_member"}
_log = logging.getLogger("supervisor")


def check_memory(available: int) -> None:
    if available < NEEDED_MEMORY:
        raise LabError(
            f"The cluster needs {NEEDED_MEMORY >> 20} MB of memory, and only {available >> 20} MB is free. "
            "Close other programs and try again."
        )


class Supervisor:
    def __init__(self, folder: Path, token: str, kind: nodes.Kind, idle_seconds: float) -> None:
        self._folder = folder
        self._lock_file = (folder / "alive").stat()
        self._token = token.encode() + b"\n"
        self._kind, self._idle_seconds = kind, idle_seconds
        self._cluster = KafkaCluster(nodes.make(kind, folder), partial(self._emit, "kafka"))
        self._rabbitmq: RabbitMQServer | None = None
        self._monitoring: Monitoring | None = None
        self._runs = KafkaServer(self._cluster, folder)
        self._queue = RunQueue()
        self._sessions: set[Session] = set()
        self._phase = "fetching"
        self._phase_changed = asyncio.Condition()
        self._fault_numbers = itertools.count(1)
        self._unfinished: set[asyncio.Task[None]] = set()
        """What earlier holders set going. The next waits for it, so that it cannot strike in a new run."""
        self._stop_reason: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def serve(self, listener: socket.socket) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stop, launcher.STOPPED)
        await self._cluster.listen()
        await asyncio.start_server(self._handle_connection, sock=listener)
        self._cluster.in_background(self._boot())
        self._cluster.in_background(self._stop_when_idle())
        stop_reason = await self._stop_reason
        self._cluster.abandon()
        processes.kill(psutil.Process().children(recursive=True))
        if self._has_home():
            nodes.remove_containers(self._folder)
            for data in (*self._cluster.data.values(), *self._folder.glob("*/data")):
                shutil.rmtree(data, ignore_errors=True)
            processes.end_all(self._folder)
            (self._folder / "farewell").write_text(stop_reason, encoding="utf-8")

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
            class_path = await asyncio.to_thread(jars.fetch, "node")
            await self._enter("starting")
            await self._cluster.boot(class_path)
            await self._runs.create_internal_topics()
        except Exception as error:
            _log.exception("The cluster did not start")
            self._stop(str(error) if isinstance(error, LabError) else f"The cluster did not start: {error}")
            return
        await self._enter("up")
        if not all(cache.exists() for cache in java.class_caches(class_path).values()):
            builder = await asyncio.create_subprocess_exec(sys.executable, "-m", "kafka_lab.brokers.kafka.class_cache")
            processes.note(self._folder, builder.pid)
            await builder.wait()
            processes.forget(self._folder, builder.pid)

    async def _enter(self, phase: str) -> None:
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

    def _emit(self, broker: str, event: Event) -> None:
        """Runs that share the cluster are not told what the proxy saw of a worker, which could be any run's."""
        for holder in self._queue.holders:
            if holder.subscribed == broker and not (holder.shared and isinstance(event, WorkerEvent)):
                holder.emit(event)

    async def _handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = Session(writer)
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            if secrets.compare_digest(await reader.readline(), self._token):
                self._sessions.add(session)
                async for line in reader:
                    call = asyncio.create_task(self._answer(session, **json.loads(line)))
                    session.calls.add(call)
                    call.add_done_callback(session.calls.discard)
        except (OSError, ValueError):
            pass  # The caller died, perhaps in the middle of a line.
        finally:
            self._dismiss(session)
            writer.close()

    def _dismiss(self, session: Session) -> None:
        self._sessions.discard(session)
        if session.attached:
            self._cluster.proxy.last_used = time.monotonic()
        for call in session.calls:
            call.cancel()
        self._runs.end(session.observer)
        if self._queue.holders == [session] and self._phase == "up":
            self._finish_alone(self._clean_up())
        self._queue.leave(session)

    def _finish_alone(self, work: Awaitable[None]) -> asyncio.Task[None]:
        async def finish() -> None:
            await work

        task = self._cluster.in_background(finish())
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    async def _clean_up(self) -> None:
        """Heals once and no more, since a fault set by hand after this is meant to last."""
        with suppress(LabError):
            if self._rabbitmq:
                self._rabbitmq.proxy.heal()  # The next run on it brings the broker back.
            await self._cluster.heal(wait=False)
            await self._cluster.until_up([layout.CONTROLLER])
            await self._runs.reset_settings()
            await self._runs.delete_temporary()

    async def _answer(self, session: Session, id: int, call: str, arguments: dict[str, Any]) -> None:
        try:
            session.send({"id": id, "result": await self._perform(session, call, arguments)})
        except LabError as error:
            session.send({"id": id, "error": str(error), "bad_input": isinstance(error, BadInput)})
        except Exception as error:
            _log.exception("%s failed", call)
            text = f"The supervisor failed at `{call}` ({error!r}). Its log is {self._folder / 'supervisor.log'}."
            session.send({"id": id, "error": text, "bad_input": False})

    async def _perform(self, session: Session, call: str, arguments: dict[str, Any]) -> object:
        if call == "status":
            return self._status()
        if call == "survey":
            return (
                await survey(self._cluster, [self._runs.temporary, *self._runs.kept]) if self._phase == "up" else None
            )
        session.attached = True
        if call == "next_phase":
            await self._await_phase(lambda phase: phase != arguments["after"])
            return self._status()
        await self._await_phase(lambda phase: phase == "up")
        if call in _HOLDERS_CALLS and session not in self._queue.holders:
            raise LabError(f"Only the run that holds the cluster can call `{call}`.")
        if call == "hold":
            await self._hold(session, **arguments)
            return None
        calls = self._rabbitmq_calls() if session.subscribed == "rabbitmq" else self._kafka_calls(session)
        calls |= {
            "begin": partial(self._begin, session),
            "begin_queue": partial(self._begin_queue, session),
            "start_metrics": self._start_metrics,
            "count": self._count,
        }
        return await calls[call](**arguments)

    def _kafka_calls(self, session: Session) -> Calls:
        runs, observer = self._runs, session.observer
        return self._faults(self._cluster, links.LINKS) | {
            "observe": partial(runs.observe, observer, bool(session.shared)),
            "out_of_sync": partial(runs.out_of_sync, observer),
            "flushed": partial(runs.flushed, observer),
            "change_topic": partial(runs.change_topic, observer),
            "create_topic": lambda **arguments: asyncio.shield(runs.create_users_topic(**arguments)),
            "applied": runs.applied,
            "remove_member": runs.remove_member,
            "change_cluster": runs.change_cluster,
        }

    def _rabbitmq_calls(self) -> Calls:
        broker = self._rabbitmq
        assert broker
        own: Calls = {"observe": broker.observe, "out_of_sync": broker.out_of_sync, "mark_end": broker.mark_end}
        return self._faults(broker, links.RABBITMQ_LINKS) | own

    def _faults(self, target: "KafkaCluster | RabbitMQServer", known: Mapping[str, links.Link]) -> Calls:
        async def link(**arguments: Any) -> str:
            rule = links.make_rule(next(self._fault_numbers), known, **arguments)
            target.proxy.add(rule)
            return rule.name

        async def heal_links(names: list[str] | None) -> None:
            await self._cluster.read_logs()
            target.proxy.heal(names)

        return {
            "fault": lambda **arguments: self._carry_through(target.fault(**arguments)),
            "heal": lambda wait: self._carry_through(target.heal(wait)),
            "link": link,
            "heal_links": heal_links,
        }

    def _status(self) -> dict[str, object]:
        cluster, holder, rabbitmq = self._cluster, self._queue.holder, self._rabbitmq
        return {
            "running": True,
            "phase": self._phase,
            "ended": None,
            "bootstrap_servers": cluster.bootstrap_servers,
            "supervisor_pid": os.getpid(),
            "node_kind": self._kind,
            "nodes": [
                {
                    "id": id,
                    "role": "controller" if id == layout.CONTROLLER else "broker",
                    "state": cluster.state(id),
                    **member.node.identity(),
                }
                for id, member in cluster.members.items()
            ],
            "rabbitmq": rabbitmq and {"state": rabbitmq.state, "pid": rabbitmq.node.server.pid},
            "prometheus_url": self._monitoring.url if self._monitoring else None,
            "faults": [{"name": rule.name, "text": rule.text} for rule in cluster.proxy.faults()],
            "holder": holder.name if holder else None,
            "waiting": [session.name for session in self._queue.waiting],
        }

    async def _hold(self, session: Session, name: str, free_play: bool, shared: str) -> None:
        session.name, session.free_play, session.shared = name, free_play, shared
        await self._queue.take_turn(session)
        if self._unfinished:
            await asyncio.wait(self._unfinished)
        self._cluster.metadata.read()
        joins = len(self._queue.holders) > 1 and self._cluster.metadata.unfenced >= set(layout.BROKERS)
        if not joins:  # Otherwise the first of those that share the cluster has done it.
            await self._runs.restore()

    async def _carry_through(self, work: Awaitable[None]) -> None:
        """Even if the caller goes away: half of a fault or a start would leave a node in no known state."""
        await asyncio.shield(self._finish_alone(work))

    async def _begin(self, session: Session, **arguments: Any) -> dict[str, object]:
        session.subscribed = "kafka"
        observer, names = await self._runs.begin(session.emit, bool(session.shared), **arguments)
        self._runs.end(session.observer)
        session.observer = observer
        return {**names, "metrics": self._monitoring is not None}

    async def _begin_queue(self, session: Session, name: str, script: str, settings: dict[str, str]) -> object:
        from kafka_lab.brokers.rabbitmq.server import (
            RabbitMQServer,  # Most labs never need it, and it would slow each start.
        )

        self._rabbitmq = self._rabbitmq or RabbitMQServer(self._folder / "rabbitmq", partial(self._emit, "rabbitmq"))
        queue = self._runs.fresh_name(name)
        await self._carry_through(self._rabbitmq.begin(Path(script), queue, settings))
        session.subscribed = "rabbitmq"
        return {"topics": {"main": queue}, "groups": {}, "address": self._rabbitmq.address}

    async def _start_metrics(self, program: str) -> None:
        from kafka_lab.brokers.kafka.monitoring.stack import Monitoring

        if self._kind != "process":
            raise BadInput(nodes.NO_METRICS)
        self._monitoring = self._monitoring or Monitoring(self._folder / "monitoring", self._cluster, self._runs.kept)
        await self._carry_through(self._monitoring.start(Path(program)))

    async def _count(self, client: str, errors: int, retries: int) -> None:
        if self._monitoring:
            self._monitoring.exporter.count(client, errors, retries)


async def _main(listener: socket.socket, idle_seconds: float) -> None:
    folder = layout.folder()
    try:
        await Supervisor(folder, os.environ.pop("KAFKA_LAB_TOKEN"), nodes.choose(None), idle_seconds).serve(listener)
    except LabError as error:
        (folder / "farewell").write_text(str(error), encoding="utf-8")
    os._exit(0)  # At once, though a download may be under way. Callers learn of the end as their sockets close.


if __name__ == "__main__":
    sys.setswitchinterval(0.001)  # The thread that reads logs must not slow the proxy.
    logging.basicConfig(format="%(asctime)s %(message)s")
    idle = float(os.environ["KAFKA_LAB_IDLE_SECONDS"])
    asyncio.run(_main(socket.socket(fileno=int(sys.argv[1])), idle))
