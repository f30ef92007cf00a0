"""The worker process: `python -m kafka_lab.clients.worker CLIENT COMMANDS_FD EVENTS_FD`.

It loads its client library, waits for a job, and runs that job's app. It ends when its run's end of the pipe closes.
"""

import io
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

from confluent_kafka import KafkaException

from kafka_lab.clients import adapters, own_code, serialization, shutdown
from kafka_lab.clients.activity import Activity, Stop
from kafka_lab.clients.background import Background
from kafka_lab.clients.channel import Channel
from kafka_lab.clients.context import Context
from kafka_lab.clients.faults import WorkerFaults
from kafka_lab.clients.handler import WORKING, make_process
from kafka_lab.clients.holding import LAB_THREAD
from kafka_lab.clients.job import Job, Kill, Visit, WorkerStatus
from kafka_lab.clients.producer import Producer, is_fenced
from kafka_lab.clients.profiles import PROFILES
from kafka_lab.clients.saved_ids import saved_ids
from kafka_lab.clients.source import Backlog, Source
from kafka_lab.clients.tracer import Tracer
from kafka_lab.history.participants import ParticipantId

MOST_PRINTED = 10_000
UNSENT_SECONDS = 5
"""How long a producer's threads are waited for while they send nothing. The app may have filtered the rest out."""


class Printer(io.TextIOBase):
    """Sends the start of what an app prints to its run."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._room = channel, MOST_PRINTED

    def write(self, text: str) -> int:
        if self._room > 0:
            self._channel.signal("printed", text=text[: self._room])
            self._room -= len(text)
        return len(text)


class Worker:
    def __init__(self, client: str, adapter: adapters.ClientAdapter, job: Job, channel: Channel) -> None:
        activity = Activity(channel)
        self._client, self._adapter = client, adapter
        self._context = Context(job, channel, activity, WorkerFaults(channel, activity))
        self._backlog = Backlog()
        self._consumer: adapters.Reader | None = None
        self._ready = False
        self._traced = False
        self._kill: Kill | None = None
        channel.on_event = self._context.holding.note

    def obey(self, command: dict[str, Any]) -> None:
        faults = self._context.faults
        actions: dict[str, Callable[..., None]] = {
            "status": lambda: None,
            "feed": self._backlog.feed,
            "stop": self._stop,
            "trace": self._trace,
            "stall": faults.stall,
            "disarm": faults.disarm,
            "slow": faults.slow,
            "fail": faults.fail,
            "heal": faults.heal,
        }
        actions[command["do"]](**command["arguments"])
        self._context.channel.signal("status", number=command["number"], status=vars(self._status()))

    def run(self) -> None:
        context, job = self._context, self._context.job
        role = job.worker.role
        with context.activity.inside():
            app = serialization.deserialize(job.app)
            offers = self._adapter.offers(context)
            extras = {name: offers[name]() for name in serialization.wanted(app, role, self._client)}
            if role == "producer":
                producer = self._adapter.sender(context)
                first_two: tuple[object, object] = (producer, Source(context, self._backlog, producer))
            else:
                self._consumer = self._adapter.reader(context)
                first_two = (self._consumer, make_process(context, extras.get("database")))
        context.holding.database = extras.get("database")
        given = [*first_two, *extras.values()]
        shutdown.prepare()
        if self._traced:
            background = Background(context, self._client, given)
            before_kill = partial(self._before_kill, background)
            Tracer(context, self._kill, self._is_idle, background.under_way, before_kill).start(app)
        self._ready = True
        with suppress(KeyboardInterrupt, SystemExit):
            app(*first_two, **extras)
        shutdown.finish(context.activity, partial(self._unfinished, given))
        if self._consumer and context.activity.asked_to_stop:
            self._consumer.close()
        context.channel.signal("status", number=0, status=vars(self._status()))

    def _trace(self, visit: dict[str, Any] | None = None, late: bool = False) -> None:
        self._traced, self._kill = True, Kill(Visit(**visit), late) if visit else None

    def _before_kill(self, background: Background, kill: Kill) -> dict[str, object]:
        """A message that the app has only just taken, and neither saved nor sent, is still its source's."""
        context, holding = self._context, self._context.holding
        if kill.late:
            with context.activity.inside(WORKING):
                background.let_finish()
        untouched = [id for id in holding.latest if id in holding.unsent]
        saved = saved_ids(context.job.database) if untouched and holding.database else set()
        return {"untouched": [id for id in untouched if id not in saved]}

    def _stop(self) -> None:
        activity = self._context.activity
        asked_before, activity.asked_to_stop = activity.asked_to_stop, True
        self._backlog.close()
        if not self._ready:
            activity.stopping.set()
        elif self._consumer and not asked_before:
            shutdown.interrupt_consumer(activity)

    def _unfinished(self, given: list[object]) -> bool:
        activity = self._context.activity
        sending = any(len(each) for each in given if isinstance(each, Producer))
        holding = self._context.holding.ids() and (self._consumer or activity.absent_for < UNSENT_SECONDS)
        return bool(holding) or activity.running(WORKING) or (sending and not activity.absent_for)

    def _is_idle(self) -> bool:
        return bool(self._consumer and self._consumer.idle) and not self._context.activity.running(WORKING)

    def _status(self) -> WorkerStatus:
        activity, consumer, holding = self._context.activity, self._consumer, self._context.holding
        held = holding.ids() if self._is_idle() or self._backlog.drained else []
        return WorkerStatus(
            ready=self._ready,
            drained=self._backlog.drained,
            inside=activity.blocked_in(),
            stalled=self._context.faults.stalled,
            joined=bool(consumer and consumer.joined),
            positions=consumer.positions if consumer else [],
            idle=self._is_idle(),
            held=held,
            in_loop_variable=len(held) == 1 and holding.in_loop_variable(),
            in_transaction=holding.in_transaction,
            absent_for=activity.absent_for,
            at=_where_the_app_is() if activity.absent_for > 1 else "",
            **(self._adapter.counters() if self._context.job.metrics else {}),
        )


