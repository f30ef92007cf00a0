"""Goes through steps without playing them, so that a mistake is refused before any run starts."""

from collections.abc import Iterable, Mapping
from math import ceil

from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import MAX_MESSAGES
from kafka_lab.scenarios.setup import Setup, rules_of
from kafka_lab.scenarios.steps import Fail, Send, Set, Slow, Stall, StartStep, Step, SwitchClient

MAX_BYTES = 200_000_000
FIXED_FOR_A_RUN = ("topic.replication.factor", "app.stage", "app.group", "app.order", "queue.type", "queue.durable")


class BadStep(BadInput):
    def __init__(self, index: int, step: Step, cause: object) -> None:
        super().__init__(f"Step {index + 1} ({step.action}): {cause}")
        self.index = index


def validate_steps(steps: Iterable[Step], setup: Setup) -> list[Setup]:
    """Returns every setup that the steps lead to, the given one first."""
    setups, messages, size, rules = [setup], 0, 0, rules_of(setup.profile.broker)
    for index, step in enumerate(steps):
        try:
            rules.check_step(step)
            _check_workers(step, setup)
            match step:
                case Set():
                    setups.append(setup := change(setup, step.settings))
                case SwitchClient():
                    setups.append(setup := change(setup, {}, step.client))
                case StartStep():
                    setups.append(setup.changed(step.with_, step.client))
                case Send() as send:
                    messages += send.count
                    size += send.count * setup.number("app.message.bytes") + _key_bytes(send)
                    if send.oversize_every:
                        size += send.count // send.oversize_every * setup.number("topic.max.message.bytes")
            if messages > MAX_MESSAGES:
                raise BadInput(f"this makes {messages:,} messages, and a run takes at most {MAX_MESSAGES:,}.")
            if size > MAX_BYTES:
                raise BadInput(
                    f"this makes {ceil(size / 10**6):,} MB of keys and values, "
                    f"and a run takes at most {MAX_BYTES // 10**6} MB."
                )
        except BadInput as error:
            raise BadStep(index, step, error) from None
    return setups


def change(setup: Setup, settings: Mapping[str, object], client: str | None = None) -> Setup:
    """The setup after a change in the middle of a run."""
    changed = setup.changed(settings, client)
    for key in FIXED_FOR_A_RUN:
        if changed[key] != setup[key]:
            raise BadInput(f"{key} cannot change during a run. Start a new run with the new value.")
    if changed.number("topic.partitions") < setup.number("topic.partitions"):
        raise BadInput(
            "Kafka can increase topic.partitions, but cannot reduce it. Start a new run with fewer partitions."
        )
    return changed


def _key_bytes(send: Send) -> int:
    if not send.keys:
        return 0
    sizes = [len(key.encode()) for key in send.keys[: send.count]]
    rounds, rest = divmod(send.count, len(sizes))
    return rounds * sum(sizes) + sum(sizes[:rest])


def _check_workers(step: Step, setup: Setup) -> None:
    roles = {worker.role for worker in step.workers}
    if "stage" in roles and setup["app.stage"] == "none":
        raise BadInput("there is no stage. Set app.stage to have one.")
    if isinstance(step, Send) and roles != {"producer"}:
        raise BadInput("only a producer can be given messages to send.")
    if isinstance(step, Slow | Fail) and "producer" in roles:
        raise BadInput("a producer has no handler. Name a consumer or the stage.")
    if isinstance(step, Stall) and "producer" in roles and (step.point.endswith("effect") or step.at == "mid-batch"):
        raise BadInput("a producer stalls at a message id, with the point before-send or before-commit.")
    if isinstance(step, StartStep) and step.rewind and roles != {"producer"}:
        raise BadInput("only a producer's source can be rewound.")
