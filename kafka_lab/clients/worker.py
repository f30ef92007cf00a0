"""The worker process: `python -m kafka_lab.clients.worker CLIENT COMMANDS_FD EVENTS_FD`.

It loads its client library, waits for a job, and runs that job's app. It ends when its run's end of the pipe closes.
"""

import atexit
import io
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, NoReturn

from confluent_kafka import KafkaException

from kafka_lab.clients import own_code, serialization
from kafka_lab.clients.adapters import ClientAdapter, Reader
from kafka_lab.clients.context import AppInterrupt, Context
from kafka_lab.clients.handler import IN_HANDLER, make_process
from kafka_lab.clients.message_tracker import LAB_THREAD, app_threads
from kafka_lab.clients.producer import Producer, is_fenced
from kafka_lab.clients.protocol import Job, KillPoint, Visit, WorkerStatus
from kafka_lab.clients.registry import PROFILES
from kafka_lab.clients.source import Backlog, Source
from kafka_lab.clients.tracer import Background, Tracer
from kafka_lab.history.participants import ParticipantId

MAX_PRINTED = 10_000
UNSENT_TIMEOUT_S = 5
"""How long a producer's threads are waited for while they send nothing. The app may have filtered the rest out."""
SIGNAL_HANDLER_TIMEOUT_S = 10
"""An app that still polls this long after its signal is stopped like any other."""
_ABSENT_AFTER_S = 1


class Printer(io.TextIOBase):
    """Sends the start of what an app prints to its run."""

    def __init__(self, context: Context) -> None:
        self._context, self._room = context, MAX_PRINTED

    def write(self, text: str) -> int:
        if self._room > 0:
            self._context.signal("printed", text=text[: self._room])
            self._room -= len(text)
        return len(text)


class Worker:
    def __init__(self, adapter: ClientAdapter, context: Context) -> None:
        self._adapter, self._context = adapter, context
        self._backlog = Backlog()
        self._consumer: Reader | None = None
        self._retry_consumer: Reader | None = None
        self._ready = self._traced = False
        self._kill: KillPoint | None = None

    def execute(self, command: dict[str, Any]) -> None:
        faults = self._context.faults
        actions: dict[str, Callable[..., None]] = {
            "status": lambda: None,
            "feed": self._backlog.feed,
            "stop": self._stop,
            "trace": self._trace,
            "stall": faults.stall,
            "disarm": faults.cancel_stall,
            "slow": faults.slow,
            "fail": faults.fail,
            "heal": faults.heal,
        }
        actions[command["do"]](**command["arguments"])
        self._context.signal("status", number=command["number"], status=vars(self._status()))

    def execute_until_closed(self, commands: Iterator[str]) -> NoReturn:
        try:
            for line in commands:
                self.execute(json.loads(line))
        finally:
            os._exit(0)

    def run(self) -> None:
        adapter, context, role = self._adapter, self._context, self._context.job.worker.role
        with context.activity.inside():
            app = serialization.deserialize(context.job.app)
            factories = adapter.extras(context)
            extras = {name: factories[name]() for name in serialization.extra_parameters(app, role, adapter.profile)}
            if role == "producer":
                producer = adapter.sender(context)
                first_two: tuple[object, object] = (producer, Source(context, self._backlog, producer))
            else:
                self._consumer = adapter.reader(context)
                first_two = (self._consumer, make_process(context, extras.get("database")))
        context.tracker.database, self._retry_consumer = extras.get("database"), extras.get("retry_consumer")
        given = [*first_two, *extras.values()]
        atexit._clear()  # What libraries have registered so far is not the app's.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGUSR1, _raise_interrupt)
        if self._traced:
            Tracer(context, self._kill, self._is_idle, Background(context, adapter.profile, given)).start(app)
        self._ready = True
        with suppress(KeyboardInterrupt, SystemExit):
            app(*first_two, **extras)
        self._await_threads(given)
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        atexit._run_exitfuncs()
        for consumer in (self._consumer, self._retry_consumer):
            if consumer and context.activity.asked_to_stop:
                consumer.close()
        context.signal("status", number=0, status=vars(self._status()))

    def _trace(self, visit: dict[str, Any] | None = None, late: bool = False) -> None:
        self._traced, self._kill = True, KillPoint(Visit(**visit), late) if visit else None

    def _stop(self) -> None:
        activity = self._context.activity
        asked_before, activity.asked_to_stop = activity.asked_to_stop, True
        self._backlog.close()
        if not self._ready:
            activity.stopping.set()
        elif self._consumer and not asked_before:
            self._interrupt_consumer()

    def _interrupt_consumer(self) -> None:
        """As a service is ended: by the signal that it handles, or else as Ctrl-C does."""
        activity = self._context.activity
        for number in (signal.SIGTERM, signal.SIGINT):
            if callable(handler := signal.getsignal(number)) and handler is not signal.default_int_handler:
                break
        else:
            if activity.polling_thread is threading.main_thread():
                activity.stopping.set()
                return
            number = signal.SIGUSR1
        signal.pthread_kill(threading.main_thread().ident or os.getpid(), number)
        timer = threading.Timer(SIGNAL_HANDLER_TIMEOUT_S, activity.stopping.set)
        timer.name, timer.daemon = f"{LAB_THREAD} stop", True
        timer.start()

    def _await_threads(self, given: list[object]) -> None:
        """Python waits for threads that are no daemons. One that waits for work for ever is not worth waiting for."""
        activity = self._context.activity
        while any(not thread.daemon for thread in app_threads()):
            if activity.asked_to_stop:
                activity.stopping.set()
            if not self._unfinished(given) and (activity.asked_to_stop or activity.absent_for > _ABSENT_AFTER_S):
                break
            with suppress(AppInterrupt):
                time.sleep(0.02)

    def _unfinished(self, given: list[object]) -> bool:
        activity = self._context.activity
        sending = any(len(each) for each in given if isinstance(each, Producer))
        held = self._context.tracker.held_ids() and (self._consumer or activity.absent_for < UNSENT_TIMEOUT_S)
        return bool(held) or activity.running(IN_HANDLER) or (sending and not activity.absent_for)

    def _is_idle(self) -> bool:
        if self._retry_consumer and not self._retry_consumer.idle:
            return False
        return bool(self._consumer and self._consumer.idle) and not self._context.activity.running(IN_HANDLER)

    def _status(self) -> WorkerStatus:
        activity, consumer, tracker = self._context.activity, self._consumer, self._context.tracker
        handed = tracker.handed  # Before `idle`, which is then at least as new.
        held = tracker.held_ids() if self._is_idle() or self._backlog.drained else []
        return WorkerStatus(
            ready=self._ready,
            drained=self._backlog.drained,
            inside=activity.blocked_in(),
            stalled=self._context.faults.stalled,
            joined=bool(consumer and consumer.joined),
            positions=consumer.positions if consumer else [],
            idle=self._is_idle(),
            handed=handed,
            retry_positions=self._retry_consumer.positions if self._retry_consumer else None,
            held=held,
            in_loop_variable=len(held) == 1 and tracker.in_loop_variable(),
            in_transaction=tracker.in_transaction,
            absent_for=activity.absent_for,
            at=_where_the_app_is() if activity.absent_for > _ABSENT_AFTER_S else "",
            **(self._adapter.counters() if self._context.job.metrics else {}),
        )


