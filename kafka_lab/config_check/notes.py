"""What a result rests on, what it leaves out, and what no setting cures."""

from collections.abc import Iterator

from kafka_lab.config_check import plans
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.findings import Finding
from kafka_lab.config_check.parts import SECTIONS
from kafka_lab.config_check.placeholders import FALLBACK
from kafka_lab.config_check.trials import BASELINE, has_eligible_leaders
from kafka_lab.config_check.vocabulary import OPTIONS
from kafka_lab.runtime.releases import LATEST, Release
from kafka_lab.text import listing

_LOOPS = {
    "auto_commit": "takes {} at a time, processes them, and leaves the commits to the client",
    "commit_after_work": "takes {} at a time, and commits after the work",
    "store_after_work": "takes {} at a time, and stores each one's offset after its work",
    "commit_before_work": "commits {} before the work, as auto-commit can if a framework polls ahead",
}
_ON_FAILURE = {
    "skip_failures": "goes on after a message that fails",
    "dead_letter": "dead-letters a message that fails",
}


def release_of(results: list[Finding]) -> Release:
    return results[0].release if results else LATEST


def assumptions(config: Configuration, release: Release = LATEST) -> Iterator[str]:
    planned = plans.plans_for(config, release)
    baseline = ", ".join(f"{key}={value}" for settings in BASELINE.values() for key, value in settings.items())
    yield f"Each run tests one part: your producer, consumer or topic. The other two use the safe baseline: {baseline}."
    if "topic" in config.settings and has_eligible_leaders(release):
        yield (
            f"Your cluster has eligible leader replicas, as the lab's Kafka {release.name} does. "
            "If yours is 3.x, check again after `kafka-lab down` and `kafka-lab up --kafka 3.9`."
        )
    if "producer" in config.settings:
        yield "Your producer checks the result of every send, and flushes before it ends (the lab's send_and_check)."
    for trial, plan in planned:
        app, batch = plan.setup["app.consumer"], int(plan.setup["app.batch"])
        if trial.crashes_consumer:
            messages = f"up to {batch:,} messages" if batch > 1 else "one message"
            yield f"Your consumer {_LOOPS[app].format(messages)} (the lab's {app})."
        elif app in _ON_FAILURE:
            yield f"The lab's {app}, which {_ON_FAILURE[app]}, stands in for Quarkus's failure-strategy."
    if any(part.style == "loose" for part in config.parts.values()):
        yield "Your code hands these settings to the client under their Kafka names, and adds none of its own."
    if "topic" not in config.parts and "broker" in config.parts:
        yield "Your topics take the broker's defaults. Whatever creates a topic can choose other values."
    elif "topic" in config.parts and (creator := config.parts["topic"].created_by):
        yield f"The topic did not exist before {creator} created it."
    for section, values in config.settings.items():
        assumed = plans.assumed(config, section)
        for key, tried in assumed.items():
            hint = "" if key in OPTIONS else " Give the real value with --set."
            yield f"{section}.{key} is unknown, and was tried as {tried}.{hint}"
        for key, value in values.items():
            if key in BASELINE[section] and value.entry and value.entry.why.startswith(FALLBACK):
                yield f"{section}.{key} was tried as {value.value}, {value.entry.why}."
        rest = [key for key, value in values.items() if value.origin == "unknown" and key not in assumed]
        if rest and section != "topic":
            yield f"Unknown in the {section}, and left at the client's default: {listing(rest, most=4)}."
    changed: dict[str, list[str]] = {}
    for trial, plan in planned:
        for key, theirs, ours in plans.differences(config, trial, plan):
            changed.setdefault(f"{key} from {theirs} to {ours}", []).append(trial.name)
    changes = []
    for change, names in changed.items():
        everywhere = len(names) == sum(change.startswith(trial.section) for trial, _ in planned)
        changes.append(change if everywhere else f"{change} (in {listing(names)})")
    if changes:
        yield f"To make each fault take only seconds on three brokers, the lab changed {listing(changes, most=20)}."


def not_tried(config: Configuration) -> Iterator[str]:
    if missing := [section for section in SECTIONS if section not in config.settings]:
        hint = " `kafka-topics --describe` prints a topic's settings." if "topic" in missing else ""
        yield f"The {listing(missing)}, which no file describes in a form that the check reads.{hint}"
    if "producer" in missing and "consumer" in config.parts and config.parts["consumer"].framework == "quarkus":
        yield "An outgoing channel that only your code names. Quarkus gives it acks=1."
    if config.value("producer.transactional.id"):
        yield (
            "Your transactions' boundaries and fencing. "
            "The producer's faults ran with idempotence, but without transactions."
        )
    elif config.value("consumer.isolation.level") == "read_uncommitted":
        yield "Transactions of other services. If one aborts, this consumer still processes its messages."
    if "consumer" in config.settings:
        if config.value("consumer.auto.offset.reset") not in ("earliest", "latest", None):
            yield "offset-reset, which plays only auto.offset.reset earliest and latest."
        yield (
            "A batch that takes longer than max.poll.interval.ms, because that depends on your handler's speed "
            "(slow-consumer)."
        )
    if "compact" in (config.value("topic.cleanup.policy") or ""):
        yield "Compaction, which drops each key's older messages on purpose (compaction)."
    yield "Serializers, interceptors, authentication, and whatever your code sets when it runs."


def beyond_settings(config: Configuration, results: list[Finding]) -> Iterator[str]:
    """A name in brackets is a scenario that shows it."""
    for crash in (each for each in results if each.trial.crashes_consumer):
        repeated = (crash.counts_after_fix or crash.counts).duplicated
        here = f", here {repeated} messages" if repeated else ""
        yield (
            f"After a crash, a consumer repeats the work that it had not committed{here}. "
            "Make the work idempotent (idempotent-consumer)."
        )
    if "consumer" in config.parts:
        yield from config.parts["consumer"].remarks or [
            "A handler that logs an error and continues loses that message (skipped-failure)."
        ]
    if "producer" in config.settings:
        yield "A producer that is killed loses what is in its buffer (exit-without-flush). An outbox keeps it (outbox)."
        yield "Idempotence does not deduplicate what a producer sends again after a restart (application-resend)."
    if not has_eligible_leaders(release := release_of(results)):
        yield (
            f"Kafka {release.name} has no eligible leader replicas. If the last replica in sync loses its disk or "
            "its power, it becomes the leader again without that data, for any min.insync.replicas (last-replica)."
        )
    yield (
        "If every replica loses power at once, the data that is not yet on disk is lost (power-loss). "
        "Use several zones."
    )
    yield "Retention deletes messages by age, even if they are unread (retention-overtakes). Alert on consumer lag."
