"""What a step can wait for, and the events that a claim can expect."""

from dataclasses import dataclass
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, PlainValidator, WithJsonSchema

from kafka_lab.errors import BadInput, did_you_mean
from kafka_lab.history.events import NoticeKind
from kafka_lab.scenarios.fields import listed, one_of, one_or_more

STATES = {
    "answered": "The client has reported on every message sent so far, but for those that a long linger.ms holds.",
    "answered-or-blocked": "That, or there is evidence that it cannot: a held request, a refusal, no leader.",
    "stored": "Every message sent so far is in a log, has failed, or cannot leave the producer yet.",
    "replicated": "That, and every replica that is up has what its leader has.",
    "new-leader": "Every partition has a leader that is up and connected, or cannot have one.",
    "in-sync": "Every broker that is up is in the ISR of all its partitions.",
    "flushed": "Every replica has forced its log to disk, if the topic's settings make it do so soon.",
    "expired": "Retention has emptied the log, if the topic's settings make it do so soon.",
    "compacted": "Each key has one message left in the closed segments, if the topic is compacted.",
    "assigned": "The running consumers have shared the partitions out.",
    "caught-up": "The running consumers have read all that they can reach, and are idle.",
    "stalled": "A worker has reached the point of a `stall` step, or never will.",
    "committed": "The group's commit covers the stalled message, or with none stalled, the whole log.",
    "pushed": "RabbitMQ has sent its consumer all that the queue has, or all that its prefetch allows.",
}
COUNTED = {
    "sent": "This many more messages have been sent since the wait began, or the producer is blocked.",
    "elapsed": "This many milliseconds have passed since the wait began.",
    "isr": "No partition has more than this many replicas in sync.",
    "in-log": "This many messages of the run have been stored.",
    "processed": "This many messages of the run have been processed, or no more can be: no app has any in hand.",
    "duplicated": "This many messages of the run have been processed more than once.",
    "refused": "Brokers have refused this many Produce requests in the run.",
    "errors": "The client has reported this many errors in the run.",
    "intercepted": "The link faults that are active have caught this many of the workers' frames.",
}
ON_RABBITMQ = (
    *("answered", "answered-or-blocked", "stored", "assigned", "caught-up", "stalled", "pushed"),
    *("elapsed", "processed", "duplicated", "errors", "intercepted", "event"),
)
EVENTS = (*get_args(NoticeKind), "no-leader", "writes-refused", "truncated", "crashed", "redelivered")


@dataclass(frozen=True)
class Condition:
    name: str
    count: int = 0
    event: str = ""

    def __str__(self) -> str:
        return self.event or (f"{self.name}: {self.count}" if self.name in COUNTED else self.name)


def _condition(data: object) -> Condition:
    if isinstance(data, Condition):
        return data
    name, value = next(iter(data.items())) if isinstance(data, dict) and len(data) == 1 else (data, None)
    if not isinstance(name, str):
        raise BadInput("A condition is a word, such as replicated, or one pair, such as {processed: 40}.")
    if name in STATES and value is None:
        return Condition(name)
    if name in STATES:
        raise BadInput(f"The condition {name} takes no value.")
    if name in COUNTED:
        limit = 60_000 if name == "elapsed" else 1_000_000
        if not isinstance(value, int) or isinstance(value, bool) or not 0 <= value <= limit:
            raise BadInput(f"The condition {name} takes a whole number up to {limit}, as in {{{name}: 10}}.")
        return Condition(name, count=value)
    if name == "event":
        if value not in EVENTS:
            raise BadInput(f"There is no event {value!r}.{did_you_mean(str(value), EVENTS)}")
        return Condition(name, event=str(value))
    known = [*STATES, *COUNTED, "event"]
    raise BadInput(f"There is no condition {name!r}.{did_you_mean(name, known) or ' It can be ' + ', '.join(known)}")


_EVENT: dict[str, Any] = {"enum": list(EVENTS)}
_PAIRS = {name: {"type": "integer", "description": text} for name, text in COUNTED.items()} | {"event": _EVENT}
_SCHEMA = {"anyOf": [{"enum": list(STATES)}, {"type": "object", "properties": _PAIRS, "additionalProperties": False}]}

Conditions = Annotated[
    tuple[Annotated[Condition, PlainValidator(_condition)], ...], BeforeValidator(listed), one_or_more(_SCHEMA)
]
Events = Annotated[
    tuple[Annotated[str, one_of("event", EVENTS), WithJsonSchema(_EVENT)], ...],
    BeforeValidator(listed),
    one_or_more(_EVENT),
]
