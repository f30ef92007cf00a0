"""What a run is doing or waiting for, in the plain words of its progress line."""

from collections.abc import Iterable

from kafka_lab.history.events import LinkAction, LinkName, NodeFault
from kafka_lab.scenarios.conditions import Condition, Count, Counted, State

WAITS_FOR: dict[State | Count, str] = {
    State.ANSWERED: "the producer to get its delivery reports",
    State.ANSWERED_OR_BLOCKED: "the producer to get its delivery reports, or be blocked",
    State.STORED: "the messages to be stored",
    State.REPLICATED: "the followers to copy the messages",
    State.NEW_LEADER: "a new leader",
    State.IN_SYNC: "the followers to be in sync",
    State.FLUSHED: "the brokers to write to disk",
    State.EXPIRED: "retention to delete the messages",
    State.COMPACTED: "compaction",
    State.ASSIGNED: "the consumers to get their partitions",
    State.CAUGHT_UP: "the consumers to catch up",
    State.STALLED: "the app to reach the place of the crash",
    State.COMMITTED: "a commit",
    State.PUSHED: "the broker to send what is in the queue",
    Count.SENT: "{:,} more messages to be sent",
    Count.ELAPSED: "{:,} ms to pass",
    Count.ISR: "the ISR to shrink to {}",
    Count.IN_LOG: "{:,} messages to be stored",
    Count.PROCESSED: "{:,} messages to be processed",
    Count.DUPLICATED: "{:,} messages to be duplicated",
    Count.REFUSED: "the brokers to refuse requests ({:,})",
    Count.ERRORS: "the client to report errors ({:,})",
    Count.INTERCEPTED: "the fault to catch requests or responses ({:,})",
}
EVENT_WORDS = {
    "blocked": "a client to be blocked",
    "buffer-full": "the producer's buffer to fill",
    "commit-failed": "a commit to fail",
    "error": "a client to report an error",
    "evicted": "a consumer to lose its place",
    "fatal": "a client to report a fatal error",
    "fenced": "a client to be fenced",
    "no-offset": "a consumer to find no valid offset",
    "paused": "a consumer to pause",
    "raised": "an app to raise an exception",
    "reconnected": "a client to connect again",
    "replaced": "a client to be replaced",
    "resumed": "a consumer to resume",
    "seek": "a consumer to seek",
    "unsubscribed": "a consumer to unsubscribe",
    "no-leader": "the partition to lose its leader",
    "writes-refused": "a broker to refuse writes",
    "truncated": "a broker to truncate its log",
    "crashed": "an app to crash",
    "redelivered": "a message to be delivered again",
}
_TO_LINK: dict[LinkAction, str] = {"hold": "Holding", "delay": "Delaying", "drop": "Dropping", "cut": "Cutting"}
_LINKS: dict[LinkName, str] = {
    "produce": "the producer's requests",
    "acks": "the acknowledgements",
    "replication": "replication",
    "controller": "the link to the controller",
    "cluster": "the links inside the cluster",
    "fetch": "the consumer's fetches",
    "commits": "the commits",
    "client": "the clients' links",
}
_TO_PROCESS: dict[NodeFault, str] = {
    "kill": "Killing",
    "stop": "Stopping",
    "freeze": "Freezing",
    "isolate": "Isolating",
    "start": "Starting",
    "restart": "Restarting",
    "cut-power": "Cutting the power of",
    "lose-disk": "Emptying the disk of",
    "tear": "Damaging the last write of",
}


def waiting_for(conditions: Iterable[Condition]) -> str:
    return f"Waiting for {', or for '.join(map(_in_words, conditions))}"


def doing_to_link(action: LinkAction, link: LinkName) -> str:
    return f"{_TO_LINK[action]} {_LINKS[link]}"


def doing_to(action: NodeFault, targets: Iterable[str]) -> str:
    return f"{_TO_PROCESS[action]} {', '.join(map(_name, targets))}"


def _in_words(condition: Condition) -> str:
    if isinstance(condition, State):
        return WAITS_FOR[condition]
    if isinstance(condition, Counted):
        return WAITS_FOR[condition.count].format(condition.number)
    return EVENT_WORDS[condition.event]


def _name(target: str) -> str:
    if target == "stopped":
        return "the stopped brokers"
    return target.replace("-", " ") if target[-1].isdigit() else f"the {target}"
