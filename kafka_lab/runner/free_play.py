"""Free play's steady traffic."""

import time
from collections.abc import Callable

from kafka_lab.history.events import Caption
from kafka_lab.runner.context import RunContext
from kafka_lab.scenarios.settings import MAX_MESSAGES
from kafka_lab.scenarios.steps import Send
from kafka_lab.scenarios.validation import MAX_BYTES

TICK_SECONDS = 0.02
SUPERVISE_SECONDS = 0.25


def keep_sending(context: RunContext, paused: Callable[[], bool]) -> None:
    """Until the run is told to finish, or has sent the most that a run may. A blocked producer gets no backlog."""
    slot, owed, size = context.workers.slot("producer"), 0.0, 0
    ticked = supervised = time.monotonic()
    while not context.finishing.wait(TICK_SECONDS):
        setup, now = context.workers.setup, time.monotonic()
        rate, room = setup.number("app.rate"), MAX_MESSAGES - len(context.traffic.messages)
        if room <= 0 or size > MAX_BYTES:
            context.recorder.record(Caption(text="This run has sent the most that one run may."))
            return
        owed, ticked = owed + min(now - ticked, 0.2) * rate, now
        if paused() or not slot.taken or len(slot.worker.untaken) > rate / 2:
            owed = 0
        elif count := min(int(owed), room):
            context.workers.feed(slot, context.traffic.issue(Send(count=count), setup))
            owed, size = owed - count, size + count * setup.number("app.message.bytes")
        if now - supervised > SUPERVISE_SECONDS:
            supervised = now
            context.supervise()
