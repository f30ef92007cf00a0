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
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from confluent_kafka import KafkaException

from kafka_lab.clients import outfits, own_code, shipping
from kafka_lab.clients.activity import Activity, Stop
from kafka_lab.clients.channel import Channel
from kafka_lab.clients.context import Context
from kafka_lab.clients.handler import WORKING, make_process
from kafka_lab.clients.hazards import Hazards
from kafka_lab.clients.job import Job, Status
from kafka_lab.clients.producer import is_fenced
from kafka_lab.clients.source import Backlog, Source
from kafka_lab.ledger.events import role_of

MOST_PRINTED = 10_000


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
    def __init__(self, client: str, outfit: outfits.Outfit, job: Job, channel: Channel) -> None:
        activity = Activity(channel)
        self._client, self._outfit = client, outfit
        self._context = Context(job, channel, activity, Hazards(channel, activity))
        self._backlog = Backlog()
        self._consumer: outfits.Reader | None = None
        self._ready = False

    def obey(self, command: dict[str, Any]) -> None:
        hazards = self._context.hazards
        actions: dict[str, Callable[..., None]] = {
            "status": lambda: None,
            "feed": self._backlog.feed,
            "stop": self._stop,
            "stall": hazards.stall,
            "disarm": hazards.disarm,
            "slow": hazards.slow,
            "fail": hazards.fail,
            "heal": hazards.heal,
        }
        actions[command["do"]](**command["arguments"])
        self._context.channel.signal("status", number=command["number"], status=vars(self._status()))

    def run(self) -> None:
        context, job = self._context, self._context.job
        role = role_of(job.worker)
        with context.activity.inside():
            app = shipping.unpack(job.app)
            offers = self._outfit.offers(context)
            extras = {name: offers[name]() for name in shipping.wanted(app, role, self._client)}
            if role == "producer":
                producer = self._outfit.sender(context)
                first_two: tuple[object, object] = (producer, Source(context, self._backlog, producer))
            else:
                self._consumer = self._outfit.reader(context)
                first_two = (self._consumer, make_process(context, extras.get("database")))
        self._ready = True
        try:
            app(*first_two, **extras)
        except Stop:
            assert self._consumer
            self._consumer.close()
        context.channel.signal("status", number=0, status=vars(self._status()))

    def _stop(self) -> None:
        self._context.activity.stopping.set()
        self._backlog.close()

    def _status(self) -> Status:
        activity, consumer = self._context.activity, self._consumer
        return Status(
            ready=self._ready,
            drained=self._backlog.drained,
            inside=activity.blocked_in(),
            stalled=self._context.hazards.stalled,
            joined=bool(consumer and consumer.joined),
            positions=consumer.positions if consumer else [],
            idle=bool(consumer and consumer.idle) and not activity.running(WORKING),
            absent_for=activity.absent_for,
            at=_where_the_app_is() if activity.absent_for > 1 else "",
            **(self._outfit.counters() if self._context.job.metrics else {}),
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
    outfit = outfits.load(client)
    channel, commands = Channel(int(events_descriptor)), os.fdopen(int(commands_descriptor), encoding="utf-8")
    opening = json.loads(commands.readline() or "null") or os._exit(0)
    job = Job(**opening["job"])
    channel.worker = job.worker
    worker = Worker(client, outfit, job, channel)
    for command in opening["commands"]:
        worker.obey(command)
    threading.Thread(target=_obey_until_orphaned, args=(worker, commands), daemon=True).start()
    sys.stdout = sys.stderr = Printer(channel)
    threading.excepthook = partial(_report_from_thread, channel)
    try:
        worker.run()
    except SystemExit:
        pass
    except BaseException as exception:
        _report(channel, exception)
    # No destructor may run: one that flushed the producer would hide an app's failure to do so.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
