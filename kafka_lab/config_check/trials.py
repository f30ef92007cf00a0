"""Which faults bear on which settings, and what would cure each.

A trial takes one section from the team and the other two from the safe baseline, so that a harm has one cause.
Nothing here says what a run comes to: `is_safe` only picks the change that is then tried.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kafka_lab.config_check.effective import IDEMPOTENCE, IN_FLIGHT
from kafka_lab.config_check.vocabulary import FAILURE_STRATEGY
from kafka_lab.runtime.releases import Release
from kafka_lab.scenarios import library
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.settings import INT

RunSettings = Mapping[str, str]
"""One section's settings as a run has them, and `transactions` if the team's producer uses them."""

HARMS = ("lost", "duplicated")
BASELINE = {
    "producer": {"acks": "all", IDEMPOTENCE: "true"},
    "consumer": {"enable.auto.commit": "false", "auto.offset.reset": "earliest", "isolation.level": "read_committed"},
    "topic": {"replication.factor": "3", "min.insync.replicas": "2", "unclean.leader.election.enable": "false"},
}
OWN_SCENARIOS = Path(__file__).with_name("scenarios")
UNCLEAN = "unclean.leader.election.enable"
_FEW_RETRIES = 10
_SHORT_TIMEOUT_MS = 10_000
_IDEMPOTENT = {"acks": "all", "retries": str(INT), IDEMPOTENCE: "true", IN_FLIGHT: "5"}
_THREE_COPIES = {"min.insync.replicas": "2", "replication.factor": "3"}


@dataclass(frozen=True)
class FaultTrial:
    name: str
    section: str
    harm: str
    """The count that it is judged by. The baseline has none of it."""
    cures: Mapping[str, str]
    """The changes that a fix is chosen from."""
    is_safe: Callable[[RunSettings], bool]
    applies: Callable[[RunSettings], bool] = lambda _: True
    needs: Mapping[str, str] = field(default_factory=dict)
    """Settings of its section without which the fault would not be set up, or would have another cause."""
    incidental: str = ""
    """A cure that has no part in this harm, and that the other cure is of little use without."""
    beneath: Mapping[str, str] = field(default_factory=dict)
    """Settings under `section.key` that its run has unless the team's files set them."""
    crashes_consumer: bool = False
    """Its result depends on the consumer's loop, and has duplicates under any settings."""
    on: Callable[[Release], bool] = lambda _: True
    """Whether it is played on a release. That takes a baseline which comes to no harm there."""

    @property
    def scenario(self) -> Scenario:
        own = OWN_SCENARIOS / f"{self.name}.yaml"
        return library.load(own if own.is_file() else self.name)


def _acks_all(view: RunSettings) -> bool:
    return view["acks"] == "all"


def _idempotent(view: RunSettings) -> bool:
    return view[IDEMPOTENCE] == "true"


def _keeps_retrying(view: RunSettings) -> bool:
    return int(view["retries"]) > _FEW_RETRIES and int(view["delivery.timeout.ms"]) >= _SHORT_TIMEOUT_MS


def _commits_after_work(view: RunSettings) -> bool:
    return view["enable.auto.commit"] == "false" or view.get("enable.auto.offset.store") == "false"


def _clean_elections(view: RunSettings) -> bool:
    return int(view["replication.factor"]) > 1 and view[UNCLEAN] == "false"


def _unclean_elections(view: RunSettings) -> bool:
    return int(view["replication.factor"]) > 1 and view[UNCLEAN] == "true"


def _three_copies(view: RunSettings) -> bool:
    return int(view["replication.factor"]) >= 3 and int(view["min.insync.replicas"]) >= 2


def has_eligible_leaders(release: Release) -> bool:
    return "eligible-leader-replicas" not in release.lacks


TRIALS = (
    FaultTrial("fire-and-forget", "producer", "lost", {"acks": "all"}, _acks_all, lambda view: view["acks"] == "0"),
    FaultTrial("leader-dies", "producer", "lost", {"acks": "all"}, _acks_all),
    FaultTrial("lost-ack", "producer", "duplicated", _IDEMPOTENT, _idempotent, lambda view: view["acks"] != "0"),
    FaultTrial(
        "retries-run-out",
        "producer",
        "failed",
        {"retries": str(INT), "delivery.timeout.ms": "120000"},
        _keeps_retrying,
        lambda view: _acks_all(view) and not _keeps_retrying(view),
        # The lab's own short back-off would use the retries up sooner.
        beneath={"producer.retry.backoff.ms": "100", "producer.retry.backoff.max.ms": "1000"},
    ),
    FaultTrial(
        "retry-reorder",
        "producer",
        "reordered",
        _IDEMPOTENT,
        _idempotent,
        lambda view: _acks_all(view) and not _idempotent(view) and view[IN_FLIGHT] != "1" and view["retries"] != "0",
    ),
    FaultTrial(
        "consumer-crash",
        "consumer",
        "lost",
        {"enable.auto.offset.store": "false", "enable.auto.commit": "false"},
        _commits_after_work,
        needs={"auto.offset.reset": "earliest", "auto.commit.interval.ms": "100"},
        crashes_consumer=True,
    ),
    FaultTrial(
        "handler-fails",
        "consumer",
        "lost",
        {FAILURE_STRATEGY: "dead-letter-queue"},
        lambda view: view[FAILURE_STRATEGY] == "dead-letter-queue",
        lambda view: FAILURE_STRATEGY in view,
        needs={"auto.offset.reset": "earliest", "enable.auto.commit": "false"},
    ),
    FaultTrial(
        "offset-reset",
        "consumer",
        "lost",
        {"auto.offset.reset": "earliest"},
        lambda view: view["auto.offset.reset"] == "earliest",
        lambda view: view["auto.offset.reset"] in ("earliest", "latest"),
    ),
    FaultTrial(
        "aborted-transaction",
        "consumer",
        "aborted_but_processed",
        {"isolation.level": "read_committed"},
        lambda view: view["isolation.level"] == "read_committed",
        lambda view: "transactions" in view,
        needs={"auto.offset.reset": "earliest"},
        beneath={"producer.transactional.id": "check"},
    ),
    FaultTrial("disk-lost", "topic", "lost", _THREE_COPIES, _three_copies, incidental="topic.min.insync.replicas"),
    FaultTrial(
        "lone-replica", "topic", "lost", _THREE_COPIES, _three_copies, _clean_elections, on=has_eligible_leaders
    ),
    FaultTrial(
        "forced-election",
        "topic",
        "lost",
        _THREE_COPIES,
        _three_copies,
        _clean_elections,
        on=lambda release: not has_eligible_leaders(release),
    ),
    FaultTrial("shrunken-isr", "topic", "lost", _THREE_COPIES, _three_copies, _unclean_elections),
    FaultTrial(
        "unclean-election",
        "topic",
        "lost",
        {UNCLEAN: "false"},
        lambda view: view[UNCLEAN] == "false",
        _unclean_elections,
        needs=_THREE_COPIES,
    ),
)

ADVICE = {
    "enable.auto.offset.store": "Your loop must then call consumer.store_offsets(message) after each message's work.",
    "enable.auto.commit": "Offsets must then be committed after the work. Spring and Quarkus do that by themselves.",
    FAILURE_STRATEGY: "Quarkus writes the dead-letter topic with acks=1 by default, and someone has to read it.",
    "auto.offset.reset": "A new group then processes every message that the topic still holds.",
    "replication.factor": "A topic that exists gets more replicas only through a reassignment of its partitions.",
    "min.insync.replicas": "It protects only acks=all, and refuses such writes while just one replica is in sync.",
}
"""What else a change asks for, or costs."""