def _raise_interrupt(*_: object) -> NoReturn:
    raise AppInterrupt


def _where_the_app_is() -> str:
    return own_code.innermost_line(traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0]))


def _report(context: Context, exception: BaseException) -> None:
    """Services crash on an error from Kafka or the downstream, or on a poison pill. Any other is a bug in the app."""
    error = exception.args[0] if isinstance(exception, KafkaException) else None
    kind = "fenced" if error and is_fenced(error) else "crash" if error or type(exception) is ConnectionError else "bug"
    if context.tracker.read_poison and isinstance(exception, ValueError | TypeError | AttributeError):
        kind = "poison"
    frames = [each for each in traceback.extract_tb(exception.__traceback__) if not own_code.is_worker(each.filename)]
    summary = (error.str() if error else own_code.last_line(exception))[:200]
    context.signal("raised", kind=kind, summary=summary, **own_code.error_report(exception, frames))


def _report_from_thread(context: Context, ended: threading.ExceptHookArgs) -> None:
    """The process lives on without that thread, as it would anywhere."""
    if ended.exc_value and not isinstance(ended.exc_value, AppInterrupt | SystemExit):
        last = own_code.last_line(ended.exc_value)[:200]
        at = own_code.innermost_line(traceback.extract_tb(ended.exc_traceback))
        context.notice("raised", f"lost a thread to an exception{f' at {at}' if at else ''}: {last}")


def main(client: str, commands_descriptor: str, events_descriptor: str) -> NoReturn:
    profile = PROFILES[client]
    adapter = resolve_name(profile.adapter)(profile)  # Each worker pays for what it imports, so it loads only its own.
    commands = os.fdopen(int(commands_descriptor), encoding="utf-8")
    opening = json.loads(commands.readline() or "null") or os._exit(0)
    job = Job(**opening["job"] | {"worker": ParticipantId(opening["job"]["worker"])})
    context = Context(job, int(events_descriptor))
    worker = Worker(adapter, context)
    for command in opening["commands"]:
        worker.execute(command)
    threading.Thread(target=worker.execute_until_closed, args=(commands,), name=LAB_THREAD, daemon=True).start()
    sys.stdout = sys.stderr = Printer(context)
    threading.excepthook = lambda ended: _report_from_thread(context, ended)
    try:
        worker.run()
    except BaseException as exception:
        _report(context, exception)
    # No destructor may run: one that flushed the producer would hide an app's failure to do so.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
