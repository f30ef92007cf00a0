"""Steps that start, end and replace workers. No client can be reconfigured, so a change of settings is one of them."""

import time
from collections.abc import Mapping

from kafka_lab.clients.process import WorkerProcess
from kafka_lab.history.events import Configured, role_of, seat_of
from kafka_lab.runner.conditions import all_of, consumers
from kafka_lab.runner.context import RunContext
from kafka_lab.runner.plan import roles
from kafka_lab.runner.snapshot import Snapshot
from kafka_lab.runner.workers import RESTARTS, WorkerSlot, is_meant
from kafka_lab.scenarios import validation
from kafka_lab.scenarios.settings import Client
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.steps import Start
from kafka_lab.scenarios.values import DEFAULT

_READING = {"consumer", "app.batch", "app.work.ms"}
_BEARS_ON = {
    "producer": {"producer", "app.producer", "app.batch"},
    "stage": {"producer", *_READING},
    "consumer": {"app.consumer", *_READING},
}
"""By role, the sections and settings whose change takes a new worker."""


def open_run(context: RunContext) -> None:
    """Returns when the first message would find everyone at their post."""
    setup = context.workers.setup
    _configured(context, setup, time.monotonic())
    slots = [role for role in roles(setup) if role != "consumer"] + _consumer_slots(setup)
    workers = [context.workers.fill(context.workers.slot(name)) for name in slots]

    def at_their_posts(snapshot: Snapshot) -> str:
        producers = snapshot.working("producer")
        return next((f"{each.name} is not ready" for each in producers if not snapshot.status(each).drained), "")

    _await_ready(context, workers)
    context.wait("the workers to start", all_of(at_their_posts, consumers.caught_up))


def act(context: RunContext, action: str, targets: list[str], start: Start | None) -> None:
    workers = context.workers.living(*targets)
    if action in ("stop", "restart"):
        _stop(context, workers)
    for worker in workers:
        if action in ("kill", "restart") and worker.alive:
            worker.kill()
        elif action == "freeze":
            worker.freeze(True)
    for target in targets if action == "isolate" else ():
        context.remote.link("cut", "client", worker=target)
    if start:
        slots = [seat_of(worker.name) for worker in workers] if action == "restart" else []
        _await_ready(
            context, [_start(context, context.workers.slot(name), start) for name in dict.fromkeys(slots or targets)]
        )


def change(context: RunContext, settings: Mapping[str, object], client: Client | None = None) -> None:
    workers, old = context.workers, context.workers.setup
    new = validation.change(old, settings, client)
    workers.check_topics(new)
    changed = {key for key in new.effective if old.effective.get(key) != new[key]}
    changed |= {key.partition(".")[0] for key in changed}
    asked = time.monotonic()
    if topic := _difference(old, new, "topic"):
        context.remote.change_topic(topic | {"partitions": new["topic.partitions"]})
    if cluster := _difference(old, new, "cluster"):
        context.remote.change_cluster(cluster)
    replaced = [role for role in roles(new) if old.client != new.client or changed & _BEARS_ON[role]]
    outgoing = [worker for worker in workers.living(*replaced) if not worker.stopping] if replaced else []
    slots = [seat_of(worker.name) for worker in outgoing]
    if "app.consumers" in changed:
        wanted = _consumer_slots(new)
        outgoing += [
            each for each in workers.living("consumer") if not any(is_meant(slot, each.name) for slot in wanted)
        ]
        slots = [slot for slot in slots if role_of(slot) != "consumer"] + wanted
    workers.expect(new.client, len(slots))
    _stop(context, outgoing)
    workers.setup = new
    # A broker can act on a topic's new setting before it has confirmed it.
    _configured(context, new, time.monotonic() if outgoing else asked)
    _await_ready(context, [workers.fill(workers.slot(name)) for name in slots])


def _configured(context: RunContext, setup: Setup, t: float) -> None:
    effective = setup.effective | {"client": setup.client}
    context.recorder.record(
        Configured(t=t, chosen=setup.chosen, effective=effective, implied=setup.implied, lab=setup.lab)
    )


def _consumer_slots(setup: Setup) -> list[str]:
    return [f"consumer-{number + 1}" for number in range(setup.number("app.consumers"))]


def _difference(old: Setup, new: Setup, section: str) -> dict[str, str]:
    before, after = old.given(section), new.given(section)
    return {key: after.get(key, DEFAULT) for key in before | after if before.get(key) != after.get(key)}


def _start(context: RunContext, slot: WorkerSlot, start: Start) -> WorkerProcess:
    """Wakes and reconnects the seat's worker if it is alive."""
    cuts = context.see(
        lambda snapshot: [fault.name for fault in snapshot.barriers("client", worker=slot.name) if fault.worker]
    )
    if cuts:
        context.remote.heal_links(cuts)
    if slot.taken:
        slot.worker.freeze(False)
        return slot.worker
    slot.client, slot.settings, slot.restarts = start.client or slot.client, slot.settings | start.with_, RESTARTS
    sent = context.see(lambda snapshot: sorted(snapshot.ledger.messages)[-start.rewind :]) if start.rewind else []
    return context.workers.fill(slot, again=[context.traffic.orders[id] for id in sent])


def _stop(context: RunContext, workers: list[WorkerProcess]) -> None:
    """One that a fault keeps from ending is left to end when it can."""
    for worker in workers:
        worker.stop()

    def obstacle(snapshot: Snapshot) -> str:
        for worker in (worker for worker in workers if worker.alive and not snapshot.halted(worker)):
            inside = snapshot.status(worker).inside
            if role_of(worker.name) == "producer":
                blocked = snapshot.cannot_be_answered(worker)
            else:
                blocked = bool(snapshot.barriers("client", "commits", "replication", "cluster", worker=worker.name))
            if not (inside and blocked):
                return f"{worker.name} is still running, with {snapshot.ledger.unanswered[worker.name]} unanswered"
        return ""

    context.wait("the workers to end", obstacle)


def _await_ready(context: RunContext, workers: list[WorkerProcess]) -> None:
    def obstacle(snapshot: Snapshot) -> str:
        late = [
            worker for worker in workers if worker.alive and not worker.frozen and not snapshot.status(worker).ready
        ]
        return f"{late[0].name} is not ready" if late else ""

    context.wait("the workers to start", obstacle)