def _apps_own(frames: traceback.StackSummary) -> list[traceback.FrameSummary]:
    here = Path(__file__).parent
    plumbing = ("contextlib.py", "<frozen runpy>")
    return [
        frame
        for frame in frames
        if Path(frame.filename).parent not in (here, here / "java", here / "rabbitmq")
        and not frame.filename.endswith(plumbing)
    ]


def _where_the_app_is() -> str:
    return own_code.innermost_line(traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0]))


def _report(channel: Channel, exception: BaseException) -> None:
    """An error from Kafka or from the downstream is a crash that services have. Any other is a mistake in the app."""
    error = exception.args[0] if isinstance(exception, KafkaException) else None
    kind = "fenced" if error and is_fenced(error) else "crash" if error or type(exception) is ConnectionError else "bug"
    frames = _apps_own(traceback.extract_tb(exception.__traceback__))
    last = "".join(traceback.format_exception_only(exception)).strip()
    whole = "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames), last])
    summary = (error.str() if error else last)[:200]
    channel.signal("raised", kind=kind, summary=summary, traceback=whole, at=own_code.innermost_line(frames))


def _report_from_thread(channel: Channel, ended: threading.ExceptHookArgs) -> None:
    """The process lives on without that thread, as it would anywhere."""
    if ended.exc_value and not isinstance(ended.exc_value, Stop | SystemExit):
        last = "".join(traceback.format_exception_only(ended.exc_value)).strip()[:200]
        at = own_code.innermost_line(traceback.extract_tb(ended.exc_traceback))
        channel.notice("raised", f"lost a thread to an exception{f' at {at}' if at else ''}: {last}")


def _obey_until_orphaned(worker: Worker, commands: Iterator[str]) -> NoReturn:
    try:
        for line in commands:
            worker.obey(json.loads(line))
    finally:
        os._exit(0)


def main(client: str, commands_descriptor: str, events_descriptor: str) -> NoReturn:
    adapter = resolve_name(
        PROFILES[client].adapter
    )()  # Each worker pays for what it imports, so it loads only its own.
    channel, commands = Channel(int(events_descriptor)), os.fdopen(int(commands_descriptor), encoding="utf-8")
    opening = json.loads(commands.readline() or "null") or os._exit(0)
    job = Job(**opening["job"] | {"worker": ParticipantId(opening["job"]["worker"])})
    channel.worker = job.worker
    worker = Worker(client, adapter, job, channel)
    for command in opening["commands"]:
        worker.obey(command)
    threading.Thread(target=_obey_until_orphaned, args=(worker, commands), name=LAB_THREAD, daemon=True).start()
    sys.stdout = sys.stderr = Printer(channel)
    threading.excepthook = partial(_report_from_thread, channel)
    try:
        worker.run()
    except BaseException as exception:
        _report(channel, exception)
    # No destructor may run: one that flushed the producer would hide an app's failure to do so.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
